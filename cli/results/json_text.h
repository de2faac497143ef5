/* Writing JSON as it is made, in the layout that Jansson gives. Building each row as an object
 * first would take ten times as long. */
#ifndef PMK_CLI_RESULTS_JSON_TEXT_H
#define PMK_CLI_RESULTS_JSON_TEXT_H

#include "results/buffer.h"

struct json_text {
    struct buffer *out;
    bool indented;
    const char *colon; /* what follows a key: at most three characters */
    size_t depth;
    bool has_items; /* the innermost array or object has */
};

/* Starts an item. `key` needs no escapes, and is NULL in an array and at the top. */
static inline void json_text_key(struct json_text *json, const char *key)
{
    size_t length = key ? strlen(key) : 0, indent = json->indented ? 2 * json->depth : 0;
    char *at = buffer_extend(json->out, indent + length + 8);
    if (json->has_items)
        *at++ = ',';
    if (indent || json->has_items)
        *at++ = indent ? '\n' : ' ';
    for (size_t i = 0; i < indent; i++)
        *at++ = ' ';
    if (key) {
        *at++ = '"';
        memcpy(at, key, length + 1);
        at += length;
        *at++ = '"';
        for (const char *colon = json->colon; *colon;)
            *at++ = *colon++;
    }
    json->out->length = (size_t)(at - json->out->bytes);
    json->has_items = true;
}

/* An item whose value is JSON already, such as a number. */
static inline void json_text_plain(struct json_text *json, const char *key, const char *value)
{
    json_text_key(json, key);
    buffer_add(json->out, value);
}

void json_text_open(struct json_text *json, const char *key, char bracket);
void json_text_close(struct json_text *json, char bracket);

/* Each of these writes null for NULL or NaN. */
void json_text_string(struct json_text *json, const char *key, const char *text);
void json_text_real(struct json_text *json, const char *key, double value);

void json_text_whole(struct json_text *json, const char *key, uint64_t value);

/* {"message", "hint"}, with null for an empty hint. */
void json_text_note(struct json_text *json, const char *key, const char *message, const char *hint);

#endif
