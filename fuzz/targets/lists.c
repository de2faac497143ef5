/* What the command reads: event lists, attrs and patterns. Input: a command line, and the text. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const commands[] = {"encode", "plan", "decode", "info", "list"};
    static const char host[] = "--host=" HOSTS "/guest";
    struct input input = {data, size};
    const char *command = commands[take_number(&input, 1) % PMK_COUNT_OF(commands)];
    uint64_t choices = take_number(&input, 1);
    char file[PATH_SIZE];
    snprintf(file, sizeof file, "@%s/list", empty_folder());
    write_file(file + 1, input.bytes, input.size);
    char *text = take_string(&input);
    /* No input may name a file of its own. */
    bool as_argument = choices & 1 && text[0] != '@' && text[0] != '-';
    run_command((const char *[]){command, "--pmu=slm", host, as_argument ? text : file,
                                 choices & 2 ? "--json" : NULL, NULL});
    free(text);
    return 0;
}
