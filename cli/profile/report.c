/* The report, as a table for people or as JSON, with notes on what may make it mislead. */
#ifdef __linux__
#include "profile/profile.h"

#include <stdlib.h>

enum { WIDEST_COLUMN = 48 };

PMK_PRINTF(2, 3) static void add_note(json_t *notes, const char *format, ...)
{
    char note[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    json_array_append_new(notes, cli_json_text(note));
}

/* Only a module that has samples has been read. */
static void note_modules(const struct profile_tally *tally, json_t *notes)
{
    for (size_t i = 0; i < tally->processes.modules.count; i++) {
        const struct profile_module *it = tally->processes.modules.items[i];
        if (it->is_read && it->failure)
            add_note(notes, "cannot read the symbols of %.300s: %s", it->path,
                     strerror(it->failure));
    }
    if (tally->kernel->is_read && !tally->kernel->symbols.count)
        add_note(notes, "the kernel hides its symbols from this user (kernel.kptr_restrict)");
    if (profile_lack_of_elfutils())
        add_note(notes, "%s, so files are named but not functions", profile_lack_of_elfutils());
}

static json_t *notes_of(const struct profile *profile)
{
    json_t *notes = json_array();
    const char *warning;
    for (size_t i = 0; (warning = pmk_context_warning(profile->cli->context, i)); i++)
        add_note(notes, "%s", warning);
    if (profile->fell_back)
        add_note(notes,
                 "cycles cannot be sampled here, so cpu-clock was; \"pmukit host\" may say why");
    if (!profile->tally.total.samples && profile->added_precision)
        add_note(notes,
                 "no sample was taken: the event was too rare for this rate, or this machine gives "
                 "no precise samples; try -c, or add :precise=0 to the event");
    else if (!profile->tally.total.samples)
        add_note(notes, "no sample was taken: the event was too rare for this rate; try -c or -F");
    if (profile->lost)
        add_note(notes, "%s samples were lost, so the shares may be off; take fewer with -c or -F",
                 numeral_whole(profile->lost).text);
    if (profile->lost_task_records)
        add_note(notes,
                 "%s records of mappings and forks were lost, so samples may have no or the "
                 "wrong function",
                 numeral_whole(profile->lost_task_records).text);
    if (profile->throttled)
        add_note(notes,
                 "the kernel paused sampling %s times, as it came too fast; take fewer "
                 "samples with -c or -F",
                 numeral_whole(profile->throttled).text);
    if (profile->value_flags & PMK_VALUE_USER_ONLY)
        add_note(notes, "only user level was sampled: this user may not sample the kernel");
    if (profile->value_flags & PMK_VALUE_SOME_CORES)
        add_note(notes, "only some types of core have this event, and the others gave no samples");
    if (profile->value_flags & PMK_VALUE_SCALED)
        add_note(notes, "the event had a counter for only part of the time");
    if (profile->value_flags & PMK_VALUE_INCOMPLETE)
        add_note(notes, "threads that started while pmukit attached may be left out");
    note_modules(&profile->tally, notes);
    return notes;
}

static double percent_of(const struct profile *profile, const struct profile_row *row)
{
    uint64_t all = profile->tally.total.events;
    return all ? 100 * (double)row->share.events / (double)all : 0;
}

static json_t *rows_as_json(const struct profile *profile, bool by_line)
{
    struct profile_row *rows;
    size_t count = profile_rows(&profile->tally, by_line, &rows);
    json_t *array = json_array();
    for (const struct profile_row *row = rows; row < rows + count; row++) {
        json_t *item = json_pack(
            "{so so so sI sf}", "function", cli_json_text(row->function), "module",
            cli_json_text(row->module->name), "path", cli_json_text(row->module->path), "samples",
            (json_int_t)row->share.samples, "percent", percent_of(profile, row));
        if (by_line) {
            json_object_set_new(item, "file", cli_json_text(row->file));
            json_object_set_new(item, "line", row->file ? json_integer(row->line) : json_null());
        }
        json_array_append_new(array, item);
    }
    free(rows);
    return array;
}

static int add_bytes(const char *bytes, size_t length, void *text)
{
    buffer_add_bytes(text, bytes, length);
    return 0;
}

static void write_json(const struct profile *profile, struct buffer *text)
{
    const struct profile_tally *tally = &profile->tally;
    json_t *report =
        json_pack("{so sI sI sI so}", "event", cli_json_text(profile->event), "samples",
                  (json_int_t)tally->total.samples, "exact_samples", (json_int_t)tally->exact,
                  "lost", (json_int_t)profile->lost, "functions", rows_as_json(profile, false));
    json_object_set_new(report, "added_precision", json_integer(profile->added_precision));
    if (profile->lines)
        json_object_set_new(report, "lines", rows_as_json(profile, true));
    json_object_set_new(report, "notes", notes_of(profile));
    json_dump_callback(report, add_bytes, text,
                       JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12));
    buffer_add(text, "\n");
    json_decref(report);
}

