#include "lang/parser.h"

#include "base/mem.h"
#include "lang/expr.h"
#include "lang/lexer.h"

/* How tightly an operator binds, from the loosest. */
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

static const Infix infixes[] = {
    {"+", LEVEL_SUM, NODE_OPERATOR, .op = OP_ADD},
    {"-", LEVEL_SUM, NODE_OPERATOR, .op = OP_SUBTRACT},
    {"*", LEVEL_PRODUCT, NODE_OPERATOR, .op = OP_MULTIPLY},
    {"/", LEVEL_PRODUCT, NODE_OPERATOR, .op = OP_DIVIDE},
    {"%", LEVEL_PRODUCT, NODE_OPERATOR, .op = OP_MODULO},
    {"&", LEVEL_BITS, NODE_OPERATOR, .op = OP_BIT_AND},
    {"|", LEVEL_BITS, NODE_OPERATOR, .op = OP_BIT_OR},
    {"#", LEVEL_BITS, NODE_OPERATOR, .op = OP_BIT_XOR},
    {"<<", LEVEL_BITS, NODE_OPERATOR, .op = OP_SHIFT_LEFT},
    {">>", LEVEL_BITS, NODE_OPERATOR, .op = OP_SHIFT_RIGHT},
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

/* NULL when the token is none. */
static const Infix *grammar_infix(Token token)
{
    for (size_t i = 0; i < COUNT_OF(infixes); i++) {
        if (token_is(token, infixes[i].spelling))
            return &infixes[i];
    }
    return NULL;
}

/* Whether the token is NULL, TRUE or FALSE. */
static bool grammar_constant(Token token, Value *value)
{
    if (token_is(token, "null"))
        *value = value_null();
    else if (token_is(token, "true") || token_is(token, "false"))
        *value = value_boolean(token_is(token, "true"));
    else
        return false;
    return true;
}

/* Reads a TOKEN_INTEGER or a TOKEN_DOUBLE. False when it is out of range. */
static bool grammar_number(Token token, Value *value)
{
    char *text = str_copy_bytes(token.text, token.length);
    return value_parse(text, value);
}

typedef struct {
    Compiler *compiler;
    Token token; /* the next one to use */
    int32_t depth;
} Parser;

/* A node that is being given its children. */
typedef struct {
    int32_t index;
    int32_t last_child;
    int32_t child_count;
} Parent;

static bool parse(Parser *parser, Level least, int32_t *result);

static void advance(Parser *parser)
{
    parser->token = lexer_token(parser->compiler->source->text, &parser->compiler->at);
}

static bool take(Parser *parser, const char *spelling)
{
    if (!token_is(parser->token, spelling))
        return false;
    advance(parser);
    return true;
}

static bool unexpected(const Parser *parser, const char *wanted)
{
    const Token token = parser->token;
    if (token.kind == TOKEN_END)
        return COMPILE_FAIL(parser->compiler, token.at,
                            "A backslash at the end of a line carries a command on to the next.",
                            "expected %s, found the end of the line", wanted);
    return COMPILE_FAIL(parser->compiler, token.at,
                        token_is(token, ";") ? "A backslash command takes no semicolon." : NULL,
                        "expected %s, found \"%.*s\"", wanted, TOKEN_QUOTED(token));
}

static bool expect(Parser *parser, const char *spelling, const char *wanted)
{
    return take(parser, spelling) || unexpected(parser, wanted);
}

static Node *node_at(const Parser *parser, int32_t index)
{
    return &parser->compiler->program->nodes[index];
}

static Parent add_node(const Parser *parser, Node node)
{
    Program *program = parser->compiler->program;
    node.child = node.sibling = NO_NODE;
    node.height = 1;
    *MEM_PUSH(program->nodes, program->node_count) = node;
    return (Parent){(int32_t)program->node_count - 1, NO_NODE, 0};
}

static void adopt(const Parser *parser, Parent *parent, int32_t child)
{
    Node *node = node_at(parser, parent->index);
    if (parent->last_child == NO_NODE)
        node->child = child;
    else
        node_at(parser, parent->last_child)->sibling = child;
    if (node->height <= node_at(parser, child)->height)
        node->height = node_at(parser, child)->height + 1;
    parent->last_child = child;
    parent->child_count++;
}

static int32_t add_constant(const Parser *parser, Value value)
{
    return add_node(parser, (Node){.kind = NODE_CONSTANT, .constant = value}).index;
}

static int32_t add_variable(const Parser *parser, int32_t slot)
{
    return add_node(parser, (Node){.kind = NODE_VARIABLE, .slot = slot}).index;
}

/* `second` may be NO_NODE. */
static int32_t add_operation(const Parser *parser, Node node, int32_t first, int32_t second)
{
    Parent parent = add_node(parser, node);
    adopt(parser, &parent, first);
    if (second != NO_NODE)
        adopt(parser, &parent, second);
    return parent.index;
}

static bool parse_child(Parser *parser, Parent *parent)
{
    int32_t child = NO_NODE;
    if (!parse(parser, LEVEL_OR, &child))
        return false;
    adopt(parser, parent, child);
    return true;
}

static bool parse_case(Parser *parser, int32_t *result)
{
    Parent parent = add_node(parser, (Node){.kind = NODE_CASE});
    *result = parent.index;
    if (!expect(parser, "when", "WHEN"))
        return false;
    do {
        if (!parse_child(parser, &parent) || !expect(parser, "then", "THEN") ||
            !parse_child(parser, &parent))
            return false;
    } while (take(parser, "when"));
    if (take(parser, "else"))
        return parse_child(parser, &parent) && expect(parser, "end", "END");
    adopt(parser, &parent, add_constant(parser, value_null()));
    return expect(parser, "end", "WHEN, ELSE or END");
}

static bool wrong_count(const Parser *parser, Token name, const Function *function, int32_t count)
{
    if (function->least_args < function->most_args)
        return COMPILE_FAIL(parser->compiler, name.at, NULL,
                            "%s() takes %d to %d arguments, not %d", function->name,
                            function->least_args, function->most_args, count);
    return COMPILE_FAIL(parser->compiler, name.at, NULL, "%s() takes %d argument%s, not %d",
                        function->name, function->most_args, function->most_args == 1 ? "" : "s",
                        count);
}

static bool parse_call(Parser *parser, int32_t *result)
{
    const Token name = parser->token;
    const Function *function = function_find(name.text, name.length);
    advance(parser);
    if (function == NULL && token_is(parser->token, "("))
        return COMPILE_FAIL(parser->compiler, name.at, "Only pgbench's own functions work here.",
                            "unknown function \"%.*s\"", TOKEN_QUOTED(name));
    if (function == NULL)
        return COMPILE_FAIL(parser->compiler, name.at,
                            "A variable needs a colon, and a comment needs a line of its own.",
                            "expected a value, found \"%.*s\"", TOKEN_QUOTED(name));
    if (!expect(parser, "(", "\"(\""))
        return false;
    Parent parent = add_node(parser, (Node){.kind = NODE_CALL, .function = function});
    *result = parent.index;
    /* pgbench lets a comma stand before the first argument too. */
    for (bool more = take(parser, ",") || !token_is(parser->token, ")"); more;
         more = take(parser, ",")) {
        if (!parse_child(parser, &parent))
            return false;
    }
    if (!expect(parser, ")", "\",\" or \")\""))
        return false;
    if (parent.child_count < function->least_args || parent.child_count > function->most_args)
        return wrong_count(parser, name, function, parent.child_count);
    if (function->seeded && parent.child_count < function->most_args)
        adopt(parser, &parent, add_variable(parser, SLOT_DEFAULT_SEED));
    return true;
}

static bool parse_leaf(Parser *parser, int32_t *result)
{
    const Token token = parser->token;
    Value value;
    if (token.kind == TOKEN_VARIABLE) {
        const int32_t slot = compiler_slot(parser->compiler, token.text + 1, token.length - 1);
        compiler_note_use(parser->compiler, slot, token.at, "this expression will fail");
        *result = add_variable(parser, slot);
    } else if (token.kind == TOKEN_INTEGER || token.kind == TOKEN_DOUBLE) {
        if (!grammar_number(token, &value))
            return COMPILE_FAIL(parser->compiler, token.at, NULL, "the number %.*s is out of range",
                                TOKEN_QUOTED(token));
        *result = add_constant(parser, value);
    } else if (grammar_constant(token, &value)) {
        *result = add_constant(parser, value);
    } else {
        return token.kind == TOKEN_WORD ? parse_call(parser, result)
                                        : unexpected(parser, "a value");
    }
    advance(parser);
    return true;
}

/* -x is 0 - x and ~x is -1 # x, with the same errors. */
static bool parse_prefixed(Parser *parser, Level level, int64_t left, Operator op, int32_t *result)
{
    if (!parse(parser, level, result))
        return false;
    *result = add_operation(parser, (Node){.kind = NODE_OPERATOR, .op = op},
                            add_constant(parser, value_int(left)), *result);
    return true;
}

static bool parse_operand(Parser *parser, int32_t *result)
{
    if (take(parser, "("))
        return parse(parser, LEVEL_OR, result) && expect(parser, ")", "\")\"");
    if (take(parser, "+"))
        return parse(parser, LEVEL_SIGN, result);
    if (take(parser, "~"))
        return parse_prefixed(parser, LEVEL_SUM, -1, OP_BIT_XOR, result);
    if (take(parser, "case"))
        return parse_case(parser, result);
    if (take(parser, "-")) {
        if (!take(parser, "9223372036854775808")) /* which has no positive form to negate */
            return parse_prefixed(parser, LEVEL_SIGN, 0, OP_SUBTRACT, result);
        *result = add_constant(parser, value_int(INT64_MIN));
        return true;
    }
    if (!take(parser, "not"))
        return parse_leaf(parser, result);
    if (!parse(parser, LEVEL_NOT, result))
        return false;
    *result = add_operation(parser, (Node){.kind = NODE_NOT}, *result, NO_NODE);
    return true;
}

static bool parse_test(Parser *parser, int32_t *result)
{
    Node test = {.kind = NODE_IS, .constant = value_null()};
    bool negated = token_is(parser->token, "notnull");
    if (take(parser, "is")) {
        negated = take(parser, "not");
        if (!grammar_constant(parser->token, &test.constant))
            return unexpected(parser, "NULL, TRUE or FALSE");
    }
    advance(parser);
    *result = add_operation(parser, test, *result, NO_NODE);
    if (negated)
        *result = add_operation(parser, (Node){.kind = NODE_NOT}, *result, NO_NODE);
    return true;
}

/* *result comes in as the left operand. */
static bool parse_infix(Parser *parser, const Infix *infix, int32_t *result)
{
    if (infix->kind == NODE_IS)
        return parse_test(parser, result);
    advance(parser);
    int32_t right = NO_NODE;
    if (!parse(parser, (Level)(infix->level + 1), &right))
        return false;
    const Infix *next = grammar_infix(parser->token);
    if (infix->level == LEVEL_COMPARE && next != NULL && next->level == LEVEL_COMPARE)
        return COMPILE_FAIL(parser->compiler, parser->token.at, "Join them with AND.",
                            "comparisons do not chain");
    const Node node = {.kind = infix->kind, .op = infix->op};
    *result = infix->swapped ? add_operation(parser, node, right, *result)
                             : add_operation(parser, node, *result, right);
    return true;
}

static bool check_depth(const Parser *parser, int32_t depth)
{
    return depth <= EXPR_MAX_DEPTH ||
           COMPILE_FAIL(parser->compiler, parser->token.at, "Split it over several \\set commands.",
                        "the expression is more than %d levels deep", EXPR_MAX_DEPTH);
}

/* Reads an operand, and each operator after it that binds at least as tightly as `least`. */
static bool parse(Parser *parser, Level least, int32_t *result)
{
    if (!check_depth(parser, ++parser->depth) || !parse_operand(parser, result))
        return false;
    for (;;) {
        if (!check_depth(parser, node_at(parser, *result)->height))
            return false;
        const Infix *infix = grammar_infix(parser->token);
        if (infix == NULL || infix->level < least)
            break;
        if (!parse_infix(parser, infix, result))
            return false;
    }
    parser->depth--;
    return true;
}

bool parser_read_expression(Compiler *compiler, int32_t *root)
{
    Parser parser = {.compiler = compiler};
    advance(&parser);
    return parse(&parser, LEVEL_OR, root) &&
           (parser.token.kind == TOKEN_END || unexpected(&parser, "an operator"));
}

bool parser_read_target(Compiler *compiler, const char *command, int32_t *slot)
{
    const Token name = lexer_word(compiler->source->text, &compiler->at);
    if (name.kind == TOKEN_END)
        return COMPILE_FAIL(compiler, name.at, NULL, "\\%s needs a variable's name", command);
    if (name_length(name.text) != name.length)
        return COMPILE_FAIL(compiler, name.at, NAME_RULE, "\"%.*s\" cannot name a variable",
                            TOKEN_QUOTED(name));
    *slot = compiler_slot(compiler, name.text, name.length);
    return true;
}
