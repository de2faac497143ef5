/* The state behind <pmukit/region.h>. Each file uses only those below it:
 *
 *   calls.c      the public calls
 *   process.c    the list of threads, and what happens at their start and exit and at a fork
 *   counting.c   entering and leaving a region, which touches only the thread's own record
 *   file.c       the process's file, with rows.c and json.c
 *   settings.c   what the environment asks for
 *   tree.c       the regions of one thread
 *   notes.c      what went wrong, for the file
 *   state.c      the variables that these share
 *
 * The process's lock is taken before any thread's. */
#ifndef PMK_REGION_REGION_H
#define PMK_REGION_REGION_H

#include "base/text.h"

#include <pmukit/list.h>
#include <pmukit/metric.h>
#include <pmukit/region.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

/* One name under one outer region, in one thread. Recursion makes a new one at each level. */
struct pmk_region {
    struct pmk_region *outer;      /* NULL for the thread's root, which has no name */
    struct pmk_region *last_inner; /* the one that was entered last, and most likely is next */
    struct pmk_region *next;       /* in the order in which they were first entered */
    struct pmk_region *next_in_bucket;
    const char *name;
    size_t path_length; /* of its name after those of the outer regions */
    int depth;
    bool inherited; /* the open call began before a fork, so it is the parent's to count */
    bool unread;    /* a reading failed, so the totals lack something */
    uint64_t calls, elapsed_ns, start_ns;
    union {
        pmk_value *start;      /* for each event */
        uint64_t *start_words; /* or, if the thread has a `group_fd`, what read() gave */
    };
    pmk_value *total; /* for each event. Its `count` is not kept up to date */
};

struct pmk_region_note {
    struct pmk_region_note *next;
    uint64_t times;
    pmk_error error;
};

struct pmk_region_thread {
    struct pmk_region_thread *next;
    pthread_mutex_t lock; /* for the totals and the regions, which the file's writer reads */
    struct pmk_region root, *last;
    _Atomic(struct pmk_region *) current;
    struct pmk_region **buckets;
    size_t bucket_count, region_count;
    size_t skipped;     /* begins that were refused, or lie inside one, and have not ended */
    uint64_t paused_ns; /* spent on our own slow work, which no region's time includes */
    pmk_counters *counters;
    int group_fd;                          /* see pmk_counters_software_group() */
    pmk_status status;                     /* why there are no counters */
    size_t event_count;                    /* 0 if there never were any */
    pmk_value *values;                     /* room for one reading */
    uint64_t *words;                       /* room for one read() of `group_fd` */
    const struct pmk_region_note **errors; /* for each event: why it is not counted, or NULL */
    bool exited;
    int id;
    char name[16];
};

struct pmk_region_settings {
    pmk_context *context;
    char *folder, *metric_list;
    uint32_t levels;
    pmk_event_list *list;
    pmk_metrics *metrics; /* or NULL */
    /* The list's events, then those of the metrics. */
    const char **events;
    int *groups;
    size_t event_count, listed_count;
    pmk_status status; /* why nothing can be counted */
};

enum pmk_region_mode { PMK_REGIONS_UNKNOWN, PMK_REGIONS_OFF, PMK_REGIONS_ON };

struct pmk_region_process {
    _Atomic enum pmk_region_mode mode;
    pthread_mutex_t lock; /* for the lists, the path, and each thread's `counters` pointer */
    struct pmk_region_settings settings;
    struct pmk_region_thread *threads, *last_thread;
    struct pmk_region_note *notes;
    char *path; /* of the file, once it has been written */
};

extern struct pmk_region_process pmk_regions;
extern _Thread_local struct pmk_region_thread *pmk_region_self;

/* counting.c */
pmk_status pmk_enter_region(struct pmk_region_thread *thread, const char *name);
pmk_status pmk_leave_region(struct pmk_region_thread *thread, const char *name);
pmk_status pmk_write_region_file_uncounted(struct pmk_region_thread *thread, pmk_error *error);

/* Ends all of this thread's regions, with a note that says `why` if there are any. */
void pmk_end_regions(struct pmk_region_thread *thread, const char *why);

/* Runs the code of begin and end once, so that its own page faults fall in no region. */
void pmk_warm_up_regions(struct pmk_region_thread *thread);

/* process.c: makes the calling thread's record. NULL if regions are off, or for want of memory. */
struct pmk_region_thread *pmk_start_region_thread(pmk_status *status);

/* tree.c. The first gives NULL if there is none yet, and the second for want of memory. */
struct pmk_region *pmk_find_region(const struct pmk_region_thread *thread,
                                   const struct pmk_region *outer, const char *name);
struct pmk_region *pmk_add_region(struct pmk_region_thread *thread, struct pmk_region *outer,
                                  const char *name);
void pmk_free_regions(struct pmk_region_thread *thread);

/* Writes "outer/inner" into `path`, and gives it. */
const char *pmk_region_path(const struct pmk_region *region, char path[PMK_MAX_REGION_NAME + 1]);

/* settings.c */
bool pmk_regions_are_wanted(void);
void pmk_read_region_settings(struct pmk_region_settings *settings);
void pmk_free_region_settings(struct pmk_region_settings *settings);

/* notes.c. Both take the process's lock. A note that is made again is kept once. */
const struct pmk_region_note *pmk_add_error_note(const pmk_error *error);
PMK_PRINTF(3, 4)
pmk_status pmk_add_note(pmk_status code, const char *hint, const char *format, ...);
void pmk_free_notes(struct pmk_region_note *notes);

/* rows.c, under the process's lock. The first gives false for want of memory. A note that happened
 * 0 `times` is written without that key. */
bool pmk_write_region_rows(FILE *out);
void pmk_write_region_note(FILE *out, const char *before, const pmk_error *error, uint64_t times);

/* file.c */
pmk_status pmk_write_region_file(pmk_error *error);

#endif
