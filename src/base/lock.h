/* A lock for what is rarely wanted by two threads at once. It needs no thread library. */
#ifndef PMK_BASE_LOCK_H
#define PMK_BASE_LOCK_H

#include <stdatomic.h>
#ifdef _WIN32
#include <windows.h>
#define sched_yield SwitchToThread /* MinGW's own would need another DLL */
#else
#include <sched.h>
#endif

static inline void pmk_lock(atomic_flag *busy)
{
    while (atomic_flag_test_and_set_explicit(busy, memory_order_acquire))
        sched_yield();
}

static inline void pmk_unlock(atomic_flag *busy)
{
    atomic_flag_clear_explicit(busy, memory_order_release);
}

#endif
