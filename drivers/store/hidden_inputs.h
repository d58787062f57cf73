/*
 * A short secret can be guessed from its digest. So the manifest's digests leave hidden values out,
 * and those that take them in stay in the user's cache until the run is finished.
 */
#ifndef PARTBENCH_STORE_HIDDEN_INPUTS_H
#define PARTBENCH_STORE_HIDDEN_INPUTS_H

#include "plan/plan.h"
#include "store/facts.h"

/* The plan with a mask for each hidden value. It serves only to take digests of. */
const Plan *hidden_inputs_left_out(const Plan *plan);

/* Each takes the run's manifest, and manifest_input_digests() of the plan as it is. */
MUST_CHECK bool hidden_inputs_save(const Facts *manifest, const Pairs *digests, Error *err);
typedef enum { HIDDEN_SAME, HIDDEN_CHANGED, HIDDEN_UNKNOWN } HiddenInputs;
HiddenInputs hidden_inputs_compare(const Facts *manifest, const Pairs *digests);
void hidden_inputs_remove(const Facts *manifest);

#endif
