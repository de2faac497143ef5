/* The slow program of docs/guide.md. It draws a few video frames, and sums their pixels.
 *
 * It allocates each frame anew. malloc() gets so large a block straight from the kernel and gives
 * it back at free(), so every page of every frame costs a page fault. With -DREUSE it keeps one
 * buffer, which is the fix. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 4096, HEIGHT = 2160, PIXELS = WIDTH * HEIGHT, FRAMES = 8 };

/* Inlined, it would have no name of its own in a profile. */
__attribute__((noinline)) static void draw(uint32_t *frame, uint32_t time)
{
    for (uint32_t i = 0; i < PIXELS; i++)
        frame[i] = i ^ time;
}

static uint32_t checksum(const uint32_t *frame)
{
    uint32_t sum = 0;
    for (uint32_t i = 0; i < PIXELS; i++)
        sum += frame[i];
    return sum;
}

int main(void)
{
    uint32_t *frame = NULL, sum = 0;
    for (uint32_t time = 0; time < FRAMES; time++) {
        if (!frame && !(frame = malloc(PIXELS * sizeof *frame)))
            return 1;
        draw(frame, time);
        sum += checksum(frame);
#ifndef REUSE
        free(frame);
        frame = NULL;
#endif
    }
    free(frame);
    printf("checksum %u\n", (unsigned)sum);
    return 0;
}
