/* The operators that take two numbers. */
#ifndef PARTBENCH_LANG_OPERATORS_H
#define PARTBENCH_LANG_OPERATORS_H

#include "lang/value.h"

/* There is no "greater": pgbench swaps the operands, which shows in the order of random draws. */
typedef enum {
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,
    OP_EQUAL,
    OP_UNEQUAL,
    OP_LESS,
    OP_LESS_OR_EQUAL,
    OP_MODULO, /* from here on, integers only */
    OP_BIT_AND,
    OP_BIT_OR,
    OP_BIT_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
} Operator;

MUST_CHECK bool operator_apply(Operator op, Value left, Value right, Value *result, Error *err);

#endif
