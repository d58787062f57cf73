#include "lang/operators.h"

#include <inttypes.h>

static Value on_doubles(Operator op, double left, double right)
{
    switch (op) {
    case OP_ADD:
        return value_double(left + right);
    case OP_SUBTRACT:
        return value_double(left - right);
    case OP_MULTIPLY:
        return value_double(left * right);
    case OP_DIVIDE:
        return value_double(left / right);
    case OP_EQUAL:
        return value_boolean(left == right);
    case OP_UNEQUAL:
        return value_boolean(left != right);
    case OP_LESS:
        return value_boolean(left < right);
    default:
        return value_boolean(left <= right);
    }
}

static bool overflow(int64_t left, char sign, int64_t right, Error *err)
{
    return FAIL(err, ERROR_INPUT, "integer overflow in %" PRId64 " %c %" PRId64, left, sign, right);
}

static bool divide(Operator op, int64_t left, int64_t right, Value *result, Error *err)
{
    if (right == 0)
        return FAIL(err, ERROR_INPUT, "division by zero");
    if (left == INT64_MIN && right == -1) { /* the processor traps on both / and % */
        *result = value_int(0);
        return op == OP_MODULO || overflow(left, '/', right, err);
    }
    *result = value_int(op == OP_MODULO ? left % right : left / right);
    return true;
}

static Value on_bits(Operator op, int64_t left, int64_t right)
{
    /* pgbench leaves a count outside 0..63 to the processor, and x86-64 and ARM64 both wrap it. */
    const uint64_t count = (uint64_t)right & 63;
    switch (op) {
    case OP_BIT_AND:
        return value_int(left & right);
    case OP_BIT_OR:
        return value_int(left | right);
    case OP_BIT_XOR:
        return value_int(left ^ right);
    case OP_SHIFT_LEFT:
        return value_int((int64_t)((uint64_t)left << count));
    default:
        return value_int(left >> count);
    }
}

static bool on_ints(Operator op, int64_t left, int64_t right, Value *result, Error *err)
{
    *result = value_int(0);
    switch (op) {
    case OP_ADD:
        return !__builtin_add_overflow(left, right, &result->integer) ||
               overflow(left, '+', right, err);
    case OP_SUBTRACT:
        return !__builtin_sub_overflow(left, right, &result->integer) ||
               overflow(left, '-', right, err);
    case OP_MULTIPLY:
        return !__builtin_mul_overflow(left, right, &result->integer) ||
               overflow(left, '*', right, err);
    case OP_DIVIDE:
    case OP_MODULO:
        return divide(op, left, right, result, err);
    case OP_EQUAL:
        *result = value_boolean(left == right);
        return true;
    case OP_UNEQUAL:
        *result = value_boolean(left != right);
        return true;
    case OP_LESS:
        *result = value_boolean(left < right);
        return true;
    case OP_LESS_OR_EQUAL:
        *result = value_boolean(left <= right);
        return true;
    default:
        *result = on_bits(op, left, right);
        return true;
    }
}

bool operator_apply(Operator op, Value left, Value right, Value *result, Error *err)
{
    if (left.type == VALUE_INT && right.type == VALUE_INT)
        return on_ints(op, left.integer, right.integer, result, err);
    if (left.type == VALUE_NULL || right.type == VALUE_NULL) {
        *result = value_null();
        return true;
    }
    if (op >= OP_MODULO) {
        int64_t a = 0;
        int64_t b = 0;
        return value_to_int(left, &a, err) && value_to_int(right, &b, err) &&
               on_ints(op, a, b, result, err);
    }
    double a = 0;
    double b = 0;
    if (!value_to_double(left, &a, err) || !value_to_double(right, &b, err))
        return false;
    *result = on_doubles(op, a, b);
    return true;
}
