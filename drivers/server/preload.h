/* Has a server load one of the libraries that partbench holds as bytes. */
#ifndef PARTBENCH_SERVER_PRELOAD_H
#define PARTBENCH_SERVER_PRELOAD_H

#include "server/scratch.h"

/* Writes it to a new folder that the servers' account may write to, and gives its path. */
MUST_CHECK char *preload_install(Scratch *scratch, const char *name, const unsigned char *bytes,
                                 size_t size, Error *err);
/* Puts it before those that `env` has, or else the user's own environment. */
void preload_add(Pairs *env, const char *library);

#endif
