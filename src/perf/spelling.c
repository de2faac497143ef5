/* Decides how to read a string that is not, or not only, of the ordinary grammar. */
#include "perf/spelling.h"

typedef pmk_status reading(struct pmk_job *job, struct pmk_input text);

static bool is_unknown(pmk_status status)
{
    return status == PMK_ERR_UNKNOWN_EVENT || status == PMK_ERR_UNKNOWN_PMU ||
           status == PMK_ERR_UNKNOWN_ATTRIBUTE;
}

static bool is_generic_name(const pmk_context *context, const char *name)
{
    int pmu, event;
    return !pmk_find_ordinary(context, name, &pmu, &event, NULL) &&
           pmk_unit_of_pmu(context, pmu).model->kind == PMK_KIND_OS;
}

static pmk_status read_terminated(struct pmk_job *job, const char *text)
{
    if (job->find_only) {
        pmk_encoding found = {0};
        pmk_status status =
            pmk_find_ordinary(job->context, text, &found.pmu, &found.event, job->error);
        if (!status)
            pmk_store(job, &found);
        return status;
    }
    job->delivered = 0;
    pmk_encode_options options = job->options;
    options.levels = pmk_job_levels(job, job->as_perf && is_generic_name(job->context, text));
    return pmk_each_ordinary(job->context, text, &options, pmk_deliver, job, job->error);
}

static pmk_status read_ordinary(struct pmk_job *job, struct pmk_input text)
{
    char copy[PMK_MAX_STRING + 1];
    memcpy(copy, text.bytes, text.length);
    copy[text.length] = '\0';
    pmk_status status = read_terminated(job, copy);
    job->claimed = !is_unknown(status);
    return status;
}

pmk_status pmk_read_rewritten(struct pmk_job *job, const char *text)
{
    return pmk_move_span(job, text, read_terminated(job, text));
}

/* One way to take the string: its last part may be perf's letters. */
struct attempt {
    reading *read;
    bool with_letters;
};

static struct pmk_input head_of(const struct pmk_job *job, const struct pmk_letters *letters)
{
    return (struct pmk_input){job->text,
                              letters->span.length ? letters->span.start - 1 : strlen(job->text)};
}

static pmk_status try_reading(struct pmk_job *job, reading *read, const struct pmk_letters *letters,
                              pmk_error *error)
{
    job->error = error;
    job->letters = *letters;
    job->claimed = false;
    job->count = 0;
    return read(job, head_of(job, letters));
}

/* The letters at the end of the string, or none. */
static struct pmk_letters last_letters(const struct pmk_job *job)
{
    struct pmk_letters letters = {0};
    const char *colon = strrchr(job->text, ':');
    if (!colon || colon == job->text || colon[-1] == ':' || !colon[1])
        return letters;
    /* To libpfm4's callers, one letter is a modifier of its own, which an event may refuse. */
    if (pmk_is_native(job) || colon[2] || colon[1] == 'p')
        pmk_read_letters(job, (struct pmk_input){colon + 1, strlen(colon + 1)}, &letters);
    return letters;
}

/* Whether a lone H or I, which the ordinary grammar would take for h or i, is perf's. */
static bool is_perfs_capital(const struct pmk_job *job, const char *head, struct pmk_input letter)
{
    int pmu, event;
    if (letter.length != 1 || !strchr("HI", *letter.bytes) ||
        !strpbrk(head, "abcdefghijklmnopqrstuvwxyz") ||
        pmk_find_ordinary(job->context, head, &pmu, &event, NULL))
        return false;
    const struct pmk_model *model = pmk_unit_of_pmu(job->context, pmu).model;
    const struct pmk_entry *real = pmk_real_event(model, pmk_entry(model, (uint32_t)event));
    return !pmk_find_umask(model, real, letter, pmk_whole_word(letter));
}

/* NAME:LETTERS is of both grammars. For the kernel's generic names, perf's meaning holds. */
static bool letters_come_first(const struct pmk_job *job, const struct pmk_letters *letters)
{
    struct pmk_input head = head_of(job, letters);
    char name[PMK_MAX_NAME_LENGTH + 1];
    if (!job->as_perf || !letters->span.length || head.length >= sizeof name)
        return false;
    memcpy(name, head.bytes, head.length);
    name[head.length] = '\0';
    struct pmk_input last = {job->text + letters->span.start, letters->span.length};
    return !strchr(name, ':') &&
           (is_generic_name(job->context, name) || is_perfs_capital(job, name, last));
}

