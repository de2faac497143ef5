#include "results/json_text.h"

#include <math.h>

void json_text_open(struct json_text *json, const char *key, char bracket)
{
    json_text_key(json, key);
    buffer_add_bytes(json->out, &bracket, 1);
    json->depth++;
    json->has_items = false;
}

void json_text_close(struct json_text *json, char bracket)
{
    json->depth--;
    if (json->indented && json->has_items) {
        buffer_add(json->out, "\n");
        buffer_pad(json->out, 0, 2 * json->depth, 0);
    }
    buffer_add_bytes(json->out, &bracket, 1);
    json->has_items = true;
}

/* Jansson leaves DEL as it is, which a terminal would take for a control character. */
static int add_escaped(const char *bytes, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++)
        buffer_add_bytes(out, bytes[i] == 0x7f ? "\\u007F" : bytes + i, bytes[i] == 0x7f ? 6 : 1);
    return 0;
}

void json_text_string(struct json_text *json, const char *key, const char *text)
{
    json_text_key(json, key);
    size_t length = 0;
    while (text && text[length] >= ' ' && text[length] <= '~' && text[length] != '"' &&
           text[length] != '\\')
        length++;
    if (!text) {
        buffer_add(json->out, "null");
    } else if (!text[length]) {
        buffer_add(json->out, "\"");
        buffer_add_bytes(json->out, text, length);
        buffer_add(json->out, "\"");
    } else {
        json_t *string = cli_json_text(text);
        json_dump_callback(string, add_escaped, json->out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        json_decref(string);
    }
}

/* A reader that tells integers from reals gets a real, even where the value is whole. */
void json_text_real(struct json_text *json, const char *key, double value)
{
    if (!isfinite(value)) {
        json_text_plain(json, key, "null");
        return;
    }
    struct numeral numeral = numeral_real(value, 17);
    json_text_plain(json, key, numeral.text);
    if (!strpbrk(numeral.text, ".e"))
        buffer_add(json->out, ".0");
}

/* Jansson, like many readers, refuses an integer of more than 63 bits. */
void json_text_whole(struct json_text *json, const char *key, uint64_t value)
{
    if (value <= INT64_MAX)
        json_text_plain(json, key, numeral_whole(value).text);
    else
        json_text_real(json, key, (double)value);
}

void json_text_note(struct json_text *json, const char *key, const char *message, const char *hint)
{
    json_text_open(json, key, '{');
    json_text_string(json, "message", message);
    json_text_string(json, "hint", *hint ? hint : NULL);
    json_text_close(json, '}');
}
