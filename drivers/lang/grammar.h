/* The operators of expressions, and how tightly each binds. */
#ifndef PARTBENCH_LANG_GRAMMAR_H
#define PARTBENCH_LANG_GRAMMAR_H

#include "lang/expr.h"
#include "lang/lexer.h"

typedef enum {
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_NOT,
    LEVEL_IS,
    LEVEL_COMPARE,
    LEVEL_BITS,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
} Level;

/* An operator that follows its first operand. */
typedef struct {
    const char *spelling;
    Level level;
    NodeKind kind;
    Operator op;  /* of a NODE_OPERATOR */
    bool swapped; /* its operands change places */
} Infix;

/* NULL when the token is none. */
const Infix *grammar_infix(Token token);
/* Whether the token is NULL, TRUE or FALSE. */
bool grammar_constant(Token token, Value *value);
/* Reads a TOKEN_INTEGER or a TOKEN_DOUBLE. False when it is out of range. */
MUST_CHECK bool grammar_number(Token token, Value *value);

#endif
