/* A plan as `perf stat` commands. Each code is given a name, so that people and `pmukit report` can
 * read what perf prints. */
#include "results/buffer.h"
#include "view.h"

#include <stdlib.h>

struct pass {
    const struct plan_view *view;
    const pmk_placement *first, *end;
};

static const char *model_of(const struct plan_view *view, const pmk_placement *placement)
{
    return cli_pmu_info(view->context, placement->pmu).model;
}

/* Where the number starts in `uncore_imc_3/.../`, with its underscore; or NULL. */
static char *box_number(char *string)
{
    char *slash = strchr(string, '/'), *at = slash;
    while (at && at > string && at[-1] >= '0' && at[-1] <= '9')
        at--;
    return at != slash && at > string && at[-1] == '_' ? at - 1 : NULL;
}

/* perf adds up a unit's boxes only if the event names the unit. That gives the planned groups only
 * if every event of the unit is on all its boxes in this pass. Gives the box that then stands for
 * them all, or -1. */
static int box_for_unit(const struct pass *pass, const pmk_placement *placement)
{
    const struct plan_view *view = pass->view;
    pmk_pmu_info pmu = cli_pmu_info(view->context, placement->pmu);
    if (pmu.kind != PMK_KIND_UNCORE || placement->event < 0)
        return -1;
    size_t boxes = view->events[placement->event].copies, on_first = 0, on_all = 0;
    int first = -1;
    for (const pmk_placement *at = pass->first; at < pass->end && boxes > 1; at++) {
        if (strcmp(model_of(view, at), pmu.model) != 0)
            continue;
        if (at->event < 0 || view->events[at->event].copies != boxes)
            return -1;
        first = first < 0 ? at->pmu : first;
        on_first += at->pmu == first;
        on_all++;
    }
    return on_all == on_first * boxes ? first : -1;
}

