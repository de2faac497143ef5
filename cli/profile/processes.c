#ifdef __linux__
#include "profile/processes.h"

#include "cli.h"

#include <inttypes.h>
#include <stdlib.h>

static int by_pid(const void *a, const void *b)
{
    return PROFILE_ORDER(((const struct profile_process *)a)->pid,
                         ((const struct profile_process *)b)->pid);
}

struct profile_processes profile_new_processes(void)
{
    return (struct profile_processes){{.size = sizeof(struct profile_process), .compare = by_pid},
                                      profile_new_modules()};
}

static void forget_mappings(void *item)
{
    struct profile_process *process = item;
    free(process->mappings);
    process->mappings = NULL;
    process->count = process->capacity = 0;
}

void profile_free_processes(struct profile_processes *processes)
{
    profile_set_free(&processes->all, forget_mappings);
    profile_free_modules(&processes->modules);
}

/* The index of the first mapping that ends after `address`. */
static size_t first_after(const struct profile_process *process, uint64_t address)
{
    size_t low = 0, high = process->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (process->mappings[middle].end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct profile_mapping *profile_mapping_at(const struct profile_process *process,
                                                 uint64_t address)
{
    size_t at = first_after(process, address);
    return at < process->count && process->mappings[at].start <= address ? &process->mappings[at]
                                                                         : NULL;
}

/* The kernel reports no unmapping, so a new mapping replaces whatever it covers. */
static void add_mapping(struct profile_process *process, struct profile_mapping added)
{
    if (added.end <= added.start)
        return;
    size_t first = first_after(process, added.start), last = first, count = 0;
    while (last < process->count && process->mappings[last].start < added.end)
        last++;
    struct profile_mapping parts[3];
    if (first < last && process->mappings[first].start < added.start) {
        parts[count] = process->mappings[first];
        parts[count++].end = added.start;
    }
    parts[count++] = added;
    if (first < last && process->mappings[last - 1].end > added.end) {
        parts[count] = process->mappings[last - 1];
        parts[count].offset += added.end - parts[count].start;
        parts[count++].start = added.end;
    }
    size_t rest = process->count - last;
    process->count = first + count + rest;
    process->mappings =
        cli_grow(process->mappings, &process->capacity, process->count, sizeof added);
    memmove(process->mappings + first + count, process->mappings + last, rest * sizeof added);
    memcpy(process->mappings + first, parts, count * sizeof added);
}

static FILE *open_proc_file(int pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

/* A line is START-END RIGHTS OFFSET DEVICE INODE, and then the path if there is one. */
static void read_mapping(struct profile_processes *processes, struct profile_process *process,
                         char *line)
{
    struct profile_mapping mapping;
    char rights[5];
    int path = 0;
    line[strcspn(line, "\n")] = '\0';
    /* NOLINTNEXTLINE(cert-err34-c): the kernel writes these numbers. */
    if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %4s %" SCNx64 " %*s %*s %n", &mapping.start,
               &mapping.end, rights, &mapping.offset, &path) < 4 ||
        !path || !strchr(rights, 'x'))
        return;
    mapping.module = profile_module_of(&processes->modules, process->pid, line + path);
    add_mapping(process, mapping);
}

static void read_running(struct profile_processes *processes, struct profile_process *process)
{
    FILE *file = open_proc_file(process->pid, "comm");
    if (file && fgets(process->name, sizeof process->name, file))
        process->name[strcspn(process->name, "\n")] = '\0';
    if (file)
        fclose(file);
    char *line = NULL;
    size_t size;
    file = open_proc_file(process->pid, "maps");
    while (file && getline(&line, &size, file) > 0)
        read_mapping(processes, process, line);
    if (file)
        fclose(file);
    free(line);
}

static struct profile_process *known_process(struct profile_processes *processes, int pid)
{
    struct profile_process key = {.pid = pid, .threads = -1};
    struct profile_process *process = profile_set_find(&processes->all, &key);
    if (!process)
        read_running(processes, process = profile_set_get(&processes->all, &key));
    return process;
}

const struct profile_process *profile_process_of(struct profile_processes *processes, int pid)
{
    return known_process(processes, pid);
}

/* A process of one thread with no code yet. Its pid may have been another's. */
static struct profile_process *start_process(struct profile_processes *processes, int pid)
{
    struct profile_process *process =
        profile_set_get(&processes->all, &(struct profile_process){.pid = pid});
    forget_mappings(process);
    process->threads = 1;
    return process;
}

static void follow_fork(struct profile_processes *processes, const pmk_record *record)
{
    struct profile_process *parent = known_process(processes, record->parent_pid);
    if (record->pid == record->parent_pid) {
        parent->threads += parent->threads > 0;
        return;
    }
    struct profile_process *child = start_process(processes, record->pid);
    memcpy(child->name, parent->name, sizeof child->name);
    for (size_t i = 0; i < parent->count; i++)
        add_mapping(child, parent->mappings[i]);
}

void profile_follow(struct profile_processes *processes, const pmk_record *record)
{
    if (record->kind == PMK_RECORD_FORK) {
        follow_fork(processes, record);
        return;
    }
    struct profile_process *process = record->flags & PMK_RECORD_EXEC
                                          ? start_process(processes, record->pid)
                                          : known_process(processes, record->pid);
    if (record->kind == PMK_RECORD_MMAP)
        add_mapping(process,
                    (struct profile_mapping){
                        record->address, record->address + record->length, record->offset,
                        profile_module_of(&processes->modules, record->pid, record->name)});
    else if (record->kind == PMK_RECORD_COMM && record->pid == record->tid)
        snprintf(process->name, sizeof process->name, "%s", record->name);
    else if (record->kind == PMK_RECORD_EXIT && process->threads > 0 && !--process->threads)
        forget_mappings(process);
}
#endif
