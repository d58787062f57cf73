/* A repository that is named by its URL: what its refs mean, and its mirror in the cache. */
#ifndef PARTBENCH_BUILDS_SOURCE_MIRROR_H
#define PARTBENCH_BUILDS_SOURCE_MIRROR_H

#include <stddef.h>

#include "base/cache_mutable.h"

/* The length of the SCHEME://HOST/PATH or USER@HOST:PATH that starts `text`, up to an @, or 0. */
size_t mirror_url_length(const char *text);
/* A copy without a password or token. */
char *mirror_public_url(const char *url);
/*
 * The revision that will always mean what `ref` does now, such as HASH^1 for BRANCH^1.
 * Fetches nothing. A process asks for each name once, so that its builds agree even if the branch
 * is overwritten meanwhile.
 */
MUST_CHECK char *mirror_pin(const char *url, const char *ref, Error *err);
/* Holds the bare repository that mirrors `url`, which at first is empty. */
MUST_CHECK MutableEntry *mirror_open(const char *url, Error *err);
/* Fetches what a pinned revision needs, unless it is there. */
MUST_CHECK bool mirror_fetch(const MutableEntry *mirror, const char *url, const char *revision,
                             Error *err);

#endif
