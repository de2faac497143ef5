#include "base/sized.h"

#include "base/error.h"

/* No struct will come near this; a larger size is an uninitialized one. */
enum { MAX_SIZE = 4096 };

static size_t size_of(const void *sized)
{
    size_t size;
    memcpy(&size, sized, sizeof size);
    return size >= sizeof size && size <= MAX_SIZE ? size : 0;
}

pmk_status pmk_sized_read(void *ours, size_t our_size, const void *theirs, pmk_error *error)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return PMK_OK;
    size_t size = size_of(theirs);
    if (!size)
        return pmk_fail(error, PMK_ERR_ARGUMENT, "the options' size is not set to their sizeof");
    for (size_t i = our_size; i < size; i++)
        if (((const char *)theirs)[i])
            return pmk_fail(error, PMK_ERR_ARGUMENT, "an option needs a newer pmukit than %s",
                            PMK_VERSION);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return PMK_OK;
}

pmk_status pmk_sized_write(void *theirs, const void *ours, size_t our_size)
{
    size_t size = theirs ? size_of(theirs) : 0;
    if (!size)
        return PMK_ERR_ARGUMENT;
    size_t common = size < our_size ? size : our_size;
    memcpy((char *)theirs + sizeof size, (const char *)ours + sizeof size, common - sizeof size);
    memset((char *)theirs + common, 0, size - common);
    return PMK_OK;
}
