/* The arguments of libpmc. Input: a machine, a counter, a reset value, calls, and an event name. */
#include "fuzz.h"

#include "internal.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <sys/syscall.h>

enum { HEAD = 14 };

long __real_syscall(long number, ...);
long __wrap_syscall(long number, ...);

/* Whatever an input names, the kernel is asked only for this process's clock. */
long __wrap_syscall(long number, ...)
{
    va_list arguments;
    va_start(arguments, number);
    if (number != SYS_perf_event_open) {
        va_end(arguments);
        return __real_syscall(number);
    }
    struct perf_event_attr *given = va_arg(arguments, struct perf_event_attr *);
    int pid = va_arg(arguments, int), cpu = va_arg(arguments, int), group = va_arg(arguments, int);
    va_end(arguments);
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof attr,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .read_format = given->read_format,
                                   .disabled = given->disabled,
                                   .exclude_kernel = 1};
    return __real_syscall(number, &attr, pid < 0 ? 0 : pid, cpu, group, PERF_FLAG_FD_CLOEXEC);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_event(machine(0), HEAD, data, size, room, seed);
}

/* The calls of <pmc.h> know one machine in a process, so the classes are tried below them. */
static void choose(uint64_t number, const char *name)
{
    static const char *const cpus[] = {"GenuineIntel-5-4-3", "GenuineIntel-6-8-1",
                                       "AuthenticAMD-6-8-1", "GenuineIntel-6-97-2", "0x410fd0c0"};
    static struct pmk_pmc_machine machines[PMK_COUNT_OF(cpus)];
    struct pmk_pmc_machine *it = &machines[number %= PMK_COUNT_OF(cpus)];
    if (!it->context) {
        setenv("PMUKIT_CPUID", cpus[number], 1);
        CHECK(!pmk_pmc_identify(it), "%s", cpus[number]);
        unsetenv("PMUKIT_CPUID");
    }
    struct pmk_pmc_choice choice;
    if (!pmk_pmc_choose(it, name, &choice) && choice.counters)
        check_printable(choice.event);
}

static int call(uint64_t which, int counter)
{
    uint64_t value;
    int type;
    switch (which % 5) {
    case 0:
        return pmc_start_counter(counter);
    case 1:
        return pmc_stop_counter(counter);
    case 2:
        return pmc_get_counter_value(counter, which & 8 ? NULL : &value);
    case 3:
        return pmc_get_accumulated_counter_value(counter, which & 8 ? NULL : &value);
    default:
        return pmc_get_counter_type(counter, which & 8 ? NULL : &type);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    uint64_t number = take_number(&input, 1);
    int counter = take_signed(&input);
    uint64_t reset = take_number(&input, 8), calls = take_number(&input, 4), value;
    char *name = take_string(&input);
    choose(number, name);

    errno = 0;
    if (pmc_configure_counter(counter, name, reset, (uint32_t)calls))
        CHECK(errno, "%s", name);
    else
        CHECK(!pmc_get_counter_value(counter, &value) && value == reset, "%s", name);
    for (; calls; calls >>= 4) {
        errno = 0;
        int result = call(calls & 15, counter);
        CHECK(!result || (result == -1 && errno), "%d", result);
    }
    pmc_stop_counter(counter);
    CHECK(pmc_get_counter_event_name((int)reset) || errno == ESRCH, "%d", errno);
    CHECK(pmc_get_counter_type_name((int)reset) || errno == ESRCH, "%d", errno);
    free(name);
    return 0;
}
