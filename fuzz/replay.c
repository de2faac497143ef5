/* Runs a target once on each file that is named, in a build without libFuzzer. */
#include "fuzz.h"

#include <sys/stat.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room)
{
    (void)data, (void)room;
    return size;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        struct stat facts;
        FILE *file = fopen(argv[i], "rb");
        CHECK(file && !fstat(fileno(file), &facts), "cannot open %s", argv[i]);
        size_t size = (size_t)facts.st_size;
        uint8_t *bytes = allocate(size);
        CHECK(fread(bytes, 1, size, file) == size, "cannot read %s", argv[i]);
        fclose(file);
        fprintf(stderr, "%s\n", argv[i]);
        LLVMFuzzerTestOneInput(bytes, size);
        free(bytes);
    }
    return 0;
}
