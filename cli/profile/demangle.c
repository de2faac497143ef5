/* C++ names, from the demangler of the C++ library, which is loaded for the first such name. */
#ifdef __linux__
#include "profile/symbols.h"

#ifdef PMK_LOADS_LIBRARIES
#include "common/memory.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

typedef char *demangler(const char *symbol, char *buffer, size_t *size, int *status);

static demangler *find_demangler(void)
{
    static demangler *found;
    static bool has_looked;
    if (!has_looked) {
        void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
        library = library ? library : dlopen("libc++abi.so.1", RTLD_LAZY);
        *(void **)&found = library ? dlsym(library, "__cxa_demangle") : NULL;
    }
    has_looked = true;
    return found;
}

/* Rust's older scheme looks like C++ with a hash as the last name. Taking it for C++ would leave
 * its escapes in the name, where c++filt could then not undo them. */
static bool is_rusts(const char *symbol)
{
    enum { HASH_DIGITS = 16 };
    for (const char *at = symbol; (at = strstr(at, "17h"));) {
        at += strlen("17h");
        if (strspn(at, "0123456789abcdef") == HASH_DIGITS && at[HASH_DIGITS] == 'E')
            return true;
    }
    return false;
}

char *profile_demangle(const char *symbol)
{
    demangler *demangle = !strncmp(symbol, "_Z", 2) && !is_rusts(symbol) ? find_demangler() : NULL;
    if (!demangle)
        return NULL;
    char *without_version = cli_copy(symbol, strcspn(symbol, "@"));
    char *name = demangle(without_version, NULL, NULL, NULL);
    free(without_version);
    return name;
}
#else
char *profile_demangle(const char *symbol)
{
    (void)symbol;
    return NULL;
}
#endif
#endif
