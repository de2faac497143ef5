/* The modules that samples fall in: programs, shared libraries, the kernel, and memory with no
 * file. */
#ifndef PMK_CLI_PROFILE_MODULES_H
#define PMK_CLI_PROFILE_MODULES_H

#include "profile/set.h"
#include "profile/symbols.h"

#define PROFILE_KERNEL "[kernel]"
#define PROFILE_UNKNOWN "[unknown]"

struct profile_module {
    char *path; /* or a name in brackets */
    /* A file that is built again during the run is another module. */
    uint64_t device, inode, modified_ns;
    const char *name; /* the end of `path` */
    int fd;           /* until its symbols are read; else -1 */
    int failure;      /* the errno of opening its file, or 0 */
    bool is_read;
    struct profile_symbols symbols;
    struct profile_elf *elf;
};

struct profile_set profile_new_modules(void);
void profile_free_modules(struct profile_set *modules);

/* The module that process `pid` has just mapped as `path`. Its file is opened at once, since it may
 * be gone by the end of the run. */
struct profile_module *profile_module_of(struct profile_set *modules, int pid, const char *path);

/* What is at an offset in the module's file, or at an address of the kernel; or NULL. The strings
 * last as long as the modules. */
const char *profile_function_at(struct profile_module *module, uint64_t offset);
const char *profile_line_at(struct profile_module *module, uint64_t offset, int *line);

#endif
