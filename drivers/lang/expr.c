#include "lang/expr.h"

static bool evaluate_variable(Scope *scope, const Node *node, Value *result, Error *err)
{
    Variable *variable = &scope->variables[node->slot];
    if (!variable->has_value &&
        !variable_resolve(variable, scope->names->list.items[node->slot], err))
        return false;
    *result = variable->value;
    return true;
}

static bool evaluate_operator(Scope *scope, const Node *node, Value *result, Error *err)
{
    Value left;
    Value right;
    return expr_evaluate(scope, node->child, &left, err) &&
           expr_evaluate(scope, scope->nodes[node->child].sibling, &right, err) &&
           operator_apply(node->op, left, right, result, err);
}

static bool evaluate_call(Scope *scope, const Node *node, Value *result, Error *err)
{
    Value args[FUNCTION_MAX_ARGUMENTS];
    Call call = {args, 0, &scope->rng, scope->script, scope->command};
    bool any_null = false;
    for (int32_t arg = node->child; arg != NO_NODE; arg = scope->nodes[arg].sibling) {
        if (!expr_evaluate(scope, arg, &args[call.count], err))
            return false;
        any_null = any_null || args[call.count].type == VALUE_NULL;
        call.count++;
    }
    *result = value_null();
    return (any_null && !node->function->takes_null) || node->function->apply(&call, result, err);
}

/* Unlike in SQL, a NULL on the left decides: NULL OR TRUE is NULL. */
static bool evaluate_logic(Scope *scope, const Node *node, Value *result, Error *err)
{
    *result = value_null();
    for (int32_t side = node->child; side != NO_NODE; side = scope->nodes[side].sibling) {
        if (!expr_evaluate(scope, side, result, err))
            return false;
        if (result->type == VALUE_NULL)
            return true;
        bool truth = false;
        if (!value_to_boolean(*result, &truth, err))
            return false;
        if (node->kind == NODE_NOT)
            *result = value_boolean(!truth);
        else if (truth == (node->kind == NODE_OR))
            return true;
    }
    return true;
}

static bool evaluate_is(Scope *scope, const Node *node, Value *result, Error *err)
{
    Value value;
    if (!expr_evaluate(scope, node->child, &value, err))
        return false;
    *result = value_boolean(value.type == node->constant.type &&
                            value_truth(value) == value_truth(node->constant));
    return true;
}

static bool evaluate_case(Scope *scope, const Node *node, Value *result, Error *err)
{
    int32_t at = node->child;
    while (scope->nodes[at].sibling != NO_NODE) {
        if (!expr_evaluate(scope, at, result, err))
            return false;
        at = scope->nodes[at].sibling;
        if (value_truth(*result))
            break;
        at = scope->nodes[at].sibling;
    }
    return expr_evaluate(scope, at, result, err);
}

bool expr_evaluate(Scope *scope, int32_t root, Value *result, Error *err)
{
    const Node *node = &scope->nodes[root];
    switch (node->kind) {
    case NODE_CONSTANT:
        *result = node->constant;
        return true;
    case NODE_VARIABLE:
        return evaluate_variable(scope, node, result, err);
    case NODE_OPERATOR:
        return evaluate_operator(scope, node, result, err);
    case NODE_CALL:
        return evaluate_call(scope, node, result, err);
    case NODE_IS:
        return evaluate_is(scope, node, result, err);
    case NODE_CASE:
        return evaluate_case(scope, node, result, err);
    default:
        return evaluate_logic(scope, node, result, err);
    }
}
