#include "results/results.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

const char *const results_split_names[] = {"total",  "cpu",  "core",  "die",
                                           "socket", "node", "thread"};
const char *const results_scope_names[] = {"thread", "core", "package", "machine", "unknown"};
const char *const results_state_names[] = {"counted", "not counted", "not supported",
                                           "not permitted"};

const struct results_mark results_marks[] = {
    {PMK_VALUE_SCALED, "estimated", NULL},
    {PMK_VALUE_USER_ONLY, "user_only", "user only"},
    {PMK_VALUE_MACHINE, "whole_machine", "whole machine"},
    {PMK_VALUE_SOME_CORES, "some_cores", "some cores"},
    {PMK_VALUE_SOME_PACKAGES, "some_packages", "whole package"},
    {PMK_VALUE_PER_CORE, "per_core", "whole core"},
    {PMK_VALUE_SNAPSHOT, "snapshot", "a level"},
    {PMK_VALUE_INCOMPLETE, "incomplete", "may lack threads"},
    {0},
};

void results_series_add(struct results_series *series, double value)
{
    double step = value - series->mean;
    series->mean += step / (double)++series->n;
    series->squares += step * (value - series->mean);
}

double results_deviation(const struct results_series *series)
{
    return series->n > 1 ? sqrt(series->squares / (double)(series->n - 1)) : 0;
}

struct results_series results_series_of(uint64_t n, double mean, double deviation)
{
    return (struct results_series){n, mean, n > 1 ? deviation * deviation * (double)(n - 1) : 0};
}

double results_spread(const struct results_series *series)
{
    if (series->mean <= 0)
        return 0;
    return 100 * results_deviation(series) / sqrt((double)series->n) / series->mean;
}

static char *copy_of(const char *text)
{
    return text ? cli_copy(text, strlen(text)) : NULL;
}

void results_set_text(char **field, const char *text)
{
    if (*field && text && strcmp(*field, text) == 0)
        return;
    free(*field);
    *field = copy_of(text);
}

void results_set_target(struct results *results, const char *kind, const char *name)
{
    results_set_text(&results->target_kind, kind);
    results_set_text(&results->target, name);
}

void results_set_constant(struct results_constants *constants, const char *name, double value)
{
    for (size_t i = 0; i < constants->count; i++) {
        if (pmk_same_name(constants->items[i].name, name)) {
            constants->items[i].value = value;
            return;
        }
    }
    constants->items = cli_grow(constants->items, &constants->capacity, constants->count + 1,
                                sizeof *constants->items);
    constants->items[constants->count++] = (pmk_constant){copy_of(name), value};
}

void results_free_constants(struct results_constants *constants)
{
    for (size_t i = 0; i < constants->count; i++)
        free((char *)constants->items[i].name);
    free(constants->items);
    *constants = (struct results_constants){0};
}

static int look_up(const json_t *index, const char *name)
{
    const json_t *number = json_object_get(index, name);
    return number ? (int)json_integer_value(number) : -1;
}

/* A name may be any bytes, so Jansson must not check that it is UTF-8. */
static void enter(json_t **index, const char *name, size_t number)
{
    if (!*index)
        *index = json_object();
    json_object_set_new_nocheck(*index, name, json_integer((json_int_t)number));
}

int results_find_event(const struct results *results, const char *name)
{
    return look_up(results->event_index, name);
}

size_t results_add_event(struct results *results, const char *name, const char *unit)
{
    size_t number = results->event_count++;
    results->events =
        cli_grow(results->events, &results->event_capacity, number + 1, sizeof *results->events);
    results->events[number] = (struct results_event){.name = copy_of(name),
                                                     .unit = copy_of(unit),
                                                     .scale = 1,
                                                     .pass = -1,
                                                     .next_copy = -1,
                                                     .last_copy = (int)number};
    int first = results_find_event(results, name);
    if (first < 0) {
        enter(&results->event_index, name, number);
    } else {
        results->events[results->events[first].last_copy].next_copy = (int)number;
        results->events[first].last_copy = (int)number;
    }
    return number;
}

