#include "stats/quantile.h"

#include <math.h>
#include <stdlib.h>

static int compare_reals(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double quantile_median(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, compare_reals);
    return values[(count - 1) / 2];
}

double quantile_interquartile_mean(double *values, size_t count)
{
    if (count == 0)
        return NAN;
    qsort(values, count, sizeof *values, compare_reals);
    const size_t tail = count / 4;
    double sum = 0;
    for (size_t i = tail; i < count - tail; i++)
        sum += values[i];
    return sum / (double)(count - 2 * tail);
}
