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

/* A :name in a statement. */
typedef struct {
    size_t at; /* of the colon, in Query.text */
    size_t length;
    int32_t slot;
} Hole;

typedef struct {
    Statement statement;
    char *text; /* what pgbench sends, before any variable is put in */
    size_t length;
    char *numbered; /* owns statement.sql */
    Hole *holes;
    size_t hole_count;
    char *prefix; /* of \gset or \aset */
} Query;

typedef enum {
    DO_SQL,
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
    bool tells_clients_apart;
};

#endif
