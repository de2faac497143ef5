/* The text of docs/data-format.md. What compiles must be a sound table that the engine can use. */
#include "fuzz.h"

#include "compile/compile.h"
#include "pack/pack.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    return mutate_piece(data, size, room, seed, seed & 1 ? " \n" : " \n=,:-\"");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pmk_source_file file = {"text", (const char *)data, size};
    struct pmk_compiled compiled;
    pmk_error error;
    pmk_status status =
        pmk_compile(&file, 1, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__, &compiled, &error);
    if (status) {
        check_error(status, &error, size);
        CHECK(status == PMK_ERR_DATA || status == PMK_ERR_LIMIT, "%s", error.message);
        return 0;
    }
    void *table = memcpy(allocate(compiled.size), compiled.table, compiled.size);
    free(compiled.table);
    CHECK(pmk_table_is_sound(table, compiled.size), "the table would not load from a pack");
    use_table(table);
    free(table);
    return 0;
}
