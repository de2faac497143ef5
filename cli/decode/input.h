/* What `pmukit decode` is given: register values, a perf_event_attr, or an event string. */
#ifndef PMK_CLI_DECODE_INPUT_H
#define PMK_CLI_DECODE_INPUT_H

#include "cli.h"

struct decode_input {
    enum { DECODE_CODES, DECODE_ATTR, DECODE_STRING } form;
    uint64_t codes[PMK_MAX_CODES];
    size_t code_count;
    bool decimal; /* a code was read as decimal, though it might be hex */
    pmk_perf perf;
    char *string; /* the caller frees it, after a failure too */
};

/* Reads all the arguments as one input. Gives an exit status. */
int decode_read_input(const struct cli *cli, struct decode_input *input);

#endif
