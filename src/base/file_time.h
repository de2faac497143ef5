/* When a file was last changed. Systems differ in where they keep the part below a second. */
#ifndef PMK_BASE_FILE_TIME_H
#define PMK_BASE_FILE_TIME_H

#include <sys/stat.h>

#ifdef __APPLE__
#define PMK_CHANGED_NS(facts) ((facts).st_mtimespec.tv_nsec)
#elif defined(_WIN32)
#define PMK_CHANGED_NS(facts) 0
#else
#define PMK_CHANGED_NS(facts) ((facts).st_mtim.tv_nsec)
#endif

#endif
