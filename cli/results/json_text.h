/* Writing JSON as it is made, in the layout that Jansson gives. Building each row as an object
 * first would take ten times as long. */
#ifndef PMK_CLI_RESULTS_JSON_TEXT_H
#define PMK_CLI_RESULTS_JSON_TEXT_H

#include "results/buffer.h"

struct json_text {
    struct buffer *out;
    bool indented;
    const char *colon; /* what follows a key */
    size_t depth;
    bool has_items; /* the innermost array or object has */
};

/* Starts an item. `key` needs no escapes, and is NULL in an array and at the top. */
static inline void json_text_key(struct json_text *json, const char *key)
{
    if (json->has_items)
        buffer_add_bytes(json->out, ", ", 2 - json->indented);
    if (json->indented && json->depth) {
        buffer_add(json->out, "\n");
        buffer_pad(json->out, 0, 2 * json->depth, 0);
    }
    json->has_items = true;
    if (key) {
        buffer_add(json->out, "\"");
        buffer_add(json->out, key);
        buffer_add(json->out, "\"");
        buffer_add(json->out, json->colon);
    }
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

#endif