static const char *function_of(const struct profile_row *row)
{
    return row->function ? row->function : PROFILE_UNKNOWN;
}

static void write_row(const struct profile *profile, const struct profile_row *row, size_t width,
                      struct buffer *text)
{
    buffer_addf(text, "%7.2f%% %10s  ", percent_of(profile, row),
                numeral_whole(row->share.samples).text);
    buffer_pad(text, buffer_add_text(text, function_of(row)), width, 2);
    buffer_add_text(text, row->file ? row->file : row->module->name);
    if (row->file)
        buffer_addf(text, ":%d", row->line);
    buffer_add(text, "\n");
}

static void write_rows(const struct profile *profile, bool by_line, struct buffer *text)
{
    struct profile_row *rows;
    size_t count = profile_rows(&profile->tally, by_line, &rows), width = strlen("function");
    size_t shown = profile->top && profile->top < count ? (size_t)profile->top : count;
    for (size_t i = 0; i < shown; i++) {
        size_t length = strlen(function_of(&rows[i]));
        width = length > width && length <= WIDEST_COLUMN ? length : width;
    }
    buffer_addf(text, "\n   share    samples  %-*s  %s\n", (int)width, "function",
                by_line ? "line, or module" : "module");
    for (size_t i = 0; i < shown; i++)
        write_row(profile, &rows[i], width + 2, text);
    struct profile_row rest = {0};
    for (size_t i = shown; i < count; i++)
        profile_add_share(&rest.share, rows[i].share);
    if (shown < count)
        buffer_addf(text, "%7.2f%% %10s  in %zu more; --top 0 shows all\n",
                    percent_of(profile, &rest), numeral_whole(rest.share.samples).text,
                    count - shown);
    free(rows);
}

static void write_table(const struct profile *profile, struct buffer *text)
{
    uint64_t samples = profile->tally.total.samples;
    buffer_addf(text, "\n%s sample%s of ", numeral_whole(samples).text, samples == 1 ? "" : "s");
    buffer_add_text(text, profile->event);
    buffer_addf(text, ", %s lost\n", numeral_whole(profile->lost).text);
    if (samples)
        write_rows(profile, false, text);
    if (samples && profile->lines)
        write_rows(profile, true, text);
    json_t *notes = notes_of(profile);
    for (size_t i = 0; i < json_array_size(notes); i++) {
        buffer_add(text, i ? "note: " : "\nnote: ");
        buffer_add_text(text, json_string_value(json_array_get(notes, i)));
        buffer_add(text, "\n");
    }
    json_decref(notes);
}

void profile_write_report(const struct profile *profile, struct buffer *text)
{
    if (profile->folded) {
        profile_write_folded(&profile->tally, text);
        json_t *notes = notes_of(profile);
        for (size_t i = 0; i < json_array_size(notes); i++)
            cli_warn("%s", json_string_value(json_array_get(notes, i)));
        json_decref(notes);
    } else if (profile->cli->json) {
        write_json(profile, text);
    } else {
        write_table(profile, text);
    }
}
#endif
