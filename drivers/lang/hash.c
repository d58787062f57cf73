#include "lang/hash.h"

#include "base/digest.h"

/* Four would do for wide halves, but a table of a few rows has halves of one or two bits. */
enum { FEISTEL_ROUNDS = 8 };

uint64_t hash_murmur2(uint64_t key, uint64_t seed)
{
    const uint64_t factor = UINT64_C(0xC6A4A7935BD1E995);
    key *= factor;
    key = (key ^ (key >> 47)) * factor;
    uint64_t hash = (seed ^ (sizeof key * factor) ^ key) * factor;
    hash = (hash ^ (hash >> 47)) * factor;
    return hash ^ (hash >> 47);
}

uint64_t hash_fnv1a(uint64_t key, uint64_t seed)
{
    uint8_t bytes[sizeof key];
    for (size_t i = 0; i < sizeof key; i++)
        bytes[i] = (uint8_t)(key >> (8 * i));
    return digest_bytes(DIGEST_START ^ seed, bytes, sizeof bytes);
}

/*
 * A Feistel network permutes the next power of four. Repeating it until the result is in range
 * keeps it a bijection, and takes under four passes on average.
 */
uint64_t hash_permute(uint64_t index, uint64_t size, uint64_t seed)
{
    if (size == 1)
        return 0;
    const int32_t half_bits = (65 - __builtin_clzll(size - 1)) / 2;
    const uint64_t mask = (UINT64_C(1) << half_bits) - 1;
    do {
        uint64_t left = index >> half_bits;
        uint64_t right = index & mask;
        for (uint64_t round = 0; round < FEISTEL_ROUNDS; round++) {
            const uint64_t mixed = (left + hash_murmur2(right | round << 32, seed)) & mask;
            left = right;
            right = mixed;
        }
        index = left << half_bits | right;
    } while (index >= size);
    return index;
}
