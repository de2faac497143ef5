/* The functions and the source lines of one file of code, or the kernel's functions. */
#ifndef PMK_CLI_PROFILE_SYMBOLS_H
#define PMK_CLI_PROFILE_SYMBOLS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct profile_symbol {
    uint64_t address;
    uint64_t size; /* 0 if it reaches to the next symbol */
    char *name;
    int rank; /* of several at one address, the highest is used */
    bool is_demangled;
};

/* Starts as {0}. */
struct profile_symbols {
    struct profile_symbol *items;
    size_t count, capacity;
};

/* symbols.c */
void profile_add_symbol(struct profile_symbols *symbols, uint64_t address, uint64_t size,
                        const char *name, int rank);
void profile_sort_symbols(struct profile_symbols *symbols);
/* The name of the function at `address`, or NULL. The symbols must be sorted. */
const char *profile_symbol_at(struct profile_symbols *symbols, uint64_t address);
void profile_free_symbols(struct profile_symbols *symbols);

/* Adds none if the kernel hides its addresses from this user. */
void profile_read_kernel_symbols(struct profile_symbols *symbols);

/* demangle.c. A C++ function's name as its source spells it, to be freed; else NULL. */
char *profile_demangle(const char *symbol);

/* elf.c */
struct profile_elf;

/* NULL if elfutils can be used; else why not. */
const char *profile_lack_of_elfutils(void);

/* Takes `fd` over, and adds the file's functions to `symbols`. NULL if it is no ELF file. */
struct profile_elf *profile_elf_open(const char *path, int fd, struct profile_symbols *symbols);
void profile_elf_close(struct profile_elf *elf);

/* Turns an offset in the file into an address as its symbols have them. */
bool profile_elf_address(const struct profile_elf *elf, uint64_t offset, uint64_t *address);

/* The source file of an address, or NULL. It lasts as long as `elf`. */
const char *profile_elf_line(const struct profile_elf *elf, uint64_t address, int *line);

#endif
