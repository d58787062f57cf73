/* One or more pgbench scripts, parsed and ready for many clients to run. */
#ifndef PARTBENCH_LANG_PROGRAM_H
#define PARTBENCH_LANG_PROGRAM_H

#include <stdint.h>

#include "base/list.h"
#include "base/rng.h"

#define PROGRAM_MAX_SCRIPT_BYTES (INT64_C(1) << 20)

typedef enum { PROTOCOL_SIMPLE, PROTOCOL_EXTENDED, PROTOCOL_PREPARED } Protocol;

/* False when the name is none of simple, extended and prepared. */
MUST_CHECK bool protocol_parse(const char *name, Protocol *protocol);

typedef struct {
    const char *name; /* the file, for messages */
    const char *text; /* clean, as file_read_text() gives it */
    int64_t weight;
} ScriptSource;

typedef struct {
    Protocol protocol;
    const Pairs *defines; /* as pgbench's -D; may be NULL */
    bool for_pgbench;     /* accept \shell and \setshell, which a ScriptState cannot run */
} ProgramOptions;

typedef enum { STORE_NOTHING, STORE_GSET, STORE_ASET } StoreMode;

/* One SQL command. With \; it holds several statements, and only the last is stored by \gset. */
typedef struct {
    const char *source;  /* as written, without leading comments */
    const char *sql;     /* with $1, $2... for the variables; NULL under the simple protocol */
    int32_t param_count; /* 0 under the simple protocol */
    StoreMode store;
    size_t script;
    const char *file;
    int32_t line;
} Statement;

/* Never changes once made, so threads may share it. */
typedef struct Program Program;

/* Copies what it needs. An ERROR_INPUT starts with "FILE:LINE:COLUMN: ". */
MUST_CHECK Program *program_new(const ScriptSource *scripts, size_t script_count,
                                const ProgramOptions *options, Error *err);
void program_free(Program *program);

Protocol program_protocol(const Program *program);
size_t program_script_count(const Program *program);
/* Draws a script by weight, as pgbench does. With one script it draws nothing. */
size_t program_choose_script(const Program *program, Rng *rng);
/* SQL commands are numbered from 0 across all scripts, in the order written. */
size_t program_statement_count(const Program *program);
const Statement *program_statement(const Program *program, size_t index);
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
