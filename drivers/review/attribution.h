/*
 * Which changed function a probe's change comes from. Each function is taken to cost a fixed time
 * for each of its changed lines that runs. Those costs are fitted to all of the probes together, by
 * non-negative least squares, so a probe that runs a function and is unaffected speaks for it.
 */
#ifndef PARTBENCH_REVIEW_ATTRIBUTION_H
#define PARTBENCH_REVIEW_ATTRIBUTION_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    double change; /* of a transaction's time, as a share of the baseline's. 0 the other way */
    double *runs;  /* for each function, its changed lines that run in a second of the baseline */
    bool slow;     /* it takes long to confirm, so another is preferred */
} ProbeChange;

typedef struct {
    const ProbeChange *probes;
    size_t probe_count;
    size_t function_count;
    /* These have an item for each function. */
    double *costs;
    bool *needed;     /* the others cannot explain the probes without it */
    double **without; /* the costs if it had none; NULL where it has none anyway */
} Attribution;

Attribution attribution_fit(const ProbeChange *probes, size_t probe_count, size_t function_count);

#define ATTRIBUTION_MOST_NAMED 3

typedef struct {
    size_t functions[ATTRIBUTION_MOST_NAMED]; /* the likeliest first */
    size_t count;                             /* 0 if the probe runs none */
    bool settled;                             /* the first causes most of the change */
} Suspects;

/* The functions that the probe runs at all. Only a lone one is settled. */
Suspects attribution_runners(const Attribution *fit, size_t probe);
Suspects attribution_suspects(const Attribution *fit, size_t probe);
/* Of the change that is fitted to that probe. */
double attribution_share(const Attribution *fit, size_t probe, size_t function);
/* The probe that shows a function's own cost best, or SIZE_MAX if it has none to speak of. */
size_t attribution_clearest(const Attribution *fit, size_t function);

#endif
