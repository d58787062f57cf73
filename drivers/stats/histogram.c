#include "stats/histogram.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define SUB_BUCKETS (1 << HISTOGRAM_SUB_BITS)

static int32_t bucket_of(int64_t duration)
{
    if (duration < SUB_BUCKETS)
        return (int32_t)duration;
    const int32_t shift = 63 - __builtin_clzll((uint64_t)duration) - HISTOGRAM_SUB_BITS;
    const int32_t bucket = shift * SUB_BUCKETS + (int32_t)(duration >> shift);
    return bucket < HISTOGRAM_BUCKETS ? bucket : HISTOGRAM_BUCKETS - 1;
}

/* The value at that share of the way through a bucket. */
static double within(int32_t bucket, double share)
{
    const int32_t shift = bucket < SUB_BUCKETS ? 0 : bucket / SUB_BUCKETS - 1;
    return ldexp(bucket - shift * SUB_BUCKETS, shift) + (ldexp(1, shift) - 1) * share;
}

/* Both are at least 0. No real run gets near the ceiling, but a damaged file can. */
static int64_t capped_sum(int64_t a, int64_t b)
{
    return b > INT64_MAX - a ? INT64_MAX : a + b;
}

void histogram_add(Histogram *histogram, int64_t duration)
{
    if (duration < 0)
        duration = 0;
    histogram->count++;
    histogram->sum = capped_sum(histogram->sum, duration);
    if (duration > histogram->max)
        histogram->max = duration;
    histogram->buckets[bucket_of(duration)]++;
}

void histogram_merge(Histogram *into, const Histogram *from)
{
    into->count = capped_sum(into->count, from->count);
    into->sum = capped_sum(into->sum, from->sum);
    if (from->max > into->max)
        into->max = from->max;
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        into->buckets[i] = capped_sum(into->buckets[i], from->buckets[i]);
}

int64_t histogram_max(const Histogram *histogram)
{
    return histogram->max;
}

double histogram_mean_ms(const Histogram *histogram)
{
    return histogram->count > 0 ? (double)histogram->sum / (double)histogram->count / 1e6 : NAN;
}

typedef struct {
    int32_t bucket; /* HISTOGRAM_BUCKETS if all are empty */
    double below;   /* how many values the earlier buckets hold */
    double total;
} Place;

static Place place_of(const Histogram *histogram, double share)
{
    Place place = {0};
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++)
        place.total += (double)histogram->buckets[i];
    /* The nearest rank. The nudge keeps 0.07 * 100, which comes out above 7, at rank 7. */
    const double rank = fmax(fmin(ceil(share * place.total * (1 - 1e-15)), place.total), 1);
    for (; place.bucket < HISTOGRAM_BUCKETS &&
           place.below + (double)histogram->buckets[place.bucket] < rank;
         place.bucket++)
        place.below += (double)histogram->buckets[place.bucket];
    return place;
}

double histogram_percentile_ms(const Histogram *histogram, double share)
{
    const Place place = place_of(histogram, share);
    return place.bucket < HISTOGRAM_BUCKETS ? within(place.bucket, 0.5) / 1e6 : NAN;
}

Percentile histogram_interpolate(const Histogram *histogram, double share)
{
    const Place place = place_of(histogram, share);
    if (place.bucket == HISTOGRAM_BUCKETS)
        return (Percentile){NAN, 0};
    const double held = (double)histogram->buckets[place.bucket];
    return (Percentile){within(place.bucket, (share * place.total - place.below) / held) / 1e6,
                        held / place.total};
}

void histogram_encode(const Histogram *histogram, Text *out)
{
    text_addf(out, "n=%" PRId64 " sum=%" PRId64, histogram->count, histogram->sum);
    for (size_t i = 0; i < HISTOGRAM_BUCKETS; i++) {
        if (histogram->buckets[i] != 0)
            text_addf(out, " %zu=%" PRId64, i, histogram->buckets[i]);
    }
}

/* Steps over `prefix` and the digits after it. */
static bool take(const char **at, const char *prefix, int64_t *value)
{
    if (!str_starts_with(*at, prefix))
        return false;
    const char *digits = *at + strlen(prefix);
    *value = 0;
    for (*at = digits; isdigit((unsigned char)**at); (*at)++) {
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, **at - '0', value))
            return false;
    }
    return *at != digits;
}

/* Only checks the text when `into` is NULL. */
static bool scan(const char *at, Histogram *into)
{
    int64_t count = 0;
    int64_t sum = 0;
    if (!take(&at, "n=", &count) || !take(&at, " sum=", &sum))
        return false;
    int64_t left = count;
    int64_t previous = -1;
    while (*at != '\0') {
        int64_t bucket = 0;
        int64_t held = 0;
        if (!take(&at, " ", &bucket) || !take(&at, "=", &held) || bucket <= previous ||
            bucket >= HISTOGRAM_BUCKETS || held > left)
            return false;
        if (into != NULL)
            into->buckets[bucket] = capped_sum(into->buckets[bucket], held);
        left -= held;
        previous = bucket;
    }
    if (into != NULL) {
        into->count = capped_sum(into->count, count);
        into->sum = capped_sum(into->sum, sum);
    }
    return previous < 0 || left == 0; /* buckets that do not add up were cut short */
}

bool histogram_decode(Histogram *into, const char *encoded)
{
    return scan(encoded, NULL) && scan(encoded, into);
}