/* Tries the readings in turn. If all fail, the first that is sure of the string explains. */
static pmk_status read_names(struct pmk_job *job, pmk_error *error)
{
    const struct pmk_letters none = {0}, letters = last_letters(job);
    if (letters_come_first(job, &letters))
        return try_reading(job, read_ordinary, &letters, error);
    pmk_status ordinary = try_reading(job, read_ordinary, &none, NULL);
    if (!ordinary)
        return PMK_OK;
    /* A lone I is as likely to be a unit mask that this event lacks. */
    bool lone_i = letters.span.length == 1 && letters.flags & PMK_PERF_EXCLUDE_IDLE;
    bool lettered = letters.span.length && !lone_i;
    const struct attempt attempts[] = {
        {lettered ? read_ordinary : NULL, true},
        {pmk_read_tracepoints, job->as_perf},
        {letters.span.length ? pmk_read_tracepoints : NULL, !job->as_perf},
        {pmk_read_other_modifiers, false},
        {lettered ? pmk_read_other_modifiers : NULL, true},
        {pmk_read_kernel_pmu, true},
        {ordinary == PMK_ERR_UNKNOWN_EVENT ? pmk_read_generic : NULL, true},
        {ordinary == PMK_ERR_UNKNOWN_EVENT ? pmk_read_sysfs_event : NULL, true},
    };
    struct attempt sure = {read_ordinary, false};
    bool claimed = false;
    for (size_t i = 0; is_unknown(ordinary) && i < PMK_COUNT_OF(attempts); i++) {
        struct attempt it = attempts[i];
        if (!it.read)
            continue;
        if (!try_reading(job, it.read, it.with_letters ? &letters : &none, NULL))
            return PMK_OK;
        if (job->claimed && !claimed)
            sure = it;
        claimed |= job->claimed;
    }
    if (!error && !claimed)
        return ordinary;
    pmk_status status = try_reading(job, sure.read, sure.with_letters ? &letters : &none, error);
    if (error && !claimed && ordinary == PMK_ERR_UNKNOWN_EVENT)
        pmk_hint_at_tracefs(job);
    return status;
}

static pmk_status read_string(struct pmk_job *job, pmk_error *error)
{
    const char *text = job->text;
    const struct pmk_letters none = {0};
    size_t length = strnlen(text, PMK_MAX_STRING + 1);
    if (length > PMK_MAX_STRING)
        return pmk_check_text((struct pmk_input){text, length}, error);
    job->as_perf = pmk_is_native(job) && !strstr(text, "::");
    if (!strncmp(text, "mem:", 4) && text[4] >= '0' && text[4] <= '9')
        return try_reading(job, pmk_read_breakpoint, &none, error);
    if (memchr(text, '/', length))
        return try_reading(job, pmk_read_slashes, &none, error);
    return read_names(job, error);
}

static pmk_status run(struct pmk_job *job, pmk_error *error)
{
    const struct pmk_host *host = &job->context->host;
    uint32_t mark = pmk_exhaustion_mark(host);
    return pmk_check_exhaustion(host, mark, read_string(job, error), error);
}

pmk_status pmk_encode_spelled(const pmk_context *context, const char *text,
                              const pmk_encode_options *options, pmk_encoding *encodings,
                              size_t capacity, size_t *count, pmk_error *error)
{
    struct pmk_job job = {
        .context = context,
        .text = text,
        .options = *options,
        .encodings = encodings,
        .capacity = capacity,
    };
    pmk_status status = run(&job, error);
    *count = job.count;
    return status;
}

pmk_status pmk_find_spelled(const pmk_context *context, const char *text, int *pmu, int *event,
                            pmk_error *error)
{
    pmk_encoding found = {0};
    struct pmk_job job = {
        .context = context,
        .text = text,
        .options = {.flags = PMK_ENCODE_ABSENT | PMK_ENCODE_NO_NAME},
        .find_only = true,
        .encodings = &found,
        .capacity = 1,
    };
    pmk_status status = run(&job, error);
    if (status)
        return status;
    *pmu = found.pmu;
    *event = found.event;
    return PMK_OK;
}
