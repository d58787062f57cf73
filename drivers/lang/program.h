/* One or more pgbench scripts, parsed and ready for many clients to run. */
#ifndef PARTBENCH_LANG_PROGRAM_H
#define PARTBENCH_LANG_PROGRAM_H

#include <stdint.h>

#include "base/list.h"
#include "base/rng.h"
#include "lang/program_types.h"

/* The execution at which the server settles on a prepared statement's plan. */
#define EXECUTIONS_BEFORE_A_PLAN_IS_CHOSEN 6

/* Copies what it needs. An ERROR_INPUT starts with "FILE:LINE:COLUMN: ". */
MUST_CHECK Program *program_new(const ScriptSource *scripts, size_t script_count,
                                const ProgramOptions *options, Error *err);

Protocol program_protocol(const Program *program);
/* For a database that has its first rows again, so that it gets the same new keys each time. */
void program_restart_keys(const Program *program);
/* For two that run on one database, so that neither makes a key that the other has made. */
void program_share_keys(Program *program, const Program *other);
size_t program_script_count(const Program *program);
/* Draws a script by weight, as pgbench does. With one script it draws nothing. */
size_t program_choose_script(const Program *program, Rng *rng);
/* SQL commands are numbered from 0 across all scripts, in the order written. */
size_t program_statement_count(const Program *program);
const Statement *program_statement(const Program *program, size_t index);
/* Whether a script has a COPY FROM STDIN, which pgbench cannot send. */
bool program_copies_in(const Program *program);
/* Whether a script names :client_id, and so may give its clients different work. */
bool program_tells_clients_apart(const Program *program);
/* The slot of a variable that some \set assigns, or -1. */
int32_t program_assigned_variable(const Program *program, const char *name);
/*
 * Places where a run would silently measure something else, each as "FILE:LINE:COLUMN: what",
 * such as ':x' in quotes under the prepared protocol, or a variable that nothing sets.
 */
const List *program_warnings(const Program *program);

#endif
