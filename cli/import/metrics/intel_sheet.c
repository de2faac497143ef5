/* The metrics of Intel's top-down spreadsheets, named as Intel's JSON files name them. A row whose
 * key is Aux becomes a hidden metric, or a number if it is constant. */
#include "import/metrics/formula.h"
#include "import/metrics/intel_names.h"
#include "import/metrics/readers.h"
#include "import/metrics/sheet.h"

#include <math.h>

enum { MAX_NESTING = 32 };

struct translation {
    struct import_metric *metric; /* NULL if the CPU lacks the row */
    double constant;
    bool started;
};

struct reader {
    struct import_sheet sheet;
    struct translation *rows;
    struct import_metric *current;   /* whose formula is being translated */
    char event[IMPORT_MAX_NAME + 1]; /* the last that a formula named */
    int depth;
};

static char *resolve(void *state, const char *name);

static void translate_row(struct reader *reader, long number)
{
    struct translation *row = &reader->rows[number];
    struct import_metric *outer = reader->current;
    if (row->started || reader->depth == MAX_NESTING)
        return;
    row->started = true;
    reader->current = row->metric;
    reader->depth++;
    row->metric->formula = import_translate(reader->sheet.items[number].formula, resolve, reader,
                                            row->metric, &row->constant);
    reader->depth--;
    reader->current = outer;
}

/* The sheets do not say where a metric may be summed, so that follows from what it is made of. */
static void widen_scope(const struct reader *reader, pmk_scope scope)
{
    if (reader->current && reader->current->scope < scope)
        reader->current->scope = scope;
}

/* A row that the CPU lacks is 0. */
static char *row_operand(struct reader *reader, long number)
{
    const struct translation *row = &reader->rows[number];
    if (!row->metric)
        return import_format("0");
    translate_row(reader, number);
    if (row->metric->hidden && row->constant >= 0)
        return import_format("%.15g", row->constant);
    widen_scope(reader, row->metric->scope);
    return import_format("%s", row->metric->name);
}

static char *sum_of_children(struct reader *reader, const char *parent)
{
    long number = import_sheet_row(&reader->sheet, parent);
    struct import_text sum = {0};
    for (size_t i = 0; number >= 0 && i < reader->sheet.count; i++) {
        if (reader->sheet.items[i].parent != number || !reader->rows[i].metric)
            continue;
        char *child = row_operand(reader, (long)i);
        import_add(&sum, "%s%s", sum.length ? " + " : "(", child);
        free(child);
    }
    import_add(&sum, "%s", sum.length ? ")" : "0");
    return sum.bytes;
}

/* The suffix _PS asks for precise sampling, and is no part of the event's name. */
static void drop_precise_suffixes(char *text)
{
    for (char *at = text; (at = strstr(at, "_PS"));) {
        if (strchr(":; ", at[3]))
            memmove(at, at + 3, strlen(at + 3) + 1);
        else
            at++;
    }
}

/* "EVENT/Match=V", with its quotes, is EVENT:opc=V. */
static char *event_operand(struct reader *reader, const char *name)
{
    const char *match = strstr(name, "/Match=");
    if (*name == '"' && match) {
        const char *value = match + strlen("/Match=");
        snprintf(reader->event, sizeof reader->event, "%.*s:opc=%.*s", (int)(match - name - 1),
                 name + 1, (int)strcspn(value, "\""), value);
    } else {
        snprintf(reader->event, sizeof reader->event, "%s", name);
    }
    drop_precise_suffixes(reader->event);
    if (pmk_matches("UNC_*", reader->event))
        widen_scope(reader, PMK_SCOPE_PACKAGE);
    return import_event_operand(reader->event);
}

static char *resolve(void *state, const char *name)
{
    struct reader *reader = state;
    char *constant = import_intel_constant(name);
    /* A formula that asks for SMT then takes counts of the whole core. */
    if (constant && strcmp(constant, "#smt_on") == 0)
        widen_scope(reader, PMK_SCOPE_CORE);
    if (constant)
        return constant;
    if (strcmp(name, "TSC") == 0) {
        long row = import_sheet_row(&reader->sheet, "CPUs_Utilized");
        return import_intel_tsc(row >= 0 && reader->rows[row].metric);
    }
    if (strcmp(name, "$PEBS") == 0)
        return import_format("%s:retire_latency", reader->event);
    if (strcmp(name, "#NA") == 0)
        return import_format("0");
    if (strncmp(name, "##", 2) == 0)
        return sum_of_children(reader, name + 2);
    long row = import_sheet_row(&reader->sheet, name);
    if (row >= 0)
        return row_operand(reader, row);
    return *name == '#' ? NULL : event_operand(reader, name);
}

/* In a threshold, "> 0.1" tests the row itself, P is its parent's threshold, and any other name is
 * that row's. Notes follow a semicolon. */
