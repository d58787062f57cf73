#include "lang/grammar.h"

#include "base/mem.h"

static const Infix infixes[] = {
    {"+", LEVEL_SUM, NODE_OPERATOR, .op = OP_ADD},
    {"-", LEVEL_SUM, NODE_OPERATOR, .op = OP_SUBTRACT},
    {"*", LEVEL_PRODUCT, NODE_OPERATOR, .op = OP_MULTIPLY},
    {"/", LEVEL_PRODUCT, NODE_OPERATOR, .op = OP_DIVIDE},
    {"%", LEVEL_PRODUCT, NODE_OPERATOR, .op = OP_MODULO},
    {"&", LEVEL_BITS, NODE_OPERATOR, .op = OP_BIT_AND},
    {"|", LEVEL_BITS, NODE_OPERATOR, .op = OP_BIT_OR},
    {"#", LEVEL_BITS, NODE_OPERATOR, .op = OP_BIT_XOR},
    {"<<", LEVEL_BITS, NODE_OPERATOR, .op = OP_PHASE_LEFT},
    {">>", LEVEL_BITS, NODE_OPERATOR, .op = OP_PHASE_RIGHT},
    {"=", LEVEL_COMPARE, NODE_OPERATOR, .op = OP_EQUAL},
    {"<>", LEVEL_COMPARE, NODE_OPERATOR, .op = OP_UNEQUAL},
    {"!=", LEVEL_COMPARE, NODE_OPERATOR, .op = OP_UNEQUAL},
    {"<", LEVEL_COMPARE, NODE_OPERATOR, .op = OP_LESS},
    {"<=", LEVEL_COMPARE, NODE_OPERATOR, .op = OP_LESS_OR_EQUAL},
    {">", LEVEL_COMPARE, NODE_OPERATOR, .op = OP_LESS, .swapped = true},
    {">=", LEVEL_COMPARE, NODE_OPERATOR, .op = OP_LESS_OR_EQUAL, .swapped = true},
    {"is", LEVEL_IS, .kind = NODE_IS},
    {"isnull", LEVEL_IS, .kind = NODE_IS},
    {"notnull", LEVEL_IS, .kind = NODE_IS},
    {"and", LEVEL_AND, .kind = NODE_AND},
    {"or", LEVEL_OR, .kind = NODE_OR},
};

const Infix *grammar_infix(Token token)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        if (token_is(token, infixes[i].spelling))
            return &infixes[i];
    }
    return NULL;
}

bool grammar_constant(Token token, Value *value)
{
    if (token_is(token, "null"))
        *value = value_null();
    else if (token_is(token, "true") || token_is(token, "false"))
        *value = value_boolean(token_is(token, "true"));
    else
        return false;
    return true;
}

bool grammar_number(Token token, Value *value)
{
    char *text = str_copy_bytes(token.text, token.length);
    const bool in_range = value_parse(text, value);
    free(text);
    return in_range;
}
