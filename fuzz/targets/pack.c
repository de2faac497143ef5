/* Packs. Input: how to open it, and changes to the pack of example.pmu. */
#include "fuzz.h"

#include "pack/pack.h"

enum { TABLE_SIZE_AT = 24, CHECKSUM_AT = 40, HEADER_SIZE = 48, MOST_BYTES = 1 << 16 };

static size_t read_file(const char *path, uint8_t bytes[MOST_BYTES])
{
    FILE *file = fopen(path, "rb");
    CHECK(file, "cannot open %s", path);
    size_t size = fread(bytes, 1, MOST_BYTES, file);
    fclose(file);
    CHECK(size < MOST_BYTES, "%s is too large", path);
    return size;
}

static const char *scratch_pack(void)
{
    static char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/example.pack", empty_folder());
    return path;
}

static struct input example(void)
{
    static uint8_t bytes[MOST_BYTES];
    static size_t size;
    if (!size) {
        const char *path = scratch_pack();
        pmk_error error;
        size = read_file(EXAMPLE, bytes);
        CHECK(!pmk_pack_write(path, (const char *)bytes, size, &error), "%s", error.message);
        size = read_file(path, bytes);
    }
    return (struct input){bytes, size};
}

/* As docs/packs.md has it. */
static void seal(uint8_t *pack, size_t size, size_t table)
{
    struct input parts[] = {{pack, CHECKSUM_AT},
                            {pack + HEADER_SIZE, table},
                            {pack + HEADER_SIZE + table, size - HEADER_SIZE - table}};
    uint64_t sum = 0;
    for (struct input *part = parts; part < parts + PMK_COUNT_OF(parts); part++) {
        while (part->size) {
            sum = (sum ^ take_number(part, 8)) * 0x9e3779b97f4a7c15;
            sum = sum << 29 | sum >> 35;
        }
    }
    for (int i = 0; i < 8; i++)
        pack[CHECKSUM_AT + i] = (uint8_t)(sum >> 8 * i);
}

static void try_file(const uint8_t *bytes, size_t size)
{
    const char *path = scratch_pack();
    struct pmk_pack pack;
    pmk_error error;
    write_file(path, bytes, size);
    pmk_status status = pmk_open_pack(path, &pack, &error);
    if (status) {
        check_error(status, &error, size);
        return;
    }
    use_table(pack.table);
    pmk_close_pack(&pack);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct input input = {data, size}, pack = example();
    size_t table_size = take_number(&(struct input){pack.bytes + TABLE_SIZE_AT, 8}, 8);
    uint64_t how = take_number(&input, 1);
    uint8_t *bytes;
    if (how & 1) {
        bytes = memcpy(allocate(pack.size), pack.bytes, pack.size);
        take_changes(&input, bytes, HEADER_SIZE);
        take_changes(&input, bytes, pack.size);
        if (how & 2)
            seal(bytes, pack.size, table_size);
        try_file(bytes, pack.size - take_number(&input, 2) % pack.size);
    } else {
        bytes = memcpy(allocate(table_size), pack.bytes + HEADER_SIZE, table_size);
        take_changes(&input, bytes, table_size);
        if (pmk_table_is_sound(bytes, table_size))
            use_table(bytes);
    }
    free(bytes);
    return 0;
}
