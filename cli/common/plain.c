#include "common/plain.h"

#include "base/bits.h"
#include "common/memory.h"
#include "common/unicode.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* What stands in for a character, or NULL if it stays. */
static const char *plain_form(uint32_t character)
{
    static const struct {
        uint16_t first, last;
        char text[4];
    } forms[] = {
        {'\v', '\f', " "},      {'\r', '\r', "\n"},     {0x85, 0x85, "\n"},
        {0xa0, 0xa0, " "},      {0xad, 0xad, ""},       {0x2000, 0x200a, " "},
        {0x200b, 0x200f, ""},   {0x2010, 0x2015, "-"},  {0x2018, 0x2019, "'"},
        {0x201c, 0x201d, "\""}, {0x2028, 0x2029, "\n"}, {0x202f, 0x202f, " "},
        {0x2060, 0x2060, ""},   {0x2212, 0x2212, "-"},  {0x3000, 0x3000, " "},
        {0xfb00, 0xfb00, "ff"}, {0xfb01, 0xfb01, "fi"}, {0xfb02, 0xfb02, "fl"},
        {0xfeff, 0xfeff, ""},
    };
    for (size_t i = 0; i < sizeof forms / sizeof *forms && character >= forms[i].first; i++)
        if (character <= forms[i].last)
            return forms[i].text;
    return NULL;
}

/* Writes a character's plain form, which is never longer than the character, and gives its end. */
static char *put_plain(struct cli_plain *plain, uint32_t character, char *out)
{
    bool is_second_half = character == '\n' && plain->after_return;
    plain->after_return = character == '\r';
    const char *form = is_second_half ? "" : plain_form(character);
    /* These are the full-width forms of East Asian keyboards. */
    char narrow[2] = {(char)(character - 0xff01 + '!')};
    if (character >= 0xff01 && character <= 0xff5e)
        form = narrow;
    /* These two shape the letters of some scripts, so the free text that is in quotes needs
     * them. */
    bool is_joiner = character == 0x200c || character == 0x200d;
    if (!form || (plain->keep_quotes && (*form == '"' || is_joiner)))
        return out + cli_utf8_write(out, character);
    while (*form)
        *out++ = *form++;
    return out;
}

/* Copies the ASCII at the start up to a control character, and gives how much that is. */
static size_t copy_ascii(const uint32_t *characters, size_t count, char *out)
{
    size_t at = 0;
#ifdef __SSE2__
    /* Packing saturates, so as signed bytes all other characters come out below the space. */
    for (; count - at >= sizeof(__m128i); at += sizeof(__m128i)) {
        const __m128i *in = (const void *)(characters + at);
        __m128i low = _mm_packs_epi32(_mm_loadu_si128(in), _mm_loadu_si128(in + 1));
        __m128i high = _mm_packs_epi32(_mm_loadu_si128(in + 2), _mm_loadu_si128(in + 3));
        __m128i bytes = _mm_packus_epi16(low, high);
        _mm_storeu_si128((void *)(out + at), bytes);
        unsigned others = (unsigned)_mm_movemask_epi8(_mm_cmplt_epi8(bytes, _mm_set1_epi8(' ')));
        if (others)
            return at + (size_t)pmk_lowest_bit(others);
    }
#endif
    for (; at < count && characters[at] >= ' ' && characters[at] < 0x80; at++)
        out[at] = (char)characters[at];
    return at;
}

size_t cli_make_plain(struct cli_plain *plain, const uint32_t *characters, size_t count, char **out)
{
    for (size_t at = 0;; at++) {
        size_t span = copy_ascii(characters + at, count - at, *out);
        plain->after_return &= !span;
        *out += span;
        at += span;
        if (at == count || !characters[at] || !cli_is_character(characters[at]))
            return at;
        *out = put_plain(plain, characters[at], *out);
    }
}

char *cli_plain_text(const char *argument)
{
    size_t length = strlen(argument);
    char *text = cli_allocate(length + 1, 1), *out = text;
    struct cli_plain plain = {0};
    for (size_t at = 0; at < length;) {
        uint32_t character;
        size_t size = cli_utf8_read(argument + at, length - at, &character);
        if (size)
            out = put_plain(&plain, character, out);
        else
            *out++ = argument[at++];
        plain.after_return &= size > 0;
        at += size;
    }
    return text;
}
