#include "base/digest.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

uint64_t digest_bytes(uint64_t digest, const void *bytes, size_t length)
{
    const unsigned char *at = bytes;
    for (size_t i = 0; i < length; i++)
        digest = (digest ^ at[i]) * UINT64_C(0x100000001B3);
    return digest;
}

uint64_t digest_string(uint64_t digest, const char *string)
{
    return digest_bytes(digest, string, strlen(string) + 1);
}

uint64_t digest_int(uint64_t digest, int64_t value)
{
    unsigned char bytes[8];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)((uint64_t)value >> (8 * i));
    return digest_bytes(digest, bytes, sizeof bytes);
}

bool digest_file(uint64_t *digest, const char *path, Error *err)
{
    FILE *file = fopen(path, "rb");
    if (file == NULL)
        return FAIL_ERRNO(err, "could not open \"%s\"", path);
    char block[65536];
    size_t length = 0;
    while ((length = fread(block, 1, sizeof block, file)) > 0)
        *digest = digest_bytes(*digest, block, length);
    const bool ok = !ferror(file) || FAIL_ERRNO(err, "could not read \"%s\"", path);
    fclose(file);
    return ok;
}

Label digest_label(uint64_t digest)
{
    Label label;
    snprintf(label.text, sizeof label.text, "%016" PRIx64, digest);
    return label;
}

/* Four bits at a time. */
static uint32_t crc_add(uint32_t crc, uint8_t byte)
{
#define STEP(bits) ((bits) << 1 ^ ((bits) >> 31) * UINT32_C(0x04C11DB7))
#define ROW(n) STEP(STEP(STEP(STEP(UINT32_C(n) << 28))))
    static const uint32_t table[16] = {ROW(0),  ROW(1),  ROW(2),  ROW(3), ROW(4),  ROW(5),
                                       ROW(6),  ROW(7),  ROW(8),  ROW(9), ROW(10), ROW(11),
                                       ROW(12), ROW(13), ROW(14), ROW(15)};
    crc = crc << 4 ^ table[crc >> 28 ^ (uint32_t)byte >> 4];
    return crc << 4 ^ table[crc >> 28 ^ (byte & 15U)];
}

void cksum_add(Cksum *sum, const void *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        sum->crc = crc_add(sum->crc, ((const uint8_t *)bytes)[i]);
    sum->length += length;
}

uint32_t cksum_value(const Cksum *sum)
{
    uint32_t crc = sum->crc;
    for (uint64_t length = sum->length; length > 0; length >>= 8)
        crc = crc_add(crc, (uint8_t)length);
    return ~crc;
}
