/* Chooses between the Linux fast paths and the POSIX ones. Only base/ includes this. */
#ifndef PARTBENCH_BASE_PLATFORM_H
#define PARTBENCH_BASE_PLATFORM_H

#if defined(__linux__) && !defined(PARTBENCH_POSIX)
#define PLATFORM_LINUX 1
#endif

#ifdef __APPLE__
#include <xlocale.h>
#define PLATFORM_MTIME(status) ((status).st_mtimespec)
#define PLATFORM_UTF8_LOCALE "UTF-8"
#else
#define PLATFORM_MTIME(status) ((status).st_mtim)
#define PLATFORM_UTF8_LOCALE "C.UTF-8"
#endif

#endif
