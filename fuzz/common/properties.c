/* What must hold of every error and every encoding. */
#include "fuzz.h"

#include <stdarg.h>
#include <unistd.h>

/* Not through `stderr`, which run_command() replaces. */
void fail(const char *condition, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    dprintf(STDERR_FILENO, "not true: %s\n  ", condition);
    vdprintf(STDERR_FILENO, format, arguments);
    dprintf(STDERR_FILENO, "\n");
    va_end(arguments);
    abort();
}

bool is_untouched(const void *object, size_t size)
{
    const uint8_t *bytes = object;
    return bytes[0] == UNTOUCHED && !memcmp(bytes, bytes + 1, size - 1);
}

void check_printable(const char *text)
{
    for (const char *at = text; *at; at++)
        CHECK(*at >= ' ' && *at <= '~', "byte %d of: %s", (int)(at - text), text);
}

void check_error(pmk_status status, const pmk_error *error, size_t input_size)
{
    CHECK(error->code == status, "%d for %d", error->code, status);
    CHECK(memchr(error->message, 0, sizeof error->message) && error->message[0], "%d", status);
    CHECK(memchr(error->hint, 0, sizeof error->hint), "%s", error->message);
    CHECK(error->start <= input_size && error->length <= input_size - error->start,
          "%zu+%zu in %zu: %s", error->start, error->length, input_size, error->message);
    check_printable(error->message);
    check_printable(error->hint);
}

bool same_codes(const pmk_encoding *a, const pmk_encoding *b)
{
    return a->code_count == b->code_count &&
           !memcmp(a->codes, b->codes, a->code_count * sizeof *a->codes);
}

bool same_config(const pmk_perf *a, const pmk_perf *b)
{
    return a->config == b->config && a->config1 == b->config1 && a->config2 == b->config2 &&
           a->config3 == b->config3 && a->bp_type == b->bp_type;
}

static bool same_bits(const pmk_encoding *a, const pmk_encoding *b)
{
    return same_codes(a, b) && !memcmp(&a->perf, &b->perf, sizeof a->perf);
}

bool check_encode(const pmk_context *context, const char *text, pmk_encode_options options,
                  pmk_encoding *encoding)
{
    static pmk_encoding all[4];
    pmk_error error;
    size_t count = 0;
    memset(encoding, UNTOUCHED, sizeof *encoding);
    memset(&error, UNTOUCHED, sizeof error);
    memset(all, UNTOUCHED, sizeof all);
    pmk_status status = pmk_encode(context, text, &options, encoding, &error);
    pmk_status of_all =
        pmk_encode_all(context, text, &options, all, PMK_COUNT_OF(all), &count, NULL);
    CHECK(!of_all || is_untouched(all, sizeof all), "%s", text);
    if (status) {
        check_error(status, &error, strlen(text));
        CHECK(is_untouched(encoding, sizeof *encoding), "%s", text);
        CHECK(of_all == status || of_all == PMK_ERR_UNKNOWN_EVENT, "%s: %d and %d", text, of_all,
              status);
        return false;
    }
    check_printable(encoding->name);
    CHECK(encoding->code_count <= PMK_MAX_CODES && encoding->unit, "%s", text);
    CHECK(of_all == PMK_ERR_TOO_SMALL || (!of_all && same_bits(encoding, all)), "%s", text);
    CHECK(options.dialect || (count > 1) == !!(encoding->flags & PMK_ENCODING_MORE), "%s", text);
    options.flags |= PMK_ENCODE_NO_NAME;
    CHECK(!pmk_encode(context, text, &options, all, NULL) && same_bits(encoding, all), "%s", text);
    return true;
}

static pmk_encoding encode_again(const pmk_context *context, const char *text, const char *origin)
{
    pmk_encode_options options = {.size = sizeof options, .flags = PMK_ENCODE_ABSENT};
    pmk_encoding again;
    pmk_error error;
    CHECK(!pmk_encode(context, text, &options, &again, &error), "%s, from %s: %s", text, origin,
          error.message);
    return again;
}

/* Bare bits need not have a name. */
static void check_decoding(const pmk_context *context, const pmk_encoding *encoding)
{
    pmk_pmu_info pmu = {.size = sizeof pmu};
    CHECK(!pmk_pmu_get(context, encoding->pmu, &pmu), "%s", encoding->name);
    if (encoding->event < 0 || encoding->flags & PMK_ENCODING_GENERIC ||
        pmu.flags & PMK_PMU_FROM_KERNEL || pmu.kind == PMK_KIND_OS)
        return;
    pmk_decode_options options = {.size = sizeof options, .pmu = pmu.name};
    pmk_decoding found;
    size_t count;
    CHECK(!pmk_decode(context, encoding->codes, encoding->code_count, &options, &found, 1, &count,
                      NULL),
          "%s", encoding->name);
    pmk_encoding again = encode_again(context, found.encoding.name, encoding->name);
    CHECK(same_codes(encoding, &again), "%s and %s", encoding->name, again.name);
    CHECK(!pmk_decode_perf(context, &encoding->perf, &options, &found, 1, &count, NULL), "%s",
          encoding->name);
    again = encode_again(context, found.encoding.name, encoding->name);
    CHECK(same_config(&encoding->perf, &again.perf), "%s and %s", encoding->name, again.name);
}

static void check_perf_string(const pmk_context *context, const pmk_encoding *encoding)
{
    char text[PMK_MAX_NAME];
    pmk_status status = pmk_perf_string(context, encoding, text, sizeof text);
    CHECK(!status || status == PMK_ERR_UNSUPPORTED, "%s: %d", encoding->name, status);
    if (status)
        return;
    check_printable(text);
    /* It is for the machine that has the PMU. */
    pmk_pmu_info pmu = {.size = sizeof pmu};
    pmk_pmu_get(context, encoding->pmu, &pmu);
    if (!(pmu.flags & PMK_PMU_PRESENT) || encoding->perf.type == PMK_TYPE_UNKNOWN)
        return;
    /* Between slashes, a generic name stands for the same event in sysfs, with the PMU's own
     * code. */
    if (encoding->flags & PMK_ENCODING_GENERIC)
        return;
    pmk_encoding again = encode_again(context, text, encoding->name);
    CHECK(same_config(&encoding->perf, &again.perf), "%s and %s", encoding->name, text);
}

void check_round_trip(const pmk_context *context, const pmk_encoding *encoding)
{
    pmk_encoding again = encode_again(context, encoding->name, "itself");
    CHECK(same_bits(encoding, &again), "%s and %s", encoding->name, again.name);
    check_decoding(context, encoding);
    check_perf_string(context, encoding);
}
