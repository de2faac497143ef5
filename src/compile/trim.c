/* What a build may leave out of the table, to make it smaller. */
#include "compile/metrics.h"

/* A unit mask's text may start with the subject of its event's, and a colon. */
static void drop_subject(const struct pmk_draft_entry *event, struct pmk_draft_entry *umask)
{
    const char *colon = strstr(umask->text, ": ");
    if (colon && colon[2] && !strncmp(umask->text, event->text, (size_t)(colon - umask->text)))
        umask->text = colon + 2;
}

void pmk_shorten_descriptions(const struct pmk_list *drafts)
{
    for (size_t i = 0; i < drafts->count; i++) {
        const struct pmk_list *events = &((const struct pmk_draft *)drafts->at[i])->events;
        for (size_t j = 0; j < events->count; j++) {
            const struct pmk_draft_entry *event = events->at[j];
            for (size_t k = 0; k < event->umasks.count; k++)
                drop_subject(event, event->umasks.at[k]);
        }
    }
}

static bool is_kept(const struct pmk_draft *draft, const char *architectures)
{
    return !draft || !strcmp(draft->arch, "any") || pmk_has_group(architectures, draft->arch);
}

/* A new list, since the ranges of one `cpu` line share theirs. */
static struct pmk_list kept_models(struct pmk_arena *arena, const struct pmk_list *drafts,
                                   const char *architectures)
{
    struct pmk_list kept = {0};
    for (size_t i = 0; i < drafts->count; i++)
        if (is_kept(drafts->at[i], architectures))
            pmk_list_add(arena, &kept, drafts->at[i]);
    return kept;
}

static void check_architectures(struct pmk_arena *arena, const struct pmk_list *drafts,
                                const char *architectures)
{
    struct pmk_list names = pmk_split(arena, architectures, ',');
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.at[i];
        size_t at = 0;
        while (at < drafts->count &&
               !pmk_same_name(((const struct pmk_draft *)drafts->at[at])->arch, name))
            at++;
        if (at == drafts->count)
            pmk_arena_jump(arena, pmk_fail(arena->error, PMK_ERR_ARGUMENT,
                                           "no model has the architecture \"%s\"", name));
    }
}

void pmk_keep_architectures(const struct pmk_source *source, const char *architectures,
                            struct pmk_list *drafts, struct pmk_list *cpus,
                            struct pmk_list *metrics)
{
    check_architectures(source->arena, drafts, architectures);
    *drafts = kept_models(source->arena, drafts, architectures);
    size_t kept = 0;
    for (size_t i = 0; i < cpus->count; i++) {
        struct pmk_draft_cpu *cpu = cpus->at[i];
        bool had_models = cpu->models.count;
        cpu->models = kept_models(source->arena, &cpu->models, architectures);
        if (cpu->models.count || !had_models)
            cpus->at[kept++] = cpu;
    }
    cpus->count = kept;
    kept = 0;
    for (size_t i = 0; i < metrics->count; i++)
        if (is_kept(((const struct pmk_draft_metrics *)metrics->at[i])->model, architectures))
            metrics->at[kept++] = metrics->at[i];
    metrics->count = kept;
}
