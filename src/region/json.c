#ifdef __linux__
#include "region/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* The length of the character at `at` by RFC 3629, or 0 if there is none. */
static size_t utf8_length(const unsigned char *at)
{
    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xc2 || at[0] > 0xf4)
        return 0;
    unsigned least = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    unsigned most = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < least || at[1] > most)
        return 0;
    size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

void pmk_json_string(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    fputs(text ? "\"" : "null", out);
    if (!text)
        return;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = utf8_length(at);
        if (!length)
            fprintf(out, "\\\\x%02x", *at);
        else if (*at < ' ')
            fprintf(out, "\\u%04x", *at);
        else if (*at == '"' || *at == '\\')
            fprintf(out, "\\%c", *at);
        else
            fwrite(at, 1, length, out);
        at += length ? length : 1;
    }
    fputc('"', out);
}

void pmk_json_whole(FILE *out, const char *before, uint64_t value)
{
    fprintf(out, "%s%" PRIu64, before, value);
}

void pmk_json_real(FILE *out, const char *before, double value)
{
    char text[48];
    snprintf(text, sizeof text, "%.17g", value);
    /* Whatever follows the first digits, up to the next digit, is the locale's decimal point. */
    int whole = (int)strspn(text, "+-0123456789e");
    const char *fraction = text + whole + strcspn(text + whole, "0123456789");
    if (isfinite(value))
        fprintf(out, "%s%.*s%s%s", before, whole, text, *fraction ? "." : "", fraction);
    else
        fprintf(out, "%snull", before);
}
#endif
