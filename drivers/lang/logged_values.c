#include "lang/logged_values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define MICROSECONDS 1000000
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define FEWEST_RANDOM_DIGITS 16 /* of a text that is taken for a digest */
#define TIME_DIGITS 17          /* of a uuid that starts with its time, up to its variant */

/* A random key must fall anywhere in its index, and not beside the one that was logged. */
static void add_random_digits(Text *out, const char *old, size_t length, size_t kept,
                              int64_t serial)
{
    Rng rng = rng_seeded((uint64_t)serial);
    for (size_t i = 0, digits = 0; i < length; i++) {
        const bool drawn = isxdigit((unsigned char)old[i]) && digits++ >= kept;
        text_add_char(out, (char)(drawn ? HEX_DIGITS[rng_next(&rng) >> 60] : old[i]));
    }
}

/* Where it is a mail address, it stays one. */
static void add_text(Text *out, const char *old, size_t length, int32_t longest, int64_t serial)
{
    char mark[24];
    const size_t added = (size_t)snprintf(mark, sizeof mark, "x%" PRIx64 "x", serial);
    const char *sign = memchr(old, '@', length);
    const size_t tail = sign != NULL ? length - (size_t)(sign - old) : 0;
    size_t head = length - tail;
    const bool cut = longest > 0 && length + added > (size_t)longest;
    if (cut)
        head = (size_t)longest > tail + added ? (size_t)longest - tail - added : 0;
    /* Not within a character, nor after half of an escape. */
    while (cut && head > 0 && ((old[head] & 0xC0) == 0x80 || strchr("'\\", old[head - 1]) != NULL))
        head--;
    text_add_bytes(out, old, head);
    text_add(out, mark);
    text_add_bytes(out, old + length - tail, tail);
}

static void add_timestamp(Text *out, int64_t microseconds)
{
    const time_t seconds = (time_t)(microseconds / MICROSECONDS);
    struct tm utc;
    char text[32];
    strftime(text, sizeof text, "%Y-%m-%d %H:%M:%S", gmtime_r(&seconds, &utc));
    text_addf(out, "%s.%06d+00", text, (int)(microseconds % MICROSECONDS));
}

static void add_key(Text *out, const NewKey *key, const char *old, int64_t serial)
{
    const KeySource *source = key->source;
    const bool is_digest =
        key->length >= FEWEST_RANDOM_DIGITS && strspn(old, HEX_DIGITS "-") >= key->length;
    if (source->type == KEY_INTEGER)
        text_addf(out, "%" PRId64, source->first + serial);
    else if (source->type == KEY_TIMESTAMP)
        add_timestamp(out, source->first + serial);
    else if (source->type == KEY_TEXT && !is_digest)
        add_text(out, old, key->length, source->longest, serial);
    else
        add_random_digits(out, old, key->length, source->type == KEY_ORDERED_UUID ? TIME_DIGITS : 0,
                          serial);
}

void logged_values_draw(const LoggedValues *values, const int32_t *slots, Variable *variables,
                        Rng *rng, atomic_llong *keys_made)
{
    const LoggedRow *row = &values->rows[rng_up_to(rng, values->row_count - 1)];
    const int64_t serial = row->key_count > 0 ? atomic_fetch_add(keys_made, row->key_count) : 0;
    const char *at = row->values;
    uint32_t next_key = 0;
    for (int32_t i = 0; i < values->width; i++) {
        Variable *variable = &variables[slots[i]];
        const bool null = *at++ == LOGGED_NULL;
        const char *end = at + strlen(at);
        text_clear(&variable->stored);
        for (; next_key < row->key_count && row->values + row->keys[next_key].at <= end;
             next_key++) {
            const NewKey *key = &row->keys[next_key];
            const char *old = row->values + key->at;
            text_add_bytes(&variable->stored, at, (size_t)(old - at));
            add_key(&variable->stored, key, old, serial + key->number);
            at = old + key->length;
        }
        text_add(&variable->stored, at);
        variable->text = null ? NULL : text_string(&variable->stored);
        variable->length = variable->stored.length;
        variable->has_value = false;
        at = end + 1;
    }
}
