/* What a Program is made from, and what it tells of its SQL commands. */
#ifndef PARTBENCH_LANG_PROGRAM_TYPES_H
#define PARTBENCH_LANG_PROGRAM_TYPES_H

#include <stdint.h>

#include "base/list.h"
#include "lang/logged_values.h"

#define PROGRAM_MAX_SCRIPT_BYTES (INT64_C(1) << 20)

typedef struct {
    const char *name; /* the file, for messages */
    const char *text; /* clean, as file_read_text() gives it */
    int64_t weight;
    /* For a script from a log, and else NULL. Its $1 is then bound, and each :v1 pasted in. */
    const LoggedValues *values;
} ScriptSource;

typedef struct {
    Protocol protocol;
    const Pairs *defines; /* as pgbench's -D; may be NULL */
    bool for_pgbench;     /* accept \shell and \setshell, and refuse COPY FROM STDIN */
} ProgramOptions;

typedef enum { STORE_NOTHING, STORE_GSET, STORE_ASET } StoreMode;

/* One SQL command. With \; it holds several statements, and only the last is stored by \gset. */
typedef struct {
    const char *source;  /* as written, without leading comments */
    const char *sql;     /* with $1, $2... for the variables; NULL where they are pasted in */
    int32_t param_count; /* 0 under the simple protocol */
    Protocol protocol;
    StoreMode store;
    bool copies_in; /* it has a COPY FROM STDIN, whose rows are not part of `source` */
    size_t script;
    const char *file;
    int32_t line;
} Statement;

/* Never changes once made, so threads may share it. */
typedef struct Program Program;

#endif
