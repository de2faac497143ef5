/* The context's lists of what the kernel describes. */
#include "context/kernel.h"

#include "host/facts.h"
#include "host/tracefs.h"

#include <errno.h>
#include <stdlib.h>

static struct pmk_node *follow(const pmk_kernel_list *link)
{
    return atomic_load((pmk_kernel_list *)link);
}

int pmk_list_length(const pmk_kernel_list *list)
{
    int length = 0;
    for (const struct pmk_node *node = follow(list); node; node = follow(&node->next))
        length++;
    return length;
}

const void *pmk_list_at(const pmk_kernel_list *list, int number)
{
    const struct pmk_node *node = number < 0 ? NULL : follow(list);
    while (node && node->number != number)
        node = follow(&node->next);
    return node;
}

static void *find(const pmk_kernel_list *list, const char *bytes, size_t length)
{
    struct pmk_node *node = follow(list);
    while (node && (strncmp(node->name, bytes, length) != 0 || node->name[length]))
        node = follow(&node->next);
    return node;
}

/* A zeroed record of `size` bytes that starts with a node. One free() releases its name too. */
static void *new_node(size_t size, const char *bytes, size_t length)
{
    struct pmk_node *node = calloc(1, size + length + 1);
    if (node)
        node->name = memcpy((char *)node + size, bytes, length);
    return node;
}

/* Gives `node`, or its namesake if another thread added one first. */
static void *append(const pmk_kernel_list *list, struct pmk_node *node)
{
    pmk_kernel_list *link = (pmk_kernel_list *)list;
    for (struct pmk_node *there = NULL; !atomic_compare_exchange_strong(link, &there, node);
         there = NULL) {
        if (!strcmp(there->name, node->name))
            return there;
        node->number = there->number + 1;
        link = &there->next;
    }
    return node;
}

static void *find_or_add(const pmk_context *context, const pmk_kernel_list *list, size_t size,
                         const char *bytes, size_t length)
{
    void *kept = find(list, bytes, length), *node = kept ? NULL : new_node(size, bytes, length);
    if (node && (kept = append(list, node)) != node)
        free(node);
    pmk_note_failure(&context->host, kept ? 0 : ENOMEM);
    return kept;
}

const char *pmk_keep_string(const pmk_context *context, const char *bytes, size_t length)
{
    const struct pmk_node *node =
        find_or_add(context, &context->strings, sizeof *node, bytes, length);
    return node ? node->name : NULL;
}

int pmk_load_kernel_pmu(const pmk_context *context, const char *name,
                        const struct pmk_kernel_pmu **pmu)
{
    size_t length = strlen(name);
    if ((*pmu = find(&context->kernel_pmus, name, length)))
        return 0;
    if (length >= PMK_KERNEL_NAME_SIZE || !pmk_is_kernel_name(name, length))
        return ENOENT;
    struct pmk_kernel_pmu *read = new_node(sizeof *read, name, length);
    if (!read)
        return pmk_note_failure(&context->host, ENOMEM);
    int failure = pmk_sysfs_pmu_read(&context->host, name, &read->sysfs);
    if (failure || (*pmu = append(&context->kernel_pmus, &read->node)) != read) {
        pmk_sysfs_pmu_free(&read->sysfs);
        free(read);
    }
    return failure;
}

const struct pmk_subsystem *pmk_add_subsystem(const pmk_context *context, const char *name)
{
    return find_or_add(context, &context->subsystems, sizeof(struct pmk_subsystem), name,
                       strlen(name));
}

static void free_names(struct pmk_names *names)
{
    if (names)
        pmk_names_free(names);
    free(names);
}

/* Caches a folder's names in `slot`, and returns the cached list. Names that were read while memory
 * or descriptors ran out may be incomplete, and are dropped; so are those that lose a race. */
static const struct pmk_names *keep_names(const struct pmk_host *host, uint32_t mark,
                                          const _Atomic(struct pmk_names *) *slot,
                                          struct pmk_names names)
{
    struct pmk_names *kept = malloc(sizeof *kept), *first = NULL;
    pmk_note_failure(host, kept ? 0 : ENOMEM);
    if (kept && !pmk_exhaustion_since(host, mark)) {
        *kept = names;
        if (atomic_compare_exchange_strong((_Atomic(struct pmk_names *) *)slot, &first, kept))
            return kept;
    }
    pmk_names_free(&names);
    free(kept);
    return first;
}

const struct pmk_names *pmk_tracepoints_of(const pmk_context *context,
                                           const struct pmk_subsystem *subsystem)
{
    const struct pmk_names *known = atomic_load(&((struct pmk_subsystem *)subsystem)->tracepoints);
    if (known)
        return known;
    struct pmk_names names;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    pmk_list_tracepoints(&context->host, subsystem->node.name, &names);
    return keep_names(&context->host, mark, &subsystem->tracepoints, names);
}

const struct pmk_names *pmk_core_pmus(const pmk_context *context)
{
    const struct pmk_names *known = atomic_load(&((pmk_context *)context)->core_pmus);
    if (known)
        return known;
    struct pmk_names names;
    uint32_t mark = pmk_exhaustion_mark(&context->host);
    pmk_sysfs_list_cores(&context->host, &names);
    return keep_names(&context->host, mark, &context->core_pmus, names);
}

void pmk_forget_lists(pmk_context *context)
{
    pmk_kernel_list *lists[] = {&context->kernel_pmus, &context->subsystems, &context->strings};
    for (size_t i = 0; i < PMK_COUNT_OF(lists); i++) {
        for (struct pmk_node *node = follow(lists[i]), *next; node; node = next) {
            next = follow(&node->next);
            if (lists[i] == &context->kernel_pmus)
                pmk_sysfs_pmu_free(&((struct pmk_kernel_pmu *)node)->sysfs);
            else if (lists[i] == &context->subsystems)
                free_names(atomic_load(&((struct pmk_subsystem *)node)->tracepoints));
            free(node);
        }
    }
    free_names(atomic_load(&context->core_pmus));
}