static bool can_be_name(const char *text)
{
    static const char others[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
                                 "_*?-.[]:=";
    return *text && !strchr("0123456789-.:=", *text) && !text[strspn(text, others)];
}

/* perf allows no slash in a name, so one core type's event is called as in adl_glc::NAME. */
static void add_name(struct buffer *name, const struct plan_view *view, const pmk_placement *at,
                     bool is_unit)
{
    const struct plan_event *event = at->event < 0 ? NULL : &view->events[at->event];
    const char *typed = plan_name(view, at), *inner = strchr(typed, '/');
    pmk_pmu_info pmu = cli_pmu_info(view->context, at->pmu);
    if (event && event->label) {
        buffer_add(name, event->label);
    } else if (can_be_name(typed) && (!event || event->copies == 1 || is_unit)) {
        buffer_add(name, typed);
    } else if (can_be_name(typed) && !strstr(typed, "::")) {
        buffer_addf(name, "%s::", pmu.name);
        buffer_add(name, typed);
    } else if (pmu.kind == PMK_KIND_CORE && inner && !strpbrk(typed, "=,") &&
               typed[strlen(typed) - 1] == '/') {
        buffer_addf(name, "%s::", pmu.name);
        buffer_add_bytes(name, inner + 1, strlen(inner + 1) - 1);
    } else if (!is_unit) {
        buffer_add(name, at->encoding->name);
    }
}

/* Writes `pmu/terms/u`, `r3c:u` or `cycles:u` with the term name= in it. */
static void add_named(struct buffer *out, const char *string, const char *name, bool is_tracepoint)
{
    const char *slash = strrchr(string, '/'), *colon = strchr(string, ':');
    if (is_tracepoint && colon)
        colon = strchr(colon + 1, ':');
    const char *end = slash ? slash : colon ? colon : string + strlen(string);
    bool is_word = !strpbrk(name, "*?-.[]:=");
    buffer_add_bytes(out, string, (size_t)(end - string));
    buffer_add(out, !slash ? "/name=" : slash[-1] == '/' ? "name=" : ",name=");
    buffer_add(out, is_word ? "" : "'");
    buffer_add(out, name);
    buffer_add(out, is_word ? "/" : "'/");
    buffer_add(out, *end ? end + 1 : "");
}

static bool is_code(const char *string)
{
    size_t length = strcspn(string, ":");
    return strchr(string, '=') ||
           (*string == 'r' && length > 1 && strspn(string + 1, "0123456789abcdef") == length - 1);
}

static bool add_event(struct buffer *out, const struct plan_view *view, const pmk_placement *at,
                      char *string, bool is_unit)
{
    const char *label = at->event < 0 ? NULL : view->events[at->event].label;
    struct buffer name = {0};
    if (label || is_code(string))
        add_name(&name, view, at, is_unit);
    /* Before Linux 6.5, perf takes no terms on a breakpoint. */
    bool is_named = can_be_name(buffer_text(&name)) && strcmp(name.bytes, string) != 0 &&
                    !pmk_spells(string, 4, "mem:");
    if (is_named)
        add_named(out, string, name.bytes, at->encoding->flags & PMK_EVENT_TRACEPOINT);
    else
        buffer_add(out, string);
    free(name.bytes);
    return is_named;
}

/* Writes one kernel group, and moves `*next` past it. False, once that is reported, if perf cannot
 * spell one of its events. */
static bool add_group(struct buffer *out, const struct pass *pass, const pmk_placement **next)
{
    const pmk_placement *at = *next;
    int box = box_for_unit(pass, at), count = 0;
    struct buffer members = {0};
    do {
        char string[PMK_MAX_NAME];
        if (pmk_perf_string(pass->view->context, at->encoding, string, sizeof string)) {
            cli_show_message(CLI_FAILED, "perf has no way to name %.200s",
                             plan_name(pass->view, at));
            free(members.bytes);
            return false;
        }
        char *number = box >= 0 && at->pmu == (*next)->pmu ? box_number(string) : NULL;
        if (number && at->pmu != box)
            continue;
        if (number)
            memmove(number, strchr(number, '/'), strlen(strchr(number, '/')) + 1);
        buffer_add(&members, count++ ? "," : "");
        if (!add_event(&members, pass->view, at, string, number) && at->event >= 0 &&
            pass->view->events[at->event].label)
            cli_warn("perf cannot call %.200s \"%.200s\"", string,
                     pass->view->events[at->event].label);
    } while (++at < pass->end && !(at->flags & PMK_PLACED_LEADER));
    buffer_add(out, count && out->length ? "," : "");
    buffer_add(out, count > 1 ? "{" : "");
    buffer_add_bytes(out, members.bytes, members.length);
    buffer_add(out, count > 1 ? "}" : "");
    free(members.bytes);
    *next = at;
    return true;
}

/* The argument of `perf stat -e` for the pass that starts at `*index`, which moves to the next.
 * NULL after a failure. */
static char *perf_argument(const struct plan_view *view, int *index)
{
    struct pass pass = {view, &view->placements[*index], &view->placements[*index]};
    while (pass.end < view->placements + view->info.placement_count &&
           pass.end->pass == pass.first->pass)
        pass.end++;
    struct buffer text = {0};
    for (const pmk_placement *at = pass.first; at < pass.end;) {
        if (!add_group(&text, &pass, &at)) {
            free(text.bytes);
            return NULL;
        }
    }
    *index += (int)(pass.end - pass.first);
    return buffer_text(&text);
}

json_t *plan_perf_arguments(const struct plan_view *view)
{
    json_t *arguments = json_array();
    for (int index = 0; index < view->info.placement_count;) {
        char *argument = perf_argument(view, &index);
        if (!argument) {
            json_decref(arguments);
            return NULL;
        }
        json_array_append_new(arguments, cli_json_text(argument));
        free(argument);
    }
    return arguments;
}

static void print_shell_word(const char *word)
{
    putchar('\'');
    while (*word) {
        size_t length = strcspn(word, "'");
        cli_write(stdout, word, length);
        word += length;
        for (; *word == '\''; word++)
            fputs("'\\''", stdout);
    }
    putchar('\'');
}

/* If one pass counts the whole machine then all must, or their counts cannot be compared. */
static bool needs_all_cpus(const struct plan_view *view)
{
    for (int i = 0; i < view->info.placement_count; i++)
        if (cli_pmu_info(view->context, view->placements[i].pmu).kind == PMK_KIND_UNCORE)
            return true;
    return false;
}

static void warn_if_precise(const struct plan_view *view)
{
    for (int i = 0; i < view->info.placement_count; i++) {
        const pmk_placement *it = &view->placements[i];
        if (it->encoding->perf.precise &&
            !strcmp(cli_pmu_info(view->context, it->pmu).arch, "x86")) {
            cli_warn(
                "Linux takes %.200s only for sampling: use perf record, or make it not precise",
                plan_name(view, it));
            return;
        }
    }
}

int plan_print_perf(const struct plan_view *view)
{
    json_t *arguments = plan_perf_arguments(view);
    if (!arguments)
        return CLI_FAILED;
    const char *scope = needs_all_cpus(view) ? " -a" : "";
    for (int pass = 0; pass < view->info.pass_count; pass++) {
        fputs("perf stat -e ", stdout);
        print_shell_word(json_string_value(json_array_get(arguments, (size_t)pass)));
        puts(scope);
    }
    json_decref(arguments);
    warn_if_precise(view);
    if (view->info.least_passes < view->info.pass_count)
        cli_warn("%d passes are not proved to be the fewest; no plan has fewer than %d",
                 view->info.pass_count, view->info.least_passes);
    return CLI_OK;
}
