/* What a review's ratios come to. The search and the report both read them through this. */
#ifndef PARTBENCH_REVIEW_FINDINGS_H
#define PARTBENCH_REVIEW_FINDINGS_H

#include "analysis/analysis.h"
#include "review/attribution.h"

typedef enum { DIRECTION_WORSE, DIRECTION_BETTER } Direction;

typedef struct {
    const Analysis *analysis;
    List functions;         /* the changed ones that some screened probe runs */
    const Ratio **screened; /* of tps, in the order of the fits' probes */
    size_t screened_count;
    Attribution fits[DIRECTION_BETTER + 1];
} Findings;

Findings findings_of(const Analysis *analysis);

typedef struct {
    Metric metric;
    Direction direction;
    bool screened; /* the screen's ratios, or else the confirmed ones */
    bool plain;    /* only those of plain tables */
    bool changed;  /* only those with the verdict of that direction */
} Ranking;

/* Each probe's ratio that goes furthest in the direction, the furthest first. Ends with NULL. */
const Ratio **findings_rank(const Findings *findings, Ranking ranking);
/* The confirmed ratios of the same probe and metric, by rising partition count. Ends with NULL. */
const Ratio **findings_along_counts(const Findings *findings, const Ratio *ratio);
/* The screen's ratio that shows a function's own cost best, or NULL. */
const Ratio *findings_screened_case(const Findings *findings, size_t function);
/* The worst screened cell of the probe that runs that function's changed lines most in a second. */
const Ratio *findings_busiest_case(const Findings *findings, size_t function);
/* The worst confirmed loss of that probe, or NULL. */
const Ratio *findings_confirmed_case(const Findings *findings, size_t function);

typedef struct {
    List functions; /* the likeliest first */
    bool settled;
    bool by_profile;
} Blame;

/* Of the change between its two profiles, in the function's own code. 0 if they show none. */
double findings_profiled_share(const Ratio *ratio, const char *function);
Blame findings_blame(const Findings *findings, const Ratio *ratio);

/* Seconds for one transaction on each of the two builds. */
double findings_latency(const Ratio *ratio);
/* The power of the partition count by which a build's cost grows between two ratios' cells. */
double findings_exponent(const Ratio *smaller, const Ratio *larger, size_t build);

#endif
