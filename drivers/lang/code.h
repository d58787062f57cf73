/* The inside of a Program: what the compiler writes and a ScriptState runs. Only lang/ includes
 * this.
 */
#ifndef PARTBENCH_LANG_CODE_H
#define PARTBENCH_LANG_CODE_H

#include "lang/expr.h"
#include "lang/program_types.h"

/* pgbench's own limit. */
#define CODE_MAX_PARAMS 255

/* The variables that every client starts with have the first slots. */
enum { SLOT_SCALE, SLOT_CLIENT_ID, SLOT_DEFAULT_SEED, SLOT_RANDOM_SEED, SLOT_PRESET_COUNT };

typedef struct {
    bool assigned;     /* by a \set */
    bool set_by_shell; /* by a \setshell */
    char *define;      /* the text that it starts with, or NULL */
} Slot;

/* A :name in a statement, or in its rows. */
typedef struct {
    size_t at; /* of the colon, in Template.text */
    size_t length;
    int32_t slot;
} Hole;

/* A text before any variable is put in. */
typedef struct {
    char *text;
    size_t length;
    Hole *holes;
    size_t hole_count;
} Template;

typedef struct {
    int32_t slot;
    int32_t root;
} RowSet;

/* What follows a COPY FROM STDIN. */
typedef struct {
    Template lines;
    int32_t repeats; /* the expression of \rows, or NO_NODE */
    int32_t counter; /* the slot of :row */
    RowSet *sets;    /* done before each repetition */
    size_t set_count;
    int32_t *inputs; /* the slots that it reads before it has set them */
    size_t input_count;
} CopyRows;

typedef struct {
    Statement statement;
    Template command;     /* what pgbench sends */
    CopyRows rows;        /* if statement.copies_in */
    char *numbered;       /* owns statement.sql */
    const int32_t *bound; /* the slots of a logged statement's $1 and so on, or NULL */
    char *prefix;         /* of \gset or \aset */
} Query;

typedef enum {
    DO_SQL,
    DO_DRAW, /* a row of logged values */
    DO_SET,
    DO_IF,
    DO_ELIF,
    DO_ELSE,
    DO_ENDIF,
    DO_SLEEP,
    DO_PIPELINE_START,
    DO_PIPELINE_SYNC,
    DO_PIPELINE_END,
    DO_SHELL,
    DO_FINISH, /* ends every script */
} Action;

/* One for each of pgbench's commands, so that debug() numbers them alike. */
typedef struct {
    Action action;
    int32_t line;
    int32_t root;     /* DO_SET, DO_IF, DO_ELIF: the expression */
    int32_t slot;     /* DO_SET: the target. DO_SLEEP: the number of units, or -1 for one */
    size_t query;     /* DO_SQL */
    size_t otherwise; /* DO_IF, DO_ELIF, DO_ELSE: the next branch, or the DO_ENDIF */
    size_t end;       /* DO_ELIF, DO_ELSE: the DO_ENDIF */
    int64_t unit_ns;  /* DO_SLEEP */
} Instruction;

typedef struct {
    char *name;
    int64_t weight;
    const LoggedValues *values;
    int32_t *value_slots;
    Instruction *code;
    size_t length;
} Script;

struct Program {
    Protocol protocol;
    Script *scripts;
    size_t script_count;
    int64_t total_weight;
    Query *queries;
    size_t query_count;
    Node *nodes;
    size_t node_count;
    Names names;
    Slot *slots; /* one for each name */
    size_t slot_count;
    List warnings;
    atomic_llong *keys_made;
    bool tells_clients_apart;
};

#endif
