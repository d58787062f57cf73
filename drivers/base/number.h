/*
 * Numbers from and for people. The program never calls setlocale(), so the decimal mark is always
 * a point. Each parser takes the whole string or fails.
 */
#ifndef PARTBENCH_BASE_NUMBER_H
#define PARTBENCH_BASE_NUMBER_H

#include <stdint.h>

#include "base/error.h"

#define MEGABYTE (INT64_C(1) << 20)
#define BLOCK_BYTES 8192 /* PostgreSQL's, unless it was configured otherwise */
#define GIGABYTE (INT64_C(1) << 30)

MUST_CHECK bool number_parse_int(const char *string, int64_t *value);
/* Also takes a `k` for thousands. */
MUST_CHECK bool number_parse_count(const char *string, int64_t *value);
/* Decimal and finite only. */
MUST_CHECK bool number_parse_real(const char *string, double *value);
/* Bytes, from a number with kB, MB, GB or TB (powers of 1024; the B is optional). */
MUST_CHECK bool number_parse_size(const char *string, int64_t *bytes);
/* For text that a program wrote: `fallback` when it is NULL or no integer. */
int64_t number_int_or(const char *string, int64_t fallback);

/* A short string that is returned by value: printf("%s", number_size(n).text). */
typedef struct {
    char text[40];
} Label;

Label number_int(int64_t value);
/* With six significant digits. */
Label number_real(double value);
Label number_size(int64_t bytes);      /* "1.5 GB" */
Label number_duration(double seconds); /* "45 s", "2 min 5 s", "1 h 10 min" */

static inline int64_t number_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t number_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
