/* The four names that libpfm4 has too. They have this file to themselves, so that the linker can
 * leave it out of a program that holds both static libraries. */
#pragma GCC visibility push(default)
#include "perfmon/pfmlib.h"
#pragma GCC visibility pop

__typeof__(pfm_find_event) pfm3_find_event;
__typeof__(pfm_get_version) pfm3_get_version;
__typeof__(pfm_initialize) pfm3_initialize;
__typeof__(pfm_strerror) pfm3_strerror;

pfm_err_t pfm_find_event(const char *name_or_code, unsigned int *event)
{
    return pfm3_find_event(name_or_code, event);
}

pfm_err_t pfm_get_version(unsigned int *version)
{
    return pfm3_get_version(version);
}

pfm_err_t pfm_initialize(void)
{
    return pfm3_initialize();
}

char *pfm_strerror(int code)
{
    return pfm3_strerror(code);
}
