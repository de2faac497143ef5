/* What the fuzz targets share. docs/testing.md says how to run them. */
#ifndef PMK_FUZZ_FUZZ_H
#define PMK_FUZZ_FUZZ_H

#include "base/bits.h"
#include "base/error.h"
#include "base/text.h"

#include <pmukit/pmukit.h>
#include <stdio.h>
#include <stdlib.h>

/* libFuzzer's interface. Without libFuzzer, replay.c calls the first and stands in for the last. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* ---- input.c ---- */

/* Past its end, an input reads as zeros. */
struct input {
    const uint8_t *bytes;
    size_t size;
};

void take(struct input *input, void *into, size_t size);
uint64_t take_number(struct input *input, size_t size);
int take_signed(struct input *input); /* one byte */

/* Up to a zero byte or the end, in a block of just that size, so that ASan sees a read past it. The
 * caller frees it. */
char *take_string(struct input *input);

/* Changes a few bytes of a struct, and keeps the rest. */
void take_changes(struct input *input, void *object, size_t size);

/* Zeroed. */
void *allocate(size_t size);

/* ---- mutate.c ---- */

size_t random_below(unsigned *seed, size_t limit);

/* Changes one piece of a text and keeps the syntax around it. Pieces end at any of `ends`. */
size_t mutate_piece(uint8_t *data, size_t size, size_t room, unsigned seed, const char *ends);

/* Changes an event string that follows `head` bytes, with names that the context has. */
size_t mutate_event(const pmk_context *context, size_t head, uint8_t *data, size_t size,
                    size_t room, unsigned seed);

/* ---- places.c ---- */

enum { PATH_SIZE = 1024 };

/* One of a few machines, recorded or assumed. Any number will do. The contexts stay. */
const pmk_context *machine(size_t number);

/* A folder for this process alone, which is empty after each call. */
const char *empty_folder(void);

void write_file(const char *path, const void *bytes, size_t size);

/* Writes a file in `folder` for each line "== PATH", with the text up to the next such line. */
void write_files(const char *folder, struct input input);

/* ---- properties.c ---- */

#define CHECK(condition, ...) ((condition) ? (void)0 : fail(#condition, __VA_ARGS__))
PMK_PRINTF(2, 3) _Noreturn void fail(const char *condition, const char *format, ...);

/* An output is filled with this before a call that may refuse. */
enum { UNTOUCHED = 0xa5 };
bool is_untouched(const void *object, size_t size);

void check_printable(const char *text);

/* `input_size` bounds the error's span. */
void check_error(pmk_status status, const pmk_error *error, size_t input_size);

/* Encodes in each way that the API has, which must agree. False for a refusal. */
bool check_encode(const pmk_context *context, const char *text, pmk_encode_options options,
                  pmk_encoding *encoding);

/* Each string that the library makes of an encoding must give its bits again. */
void check_round_trip(const pmk_context *context, const pmk_encoding *encoding);

bool same_codes(const pmk_encoding *a, const pmk_encoding *b);
bool same_config(const pmk_perf *a, const pmk_perf *b);

/* ---- use.c ---- */

/* Plans events, and checks that each has a place of its own. */
void check_plan(const pmk_context *context, const pmk_encoding *events, size_t count,
                const pmk_plan_options *options);

/* Walks, encodes, decodes and plans some of a PMU's events. */
void use_pmu(const pmk_context *context, int pmu);

/* The same for each model of a table, as if it came from a pack. */
void use_table(const void *table);

/* ---- command.c ---- */

/* Runs `pmukit WORD...` in this process, and gives its exit status. `words` ends with NULL. */
int run_command(const char *const *words);

#endif
