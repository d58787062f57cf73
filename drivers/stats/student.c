#include "stats/student.h"

#include <math.h>
#include <stdint.h>

/* Plain lgamma() writes the sign to a global, and so is not safe in threads. */
static double log_gamma(double x)
{
    int sign = 0;
    return lgamma_r(x, &sign);
}

/*
 * The regularised incomplete beta function, with y = 1 - x given apart to keep its digits:
 *
 *   I(x; a, b) = x^a y^b / (a B(a, b)) * sum over n of x^n (a + b)_n / (a + 1)_n
 *
 * where (z)_n is the rising factorial. Every term is positive, so nothing cancels.
 */
static double incomplete_beta(double x, double y, double a, double b)
{
    double term = 1;
    double sum = 1;
    for (int64_t n = 0; term > sum * 1e-17; n++) {
        term *= x * (a + b + (double)n) / (a + 1 + (double)n);
        sum += term;
    }
    const double log_beta = log_gamma(a) + log_gamma(b) - log_gamma(a + b);
    return exp(a * log(x) + b * log(y) - log_beta) * sum / a;
}

double student_tail(double t, double freedom)
{
    if (isnan(t) || !(freedom > 0))
        return NAN;
    if (t < 0)
        return 1 - student_tail(-t, freedom);
    const double square = t * t;
    if (isinf(square))
        return 0;
    const double x = freedom / (freedom + square);
    const double y = square / (freedom + square);
    /* The series is slow near 1, so the middle of the distribution uses its mirror image. */
    if (square < fmin(freedom, 16))
        return 0.5 - 0.5 * incomplete_beta(y, x, 0.5, freedom / 2);
    return 0.5 * incomplete_beta(x, y, freedom / 2, 0.5);
}

static double density(double t, double freedom)
{
    const double half = (freedom + 1) / 2;
    return exp(log_gamma(half) - log_gamma(freedom / 2) - half * log1p(t * t / freedom)) /
           sqrt(freedom * M_PI);
}

double student_critical(double tail, double freedom)
{
    if (!(tail > 0 && tail < 1 && freedom > 0))
        return NAN;
    if (tail > 0.5)
        return -student_critical(1 - tail, freedom);
    /* The tail is convex above 0, so Newton's steps from there rise to the root and never pass. */
    double t = 0;
    for (int32_t i = 0; i < 2000; i++) {
        const double step = (student_tail(t, freedom) - tail) / density(t, freedom);
        if (!(step > t * 1e-12))
            break;
        t += step;
    }
    return t;
}
