/* Expressions as trees. All of a program's nodes share one array, and link by index. */
#ifndef PARTBENCH_LANG_EXPR_H
#define PARTBENCH_LANG_EXPR_H

#include "lang/functions.h"
#include "lang/names.h"
#include "lang/operators.h"
#include "lang/variable.h"

/* Parsing and evaluation both recurse, and a worker thread's stack may be only 512 kB. */
#define EXPR_MAX_DEPTH 500
#define NO_NODE (-1)

typedef enum {
    NODE_CONSTANT,
    NODE_VARIABLE,
    NODE_OPERATOR,
    NODE_CALL,
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    NODE_IS,   /* whether its child is `constant` */
    NODE_CASE, /* pairs of a condition and a result, then the ELSE */
} NodeKind;

typedef struct {
    NodeKind kind;
    int32_t child; /* the first, in the order of evaluation */
    int32_t sibling;
    int32_t height;
    union {
        Value constant;
        int32_t slot;
        Operator op;
        const Function *function;
    };
} Node;

/* What an expression can see of its client. */
typedef struct {
    const Node *nodes;
    const Names *names;
    Variable *variables; /* by slot */
    Rng rng;
    size_t script;
    size_t command;
} Scope;

MUST_CHECK bool expr_evaluate(Scope *scope, int32_t root, Value *result, Error *err);

#endif