void results_set_error(struct results_event *event, const pmk_error *error)
{
    if (!event->error)
        event->error = cli_allocate(1, sizeof *event->error);
    *event->error = *error;
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_same_key(struct results_key a, struct results_key b)
{
    return is_same_text(a.label, b.label) && is_same_text(a.cgroup, b.cgroup) &&
           is_same_text(a.region, b.region);
}

/* Each string follows its length, so that no two keys give the same text. */
static char *text_of_key(struct results_key key)
{
    const char *fields[] = {key.label, key.cgroup, key.region};
    size_t size = 1;
    for (size_t i = 0; i < 3; i++)
        size += sizeof "18446744073709551615:" + (fields[i] ? strlen(fields[i]) : 0);
    struct pmk_text text = pmk_text_start(cli_allocate(size, 1), size);
    for (size_t i = 0; i < 3; i++) {
        if (fields[i])
            pmk_text_add_decimal(&text, strlen(fields[i]));
        pmk_text_add(&text, ":");
        pmk_text_add(&text, fields[i] ? fields[i] : "");
    }
    return text.buffer;
}

static struct results_part *add_part(struct results *results, struct results_key key)
{
    results->parts = cli_grow(results->parts, &results->part_capacity, results->part_count + 1,
                              sizeof *results->parts);
    struct results_part *part = &results->parts[results->part_count++];
    *part = (struct results_part){
        .key = {copy_of(key.label), copy_of(key.cgroup), copy_of(key.region)}};
    return part;
}

/* Most tables have one part, so the first stays out of the index. */
struct results_part *results_part(struct results *results, struct results_key key)
{
    if (!results->part_count)
        return add_part(results, key);
    if (is_same_key(results->parts[0].key, key))
        return &results->parts[0];
    if (is_same_key(results->parts[results->part_count - 1].key, key))
        return &results->parts[results->part_count - 1];
    char *text = text_of_key(key);
    int number = look_up(results->part_index, text);
    if (number < 0)
        enter(&results->part_index, text, results->part_count);
    free(text);
    return number < 0 ? add_part(results, key) : &results->parts[number];
}

struct results_count *results_put(struct results_part *part, size_t event)
{
    size_t had = part->count_capacity;
    if (event >= had) {
        part->counts =
            cli_grow(part->counts, &part->count_capacity, event + 1, sizeof *part->counts);
        memset(part->counts + had, 0, (part->count_capacity - had) * sizeof *part->counts);
    }
    part->counts[event].present = true;
    return &part->counts[event];
}

void results_note(struct results *results, const char *hint, const char *format, ...)
{
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    if (look_up(results->note_index, message) >= 0)
        return;
    enter(&results->note_index, message, results->note_count);
    results->notes = cli_grow(results->notes, &results->note_capacity, results->note_count + 1,
                              sizeof *results->notes);
    results->notes[results->note_count++] = (struct results_note){copy_of(message), copy_of(hint)};
}

void results_clear_notes(struct results *results)
{
    for (size_t i = 0; i < results->note_count; i++) {
        free(results->notes[i].message);
        free(results->notes[i].hint);
    }
    results->note_count = 0;
    json_object_clear(results->note_index);
}

void results_clear(struct results *results)
{
    for (size_t i = 0; i < results->part_count; i++) {
        struct results_part *part = &results->parts[i];
        free((char *)part->key.label);
        free((char *)part->key.cgroup);
        free((char *)part->key.region);
        free(part->counts);
        free(part->values);
    }
    results->part_count = 0;
    json_object_clear(results->part_index);
    results_clear_notes(results);
}

void results_free(struct results *results)
{
    results_clear(results);
    for (size_t i = 0; i < results->event_count; i++) {
        struct results_event *event = &results->events[i];
        free(event->name);
        free(event->string);
        free(event->unit);
        free(event->error);
    }
    free(results->events);
    free(results->parts);
    free(results->notes);
    free(results->target_kind);
    free(results->target);
    free(results->cpus);
    free(results->cpuid);
    free(results->metric_list);
    free(results->run_times);
    results_free_constants(&results->constants);
    json_decref(results->command);
    json_decref(results->event_index);
    json_decref(results->part_index);
    json_decref(results->note_index);
    *results = (struct results){0};
}
