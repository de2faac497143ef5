/* Hardware breakpoints: mem:ADDRESS[/LENGTH][:ACCESS][:LETTERS]. */
#include "perf/encoder.h"
#include "perf/perf_string.h"

enum { READ = 1, WRITE = 2, EXECUTE = 4, DATA_LENGTH = 4 };

static const char accesses[] = PMK_BREAKPOINT_ACCESSES;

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

static pmk_status refuse(const struct pmk_encoder *encoder, struct pmk_input part,
                         const char *message)
{
    pmk_error_set(encoder->error, PMK_ERR_VALUE, pmk_span_in(encoder->query.syntax, part), 0, "%s",
                  message);
    pmk_hint(encoder->error, "write mem:ADDRESS[/LENGTH][:r|w|rw|x][:u], such as mem:0x1000/8:w");
    return PMK_ERR_VALUE;
}

/* Sets the fields of a breakpoint, and `name` to all that comes before the letters. */
static pmk_status read_parts(const struct pmk_encoder *encoder, pmk_perf *perf,
                             struct pmk_input *name)
{
    struct pmk_input text = encoder->query.syntax->text;
    *name = pmk_between(text.bytes, pmk_trailing_letters(text).bytes);
    struct pmk_tokens parts = pmk_tokens_after(*name);
    struct pmk_token part;
    pmk_next_token(&parts, &part);
    if (!pmk_read_perf_number(part.text, &perf->config1))
        return refuse(encoder, part.text, "a breakpoint's address must be a number");
    if (parts.separator == '/' &&
        (!pmk_next_token(&parts, &part) || !pmk_read_perf_number(part.text, &perf->config2) ||
         !perf->config2))
        return refuse(encoder, part.text, "a breakpoint's length must be a number of bytes");
    while (pmk_next_token(&parts, &part)) {
        if (perf->bp_type || part.separator != ':' || !(perf->bp_type = read_access(part.text)))
            return refuse(encoder, part.text,
                          "this is neither an access nor one of perf's modifiers");
        if (perf->bp_type > EXECUTE)
            return refuse(encoder, part.text, "a breakpoint is on data or on code, not on both");
    }
    perf->bp_type = perf->bp_type ? perf->bp_type : READ | WRITE;
    if (!perf->config2)
        perf->config2 = perf->bp_type == EXECUTE ? sizeof(long) : DATA_LENGTH;
    return PMK_OK;
}

pmk_status pmk_read_breakpoint(struct pmk_encoder *encoder)
{
    /* The ordinary grammar has no breakpoints, so in every dialect the letters are perf's. */
    struct pmk_query query = pmk_query_with(encoder, PMK_READ_PERFS_LETTERS);
    query.options.dialect = PMK_DIALECT_NATIVE;
    encoder->recognized = query.syntax->form == PMK_FORM_BREAKPOINT;
    if (!encoder->recognized)
        return PMK_ERR_UNKNOWN_EVENT;
    if (!pmk_generic_unit(query.context))
        return pmk_fail(encoder->error, PMK_ERR_UNKNOWN_EVENT,
                        "the kernel's own events are hidden");
    pmk_perf place = {0};
    struct pmk_input typed;
    pmk_encoding encoding;
    pmk_status status = read_parts(encoder, &place, &typed);
    if (status || (status = pmk_encode_modifiers(encoder, &query, typed, &encoding)))
        return status;
    pmk_perf *perf = &encoding.perf;
    perf->type = PMK_TYPE_BREAKPOINT;
    perf->bp_type = place.bp_type;
    perf->config1 = encoding.codes[0] = place.config1;
    perf->config2 = place.config2;
    encoding.levels &= PMK_PERF_LEVELS;
    struct pmk_text name = pmk_text_start(encoding.name, sizeof encoding.name);
    pmk_write_breakpoint(&name, perf);
    pmk_text_add(&name, ":");
    pmk_write_letters(&name, perf, 0);
    pmk_store(encoder, &encoding);
    return PMK_OK;
}
