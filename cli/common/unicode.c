#include "common/unicode.h"

static size_t size_of(uint32_t character)
{
    return character < 0x80 ? 1 : character < 0x800 ? 2 : character < 0x10000 ? 3 : 4;
}

size_t cli_utf8_read(const char *bytes, size_t length, uint32_t *character)
{
    uint32_t value = (unsigned char)bytes[0];
    size_t size = value < 0x80 ? 1 : value < 0xc0 ? 0 : value < 0xe0 ? 2 : value < 0xf0 ? 3 : 4;
    if (size == 0 || size > length || value >= 0xf8)
        return 0;
    if (size > 1)
        value &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (!cli_is_character(value) || size_of(value) != size)
        return 0;
    *character = value;
    return size;
}

size_t cli_utf8_write(char bytes[CLI_UTF8_MAX], uint32_t character)
{
    static const unsigned char marks[] = {0, 0, 0xc0, 0xe0, 0xf0};
    if (!cli_is_character(character))
        character = CLI_REPLACEMENT;
    size_t size = size_of(character);
    for (size_t i = size - 1; i > 0; i--, character >>= 6)
        bytes[i] = (char)(0x80 | (character & 0x3f));
    bytes[0] = (char)(marks[size] | character);
    return size;
}
