/* A review's run, its clock, and the measuring of one cell after another. */
#ifndef PARTBENCH_REVIEW_SEARCH_STATE_H
#define PARTBENCH_REVIEW_SEARCH_STATE_H

#include "measure/run_state.h"

/* About the fewest that a round takes of each build, with its warm-up. */
#define SEARCH_ROUND_TRANSACTIONS 10

typedef struct {
    RunState run;
    const Plan *plan;
    bool *listed;   /* for each of the plan's cells: whether the raw files have it */
    int64_t began;  /* as if a resumed search had never stopped */
    char *progress; /* the line of the cell that is being measured */
} SearchState;

/* Close its run after a failure too. */
MUST_CHECK bool search_state_open(SearchState *state, const Plan *plan, const char *folder,
                                  const Record *saved, Error *err);
double search_state_seconds(const SearchState *state);
/* The seconds until that share of the budget is spent. */
double search_state_left(const SearchState *state, double share);
const Comparison *search_state_comparison(const SearchState *state, size_t cell);
bool search_state_has_measured(const SearchState *state, size_t cell);
/* Whether both builds are new enough for the cell's probe. */
bool search_state_can_run(const SearchState *state, size_t cell);
/* Shows a step, with the time spent. */
void search_state_show(SearchState *state, const char *stage, size_t done, size_t count,
                       size_t cell);

/* What a stage's plan has in place of the options of `run`. */
typedef struct {
    int32_t rounds;
    double time;
    bool profile;
} Effort;

/* Lists the cell with the changed build's `evidence`, and measures it unless that has been done. */
MUST_CHECK bool search_state_measure(SearchState *state, size_t cell, Effort effort,
                                     const Facts *evidence, Error *err);

#endif
