/* Each CPU has buffers of its own, but a sample must meet the mappings of its own time. So records
 * are sorted, and those from after the buffers were first looked at wait for the next round. */
#ifdef __linux__
#include "profile/profile.h"

#include <stdlib.h>

/* Ends a round even if samples come faster than they are taken. */
enum { MAX_RECORDS_AT_ONCE = 1 << 20 };

static void keep(struct profile *profile, pmk_record record)
{
    size_t bytes = record.depth * sizeof *record.chain;
    if (record.chain)
        record.chain = memcpy(cli_allocate(bytes + 1, 1), record.chain, bytes);
    if (record.name)
        record.name = cli_copy(record.name, strlen(record.name));
    profile->waiting = cli_grow(profile->waiting, &profile->waiting_capacity,
                                profile->waiting_count + 1, sizeof record);
    profile->waiting[profile->waiting_count++] = record;
}

static int take_records(struct profile *profile, pmk_sampler *sampler)
{
    pmk_record record = {.size = sizeof record};
    pmk_error error;
    for (size_t taken = 0; taken < MAX_RECORDS_AT_ONCE; taken++) {
        if (pmk_sampler_next(sampler, &record, &error) != PMK_OK)
            return cli_report(&error, NULL);
        if (record.kind == PMK_RECORD_NONE)
            break;
        if (record.kind == PMK_RECORD_THROTTLED)
            profile->throttled++;
        else if (record.kind != PMK_RECORD_LOST)
            keep(profile, record);
    }
    return CLI_OK;
}

/* A coarse clock can give several records one time. A process is then made before it executes a
 * program, which maps its code before that runs. */
static int by_time(const void *first, const void *second)
{
    static const int turn[] = {[PMK_RECORD_FORK] = 0,
                               [PMK_RECORD_COMM] = 1,
                               [PMK_RECORD_MMAP] = 2,
                               [PMK_RECORD_SAMPLE] = 3,
                               [PMK_RECORD_EXIT] = 4};
    const pmk_record *a = first, *b = second;
    int order = PROFILE_ORDER(a->time_ns, b->time_ns);
    return order ? order : turn[a->kind] - turn[b->kind];
}

int profile_collect(struct profile *profile, uint64_t until_ns)
{
    int status = CLI_OK;
    for (size_t i = 0; i < profile->sampler_count && status == CLI_OK; i++) {
        status = take_records(profile, profile->samplers[i].samples);
        if (status == CLI_OK)
            status = take_records(profile, profile->samplers[i].tasks);
    }
    if (!profile->waiting_count)
        return status;
    qsort(profile->waiting, profile->waiting_count, sizeof *profile->waiting, by_time);
    size_t done = 0;
    for (; done < profile->waiting_count && profile->waiting[done].time_ns < until_ns; done++) {
        profile_add_record(&profile->tally, &profile->waiting[done]);
        free((void *)profile->waiting[done].chain);
        free((void *)profile->waiting[done].name);
    }
    profile->waiting_count -= done;
    memmove(profile->waiting, profile->waiting + done,
            profile->waiting_count * sizeof *profile->waiting);
    return status;
}
#endif
