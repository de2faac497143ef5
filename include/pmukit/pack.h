/* Packs: event data that is added after the library is built. `pmukit import` writes them, and
 * every new context reads them. See docs/packs.md. */
#ifndef PMUKIT_PACK_H
#define PMUKIT_PACK_H

#include <pmukit/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PMK_MAX_PACK_PATH 4096 /* bytes in a pack's path, with its terminator */

/* The first folder that contexts look in for files named *.pack. It need not exist. */
PMK_API pmk_status pmk_pack_folder(char *buffer, size_t size, pmk_error *error);

/* Compiles `text`, in the format of docs/data-format.md, and replaces the file `path` with the
 * pack in one step. The text must define all that it names. A fault in it is PMK_ERR_DATA, and the
 * error's span is the line. */
PMK_API pmk_status pmk_pack_write(const char *path, const char *text, size_t length,
                                  pmk_error *error);

#ifdef __cplusplus
}
#endif
#endif
