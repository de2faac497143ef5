/* The pack file: a header, the table, and the text that the table was compiled from. Every later
 * release reads this header, so it never changes within a format version. */
#include "base/error.h"
#include "base/replace.h"
#include "compile/compile.h"
#include "pack/pack.h"

#include <errno.h>
#include <fcntl.h>
#include <pmukit/pack.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define OPEN_FLAGS (O_RDONLY | O_BINARY | O_NOINHERIT)
#else
#include <sys/mman.h>
#define OPEN_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK) /* a pipe of that name must not block */
#endif

#define MAGIC "\x89PMUKIT\n"
#define IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

enum { FORMAT_VERSION = 1, MAX_PACK_MIB = 256, MAX_PACK_SIZE = MAX_PACK_MIB << 20 };

/* The header is little-endian words of 64 bits. */
enum { AT_MAGIC, AT_FORMAT, AT_LAYOUT, AT_TABLE_SIZE, AT_TEXT_SIZE, AT_CHECKSUM, HEADER_WORDS };
enum { HEADER_SIZE = 8 * HEADER_WORDS };

static uint64_t little_endian(uint64_t word)
{
    return IS_BIG_ENDIAN ? __builtin_bswap64(word) : word;
}

static uint64_t word_at(const void *bytes, size_t number)
{
    uint64_t word;
    memcpy(&word, (const char *)bytes + 8 * number, sizeof word);
    return little_endian(word);
}

/* Each step is one-to-one, so a change within any one word always changes the sum. */
static uint64_t add_to_checksum(uint64_t sum, const void *bytes, size_t size)
{
    char last[8] = {0};
    memcpy(last, (const char *)bytes + size / 8 * 8, size % 8);
    for (size_t i = 0; i < (size + 7) / 8; i++) {
        sum = (sum ^ (i < size / 8 ? word_at(bytes, i) : word_at(last, 0))) * 0x9e3779b97f4a7c15;
        sum = sum << 29 | sum >> 35;
    }
    return sum;
}

static uint64_t checksum(const void *header, struct pmk_bytes table, struct pmk_bytes text)
{
    uint64_t sum = add_to_checksum(0, header, 8 * AT_CHECKSUM);
    sum = add_to_checksum(sum, table.start, table.length);
    return add_to_checksum(sum, text.start, text.length);
}

/* Tells apart the tables of other releases and of the other byte order. The build sums up the
 * headers that define the table, so no change to them can be forgotten here. */
static uint64_t table_layout(void)
{
    return 2 * (uint64_t)PMK_TABLE_FINGERPRINT + IS_BIG_ENDIAN;
}

static pmk_status compile(struct pmk_bytes text, struct pmk_compiled *compiled, pmk_error *error)
{
    struct pmk_source_file file = {"text", text.start, text.length};
    return pmk_compile(&file, 1, IS_BIG_ENDIAN, compiled, error);
}

/* The compiler's message starts "text:LINE: ". */
static void point_at_line(struct pmk_bytes text, pmk_error *error)
{
    const char *start = text.start, *end = start + text.length, *line = start;
    unsigned long number =
        strtoul(error->message + strcspn(error->message, "0123456789"), NULL, 10);
    for (const char *newline; number && line < end; number--, line = newline + 1) {
        newline = memchr(line, '\n', (size_t)(end - line));
        newline = newline ? newline : end;
        error->start = (size_t)(line - start);
        error->length = (size_t)(newline - line);
    }
}

static pmk_status fail_too_large(pmk_error *error)
{
    return pmk_fail(error, PMK_ERR_LIMIT, "the pack is over the limit of %d MiB", MAX_PACK_MIB);
}

pmk_status pmk_pack_write(const char *path, const char *text, size_t length, pmk_error *error)
{
    if (!path || !*path || !text)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "a pack needs a path and a text");
    if (length > MAX_PACK_SIZE)
        return fail_too_large(error);
    struct pmk_bytes source = {text, length};
    struct pmk_compiled compiled;
    pmk_status status = compile(source, &compiled, error);
    if (status == PMK_ERR_DATA && error)
        point_at_line(source, error);
    if (status != PMK_OK)
        return status;
    uint64_t header[HEADER_WORDS] = {word_at(MAGIC, 0), FORMAT_VERSION, table_layout(),
                                     compiled.size, length};
    for (size_t i = 0; i < HEADER_WORDS; i++)
        header[i] = little_endian(header[i]);
    struct pmk_bytes pieces[] = {{header, sizeof header}, {compiled.table, compiled.size}, source};
    header[AT_CHECKSUM] = little_endian(checksum(header, pieces[1], source));
    if ((uint64_t)HEADER_SIZE + compiled.size + length > MAX_PACK_SIZE)
        status = fail_too_large(error);
    else if (!pmk_table_is_sound(compiled.table, compiled.size))
        status = pmk_fail(error, PMK_ERR_DATA, "the text gives a table that would not load");
    else
        status = pmk_replace_file(path, pieces, 3, error);
    free(compiled.table);
    return status;
}

