/*
 * A comparison: arms that take turns in the same rounds. Any two arms that a report divides are in
 * one, and no arm is in two.
 */
#ifndef PARTBENCH_PLAN_COMPARISON_H
#define PARTBENCH_PLAN_COMPARISON_H

#include "plan/arms.h"
#include "plan/axis.h"

/* A ratio that the report will take, as two places in a comparison's arms. */
typedef struct {
    size_t baseline;
    size_t arm;
    Axis axis;
} ArmPair;

typedef struct {
    const Arm **arms; /* in the order of the matrix */
    size_t arm_count;
    ArmPair *pairs; /* in the order of their `arm` */
    size_t pair_count;
    Axes axes; /* on which its arms differ */
} Comparison;

typedef struct {
    Comparison *items; /* in the order of their first cells */
    size_t count;
    size_t *of_cell;     /* for each cell, its comparison */
    size_t *measured_as; /* for each cell, itself or an earlier one with the same plain table */
} Comparisons;

/* With `plain_once`, cells that differ only in the scheme of a plain table share their arms. */
Comparisons comparisons_make(const Matrix *matrix, const Arms *arms, Axes compared,
                             bool plain_once);

/* Such as "insert, 2 clients, prepared: 5 arms". */
char *comparison_describe(const Comparison *comparison);
/* The same on every host, and for every build. */
uint64_t comparison_seed(const Comparison *comparison, int64_t seed);

/* Those of a comparison's arms whose servers are up at one time. */
typedef struct {
    size_t *arms; /* places in the comparison */
    size_t count;
    int32_t after_round; /* it needs as many rounds again, of those with higher numbers */
    bool fits;           /* false when not even one pair does */
} Block;

typedef bool BlockFits(void *context, const size_t *arms, size_t count);

/* The blocks, as few as fit. Each pair is whole in one, so a baseline may be in many. */
Block *comparison_blocks(const Comparison *comparison, BlockFits *fits, void *context,
                         size_t *count);
/* The arm's place in the block, or the block's count. */
size_t block_find(const Block *block, size_t arm);

#endif
