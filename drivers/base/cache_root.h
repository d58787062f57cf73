/* Where the cache lies. */
#ifndef PARTBENCH_BASE_CACHE_ROOT_H
#define PARTBENCH_BASE_CACHE_ROOT_H

/*
 * The absolute path: $PARTBENCH_CACHE, else /var/cache/partbench for root, whose home the
 * servers' user cannot enter, else partbench under $XDG_CACHE_HOME or ~/.cache.
 */
char *cache_root(void);

#endif
