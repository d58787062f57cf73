/* What partbench and the library that confines its servers have in common. */
#ifndef PARTBENCH_PRELOAD_CONFINE_H
#define PARTBENCH_PRELOAD_CONFINE_H

#include <stddef.h>

/* Variables of the environment. The library also reads PGHOST, the server's own socket folder. */
#define CONFINE_ALLOWED "PARTBENCH_CONFINE_ALLOWED" /* items, each followed by a newline */
#define CONFINE_FOLDER "PARTBENCH_CONFINE_FOLDER"   /* the real path of where files may change */
#define CONFINE_RECORD "PARTBENCH_CONFINE_RECORD"   /* the file of the whole run's refusals */
#define CONFINE_PROBE "PARTBENCH_CONFINE_PROBE"     /* if set, the library prints this name */

/* The file of one server's refusals, in its socket folder. */
#define CONFINE_OWN_RECORD "refused"
/* A record has a line for each item that would have allowed a refused call, up to this size. */
#define CONFINE_RECORD_BYTES 2048

/* The other items are HOST, HOST:PORT, [IPV6]:PORT and a socket's folder. */
#define CONFINE_PROGRAMS "programs"
#define CONFINE_FILES "files"

/* The compiled library, which mk/compile.mk puts into partbench. */
extern const unsigned char confine_library[];
extern const size_t confine_library_size;

#endif
