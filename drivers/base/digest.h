/* A 64-bit FNV-1a digest, for cache keys and for noticing change. It resists no attacker. */
#ifndef PARTBENCH_BASE_DIGEST_H
#define PARTBENCH_BASE_DIGEST_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/number.h"

#define DIGEST_START UINT64_C(0xCBF29CE484222325)

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length);
/* Takes in the terminator too, so that "a","bc" and "ab","c" differ. */
uint64_t digest_string(uint64_t digest, const char *string);
uint64_t digest_int(uint64_t digest, int64_t value);
MUST_CHECK bool digest_file(uint64_t *digest, const char *path, Error *err);
/* Sixteen hex digits. */
Label digest_label(uint64_t digest);

/* The CRC that POSIX's cksum prints, for a shell script to check. Starts as {0}. */
typedef struct {
    uint32_t crc;
    uint64_t length;
} Cksum;

void cksum_add(Cksum *sum, const void *bytes, size_t length);
uint32_t cksum_value(const Cksum *sum);

#endif
