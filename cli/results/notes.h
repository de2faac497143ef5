/* The notes that follow from a table's own counts and metrics, wherever those came from. */
#ifndef PMK_CLI_RESULTS_NOTES_H
#define PMK_CLI_RESULTS_NOTES_H

#include "results/format.h"

/* The marks of all the counts together. */
uint32_t results_all_marks(const struct results *results);

/* Notes why events could not be opened, and which were left out for that reason. */
void results_note_errors(struct results *results);

/* Notes what `format`, which may be NULL, cannot say in a metric's own row. */
void results_note_metrics(struct results *results, const struct results_format *format);

#endif
