/*
 * Follows volatile values through one piece of SQL, by their names: into the columns that it
 * writes, and into its result. Where it cannot tell, it takes more to be volatile and not less.
 */
#ifndef PARTBENCH_ANSWERS_VOLATILE_FLOW_H
#define PARTBENCH_ANSWERS_VOLATILE_FLOW_H

#include "answers/transcript.h"
#include "answers/volatile_names.h"

/*
 * Adds what a statement writes volatile values to. `by_chance` says that whether it runs at all is
 * volatile. The transcript gives tables' columns and routines' names.
 */
void volatile_flow_statement(VolatileNames *names, const Transcript *transcript, SqlSpan statement,
                             bool by_chance);
/* The same for a definition, whose own name or columns may become volatile too. */
void volatile_flow_definition(VolatileNames *names, const Transcript *transcript,
                              const Definition *definition, SqlSpan text);

/* Sets the flag of each of `columns` that is volatile. True if the rows themselves are. */
bool volatile_flow_result(VolatileNames *names, const Transcript *transcript, SqlSpan statement,
                          const List *columns, bool *flags);
/* Whether a statement uses anything that varies freely, and so may fail by chance. */
bool volatile_flow_may_fail(const VolatileNames *names, SqlSpan statement);

#endif