/* Mapped where the system can, so that processes share the pages. Gives 0 or an errno. */
static int load_bytes(int descriptor, size_t size, struct pmk_pack *pack)
{
#ifdef _WIN32
    pack->memory = malloc(size);
    if (!pack->memory)
        return ENOMEM;
    return read(descriptor, pack->memory, (unsigned)size) == (int)size ? 0 : EIO;
#else
    void *memory = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (memory == MAP_FAILED)
        return errno;
    *pack = (struct pmk_pack){.memory = memory, .mapped = size};
    return 0;
#endif
}

static pmk_status load_file(const char *path, struct pmk_pack *pack, size_t *size, pmk_error *error)
{
    struct stat facts;
    int descriptor = open(path, OPEN_FLAGS), failure = 0;
    pmk_status status = PMK_OK;
    if (descriptor < 0 || fstat(descriptor, &facts) != 0)
        failure = errno;
    else if (!S_ISREG(facts.st_mode) || facts.st_size < HEADER_SIZE)
        status = pmk_fail(error, PMK_ERR_DATA, "it is not a pack, or is cut short");
    else if (facts.st_size > MAX_PACK_SIZE)
        status = fail_too_large(error);
    else
        failure = load_bytes(descriptor, *size = (size_t)facts.st_size, pack);
    if (descriptor >= 0)
        close(descriptor);
    return failure ? pmk_fail_system(error, PMK_ERR_SYSTEM, failure, "cannot read it") : status;
}

/* Checks the header and the checksum, and finds the two parts. */
static pmk_status split(const char *bytes, size_t size, struct pmk_bytes *table,
                        struct pmk_bytes *text, pmk_error *error)
{
    if (!bytes || memcmp(bytes, MAGIC, 8) != 0)
        return pmk_fail(error, PMK_ERR_DATA, "it is not a pack");
    if (word_at(bytes, AT_FORMAT) != FORMAT_VERSION)
        return pmk_fail(error, PMK_ERR_DATA, "it is damaged, or of a later format version than %d",
                        FORMAT_VERSION);
    uint64_t table_size = word_at(bytes, AT_TABLE_SIZE), rest = size - HEADER_SIZE;
    if (table_size > rest || word_at(bytes, AT_TEXT_SIZE) != rest - table_size)
        return pmk_fail(error, PMK_ERR_DATA, "it is damaged: its length is wrong");
    *table = (struct pmk_bytes){bytes + HEADER_SIZE, (size_t)table_size};
    *text = (struct pmk_bytes){bytes + HEADER_SIZE + table->length, (size_t)(rest - table_size)};
    if (checksum(bytes, *table, *text) != word_at(bytes, AT_CHECKSUM))
        return pmk_fail(error, PMK_ERR_DATA, "it is damaged: its checksum is wrong");
    return PMK_OK;
}

static pmk_status find_table(struct pmk_pack *pack, size_t size, pmk_error *error)
{
    struct pmk_bytes table = {0}, text = {0};
    pmk_status status = split(pack->memory, size, &table, &text, error);
    if (status != PMK_OK)
        return status;
    if (word_at(pack->memory, AT_LAYOUT) == table_layout()) {
        pack->table = table.start;
        return pmk_table_is_sound(table.start, table.length)
                   ? PMK_OK
                   : pmk_fail(error, PMK_ERR_DATA, "it is damaged: its table is not sound");
    }
    struct pmk_compiled compiled;
    status = compile(text, &compiled, error);
    if (status == PMK_OK) {
        pmk_close_pack(pack);
        *pack = (struct pmk_pack){.table = compiled.table, .memory = compiled.table};
    }
    return status;
}

pmk_status pmk_open_pack(const char *path, struct pmk_pack *pack, pmk_error *error)
{
    size_t size = 0;
    *pack = (struct pmk_pack){0};
    pmk_status status = load_file(path, pack, &size, error);
    if (status == PMK_OK)
        status = find_table(pack, size, error);
    if (status != PMK_OK)
        pmk_close_pack(pack);
    return status;
}

pmk_status pmk_open_pack_text(const char *path, struct pmk_pack *pack, struct pmk_bytes *text,
                              pmk_error *error)
{
    size_t size = 0;
    *pack = (struct pmk_pack){0};
    pmk_status status = load_file(path, pack, &size, error);
    if (status == PMK_OK)
        status = split(pack->memory, size, &(struct pmk_bytes){0}, text, error);
    if (status != PMK_OK)
        pmk_close_pack(pack);
    return status;
}

void pmk_close_pack(struct pmk_pack *pack)
{
#ifndef _WIN32
    if (pack->mapped)
        munmap(pack->memory, pack->mapped);
#endif
    if (!pack->mapped)
        free(pack->memory);
    *pack = (struct pmk_pack){0};
}
