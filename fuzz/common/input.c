/* Taking values from a fuzzer's bytes. */
#include "fuzz.h"

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    CHECK(memory, "out of memory");
    return memory;
}

void take(struct input *input, void *into, size_t size)
{
    size_t count = size < input->size ? size : input->size;
    memset(into, 0, size);
    if (count)
        memcpy(into, input->bytes, count);
    input->bytes += count;
    input->size -= count;
}

uint64_t take_number(struct input *input, size_t size)
{
    uint8_t bytes[sizeof(uint64_t)];
    uint64_t number = 0;
    take(input, bytes, size);
    while (size--)
        number = number << 8 | bytes[size];
    return number;
}

int take_signed(struct input *input)
{
    return (int)(take_number(input, 1) ^ 128) - 128;
}

char *take_string(struct input *input)
{
    size_t size = strnlen((const char *)input->bytes, input->size) + 1;
    char *string = allocate(size);
    take(input, string, size);
    return string;
}

void take_changes(struct input *input, void *object, size_t size)
{
    for (uint64_t left = take_number(input, 1) % 32; left && input->size; left--) {
        size_t at = take_number(input, 2) % size, count = (size_t)1 << take_number(input, 1) % 4;
        at -= at % count;
        take(input, (char *)object + at, count < size - at ? count : size - at);
    }
}
