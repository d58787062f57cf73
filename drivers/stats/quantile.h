/* The middle of a few measurements, which a stray one does not move. Both sort the values. */
#ifndef PARTBENCH_STATS_QUANTILE_H
#define PARTBENCH_STATS_QUANTILE_H

#include <stddef.h>

/* The lower one of an even number, or NAN of none. */
double quantile_median(double *values, size_t count);
/* The mean between the quartiles. Unlike the median, it is finer than the values' last digit. */
double quantile_interquartile_mean(double *values, size_t count);

#endif