static void expand_threshold(const struct import_sheet *sheet, long number, int depth,
                             struct import_text *text)
{
    if (number < 0 || depth == MAX_NESTING || text->length > PMK_MAX_FORMULA) {
        import_add(text, "1");
        return;
    }
    const struct import_sheet_row *row = &sheet->items[number];
    for (const char *at = row->threshold; *at && *at != ';';) {
        size_t length = strcspn(at, "()&|;");
        if (strchr(" ()&|", *at)) {
            length = 1;
            import_add_bytes(text, at, length);
        } else if (strchr("<>", *at)) {
            import_add(text, "%s %.*s", row->name, (int)length, at);
        } else {
            char *name = cli_copy(at, strcspn(at, " ()&|;"));
            import_add(text, "(");
            expand_threshold(sheet, strcmp(name, "P") ? import_sheet_row(sheet, name) : row->parent,
                             depth + 1, text);
            import_add(text, ")");
            free(name);
        }
        at += length;
    }
}

/* Whether two lists of CPUs, such as "JKT/SNB-EP", have a name in common. */
static bool share_a_cpu(const char *list, size_t length, const char *column)
{
    char *padded = import_format("/%.*s/", (int)length, list);
    bool found = false;
    while (*column && !found) {
        size_t size = strcspn(column, "/");
        char *name = import_format("/%.*s/", (int)size, column);
        found = strstr(padded, name) != NULL;
        free(name);
        column += size + (column[size] == '/');
    }
    free(padded);
    return found;
}

/* The cell is "CPUS ? EVENTS : CPUS ? EVENTS : EVENTS". */
static void read_samples(struct import_metric *metric, const char *cell, const char *column)
{
    const char *question, *colon;
    while ((question = strstr(cell, " ? ")) && (colon = strstr(question, " : "))) {
        cell += strspn(cell, " ");
        if (share_a_cpu(cell, (size_t)(question - cell), column))
            break;
        cell = colon + 3;
    }
    char *events = question && colon ? cli_copy(question + 2, (size_t)(colon - question - 2))
                                     : import_format("%s", cell);
    drop_precise_suffixes(events);
    import_add_samples(metric, events);
    free(events);
}

/* A node keeps its name. Any other row is KEY_NAME, with _ for dots, and without # and %_. */
static char *name_of(const struct import_sheet_row *row)
{
    if (row->is_node)
        return import_format("%s", row->name);
    char *name = import_format("%s_%s", row->key, row->name), *out = name;
    for (const char *c = name; *c; c++) {
        if (*c == '%' && c[1] == '_')
            c++;
        else if (*c != '#')
            *out++ = (char)(*c == '.' ? '_' : *c);
    }
    *out = '\0';
    return name;
}

static struct import_metric *new_metric(struct import_metric_set *set,
                                        const struct import_sheet *sheet, size_t number,
                                        const char *column)
{
    const struct import_sheet_row *row = &sheet->items[number];
    char *constant = import_intel_constant(row->name), *name = name_of(row);
    struct import_metric *metric = row->formula && !constant ? import_new_metric(set, name) : NULL;
    free(constant);
    free(name);
    if (!metric || (metric->hidden = strcmp(row->key, "Aux") == 0))
        return metric;
    if (row->is_node)
        import_make_percentage(metric);
    else
        import_set_unit(metric, import_intel_unit(row->domain));
    metric->root = row->is_node && row->parent < 0;
    if (row->parent >= 0)
        metric->parent = import_format("%s", sheet->items[row->parent].name);
    import_add_groups(metric, row->groups);
    read_samples(metric, row->samples, column);
    return metric;
}

static void read_formulas(struct reader *reader, long number)
{
    struct import_metric *metric = reader->rows[number].metric;
    struct import_text threshold = {0};
    translate_row(reader, number);
    if (!metric->hidden)
        expand_threshold(&reader->sheet, number, 0, &threshold);
    if (threshold.length)
        metric->threshold = import_translate(threshold.bytes, resolve, reader, metric, NULL);
    free(threshold.bytes);
}

int import_read_sheet_metrics(const char *path, const char *column, struct import_metric_set *set)
{
    struct reader reader = {0};
    int status = import_read_sheet(path, column, &reader.sheet);
    if (status == CLI_OK)
        set->source = import_format("Intel's %s, version %.20s, column %s", import_base_name(path),
                                    reader.sheet.version, column);
    reader.rows = cli_allocate(reader.sheet.count + 1, sizeof *reader.rows);
    for (size_t i = 0; i < reader.sheet.count; i++)
        reader.rows[i] =
            (struct translation){new_metric(set, &reader.sheet, i, column), NAN, false};
    for (size_t i = 0; i < reader.sheet.count; i++)
        if (reader.rows[i].metric)
            read_formulas(&reader, (long)i);
    free(reader.rows);
    import_free_sheet(&reader.sheet);
    return status;
}
