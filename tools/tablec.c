/* The build's table compiler, which is also the linter of data/:
 *
 *     pmukit-tablec [--compact] [--only=ARCH,...] little|big OUTPUT FILE...
 *
 * compile/compile.h explains the options. */
#include "compile/compile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int report(const char *path)
{
    fprintf(stderr, "%s: %s\n", path, strerror(errno));
    return 1;
}

static int read_file(const char *path, struct pmk_source_file *file)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        return report(path);
    long size = fseek(stream, 0, SEEK_END) ? -1 : ftell(stream);
    char *text = size < 0 || fseek(stream, 0, SEEK_SET) ? NULL : malloc((size_t)size + 1);
    *file = (struct pmk_source_file){path, text, (size_t)size};
    int status = text && fread(text, 1, file->length, stream) == file->length ? 0 : report(path);
    fclose(stream);
    return status;
}

static int write_file(const char *path, const struct pmk_compiled *compiled)
{
    FILE *stream = fopen(path, "wb");
    if (!stream)
        return report(path);
    bool written = fwrite(compiled->table, 1, compiled->size, stream) == compiled->size;
    if (fclose(stream) == 0 && written)
        return 0;
    report(path);
    remove(path);
    return 1;
}

static int compile(const struct pmk_source_file *files, size_t count,
                   const struct pmk_compile_options *options, const char *output)
{
    struct pmk_compiled compiled;
    pmk_error error;
    if (pmk_compile_with(files, count, options, &compiled, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    int status = write_file(output, &compiled);
    free(compiled.table);
    return status;
}

int main(int argc, char **argv)
{
    struct pmk_compile_options options = {.complete = true};
    for (; argc > 1; argc--, argv++) {
        if (!strcmp(argv[1], "--compact"))
            options.compact = true;
        else if (!strncmp(argv[1], "--only=", strlen("--only=")))
            options.architectures = argv[1] + strlen("--only=");
        else
            break;
    }
    if (argc < 4 || (strcmp(argv[1], "little") != 0 && strcmp(argv[1], "big") != 0)) {
        fputs("usage: pmukit-tablec [--compact] [--only=ARCH,...] little|big OUTPUT FILE...\n",
              stderr);
        return 2;
    }
    options.big_endian = argv[1][0] == 'b';
    size_t count = (size_t)argc - 3;
    struct pmk_source_file *files = calloc(count, sizeof *files);
    if (!files)
        return report("pmukit-tablec");
    int status = 0;
    for (size_t i = 0; i < count && !status; i++)
        status = read_file(argv[3 + i], &files[i]);
    if (!status)
        status = compile(files, count, &options, argv[2]);
    for (size_t i = 0; i < count; i++)
        free((void *)files[i].text);
    free(files);
    return status;
}
