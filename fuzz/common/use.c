/* Putting an accepted table or machine to each of its uses. */
#include "fuzz.h"

#include "context/context.h"

/* So that one large input cannot take the time of many. */
enum { MOST_EVENTS = 12, MOST_UMASKS = 8, MOST_PLANNED = 6, MOST_MODELS = 6, MOST_PLACED = 256 };

/* Reads the whole of a string that may be missing. */
static void touch(const char *text)
{
    volatile size_t length = text ? strlen(text) : 0;
    (void)length;
}

static void check_placements(const pmk_plan *plan, const pmk_plan_info *info, size_t count)
{
    pmk_placement placed[MOST_PLACED];
    size_t given = 0;
    for (int i = 0; i < info->placement_count && i < MOST_PLACED; i++) {
        pmk_placement *it = &placed[i];
        it->size = sizeof *it;
        CHECK(!pmk_placement_get(plan, i, it) && it->pass < info->pass_count, "placement %d", i);
        given += it->event >= 0;
        for (const pmk_placement *other = placed; other < it; other++) {
            CHECK(it->event < 0 || it->event != other->event, "%s", it->encoding->name);
            CHECK(it->counter == PMK_NO_COUNTER || it->flags & PMK_PLACED_FREE ||
                      it->counter != other->counter || it->pass != other->pass ||
                      it->pmu != other->pmu,
                  "%s and %s", it->encoding->name, other->encoding->name);
        }
        pmk_register_info set = {.size = sizeof set};
        for (int n = 0; n < it->register_count; n++)
            CHECK(!pmk_register_get(plan, i, n, &set), "register %d of %s", n, it->encoding->name);
    }
    CHECK(given == count, "%zu of %zu", given, count);
}

void check_plan(const pmk_context *context, const pmk_encoding *events, size_t count,
                const pmk_plan_options *options)
{
    pmk_plan *plan = NULL;
    pmk_error error;
    pmk_status status = pmk_plan_new(context, events, count, options, &plan, &error);
    if (status) {
        check_error(status, &error, 0);
        CHECK(!plan, "%s", error.message);
        return;
    }
    pmk_plan_info info = {.size = sizeof info};
    CHECK(!pmk_plan_get(plan, &info) && info.least_passes <= info.pass_count, "%d and %d",
          info.least_passes, info.pass_count);
    check_placements(plan, &info, count);
    pmk_plan_free(plan);
}

struct use {
    const pmk_context *context;
    pmk_pmu_info pmu;
    pmk_encoding encodings[MOST_PLANNED];
    size_t count;
    bool explained; /* a message takes long to word, so one refusal gets it */
};

static void use_string(struct use *use, const char *event, const char *attribute, const char *value)
{
    char text[PMK_MAX_STRING];
    snprintf(text, sizeof text, "%s::%s%s%s%s", use->pmu.name, event, *attribute ? ":" : "",
             attribute, value);
    pmk_encode_options options = {.size = sizeof options, .flags = PMK_ENCODE_ABSENT};
    pmk_encoding it;
    if (pmk_encode(use->context, text, &options, &it, NULL)) {
        if (!use->explained)
            check_encode(use->context, text, options, &it);
        use->explained = true;
        return;
    }
    use->encodings[use->count++ % MOST_PLANNED] = it;
    if (*value)
        return;
    pmk_field_info field = {.size = sizeof field};
    for (int i = 0; !pmk_field_get(use->context, &it, i, &field); i++)
        touch(field.register_name), touch(field.name), touch(field.description);
    pmk_decode_options where = {.size = sizeof where, .pmu = use->pmu.name};
    pmk_decoding found;
    size_t count;
    pmk_decode(use->context, it.codes, it.code_count, &where, &found, 1, &count, NULL);
    pmk_decode_perf(use->context, &it.perf, &where, &found, 1, &count, NULL);
    pmk_perf_string(use->context, &it, found.encoding.name, sizeof found.encoding.name);
    options.dialect = PMK_DIALECT_PFM4_RAW + use->count % 3;
    pmk_encode(use->context, text, &options, &it, NULL);
}

void use_pmu(const pmk_context *context, int pmu)
{
    struct use use = {.context = context, .pmu.size = sizeof use.pmu};
    CHECK(!pmk_pmu_get(context, pmu, &use.pmu), "PMU %d", pmu);
    touch(use.pmu.title), touch(use.pmu.arch), touch(use.pmu.kernel_pmu), touch(use.pmu.cpus);
    pmk_event_info event = {.size = sizeof event};
    pmk_umask_info umask = {.size = sizeof umask};
    pmk_modifier_info modifier = {.size = sizeof modifier};
    for (int i = 0; i < MOST_EVENTS && !pmk_event_get(context, pmu, i, 0, &event); i++) {
        touch(event.description), touch(event.alias_of);
        for (int j = 0; !pmk_modifier_get(context, pmu, i, 0, j, &modifier); j++) {
            touch(modifier.description);
            if (j % MOST_EVENTS == i)
                use_string(&use, event.name, modifier.name, "=1");
        }
        use_string(&use, event.name, "", "");
        for (int j = 0; j < MOST_UMASKS && !pmk_umask_get(context, pmu, i, j, &umask); j++) {
            touch(umask.description), touch(umask.alias_of);
            use_string(&use, event.name, umask.name, "");
        }
    }
    check_plan(context, use.encodings, use.count < MOST_PLANNED ? use.count : MOST_PLANNED, NULL);
}

/* Not through a file, since ASan cannot see a read past the end of a mapping. */
void use_table(const void *table)
{
    pmk_context *context = allocate(sizeof *context);
    pmk_context_options options = {.size = sizeof options, .cpuid = "GenuineIntel-6-FE"};
    CHECK(!pmk_host_open(&context->host, HOSTS "/guest", options.cpuid, NULL, NULL) &&
              !pmk_add_table(context, pmk_builtin_table(), NULL),
          "no context");
    int pmu = context->pmu_count;
    if (!pmk_add_table(context, table, NULL) && !pmk_detect(context, &options, NULL)) {
        for (int n = 0; n < MOST_MODELS && pmu < context->pmu_count; n++) {
            use_pmu(context, pmu);
            pmu += (int)pmk_unit_of_pmu(context, pmu).model->box_count;
        }
    }
    pmk_context_free(context);
}
