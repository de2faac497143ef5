/* Vendors' JSON and mapfiles. Input: the options, and a folder's files. */
#include "fuzz.h"

#include "pack/pack.h"

#include <sys/stat.h>
#include <unistd.h>

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_piece(data, size, room, seed, "\",\n");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size};
    uint64_t choices = take_number(&input, 1);
    char folder[PATH_SIZE], path[PATH_SIZE];
    const char *scratch = empty_folder();
    snprintf(path, sizeof path, "%s/new.pack", scratch);
    /* Deep enough that the search for a mapfile stays in the scratch folder. */
    struct pmk_text text = pmk_text_start(folder, sizeof folder);
    pmk_text_add(&text, scratch);
    for (int depth = 0; depth < 3; depth++) {
        pmk_text_add(&text, "/zed");
        mkdir(folder, 0700);
    }
    write_files(folder, input);

    const char *words[8] = {"import", "--output", path, folder}, **more = words + 4;
    if (choices & 1)
        *more++ = "--cpuid=GenuineIntel-6-FE";
    if (choices & 2)
        *more++ = "--pmu=zed";
    if (choices & 4)
        *more++ = "--json";
    if (run_command(words)) {
        CHECK(access(path, F_OK) != 0, "a failed import has left a pack");
        return 0;
    }
    struct pmk_pack pack;
    pmk_error error;
    CHECK(!pmk_open_pack(path, &pack, &error), "%s", error.message);
    use_table(pack.table);
    pmk_close_pack(&pack);
    return 0;
}
