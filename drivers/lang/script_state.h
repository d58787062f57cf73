/*
 * One client's way through a Program: its variables, its random numbers and its place. It runs
 * \set and \if itself, and hands the caller each step that needs a server or a clock. Once each
 * buffer has reached its working size, it allocates nothing.
 */
#ifndef PARTBENCH_LANG_SCRIPT_STATE_H
#define PARTBENCH_LANG_SCRIPT_STATE_H

#include "base/text.h"
#include "lang/program.h"

typedef enum {
    STEP_SQL,
    STEP_SLEEP,
    STEP_PIPELINE_START,
    STEP_PIPELINE_SYNC,
    STEP_PIPELINE_END,
    STEP_DONE, /* the script has ended, which is one transaction */
} StepKind;

/* Its pointers are valid until the next call on the ScriptState. */
typedef struct {
    StepKind kind;
    size_t statement;          /* STEP_SQL: for program_statement() */
    const char *sql;           /* STEP_SQL: the text to send, values pasted in if simple */
    const char *const *params; /* STEP_SQL: one for each $n; a NULL binds NULL */
    const Text *rows;          /* STEP_SQL: for its COPY FROM STDIN, or NULL */
    int64_t sleep_ns;          /* STEP_SLEEP */
} Step;

typedef struct {
    int32_t client_id;
    uint64_t rng_seed;    /* of this client's generator */
    int64_t default_seed; /* :default_seed */
    int64_t random_seed;  /* :random_seed */
    uint64_t choice_seed; /* of the generator that chooses this client's scripts */
} ScriptSeed;

/*
 * Fills seeds[0..clients) as pgbench 15 and later would from --random-seed. Client i gets the
 * choice_seed of pgbench's thread i, so script choices agree when each client has a thread.
 */
void script_state_seeds(uint64_t seed, int32_t clients, ScriptSeed *seeds);

typedef struct ScriptState ScriptState;

ScriptState *script_state_new(const Program *program, const ScriptSeed *seed);
void script_state_free(ScriptState *state);

/* Goes to the start of a script, dropping what is left of the last one. */
void script_state_begin(ScriptState *state, size_t script);
/*
 * Goes back to the start of the same pass, which will draw the same numbers. As in pgbench,
 * variables keep what the pass has put in them.
 */
void script_state_retry(ScriptState *state);
/* An error, such as a division by zero, is an ERROR_INPUT that starts with "FILE:LINE: ". */
MUST_CHECK bool script_state_step(ScriptState *state, Step *step, Error *err);
/* Stores one column for the \gset or \aset of `statement`, under its prefix. */
MUST_CHECK bool script_state_store(ScriptState *state, size_t statement, const char *column,
                                   const char *value, Error *err);
/* Its generator, which a caller may put back in order to draw the same numbers again. */
Rng *script_state_rng(ScriptState *state);
/* Until the next script_state_begin(), each \set of that slot gives `value`. Warm-up steers keys
 * so. */
void script_state_override(ScriptState *state, int32_t slot, int64_t value);

#endif
