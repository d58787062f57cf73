#include "review/attribution.h"

#include <math.h>
#include <stdint.h>

#include "base/mem.h"

/* The standard error of a screened change: one short round's, and a share for the model itself. */
#define NOISE 0.02
#define MISFIT 0.05
#define SIGNIFICANT 9.0 /* a rise in chi-squared: three standard errors */
#define LEAST_CHANGE 0.05
#define NOTABLE_SHARE 0.2
#define LEAST_SHARE 0.05 /* for a function that is needed */
#define MOST_SWEEPS 2000
#define CONVERGED 1e-6 /* in chi-squared, for a whole sweep */

static double error_of(const ProbeChange *probe)
{
    return NOISE + MISFIT * probe->change;
}

static double predicted(const Attribution *fit, const double *costs, size_t probe)
{
    double sum = 0;
    for (size_t f = 0; f < fit->function_count; f++)
        sum += costs[f] * fit->probes[probe].runs[f];
    return sum;
}

/* Coordinate descent from `costs`, with one function held at 0. Gives chi-squared. */
static double descend(const Attribution *fit, double *costs, size_t left_out)
{
    double *residuals = mem_alloc(fit->probe_count, sizeof *residuals);
    for (size_t i = 0; i < fit->probe_count; i++)
        residuals[i] = fit->probes[i].change - predicted(fit, costs, i);
    double gain = INFINITY;
    for (int32_t sweep = 0; sweep < MOST_SWEEPS && gain > CONVERGED; sweep++) {
        gain = 0;
        for (size_t f = 0; f < fit->function_count; f++) {
            double slope = 0;
            double curvature = 0;
            for (size_t i = 0; f != left_out && i < fit->probe_count; i++) {
                const double error = error_of(&fit->probes[i]);
                const double weighted = fit->probes[i].runs[f] / (error * error);
                slope += weighted * residuals[i];
                curvature += weighted * fit->probes[i].runs[f];
            }
            const double step = curvature > 0 ? fmax(slope / curvature, -costs[f]) : 0;
            costs[f] += step;
            gain += step * (2 * slope - step * curvature);
            for (size_t i = 0; step != 0 && i < fit->probe_count; i++)
                residuals[i] -= step * fit->probes[i].runs[f];
        }
    }
    double squares = 0;
    for (size_t i = 0; i < fit->probe_count; i++)
        squares += pow(residuals[i] / error_of(&fit->probes[i]), 2);
    return squares;
}

Attribution attribution_fit(const ProbeChange *probes, size_t probe_count, size_t function_count)
{
    Attribution fit = {.probes = probes,
                       .probe_count = probe_count,
                       .function_count = function_count,
                       .costs = mem_alloc(function_count, sizeof(double)),
                       .needed = mem_alloc(function_count, sizeof(bool)),
                       .without = mem_alloc(function_count, sizeof(double *))};
    const double best = descend(&fit, fit.costs, SIZE_MAX);
    /* A noisy machine, or a cost that is not fixed, calls for more proof. */
    double freedom = (double)probe_count;
    for (size_t f = 0; f < function_count; f++)
        freedom -= fit.costs[f] > 0;
    const double dispersion = fmax(1, best / fmax(freedom, 1));
    for (size_t f = 0; f < function_count; f++) {
        if (fit.costs[f] <= 0)
            continue;
        fit.without[f] = mem_alloc(function_count, sizeof(double));
        for (size_t other = 0; other < function_count; other++)
            fit.without[f][other] = other != f ? fit.costs[other] : 0;
        fit.needed[f] = descend(&fit, fit.without[f], f) - best > SIGNIFICANT * dispersion;
    }
    return fit;
}

static bool is_named(const Suspects *suspects, size_t function)
{
    for (size_t i = 0; i < suspects->count; i++) {
        if (suspects->functions[i] == function)
            return true;
    }
    return false;
}

/* Names the functions that the probe runs, by falling cost, while each has at least `least`. */
static void name_by_cost(const Attribution *fit, const double *costs, size_t probe, double least,
                         Suspects *suspects)
{
    const double *runs = fit->probes[probe].runs;
    while (suspects->count < ATTRIBUTION_MOST_NAMED) {
        size_t top = SIZE_MAX;
        for (size_t f = 0; f < fit->function_count; f++) {
            if (runs[f] > 0 && !is_named(suspects, f) && costs[f] * runs[f] >= least &&
                (top == SIZE_MAX || costs[f] * runs[f] > costs[top] * runs[top]))
                top = f;
        }
        if (top == SIZE_MAX)
            return;
        suspects->functions[suspects->count++] = top;
    }
}

Suspects attribution_runners(const Attribution *fit, size_t probe)
{
    Suspects all = {0};
    name_by_cost(fit, fit->costs, probe, 0, &all);
    all.settled = all.count == 1;
    return all;
}

Suspects attribution_suspects(const Attribution *fit, size_t probe)
{
    const ProbeChange *own = &fit->probes[probe];
    const Suspects all = attribution_runners(fit, probe);
    const double whole = predicted(fit, fit->costs, probe);
    if (all.count <= 1 || whole <= 0 || whole < own->change / 3)
        return all;
    const size_t top = all.functions[0];
    Suspects suspects = {.functions = {top}, .count = 1};
    suspects.settled = fit->needed[top] && fit->costs[top] * own->runs[top] > whole / 2;
    if (!suspects.settled)
        name_by_cost(fit, fit->costs, probe, NOTABLE_SHARE * whole, &suspects);
    if (!fit->needed[top])
        name_by_cost(fit, fit->without[top], probe, NOTABLE_SHARE * whole, &suspects);
    return suspects;
}

double attribution_share(const Attribution *fit, size_t probe, size_t function)
{
    const double own = fit->costs[function] * fit->probes[probe].runs[function];
    return own > 0 ? own / predicted(fit, fit->costs, probe) : 0;
}

size_t attribution_clearest(const Attribution *fit, size_t function)
{
    size_t clearest = SIZE_MAX;
    double most = 0;
    int32_t best_rank = -1;
    for (size_t i = 0; fit->costs[function] > 0 && i < fit->probe_count; i++) {
        const double own = fit->costs[function] * fit->probes[i].runs[function];
        const double share = attribution_share(fit, i, function);
        /* What was measured counts, where a line's cost differs from probe to probe. */
        const double shown = share * fit->probes[i].change;
        const int32_t rank = 2 * (share > 0.5) + !fit->probes[i].slow;
        if (fmin(shown, 2 * own) < LEAST_CHANGE ||
            share < (fit->needed[function] ? LEAST_SHARE : NOTABLE_SHARE))
            continue;
        if (rank != best_rank ? rank > best_rank : shown * share > most) {
            clearest = i;
            most = shown * share;
            best_rank = rank;
        }
    }
    return clearest;
}
