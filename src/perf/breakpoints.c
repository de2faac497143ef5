/* Hardware breakpoints: mem:ADDRESS[/LENGTH][:ACCESS][:LETTERS]. */
#include "perf/spelling.h"

#include <inttypes.h>

enum { READ = 1, WRITE = 2, EXECUTE = 4, DATA_LENGTH = 4 };

static const char accesses[] = "rwx"; /* from the low bit of bp_type up */

/* 0 unless `text` is some of these letters, each once. */
static uint32_t read_access(struct pmk_input text)
{
    uint32_t access = 0;
    for (size_t i = 0; i < text.length; i++) {
        const char *letter = strchr(accesses, text.bytes[i]);
        if (!letter || access >> (letter - accesses) & 1)
            return 0;
        access |= 1U << (letter - accesses);
    }
    return access;
}

static pmk_status refuse(const struct pmk_job *job, struct pmk_input part, const char *message)
{
    pmk_error_set(job->error, PMK_ERR_VALUE, pmk_span_in(job, part), 0, "%s", message);
    pmk_hint(job->error, "write mem:ADDRESS[/LENGTH][:r|w|rw|x][:u], such as mem:0x1000/8:w");
    return PMK_ERR_VALUE;
}

static pmk_status read_parts(struct pmk_job *job, struct pmk_input rest, pmk_perf *perf)
{
    pmk_take_part(&rest, ":");
    struct pmk_input length = pmk_take_part(&rest, ":"), place = length;
    struct pmk_input address = pmk_take_part(&length, "/");
    if (!pmk_read_perf_number(address, &perf->config1))
        return refuse(job, address, "a breakpoint's address must be a number");
    if (address.length < place.length &&
        (!pmk_read_perf_number(length, &perf->config2) || !perf->config2))
        return refuse(job, length, "a breakpoint's length must be a number of bytes");
    struct pmk_input after = rest, access = pmk_take_part(&after, ":");
    perf->bp_type = read_access(access);
    if (perf->bp_type > EXECUTE)
        return refuse(job, access, "a breakpoint is on data or on code, not on both");
    rest = perf->bp_type ? after : rest;
    if (!pmk_read_letters(job, rest, &job->letters))
        return refuse(job, rest, "this is neither an access nor one of perf's modifiers");
    perf->bp_type = perf->bp_type ? perf->bp_type : READ | WRITE;
    if (!perf->config2)
        perf->config2 = perf->bp_type == EXECUTE ? sizeof(long) : DATA_LENGTH;
    return PMK_OK;
}

bool pmk_write_breakpoint(struct pmk_text *text, const pmk_perf *perf)
{
    pmk_text_addf(text, "mem:0x%" PRIx64 "/%" PRIu64 ":", perf->config1, perf->config2);
    for (int bit = 0; accesses[bit]; bit++)
        pmk_text_add_bytes(text, &accesses[bit], perf->bp_type >> bit & 1);
    return perf->bp_type != 0;
}

pmk_status pmk_read_breakpoint(struct pmk_job *job, struct pmk_input text)
{
    const struct pmk_unit *generic = pmk_generic_unit(job->context);
    pmk_encoding encoding = {.event = -1, .code_count = 1, .scale = 1, .unit = ""};
    pmk_perf *perf = &encoding.perf;
    if (!generic)
        return pmk_fail(job->error, PMK_ERR_UNKNOWN_EVENT, "the kernel's own events are hidden");
    pmk_status status = read_parts(job, text, perf);
    if (status)
        return status;
    uint32_t levels = pmk_job_levels(job, true);
    encoding.pmu = generic->first_pmu;
    encoding.levels = (levels ? levels : PMK_LEVEL_USER | PMK_LEVEL_KERNEL) & PMK_PERF_LEVELS;
    encoding.flags = job->letters.levels ? PMK_ENCODING_LEVELS_NAMED : 0;
    encoding.codes[0] = perf->config1;
    perf->type = PMK_TYPE_BREAKPOINT;
    perf->flags = job->letters.flags | pmk_flags_of_levels(encoding.levels);
    perf->precise = job->letters.precise;
    perf->cpu = -1;
    struct pmk_text name = pmk_text_start(encoding.name, sizeof encoding.name);
    pmk_write_breakpoint(&name, perf);
    pmk_text_add(&name, ":");
    pmk_write_letters(&name, perf, 0);
    pmk_store(job, &encoding);
    return PMK_OK;
}
