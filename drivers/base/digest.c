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
