#include "library_lock.h"

#ifdef _WIN32
#include <windows.h>

static SRWLOCK lock = SRWLOCK_INIT;

void pmk_lock_library(void)
{
    AcquireSRWLockExclusive(&lock);
}

void pmk_unlock_library(void)
{
    ReleaseSRWLockExclusive(&lock);
}
#else
#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void pmk_lock_library(void)
{
    pthread_mutex_lock(&lock);
}

void pmk_unlock_library(void)
{
    pthread_mutex_unlock(&lock);
}

/* The lock is held across fork(), so that a child never inherits it locked by a thread that the
 * child lacks. The handlers are installed when the library is loaded: installing them on first use
 * could itself race with a fork. */
__attribute__((constructor)) static void hold_lock_across_forks(void)
{
    pthread_atfork(pmk_lock_library, pmk_unlock_library, pmk_unlock_library);
}
#endif
