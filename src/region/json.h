/* Writing JSON's strings and numbers, whatever the program's locale. Each call writes `before`,
 * which holds the punctuation and the key, and then the value. */
#ifndef PMK_REGION_JSON_H
#define PMK_REGION_JSON_H

#include <stdint.h>
#include <stdio.h>

/* NULL gives null. A byte that is no part of UTF-8 is spelled \xNN. */
void pmk_json_string(FILE *out, const char *before, const char *text);
void pmk_json_whole(FILE *out, const char *before, uint64_t value);

/* What is not finite gives null. */
void pmk_json_real(FILE *out, const char *before, double value);

#endif
