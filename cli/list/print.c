/* Prints the names that a listing has picked: as lines, alone, or as JSON. */
#include "list/list.h"

enum { TEXT_COLUMN = 42, LINE_SIZE = 4 * PMK_MAX_NAME };

#define METRIC_SOURCE "metric"

/* Why a name does not encode by itself: as a word for programs, and for people. */
struct need {
    const char *word, *note;
};

static struct need need_of(const struct list_name *name)
{
    switch (name->status) {
    case PMK_OK:
        return (struct need){NULL, ""};
    case PMK_ERR_NEEDS_MODIFIER:
        return (struct need){"modifier", " [needs a modifier]"};
    case PMK_ERR_UNSUPPORTED:
        return (struct need){"support", " [cannot be encoded]"};
    default:
        return (struct need){"umask", " [needs another unit mask]"};
    }
}

static void print_json(struct listing *it, const struct list_row *row, const char *spelled)
{
    const struct list_name *name = row->name;
    char listed[PMK_MAX_NAME];
    if (name->listed)
        list_spell(listed, &row->section->pmu, name->listed, false);
    cli_json_array_add(
        &it->array,
        json_pack("{so so so so so so so so sb}", "name", cli_json_text(spelled), "pmu",
                  cli_json_text(row->section->pmu.name), "event", cli_json_text(name->event),
                  "umask", cli_json_text(name->umask), "description",
                  cli_json_text(name->description), "flags", cli_json_flags(name->flags), "needs",
                  cli_json_text(need_of(name).word), "synonym_of",
                  cli_json_text(name->listed ? listed : NULL), "uncountable", name->uncountable));
}

static void print_heading(const struct listing *it, const struct list_section *section)
{
    if (it->printed)
        putchar('\n');
    cli_put(stdout, CLI_BOLD, section->pmu.name);
    fputs(": ", stdout);
    cli_put(stdout, CLI_PLAIN, section->pmu.title);
    if (section->boxes > 1)
        printf(" (%lu boxes)", (unsigned long)section->boxes);
    putchar('\n');
}

static void print_topic(int topic)
{
    char title[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(title, sizeof title);
    list_name_topic(&text, topic);
    fputs("\n ", stdout);
    cli_put(stdout, CLI_BOLD, title);
    putchar('\n');
}

/* `source` says whose name it is. Its column has no width where a heading says that. */
static void print_line(const char *name, const char *source, size_t source_width, const char *text)
{
    size_t indent = TEXT_COLUMN + source_width;
    size_t column = cli_pad(stdout, 0, 2, 0) + cli_put(stdout, CLI_CYAN, name);
    if (source_width) {
        column = cli_pad(stdout, column, TEXT_COLUMN, 2);
        column += cli_put(stdout, CLI_PLAIN, source);
    }
    cli_put_wrapped(text, *text ? cli_pad(stdout, column, indent, 2) : column, indent);
}

static void print_event(const struct list_row *row, const char *spelled, size_t source_width)
{
    const uint32_t told = PMK_EVENT_DEPRECATED | PMK_EVENT_EXPERIMENTAL;
    const struct list_name *name = row->name;
    char line[LINE_SIZE], listed[PMK_MAX_NAME];
    struct pmk_text text = pmk_text_start(line, sizeof line);
    if (name->listed) {
        list_spell(listed, &row->section->pmu, name->listed, true);
        pmk_text_addf(&text, "= %s", listed);
    } else {
        pmk_text_add(&text, name->description);
    }
    if (name->flags & told) {
        pmk_text_add(&text, " [");
        cli_add_flags(&text, name->flags & told);
        pmk_text_add(&text, "]");
    }
    pmk_text_add(&text, need_of(name).note);
    pmk_text_add(&text, name->uncountable ? " [Linux cannot count it on this CPU]" : "");
    print_line(spelled, row->section->pmu.name, source_width, line);
}

static void print_metric(const pmk_metric_info *metric, size_t source_width)
{
    char line[LINE_SIZE];
    snprintf(line, sizeof line, *metric->unit ? "%s [%s]" : "%s%s", metric->description,
             metric->unit);
    print_line(metric->name, METRIC_SOURCE, source_width, line);
}

/* With its PMU where the bare name would not be found, so that `encode` takes it as it is. */
static void print_name(const pmk_pmu_info *pmu, const char *spelled)
{
    if (!(pmu->flags & PMK_PMU_PRESENT)) {
        cli_put(stdout, CLI_PLAIN, pmu->name);
        fputs("::", stdout);
    }
    cli_put(stdout, CLI_PLAIN, spelled);
    putchar('\n');
}

/* 0 if all the rows are events of one PMU. */
static size_t measure_sources(const struct listing *it)
{
    size_t longest = strlen(METRIC_SOURCE);
    bool are_several = it->metric_count > 0;
    for (size_t i = 0; i < it->row_count; i++) {
        size_t length = strlen(it->rows[i].section->pmu.name);
        longest = length > longest ? length : longest;
        are_several |= it->rows[i].section != it->rows[0].section;
    }
    return are_several ? longest + 2 : 0;
}

void list_print_rows(struct listing *it)
{
    size_t source_width = measure_sources(it);
    for (size_t i = 0; i < it->metric_count; i++, it->printed++)
        print_metric(&it->metrics[i].metric, source_width);
    for (size_t i = 0; i < it->row_count && !ferror(stdout); i++, it->printed++) {
        const struct list_row *row = &it->rows[i];
        char spelled[PMK_MAX_NAME];
        list_spell(spelled, &row->section->pmu, row->name, list_is_for_people(it));
        if (it->cli->json) {
            print_json(it, row, spelled);
        } else if (it->names_only) {
            print_name(&row->section->pmu, spelled);
        } else {
            if (i == 0 && !source_width)
                print_heading(it, row->section);
            if (row->name->topic && (i == 0 || row->name->topic != row[-1].name->topic))
                print_topic(row->name->topic);
            print_event(row, spelled, source_width);
        }
    }
    if (it->metric_count && it->matching_metrics > it->metric_count)
        puts("\nMore metrics match: add --metrics to see them. `pmukit stat -M` counts a metric.");
}
