/* The library that keeps a server's relations out of the kernel's cache, where it cannot itself. */
#ifndef PARTBENCH_PRELOAD_UNCACHED_H
#define PARTBENCH_PRELOAD_UNCACHED_H

#include <stddef.h>

/* The compiled library, which mk/compile.mk puts into partbench. */
extern const unsigned char uncached_library[];
extern const size_t uncached_library_size;

#endif
