/* Seeded functions that scatter keys. */
#ifndef PARTBENCH_LANG_HASH_H
#define PARTBENCH_LANG_HASH_H

#include <stdint.h>

/* MurmurHash64A and FNV-1a, of the key's eight bytes from the lowest. */
uint64_t hash_murmur2(uint64_t key, uint64_t seed);
uint64_t hash_fnv1a(uint64_t key, uint64_t seed);
/* A bijection on 0..size-1. `index` is below `size`, which is below 2^63. */
uint64_t hash_permute(uint64_t index, uint64_t size, uint64_t seed);

#endif
