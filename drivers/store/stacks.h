/* A profile as folded stacks: a line of "outer;inner COUNT" for each, as flame graphs read them. */
#ifndef PARTBENCH_STORE_STACKS_H
#define PARTBENCH_STORE_STACKS_H

#include "plan/arm.h"
#include "store/facts.h"

typedef struct {
    char *frames; /* outermost first, with semicolons between them */
    int64_t count;
} Stack;

/* Starts as {0}. */
typedef struct {
    Stack *items;
    size_t count;
} Stacks;

void stacks_add(Stacks *stacks, const char *frames, int64_t count);
/* Adds those of `more`, with their counts multiplied by `factor`, and combines. */
void stacks_add_all(Stacks *stacks, const Stacks *more, int64_t factor);
/* Sorts them by their frames, adds up those that are alike, and drops any that come to 0. */
void stacks_combine(Stacks *stacks);
int64_t stacks_total(const Stacks *stacks);
/* The innermost function. Points into the stack. */
const char *stack_leaf(const Stack *stack);

/* Saves an arm's under profiles/, and names the file in the evidence of that `kind`. */
MUST_CHECK bool stacks_save(const Stacks *stacks, const char *run_folder, const Arm *arm,
                            const char *kind, Facts *evidence, Error *err);
/* Those that the evidence names. Empty when it names none, or the file is gone. */
Stacks stacks_read(const char *run_folder, const Facts *evidence, const char *kind);

#endif
