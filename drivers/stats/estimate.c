#include "stats/estimate.h"

#include <math.h>

#include "stats/student.h"

/* A ratio is beyond warning when it is at least this large, and its log is known to this share. */
#define WIDE_GAP 5.0
#define WIDE_GAP_PRECISION 0.125

/*
 * Stopping once the interval is tight favours runs whose spread came out small by luck: a plain
 * Student interval then covers as little as 91%. So the variance is raised by LOOK_PENALTY / rounds
 * of itself. In simulation, 5 is the least whole number that keeps 95% at every level of noise.
 */
#define LOOK_PENALTY 5.0

static Tally total_of(const Tally *rounds, size_t count)
{
    Tally total = {0};
    for (size_t i = 0; i < count; i++) {
        total.transactions += rounds[i].transactions;
        total.seconds += rounds[i].seconds;
    }
    return total;
}

/* Without one finished transaction the rate is unknown, which is not the same as zero. */
static double rate_of(Tally tally)
{
    return tally.transactions > 0 && tally.seconds > 0 ? tally.transactions / tally.seconds : NAN;
}

/* How the log of the rate moves when one round is left out. */
static double shift_without(Tally total, Tally round)
{
    return log1p(-round.transactions / total.transactions) - log1p(-round.seconds / total.seconds);
}

/* The variance of the log of a count, if each round's is off by up to half a transaction. */
static double rounding_variance(Tally total, size_t count)
{
    return (double)count / 12 / (total.transactions * total.transactions);
}

/* Of rate(other) / rate(base), or of rate(other) alone when `base` is NULL. */
static Estimate jackknife(const Tally *base, const Tally *other, size_t count)
{
    const Tally above = total_of(other, count);
    const Tally below = base != NULL ? total_of(base, count) : (Tally){1, 1};
    Estimate estimate = {
        .value = rate_of(above) / rate_of(below), .log_error = NAN, .rounds = (int32_t)count};
    if (count < 2 || isnan(estimate.value))
        return estimate;

    double mean = 0;
    double squares = 0;
    for (size_t i = 0; i < count; i++) {
        const double shift =
            shift_without(above, other[i]) - (base != NULL ? shift_without(below, base[i]) : 0);
        const double step = shift - mean;
        mean += step / (double)(i + 1);
        squares += step * (shift - mean);
    }
    double variance = squares * (double)(count - 1) / (double)count;
    /* Rounds that agree exactly show that counting is coarse, not that there is no noise. */
    if (variance < 1e-28)
        variance =
            rounding_variance(above, count) + (base != NULL ? rounding_variance(below, count) : 0);
    /* It is not finite when one round holds all of a build's transactions. */
    estimate.log_error = isfinite(variance) ? sqrt(variance) : NAN;
    return estimate;
}

Estimate estimate_rate(const Tally *rounds, size_t count)
{
    return jackknife(NULL, rounds, count);
}

Estimate estimate_ratio(const Tally *base, const Tally *other, size_t count)
{
    return jackknife(base, other, count);
}

/* The log of an estimate is taken to be the truth's, plus `scale` times a Student variable. */
typedef struct {
    double scale;
    double freedom;
} Spread;

static Spread spread_of(const Estimate *estimate, Sampling sampling)
{
    const double rounds = estimate->rounds;
    if (estimate->rounds < 2 || !(estimate->value > 0))
        return (Spread){.scale = NAN, .freedom = 1};
    /* A cell that ended before the first look was not chosen for its spread. */
    if (sampling == SAMPLING_FIXED || estimate->rounds < ESTIMATE_MIN_ROUNDS)
        return (Spread){.scale = estimate->log_error, .freedom = rounds - 1};
    return (Spread){.scale = estimate->log_error * sqrt(1 + LOOK_PENALTY / rounds),
                    .freedom = rounds - 1};
}

static double log_half_width(const Estimate *estimate, double alpha, Sampling sampling)
{
    const Spread spread = spread_of(estimate, sampling);
    return spread.scale * student_critical(alpha / 2, spread.freedom);
}

Interval estimate_interval(const Estimate *estimate, double alpha, Sampling sampling)
{
    const double factor = exp(log_half_width(estimate, alpha, sampling));
    return (Interval){.low = estimate->value / factor, .high = estimate->value * factor};
}

double estimate_p_value(const Estimate *estimate, double truth, Sampling sampling)
{
    const Spread spread = spread_of(estimate, sampling);
    if (isnan(spread.scale))
        return NAN;
    const double gap = fabs(log(estimate->value / truth));
    return gap == 0 ? 1 : 2 * student_tail(gap / spread.scale, spread.freedom);
}

bool estimate_is_settled(const Estimate *estimate, double precision, bool is_ratio)
{
    if (estimate->rounds < ESTIMATE_MIN_ROUNDS)
        return false;
    const double half_width = log_half_width(estimate, 0.05, SAMPLING_SEQUENTIAL);
    const double gap = fabs(log(estimate->value));
    return half_width <= log1p(precision) || (is_ratio && gap - half_width >= log(WIDE_GAP) &&
                                              half_width <= WIDE_GAP_PRECISION * gap);
}
