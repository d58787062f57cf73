/* A review's first stages: which probes run a changed line, and one short round of each of those.
 */
#ifndef PARTBENCH_REVIEW_SCREEN_H
#define PARTBENCH_REVIEW_SCREEN_H

#include "review/search_state.h"

/* Adds to `summary` how many probes were left out, and why. */
MUST_CHECK bool screen_probes(SearchState *state, Facts *summary, Error *err);

#endif
