/* Where the numbers and names of a formula end. */
#ifndef PMK_METRIC_TOKENS_H
#define PMK_METRIC_TOKENS_H

#include "metric/formula.h"

bool pmk_is_name_byte(char c);

/* The length of the number that `text` starts with, or 0 if it starts with none, or with a name
 * such as 4K_Aliasing. */
size_t pmk_number_length(const char *text, double *value);

/* Reads the name at `text[at]`, which is bare, quoted or after a #, and sets `end` to what
 * follows. */
pmk_status pmk_read_name(const struct pmk_formula_reader *reader, const char *text, size_t at,
                         struct pmk_formula_name *name, size_t *end, pmk_error *error);

#endif
