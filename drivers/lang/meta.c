#include "lang/meta.h"

#include <ctype.h>

#include "base/clock.h"
#include "base/mem.h"
#include "lang/lexer.h"
#include "lang/parser.h"

typedef struct Meta Meta;
struct Meta {
    const char *name;
    Action action;
    bool (*compile)(Compiler *compiler, const Meta *meta, size_t at);
};

static Token next_word(Compiler *compiler)
{
    return lexer_word(compiler->source->text, &compiler->at);
}

static bool expect_end(Compiler *compiler, const Meta *meta)
{
    const Token word = next_word(compiler);
    return word.kind == TOKEN_END ||
           COMPILE_FAIL(compiler, word.at,
                        "A backslash command takes the rest of its line, with no comment.",
                        "unexpected \"%.*s\" after \\%s", TOKEN_QUOTED(word), meta->name);
}

static bool compile_bare(Compiler *compiler, const Meta *meta, size_t at)
{
    compiler_add(compiler, meta->action, at);
    return expect_end(compiler, meta);
}

static bool compile_condition(Compiler *compiler, const Meta *meta, size_t at)
{
    return parser_read_expression(compiler, &compiler_add(compiler, meta->action, at)->root);
}

static bool compile_set(Compiler *compiler, const Meta *meta, size_t at)
{
    Instruction *instruction = compiler_add(compiler, meta->action, at);
    if (!parser_read_target(compiler, meta->name, &instruction->slot))
        return false;
    compiler->program->slots[instruction->slot].assigned = true;
    return parser_read_expression(compiler, &instruction->root);
}

static bool compile_store(Compiler *compiler, const Meta *meta, size_t at)
{
    const Script *script = compiler->script;
    const Instruction *last = script->length > 0 ? &script->code[script->length - 1] : NULL;
    Query *query =
        last != NULL && last->action == DO_SQL ? &compiler->program->queries[last->query] : NULL;
    if (query == NULL || query->prefix != NULL)
        return COMPILE_FAIL(compiler, at, NULL, "\\%s must come straight after an SQL command",
                            meta->name);
    const Token prefix = next_word(compiler);
    if (name_length(prefix.text) != prefix.length)
        return COMPILE_FAIL(compiler, prefix.at, NAME_RULE,
                            "\"%.*s\" cannot start a variable's name", TOKEN_QUOTED(prefix));
    if (prefix.length > COMPILER_MAX_PREFIX_BYTES)
        return COMPILE_FAIL(compiler, prefix.at, NULL, "a prefix can have at most %d bytes",
                            COMPILER_MAX_PREFIX_BYTES);
    query->prefix = str_copy_bytes(prefix.text, prefix.length);
    query->statement.store = str_equal(meta->name, "gset") ? STORE_GSET : STORE_ASET;
    names_add(&compiler->prefixes, prefix.text, prefix.length);
    return expect_end(compiler, meta);
}

#define SLEEP_HINT "Write a whole number or a :variable, then us, ms or s."

static bool read_unit(const Compiler *compiler, Token unit, int64_t *unit_ns)
{
    if (unit.length == 0 || token_is(unit, "s"))
        *unit_ns = NS_PER_S;
    else if (token_is(unit, "ms"))
        *unit_ns = NS_PER_MS;
    else if (token_is(unit, "us"))
        *unit_ns = NS_PER_US;
    else
        return COMPILE_FAIL(compiler, unit.at, SLEEP_HINT, "\"%.*s\" is no unit of time",
                            TOKEN_QUOTED(unit));
    return true;
}

static bool compile_sleep(Compiler *compiler, const Meta *meta, size_t at)
{
    Instruction *instruction = compiler_add(compiler, meta->action, at);
    const Token amount = next_word(compiler);
    Token unit = next_word(compiler);
    int64_t count = 1;
    instruction->slot = -1;
    if (amount.length > 1 && amount.text[0] == ':' &&
        name_length(amount.text + 1) == amount.length - 1) {
        instruction->slot = compiler_slot(compiler, amount.text + 1, amount.length - 1);
        compiler_note_use(compiler, instruction->slot, amount.at, "this \\sleep will fail");
    } else {
        if (!isdigit((unsigned char)amount.text[amount.text[0] == '-' || amount.text[0] == '+']))
            return COMPILE_FAIL(compiler, amount.at, SLEEP_HINT, "\\sleep needs a time");
        char *end = NULL;
        count = strtoll(amount.text, &end, 10);
        const size_t used = (size_t)(end - amount.text);
        if (count > INT32_MAX || (used < amount.length && unit.length > 0))
            return COMPILE_FAIL(compiler, amount.at, SLEEP_HINT, "cannot sleep for \"%.*s\"",
                                TOKEN_QUOTED(amount));
        if (used < amount.length) /* as in 10ms */
            unit = (Token){TOKEN_WORD, amount.at + used, end, amount.length - used};
    }
    if (!read_unit(compiler, unit, &instruction->unit_ns))
        return false;
    instruction->unit_ns *= count > 0 ? count : 0;
    return expect_end(compiler, meta);
}

static bool compile_shell(Compiler *compiler, const Meta *meta, size_t at)
{
    if (!compiler->for_pgbench)
        return COMPILE_FAIL(compiler, at, "Run this script with `--driver pgbench`.",
                            "\\%s is not supported by the libpq driver", meta->name);
    compiler_add(compiler, meta->action, at);
    if (str_equal(meta->name, "setshell")) {
        int32_t slot = 0;
        if (!parser_read_target(compiler, meta->name, &slot))
            return false;
        compiler->program->slots[slot].set_by_shell = true;
    }
    Token word = next_word(compiler);
    if (word.kind == TOKEN_END)
        return COMPILE_FAIL(compiler, word.at, NULL, "\\%s needs a command", meta->name);
    while (word.kind != TOKEN_END)
        word = next_word(compiler);
    return true;
}

static const Meta metas[] = {
    {"set", DO_SET, compile_set},
    {"if", DO_IF, compile_condition},
    {"elif", DO_ELIF, compile_condition},
    {"else", DO_ELSE, compile_bare},
    {"endif", DO_ENDIF, compile_bare},
    {"gset", DO_SQL, compile_store},
    {"aset", DO_SQL, compile_store},
    {"sleep", DO_SLEEP, compile_sleep},
    {"startpipeline", DO_PIPELINE_START, compile_bare},
    {"syncpipeline", DO_PIPELINE_SYNC, compile_bare},
    {"endpipeline", DO_PIPELINE_END, compile_bare},
    {"shell", DO_SHELL, compile_shell},
    {"setshell", DO_SHELL, compile_shell},
};

bool meta_compile(Compiler *compiler)
{
    const size_t at = compiler->at++;
    const Token name = next_word(compiler);
    for (size_t i = 0; i < COUNT_OF(metas); i++) {
        if (token_is(name, metas[i].name))
            return metas[i].compile(compiler, &metas[i], at);
    }
    if (token_is(name, "setrandom"))
        return COMPILE_FAIL(compiler, at,
                            "Write `\\set NAME random(LOW, HIGH)`, or use random_gaussian() or "
                            "random_exponential().",
                            "pgbench no longer has \\setrandom");
    if (name.kind == TOKEN_END)
        return COMPILE_FAIL(compiler, at, "SQL runs on over lines without a backslash.",
                            "a backslash has no command after it");
    return COMPILE_FAIL(compiler, at,
                        "A script takes pgbench's commands. Those of psql belong in --setup.",
                        "unknown command \\%.*s", TOKEN_QUOTED(name));
}
