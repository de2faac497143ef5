/* The one lock of libpfm4's or libpfm 3's global state. A forked child finds it unlocked. */
#ifndef PMK_COMPAT_LIBRARY_LOCK_H
#define PMK_COMPAT_LIBRARY_LOCK_H

void pmk_lock_library(void);
void pmk_unlock_library(void);

#endif
