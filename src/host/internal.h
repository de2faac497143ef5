/* What the files of this folder share. */
#ifndef PMK_HOST_INTERNAL_H
#define PMK_HOST_INTERNAL_H

#include "host/exhaustion.h"

enum { PMK_PATH_SIZE = 4096, PMK_RECORDING_VERSION = 1 };

/* The two files of a recording that mirror nothing on the machine. */
#define PMK_RECORDING_MARKER "/pmukit-host"
#define PMK_RECORDING_CPUID "/cpuid"

/* Whether the host's folder has the marker of a recording, of any version. */
bool pmk_host_is_recording(const struct pmk_host *host);

/* Where the machine's `path` really is. False if that does not fit. */
bool pmk_host_locate(const struct pmk_host *host, const char *path, char located[PMK_PATH_SIZE]);

/* Opens the machine's file for reading. Returns a descriptor, or -1 with errno set. */
int pmk_host_open_file(const struct pmk_host *host, const char *path);

/* Calls `visit` with the two sides of each "key : value" line, trimmed, until it returns false.
 * Long lines are cut. Returns 0 or an errno. */
typedef bool pmk_line_visitor(void *state, const char *key, const char *value);
int pmk_host_scan(const struct pmk_host *host, const char *path, pmk_line_visitor *visit,
                  void *state);

/* Adds a core type unless the host has it. False if there is no room. */
bool pmk_host_add_core_type(struct pmk_host *host, const struct pmk_cpu_id *id, int cpu);

struct pmk_cpu_id pmk_make_id(const char *vendor, uint64_t first, uint64_t second, uint64_t third);
struct pmk_cpu_id pmk_id_from_midr(uint64_t midr);

/* A chip beside the CPUs that has counters of its own. Its identity is a bare name, which the
 * data's `cpu` lines match as they do a vendor. A machine has it if its device tree has the node.
 */
struct pmk_attached_chip {
    char identity[PMK_VENDOR_SIZE], cpu_vendor[PMK_VENDOR_SIZE], node[24];
};

/* These give NULL past the last chip, and for a name that is no chip's. */
const struct pmk_attached_chip *pmk_attached_chip(size_t index);
const struct pmk_attached_chip *pmk_attached_chip_named(const char *bytes, size_t length);

/* Each of these adds the core types that it finds. */
pmk_status pmk_identify_from_text(struct pmk_host *host, const char *text, pmk_error *error);
bool pmk_identify_from_cpuid(struct pmk_host *host);
int pmk_identify_from_files(struct pmk_host *host); /* 0, or the errno of reading cpuinfo */

#endif
