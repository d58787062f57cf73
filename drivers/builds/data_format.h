/* Tells whether one build's server can run on a data directory that another's initdb made. */
#ifndef PARTBENCH_BUILDS_DATA_FORMAT_H
#define PARTBENCH_BUILDS_DATA_FORMAT_H

#include <stdint.h>

#include "base/error.h"

/*
 * The digest for Build's `data_format`, or "" when `sharedir` has no postgres.bki.
 * `includedir` holds the server's headers. Where they are not installed, nothing tells the catalog
 * version or the sizes, so the digest is equal only for the very same `initdb` program.
 */
MUST_CHECK char *data_format_of(int32_t major, const char *sharedir, const char *includedir,
                                const char *initdb, Error *err);

#endif
