/* The machines and the scratch files that targets work on. */
#include "fuzz.h"

#include <ftw.h>
#include <sys/stat.h>
#include <unistd.h>

/* No pack or variable of the user's may change what an input does. */
__attribute__((constructor)) static void clear_environment(void)
{
    static const char *const names[] = {"PMUKIT_CPUID", "PMUKIT_HOST", "LIBPFM_FORCE_PMU"};
    for (size_t i = 0; i < PMK_COUNT_OF(names); i++)
        unsetenv(names[i]);
    setenv("PMUKIT_DATA", "/nonexistent", 1);
}

const pmk_context *machine(size_t number)
{
    static const pmk_context_options machines[] = {
        {.host = HOSTS "/skylake-x"},     {.host = HOSTS "/alder-lake"},
        {.host = HOSTS "/zen4"},          {.host = HOSTS "/big-little"},
        {.host = HOSTS "/power9"},        {.host = HOSTS "/sapphire-rapids"},
        {.cpuid = "GenuineIntel-6-3F-2"}, {.cpuid = "pvr:0x7fff0000"},
    };
    static pmk_context *contexts[PMK_COUNT_OF(machines)];
    number %= PMK_COUNT_OF(machines);
    if (!contexts[number]) {
        pmk_context_options options = machines[number];
        options.size = sizeof options;
        pmk_error error;
        CHECK(!pmk_context_new(&options, &contexts[number], &error), "%s", error.message);
        /* So that no input depends on which names earlier ones have looked up. */
        pmk_kernel_scan(contexts[number], PMK_SCAN_PMUS | PMK_SCAN_TRACEPOINTS, NULL);
    }
    return contexts[number];
}

static char scratch[PATH_SIZE / 2];

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place)
{
    (void)facts, (void)kind;
    return place->level ? remove(path) : 0;
}

static void remove_scratch(void)
{
    rmdir(empty_folder());
}

const char *empty_folder(void)
{
    if (!scratch[0]) {
        const char *root = getenv("TMPDIR");
        snprintf(scratch, sizeof scratch, "%s/pmukit-fuzz-XXXXXX", root ? root : "/tmp");
        CHECK(mkdtemp(scratch), "cannot make %s", scratch);
        atexit(remove_scratch);
    }
    CHECK(!nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS), "cannot empty %s", scratch);
    return scratch;
}

/* A path that an input has made impossible is left out. */
void write_file(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");
    if (file) {
        fwrite(bytes, 1, size, file);
        fclose(file);
    }
}

static void write_below(const char *folder, const char *name, int name_length, struct input text)
{
    char path[PATH_SIZE];
    size_t root = strlen(folder);
    if (snprintf(path, sizeof path, "%s/%.*s", folder, name_length, name) >= (int)sizeof path ||
        strstr(path + root, ".."))
        return;
    for (char *slash = path + root; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    write_file(path, text.bytes, text.size);
}

void write_files(const char *folder, struct input input)
{
    enum { MAX_FILES = 64, MARK = sizeof "== " - 1 };
    const uint8_t *end = input.bytes + input.size;
    const uint8_t *head = memmem(input.bytes, input.size, "== ", MARK);
    for (int count = 0; head && count < MAX_FILES; count++) {
        const uint8_t *name = head + MARK, *newline = memchr(name, '\n', (size_t)(end - name));
        if (!newline)
            return;
        const uint8_t *last = memmem(newline, (size_t)(end - newline), "\n== ", MARK + 1);
        head = last ? last + 1 : NULL;
        write_below(folder, (const char *)name, (int)(newline - name),
                    (struct input){newline + 1, (size_t)((head ? head : end) - newline - 1)});
    }
}
