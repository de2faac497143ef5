#ifdef __linux__
#include "stat/regions.h"

#include "base/replace.h"
#include "report/read.h"
#include "stat/counters.h"
#include "stat/run.h"
#include "stat/tally.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#define FILE_PREFIX "pmukit-regions."

struct collector {
    struct stat_job *job;
    char folder[PATH_MAX];
    size_t *rows; /* those that the command was told to count, in its order */
    size_t row_count;
    size_t threads; /* of this run, so far */
};

static int make_folder(struct collector *collector)
{
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent == '/' ? parent : "/tmp";
    snprintf(collector->folder, sizeof collector->folder, "%.2000s/pmukit-XXXXXX", parent);
    if (mkdtemp(collector->folder))
        return CLI_OK;
    *collector->folder = '\0';
    return cli_fail("cannot make a folder for the regions' files in %.200s: %s", parent,
                    strerror(errno));
}

static void add_row(struct collector *collector, size_t row, struct buffer *list)
{
    collector->rows[collector->row_count++] = row;
    buffer_add(list, collector->job->rows[row].text);
}

/* The members of a group need not follow one another among the rows. */
static void list_events(struct collector *collector, int pass, struct buffer *list)
{
    const struct stat_job *job = collector->job;
    bool *is_listed = cli_allocate(job->row_count, sizeof *is_listed);
    for (size_t i = 0; i < job->row_count; i++) {
        const struct results_event *event = &job->results.events[i];
        int group = job->rows[i].group;
        if (is_listed[i] || event->error || (pass != STAT_EVERY_PASS && event->pass != pass))
            continue;
        buffer_add(list, group ? "{" : "");
        add_row(collector, i, list);
        for (size_t later = i + 1; group && later < job->row_count; later++) {
            if (job->rows[later].group != group || job->results.events[later].error)
                continue;
            buffer_add(list, ",");
            add_row(collector, later, list);
            is_listed[later] = true;
        }
        buffer_add(list, group ? "}\n" : "\n");
    }
    free(is_listed);
}

/* The list goes in a file, since a variable of the environment may hold only 128 KiB. */
static int tell_command(struct collector *collector, int pass)
{
    struct buffer list = {0};
    char argument[PATH_MAX + sizeof "@/events"];
    uint32_t levels = collector->job->cli->levels;
    list_events(collector, pass, &list);
    buffer_add(&list, list.length ? "" : "duration_time\n");
    snprintf(argument, sizeof argument, "@%s/events", collector->folder);
    pmk_error error;
    pmk_status status =
        pmk_replace_file(argument + 1, &(struct pmk_bytes){list.bytes, list.length}, 1, &error);
    free(list.bytes);
    if (status != PMK_OK)
        return cli_report(&error, NULL);
    unsetenv("PMUKIT_METRICS");
    unsetenv("PMUKIT_REGION_LEVELS");
    const char *letters = !(levels & PMK_LEVEL_USER) ? "k" : levels & PMK_LEVEL_KERNEL ? "uk" : "u";
    if (setenv("PMUKIT_REGIONS", collector->folder, 1) || setenv("PMUKIT_EVENTS", argument, 1) ||
        (levels && setenv("PMUKIT_REGION_LEVELS", letters, 1)))
        cli_out_of_memory();
    return CLI_OK;
}

static long id_of(const char *thread)
{
    const char *dash = strrchr(thread, '-');
    return dash ? strtol(dash + 1, NULL, 10) : 0;
}

static int compare_threads(const void *a, const void *b)
{
    const char *first = *(const char *const *)a, *second = *(const char *const *)b;
    long difference = id_of(first) - id_of(second);
    return difference ? (difference > 0) - (difference < 0) : strcmp(first, second);
}

static const char *thread_of(const struct results_part *part)
{
    return part->key.label ? part->key.label : "";
}

/* Threads have other ids in each run, so they are paired in the order in which they were made, and
 * keep the names of the first run. Gives an object from each of the file's names to that name. */
static json_t *pair_threads(struct collector *collector, const struct results *file)
{
    json_t *names = json_object(), *known = collector->job->region_threads;
    const char **threads = cli_allocate(file->part_count, sizeof *threads);
    for (size_t p = 0; p < file->part_count; p++)
        threads[p] = thread_of(&file->parts[p]);
    qsort(threads, file->part_count, sizeof *threads, compare_threads);
    for (size_t p = 0; p < file->part_count; p++) {
        if (json_object_get(names, threads[p]))
            continue;
        if (collector->threads == json_array_size(known))
            json_array_append_new(known, cli_json_text(threads[p]));
        json_object_set(names, threads[p], json_array_get(known, collector->threads++));
    }
    free(threads);
    return names;
}

