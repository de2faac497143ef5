/* PMUs, names and encodings as several subcommands show them. */
#ifndef PMK_CLI_DESCRIBE_H
#define PMK_CLI_DESCRIBE_H

#include "base/text.h"
#include "common/command.h"
#include "common/json.h"
#include "common/terminal.h"

enum { CLI_VALUE_COLUMN = 20 };

/* An indented line of a label and its value. */
void cli_print_row(const char *label, enum cli_style style, const char *value);

/* `pmu` is a number that the library gave. */
pmk_pmu_info cli_pmu_info(const pmk_context *context, int pmu);

/* The PMU that --pmu picked, which may have been given by a prefix. */
int cli_chosen_pmu(const struct cli *cli);

const char *cli_kind_name(pmk_pmu_kind kind);

/* A number, or null if only an absent PMU's kernel could tell. */
json_t *cli_json_type(int64_t type);

json_t *cli_json_pmu(const pmk_pmu_info *pmu);

/* An event's name as people write it: the kernel's generic events take perf's letter case. */
void cli_add_event_name(struct pmk_text *text, const pmk_pmu_info *pmu, const char *name);

/* The PMK_EVENT_* among `flags`, as "precise, default" and as an array of the same words. */
void cli_add_flags(struct pmk_text *text, uint32_t flags);
json_t *cli_json_flags(uint32_t flags);

/* A set of counters, as "0-3, fixed 1". */
void cli_add_counters(struct pmk_text *text, uint64_t counters);

/* The one-bit fields of perf_event_attr, ended by one with no name. */
struct cli_perf_flag {
    uint32_t bit;
    const char *name;
};
extern const struct cli_perf_flag cli_perf_flags[];

/* Prints each register split into its fields, then what perf_event_open and perf need. */
void cli_print_encoding(const pmk_context *context, const pmk_encoding *encoding);

/* An object with the keys "event", "pmu", "codes" and "perf", and more. */
json_t *cli_json_encoding(const pmk_context *context, const pmk_encoding *encoding);

#endif
