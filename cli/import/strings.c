/* Growing text, and paths. */
#include "import/import.h"

#include <stdarg.h>

void import_add_bytes(struct import_text *text, const char *bytes, size_t count)
{
    text->bytes = cli_grow(text->bytes, &text->capacity, text->length + count + 1, 1);
    memcpy(text->bytes + text->length, bytes, count);
    text->length += count;
    text->bytes[text->length] = '\0';
}

PMK_PRINTF(2, 0) static void add_list(struct import_text *text, const char *format, va_list list)
{
    va_list again;
    va_copy(again, list);
    int count = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (count < 0)
        cli_out_of_memory();
    text->bytes = cli_grow(text->bytes, &text->capacity, text->length + (size_t)count + 1, 1);
    vsnprintf(text->bytes + text->length, (size_t)count + 1, format, list);
    text->length += (size_t)count;
}

void import_add(struct import_text *text, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    add_list(text, format, list);
    va_end(list);
}

char *import_format(const char *format, ...)
{
    struct import_text text = {0};
    va_list list;
    va_start(list, format);
    add_list(&text, format, list);
    va_end(list);
    return text.bytes;
}

const char *import_base_name(const char *path)
{
    const char *name = path + strlen(path);
    while (name > path && name[-1] != '/' && name[-1] != '\\')
        name--;
    return name;
}

char *import_real_path(const char *path)
{
#ifdef _WIN32
    char *real = _fullpath(NULL, path, 0);
#else
    char *real = realpath(path, NULL);
#endif
    return real ? real : import_format("%s", path);
}

char *import_parent(const char *path)
{
    const char *name = import_base_name(path);
    return name == path ? NULL : cli_copy(path, (size_t)(name - path) - 1);
}

int import_compare_names(const char *a, const char *b)
{
    for (; *a && pmk_upper(*a) == pmk_upper(*b); a++)
        b++;
    return (unsigned char)pmk_upper(*a) - (unsigned char)pmk_upper(*b);
}

bool import_ends_with(const char *text, const char *end)
{
    size_t length = strlen(text), end_length = strlen(end);
    return length >= end_length && pmk_same_name(text + length - end_length, end);
}

char *import_identifier(const char *text, size_t length)
{
    char *name = cli_copy(text, length);
    for (char *c = name; *c; c++) {
        *c = pmk_lower(*c);
        if ((*c < 'a' || *c > 'z') && (*c < '0' || *c > '9'))
            *c = '_';
    }
    return name;
}
