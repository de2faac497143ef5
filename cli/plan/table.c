/* A plan for people: for each PMU, a table of counters by passes. */
#include "view.h"

#include <stdlib.h>

enum { ROWS = 64, FIRST_FIXED = 32, FIRST_METRIC = 48, MARGIN = 12, GAP = 2, USUAL_WIDTH = 120 };

struct table {
    const pmk_placement **cells; /* ROWS for each pass */
    uint64_t rows;               /* that have a cell */
    int pass_count;              /* up to the last that has one */
    int pmu, last_pmu;           /* it stands for these adjacent boxes */
};

static const char added_mark[] = " (added)";

static bool is_on_counter(const pmk_placement *placement)
{
    return !(placement->flags & PMK_PLACED_FREE);
}

static const pmk_placement *cell(const struct table *table, int pass, int row)
{
    return table->cells[pass * ROWS + row];
}

static struct table make_table(const struct plan_view *view, int pmu)
{
    struct table table = {.pmu = pmu, .last_pmu = pmu};
    const pmk_placement *end = view->placements + view->info.placement_count;
    for (const pmk_placement *at = view->placements; at < end; at++)
        if (at->pmu == pmu && is_on_counter(at))
            table.pass_count = at->pass + 1;
    table.cells = cli_allocate((size_t)table.pass_count * ROWS, sizeof(pmk_placement *));
    for (const pmk_placement *at = view->placements; at < end; at++) {
        if (at->pmu != pmu || !is_on_counter(at))
            continue;
        table.cells[at->pass * ROWS + at->counter] = at;
        table.rows |= (uint64_t)1 << at->counter;
    }
    return table;
}

/* Whether `next` is the box after those of `table`, with the same events in the same places. */
static bool continues(const struct plan_view *view, const struct table *table,
                      const struct table *next)
{
    if (next->pmu != table->last_pmu + 1 || next->pass_count != table->pass_count ||
        strcmp(cli_pmu_info(view->context, table->pmu).model,
               cli_pmu_info(view->context, next->pmu).model) != 0)
        return false;
    for (int i = 0; i < table->pass_count * ROWS; i++) {
        const pmk_placement *a = table->cells[i], *b = next->cells[i];
        if (a && b ? plan_name(view, a) != plan_name(view, b) : a != b)
            return false;
    }
    return true;
}

static size_t column_width(const struct plan_view *view, const struct table *table, int pass)
{
    size_t width = (size_t)snprintf(NULL, 0, "pass %d", pass + 1);
    for (int row = 0; row < ROWS; row++) {
        const pmk_placement *at = cell(table, pass, row);
        size_t length = at ? strlen(plan_name(view, at)) : 0;
        length += at && at->event < 0 ? strlen(added_mark) : 0;
        width = length > width ? length : width;
    }
    return width + GAP;
}

static size_t print_label(int row)
{
    char label[MARGIN + 8];
    if (row < FIRST_FIXED)
        snprintf(label, sizeof label, "  %d", row);
    else if (row < FIRST_METRIC)
        snprintf(label, sizeof label, "  fixed %d", row - FIRST_FIXED);
    else
        snprintf(label, sizeof label, "  metric %d", row - FIRST_METRIC);
    return cli_put(stdout, CLI_CYAN, label);
}

static size_t print_cell(const struct plan_view *view, const pmk_placement *at)
{
    if (!at)
        return cli_put(stdout, CLI_DIM, "-");
    size_t width = cli_put(stdout, CLI_PLAIN, plan_name(view, at));
    return at->event < 0 ? width + cli_put(stdout, CLI_DIM, added_mark) : width;
}

/* Row -1 is the heading. */
static void print_row(const struct plan_view *view, const struct table *table, int row, int first,
                      int end)
{
    size_t at = row < 0 ? cli_put(stdout, CLI_BOLD, "  counter") : print_label(row);
    size_t column = MARGIN;
    for (int pass = first; pass < end; pass++) {
        char heading[24];
        snprintf(heading, sizeof heading, "pass %d", pass + 1);
        at = cli_pad(stdout, at, column, 1);
        at +=
            row < 0 ? cli_put(stdout, CLI_BOLD, heading) : print_cell(view, cell(table, pass, row));
        column += column_width(view, table, pass);
    }
    putchar('\n');
}

/* Passes that do not fit side by side go on below. */
static void print_table(const struct plan_view *view, const struct table *table)
{
    cli_put(stdout, CLI_BOLD, cli_pmu_info(view->context, table->pmu).name);
    if (table->last_pmu != table->pmu) {
        fputs(" to ", stdout);
        cli_put(stdout, CLI_BOLD, cli_pmu_info(view->context, table->last_pmu).name);
    }
    putchar('\n');
    size_t room = cli_terminal_width() ? cli_terminal_width() : USUAL_WIDTH;
    for (int first = 0, end; first < table->pass_count; first = end) {
        size_t width = MARGIN + column_width(view, table, first);
        for (end = first + 1; end < table->pass_count; end++)
            if ((width += column_width(view, table, end)) > room + GAP)
                break;
        for (int row = -1; row < ROWS; row++)
            if (row < 0 || table->rows >> row & 1)
                print_row(view, table, row, first, end);
        putchar('\n');
    }
}

/* The lowest PMU above `after` that has an event on a counter, or -1. */
static int next_pmu(const struct plan_view *view, int after)
{
    int found = -1;
    for (int i = 0; i < view->info.placement_count; i++) {
        int pmu = view->placements[i].pmu;
        if (is_on_counter(&view->placements[i]) && pmu > after && (found < 0 || pmu < found))
            found = pmu;
    }
    return found;
}

static void print_tables(const struct plan_view *view)
{
    struct table table = {0};
    for (int pmu = -1; (pmu = next_pmu(view, pmu)) >= 0;) {
        struct table next = make_table(view, pmu);
        if (table.cells && continues(view, &table, &next)) {
            table.last_pmu = pmu;
            free(next.cells);
            continue;
        }
        if (table.cells)
            print_table(view, &table);
        free(table.cells);
        table = next;
    }
    if (table.cells)
        print_table(view, &table);
    free(table.cells);
}

static void print_free_events(const struct plan_view *view)
{
    const char *last = NULL;
    for (int i = 0; i < view->info.placement_count; i++) {
        const pmk_placement *at = &view->placements[i];
        if (is_on_counter(at) || plan_name(view, at) == last)
            continue;
        if (!last)
            printf("%sNo counter to share out%s\n", cli_style(stdout, CLI_BOLD),
                   cli_style(stdout, CLI_PLAIN));
        printf("  pass %-4d ", at->pass + 1);
        cli_put(stdout, CLI_PLAIN, last = plan_name(view, at));
        putchar('\n');
    }
    if (last)
        putchar('\n');
}

void plan_print_table(const struct plan_view *view)
{
    print_tables(view);
    print_free_events(view);
    int count = view->info.pass_count;
    if (count == 1)
        puts("1 pass");
    else if (count == view->info.least_passes)
        printf("%d passes, the fewest possible\n", count);
    else
        printf("%d passes, not proved to be the fewest; no plan has fewer than %d\n", count,
               view->info.least_passes);
}
