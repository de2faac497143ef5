/* What `pmukit report` reads. Input: a byte of options, and a file of saved counts. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const formats[] = {"--decimal=.", "--json", "--csv",
                                          "-x,",         "-j",     "--openmetrics"};
    static const char *const modes[] = {"--const=smt_on=1", "--merge",
                                        "-Mr = instructions / cycles", "--metric-only"};
    struct input input = {data, size};
    uint64_t choices = take_number(&input, 1);
    char file[PATH_SIZE];
    snprintf(file, sizeof file, "%s/counts", empty_folder());
    write_file(file, input.bytes, input.size);
    run_command((const char *[]){"report", "--pmu=ix86arch", modes[choices % PMK_COUNT_OF(modes)],
                                 formats[choices / PMK_COUNT_OF(modes) % PMK_COUNT_OF(formats)],
                                 file, NULL});
    return 0;
}