static pmk_value value_of(const struct results_event *event, const struct results_count *count)
{
    double units = fmin(count->amount.mean / event->scale + 0.5, 1.8e19);
    return (pmk_value){.count =
                           count->is_whole && event->scale == 1 ? count->whole : (uint64_t)units,
                       .raw = count->raw,
                       .enabled_ns = count->enabled_ns,
                       .running_ns = count->running_ns,
                       .scale = event->scale,
                       .unit = event->unit,
                       .state = count->state,
                       .flags = count->marks};
}

static void add_region(struct collector *collector, const struct results *file,
                       const struct results_part *region, const char *thread)
{
    struct stat_job *job = collector->job;
    struct results_part *part = results_part(
        &job->results, (struct results_key){.label = thread, .region = region->key.region});
    size_t number = (size_t)(part - job->results.parts);
    if (part->sources && part->calls != region->calls)
        job->regions_differ = true;
    part->sources++;
    part->calls += (region->calls - part->calls) / (double)part->sources;
    part->elapsed_s += (region->elapsed_s - part->elapsed_s) / (double)part->sources;
    for (size_t e = 0; e < collector->row_count && e < file->event_count; e++) {
        const struct results_count *count = results_count(region, e);
        if (!count)
            continue;
        pmk_value value = value_of(&file->events[e], count);
        stat_tally_add(job, number, collector->rows[e], &value, count->margin / value.scale);
        if (file->events[e].error)
            results_note(&job->results, file->events[e].error->hint, "%s",
                         file->events[e].error->message);
    }
}

static int take_file(void *state, struct results *file, struct report_news news)
{
    struct collector *collector = state;
    (void)news;
    for (size_t i = 0; i < file->note_count; i++)
        results_note(&collector->job->results, file->notes[i].hint, "%s", file->notes[i].message);
    if (!file->has_regions)
        return CLI_OK;
    json_t *names = pair_threads(collector, file);
    for (size_t p = 0; p < file->part_count; p++)
        add_region(collector, file, &file->parts[p],
                   json_string_value(json_object_get(names, thread_of(&file->parts[p]))));
    json_decref(names);
    return CLI_OK;
}

/* Reads the processes' files, in the order of their ids, if `reads`; and removes the folder. */
static int empty_folder(struct collector *collector, bool reads)
{
    struct dirent **entries;
    int count = scandir(collector->folder, &entries, NULL, versionsort);
    if (count < 0)
        return cli_fail("cannot read %.200s: %s", collector->folder, strerror(errno));
    int status = CLI_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX + NAME_MAX + 2];
        snprintf(path, sizeof path, "%s/%s", collector->folder, entries[i]->d_name);
        if (reads && status == CLI_OK && pmk_matches(FILE_PREFIX "*.json", entries[i]->d_name))
            status = report_read(
                &(struct report_source){.path = path, .take = take_file, .state = collector});
        unlink(path);
        free(entries[i]);
    }
    free(entries);
    rmdir(collector->folder);
    return status;
}

int stat_run_regions(struct stat_job *job, struct stat_watch *watch, int pass)
{
    if (stat_is_cancelled(job, watch))
        return CLI_OK;
    struct collector collector = {.job = job};
    if (make_folder(&collector) != CLI_OK)
        return CLI_FAILED;
    collector.rows = cli_allocate(job->row_count, sizeof *collector.rows);
    if (!job->region_threads)
        job->region_threads = json_array();
    int status = tell_command(&collector, pass);
    uint64_t start_ns = stat_now_ns();
    stat_start_timeout(job, watch);
    if (status == CLI_OK)
        status = stat_spawn(watch, job->target->command);
    unsetenv("PMUKIT_REGIONS");
    unsetenv("PMUKIT_EVENTS");
    bool counts = status == CLI_OK && stat_wait(watch, 0) &&
                  stat_end_run(job, watch, stat_now_ns() - start_ns);
    watch->timeout_ns = 0;
    if (empty_folder(&collector, counts) != CLI_OK && status == CLI_OK)
        status = CLI_FAILED;
    free(collector.rows);
    return status;
}
#endif
