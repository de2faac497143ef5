/* One file of events, once it is read. */
#include "import/import.h"

void import_free_event(struct import_event *event)
{
    free(event->name);
    free(event->description);
    free(event->unit);
    free(event->filter);
    free(event->obstacle);
}

void import_free_input(struct import_input *input)
{
    for (size_t i = 0; i < input->events.count; i++)
        import_free_event(&input->events.items[i]);
    free(input->events.items);
    free(input->cpus.items);
    free(input->family);
    free(input->path);
}

const char *import_format_name(enum import_format format)
{
    return format == IMPORT_INTEL ? "intel" : format == IMPORT_ARM ? "arm" : "linux";
}

const struct import_rule *import_next_source(const struct import_rule *previous,
                                             const struct import_input *input)
{
    char *folder = input->format == IMPORT_LINUX ? import_parent(input->path) : NULL;
    const char *subjects[] = {import_format_name(input->format),
                              import_base_name(folder ? folder : input->path)};
    const struct import_rule *rule = import_next_rule(previous, "source", 2, subjects);
    free(folder);
    return rule;
}

/* The rules call a maker by the word that it has on `cpu` lines. */
static const char *maker_by_rule(const char *word)
{
    const struct import_rule *rule = word ? IMPORT_RULE("maker", word) : NULL;
    return rule ? rule->word[1] : NULL;
}

bool import_same_maker(const char *a, const char *b)
{
    const char *first = maker_by_rule(a), *second = maker_by_rule(b);
    return strcmp(first ? first : a, second ? second : b) == 0;
}

void import_find_maker(struct import_input *input)
{
    const struct import_rule *source = import_next_source(NULL, input);
    const char *maker = maker_by_rule(import_format_name(input->format));
    if (!maker && input->cpus.count)
        maker = input->cpus.items[0].vendor;
    if (!maker && source)
        maker = import_built_in_maker(source->word[2]);
    /* Of Linux's files, only those that are made from Intel's say which counters an event can
     * use. */
    for (size_t i = 0; !maker && i < input->events.count; i++)
        maker =
            maker_by_rule(input->events.items[i].counters ? "intel" : input->events.items[i].unit);
    snprintf(input->maker, sizeof input->maker, "%s", maker ? maker : "");
}

bool import_is_copy_of_intel(const struct import_input *input)
{
    return input->format == IMPORT_LINUX && strcmp(input->maker, "GenuineIntel") == 0;
}

bool import_is_copy(const struct import_input *input, const char *model)
{
    if (input->format != IMPORT_LINUX)
        return false;
    for (const struct import_rule *rule = NULL; (rule = import_next_rule(rule, "source", 0, NULL));)
        if (pmk_same_name(rule->word[2], model))
            return strcmp(rule->word[0], import_format_name(input->format)) != 0;
    return false;
}
