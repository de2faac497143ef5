/* Folded stacks, as flame graph tools read them: `program;caller;callee COUNT`. */
#ifdef __linux__
#include "profile/profile.h"

#include <stdlib.h>

struct stack {
    char *text;
    struct profile_share share;
};

static int by_text(const void *a, const void *b)
{
    return strcmp(((const struct stack *)a)->text, ((const struct stack *)b)->text);
}

static void release(void *stack)
{
    free(((struct stack *)stack)->text);
}

/* The format has no way to quote a semicolon. */
static void add_name(struct buffer *text, const char *name)
{
    size_t start = text->length;
    buffer_add_text(text, name);
    for (char *at = text->bytes + start; at < text->bytes + text->length; at++)
        if (*at == ';')
            *at = ':';
}

/* The kernel's limit on a chain's depth bounds the recursion. */
static void add_frames(struct buffer *text, const struct profile_frame *frame)
{
    if (!frame->caller) {
        add_name(text, *frame->program ? frame->program : PROFILE_UNKNOWN);
        return;
    }
    add_frames(text, frame->caller);
    struct profile_module *module = frame->place->module;
    const char *function = profile_function_at(module, frame->place->offset);
    bool needs_brackets = !function && *module->name != '[';
    buffer_add(text, needs_brackets ? ";[" : ";");
    add_name(text, function ? function : module->name);
    buffer_add(text, needs_brackets ? "]" : "");
}

void profile_write_folded(const struct profile_tally *tally, struct buffer *text)
{
    struct profile_set stacks = {.size = sizeof(struct stack), .compare = by_text};
    struct buffer line = {0};
    for (size_t i = 0; i < tally->frames.count; i++) {
        const struct profile_frame *frame = tally->frames.items[i];
        if (!frame->share.samples)
            continue;
        line.length = 0;
        add_frames(&line, frame);
        struct stack *stack = profile_set_get(&stacks, &(struct stack){.text = buffer_text(&line)});
        if (!stack->share.samples)
            stack->text = cli_copy(line.bytes, line.length);
        profile_add_share(&stack->share, frame->share);
    }
    for (size_t i = 0; i < stacks.count; i++) {
        const struct stack *stack = stacks.items[i];
        uint64_t weight = tally->periods_differ ? stack->share.events : stack->share.samples;
        buffer_add(text, stack->text);
        buffer_addf(text, " %s\n", numeral_whole(weight).text);
    }
    free(line.bytes);
    profile_set_free(&stacks, release);
}
#endif
