#include "lang/names.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/digest.h"
#include "base/mem.h"
#include "base/text.h"

/* The bucket that holds the name, or the free one where it belongs. */
static size_t probe(const Names *names, const char *name, size_t length)
{
    const size_t mask = names->bucket_count - 1;
    const uint64_t digest = digest_bytes(DIGEST_START, name, length);
    size_t bucket = (size_t)(digest ^ (digest >> 32)) & mask;
    for (; names->buckets[bucket] != 0; bucket = (bucket + 1) & mask) {
        const char *held = names->list.items[names->buckets[bucket] - 1];
        if (strncmp(held, name, length) == 0 && held[length] == '\0')
            break;
    }
    return bucket;
}

static void grow(Names *names)
{
    names->bucket_count = names->bucket_count > 0 ? 2 * names->bucket_count : 32;
    names->buckets = mem_alloc(names->bucket_count, sizeof *names->buckets);
    for (size_t slot = 0; slot < names->list.count; slot++) {
        const char *name = names->list.items[slot];
        names->buckets[probe(names, name, strlen(name))] = (int32_t)slot + 1;
    }
}

int32_t names_find(const Names *names, const char *name, size_t length)
{
    return names->bucket_count > 0 ? names->buckets[probe(names, name, length)] - 1 : -1;
}

int32_t names_add(Names *names, const char *name, size_t length)
{
    if (2 * names->list.count >= names->bucket_count)
        grow(names);
    const size_t bucket = probe(names, name, length);
    if (names->buckets[bucket] == 0) {
        list_add_owned(&names->list, str_copy_bytes(name, length));
        names->buckets[bucket] = (int32_t)names->list.count;
    }
    return names->buckets[bucket] - 1;
}

size_t name_span(const char *text)
{
    size_t length = 0;
    while (str_is_name_char(text[length]))
        length++;
    return length;
}

size_t name_length(const char *text)
{
    return isdigit((unsigned char)text[0]) ? 0 : name_span(text);
}

bool name_is_valid(const char *name)
{
    const size_t length = name_length(name);
    return length > 0 && name[length] == '\0';
}

bool name_is_keyword(const char *text, size_t length, const char *keyword)
{
    return strncasecmp(text, keyword, length) == 0 && keyword[length] == '\0';
}
