/* The one lock of a compatibility library, which must be included by only one of its files.
 *
 * It is held across fork(), so that a child never inherits it locked by a thread that the child
 * lacks. The handlers are installed when the library is loaded: installing them on first use could
 * itself race with a fork. */
#ifndef PMK_BASE_LIBRARY_LOCK_H
#define PMK_BASE_LIBRARY_LOCK_H

#ifdef _WIN32
#include <windows.h>

static SRWLOCK pmk_library_lock = SRWLOCK_INIT;

static inline void pmk_lock_library(void)
{
    AcquireSRWLockExclusive(&pmk_library_lock);
}

static inline void pmk_unlock_library(void)
{
    ReleaseSRWLockExclusive(&pmk_library_lock);
}
#else
#include <pthread.h>

static pthread_mutex_t pmk_library_lock = PTHREAD_MUTEX_INITIALIZER;

static void pmk_lock_library(void)
{
    pthread_mutex_lock(&pmk_library_lock);
}

static void pmk_unlock_library(void)
{
    pthread_mutex_unlock(&pmk_library_lock);
}

__attribute__((constructor)) static void pmk_hold_lock_across_forks(void)
{
    pthread_atfork(pmk_lock_library, pmk_unlock_library, pmk_unlock_library);
}
#endif

#endif
