/* A table of functions by address. */
#ifdef __linux__
#include "profile/symbols.h"

#include "common/memory.h"
#include "profile/set.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void profile_add_symbol(struct profile_symbols *symbols, uint64_t address, uint64_t size,
                        const char *name, int rank)
{
    symbols->items =
        cli_grow(symbols->items, &symbols->capacity, symbols->count + 1, sizeof *symbols->items);
    symbols->items[symbols->count++] =
        (struct profile_symbol){address, size, cli_copy(name, strlen(name)), rank, false};
}

/* Of the names for one function, such as __libc_malloc and malloc, the best comes last. */
static int by_address(const void *first, const void *second)
{
    const struct profile_symbol *a = first, *b = second;
    int order = PROFILE_ORDER(a->address, b->address);
    order = order ? order : PROFILE_ORDER(a->size != 0, b->size != 0);
    order = order ? order : PROFILE_ORDER(strspn(b->name, "_"), strspn(a->name, "_"));
    order = order ? order : a->rank - b->rank;
    return order ? order : strcmp(b->name, a->name);
}

void profile_sort_symbols(struct profile_symbols *symbols)
{
    if (symbols->count)
        qsort(symbols->items, symbols->count, sizeof *symbols->items, by_address);
}

/* A large program has many thousands of symbols, and only the few with samples are demangled. */
static const char *name_of(struct profile_symbol *symbol)
{
    char *name = symbol->is_demangled ? NULL : profile_demangle(symbol->name);
    if (name) {
        free(symbol->name);
        symbol->name = name;
    }
    symbol->is_demangled = true;
    return symbol->name;
}

const char *profile_symbol_at(struct profile_symbols *symbols, uint64_t address)
{
    size_t low = 0, high = symbols->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (symbols->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    struct profile_symbol *it = low ? &symbols->items[low - 1] : NULL;
    if (!it)
        return NULL;
    return (it->size ? address - it->address < it->size : low < symbols->count) ? name_of(it)
                                                                                : NULL;
}

void profile_free_symbols(struct profile_symbols *symbols)
{
    for (size_t i = 0; i < symbols->count; i++)
        free(symbols->items[i].name);
    free(symbols->items);
}

/* A line is an address, a letter for the kind of symbol, the name, and perhaps a module. */
void profile_read_kernel_symbols(struct profile_symbols *symbols)
{
    FILE *file = fopen("/proc/kallsyms", "re");
    if (!file)
        return;
    for (char line[1024]; fgets(line, sizeof line, file);) {
        char *rest;
        uint64_t address = strtoull(line, &rest, 16);
        if (!address || strlen(rest) < 4 || !strchr("tTwW", rest[1]))
            continue;
        rest[3 + strcspn(rest + 3, " \t\n")] = '\0';
        profile_add_symbol(symbols, address, 0, rest + 3, rest[1] == 'T');
    }
    fclose(file);
}
#endif
