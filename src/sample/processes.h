/* The processes of the commands that the caller has started, as a sampler's records name them.
 *
 * Whether one still runs is asked of the kernel and not taken from its EXIT record, which may be
 * lost, or come from another CPU's buffer before its FORK. */
#ifndef PMK_SAMPLE_PROCESSES_H
#define PMK_SAMPLE_PROCESSES_H

#include <pmukit/sample.h>
#include <stdbool.h>

struct pmk_processes;

struct pmk_processes *pmk_processes_new(void);
void pmk_processes_free(struct pmk_processes *processes);

/* Adds the process that the record starts, if any. It is safe in a signal handler. */
void pmk_note_process(struct pmk_processes *processes, const pmk_record *record);

/* Whether a record has ever started a process. */
bool pmk_any_process_started(const struct pmk_processes *processes);

/* Whether one of them still runs. If so, `fd` becomes readable when that one exits, or is -1 if the
 * kernel gives no such descriptor. */
bool pmk_find_running_process(struct pmk_processes *processes, int *fd);

#endif
