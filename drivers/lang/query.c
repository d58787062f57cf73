#include "lang/query.h"

#include <inttypes.h>

#include "base/mem.h"
#include "lang/split.h"

static void check_hole(Compiler *compiler, const Query *query, const Hole *hole, const Colon *colon)
{
    Program *program = compiler->program;
    const char *name = query->command.text + hole->at;
    if (program->protocol == PROTOCOL_SIMPLE) {
        /* In quotes an unknown name is most likely meant as text, as in 'HH24:MI'. */
        if (colon->within == WITHIN_CODE)
            compiler_note_use(compiler, hole->slot, colon->source_at, "it is sent as written");
        return;
    }
    const char *where = NULL;
    if (colon->within != WITHIN_CODE)
        where = colon->within == WITHIN_QUOTES ? "in quotes" : "in a comment";
    else if (hole->at > 0 && str_is_name_char(name[-1]))
        where = "joined to the word before it";
    if (where == NULL)
        compiler_note_use(compiler, hole->slot, colon->source_at, "it is sent as NULL");
    else
        source_warn(compiler->source, colon->source_at, &program->warnings,
                    "%.*s is %s, so the server sees the text $%zu there and no value; only the "
                    "simple protocol pastes values in",
                    source_quote_length(name, hole->length), name, where,
                    query->command.hole_count);
}

static bool find_holes(Compiler *compiler, Query *query, const SqlText *sql)
{
    for (size_t i = 0; i < sql->colon_count; i++) {
        const Colon *colon = &sql->colons[i];
        const char *name = query->command.text + colon->at + 1;
        const size_t length = name_length(name);
        if (length == 0 || (colon->at > 0 && query->command.text[colon->at - 1] == ':'))
            continue;
        if (compiler->program->protocol != PROTOCOL_SIMPLE &&
            query->command.hole_count == CODE_MAX_PARAMS)
            return COMPILE_FAIL(compiler, colon->source_at,
                                "Split the command, or use the simple protocol.",
                                "a command can have at most %d parameters", CODE_MAX_PARAMS);
        Hole *hole = MEM_PUSH(query->command.holes, query->command.hole_count);
        *hole = (Hole){colon->at, length + 1, compiler_slot(compiler, name, length)};
        check_hole(compiler, query, hole, colon);
    }
    return true;
}

/* pg_stat_statements and server logs show $1 where a script needs a variable. */
static bool check_parameter(Compiler *compiler, const Query *query, const SqlText *sql)
{
    const int64_t number = sql->parameter;
    if (number == 0)
        return true;
    if (compiler->program->protocol != PROTOCOL_SIMPLE &&
        (size_t)number <= query->command.hole_count) {
        const Hole *hole = &query->command.holes[number - 1];
        const char *name = query->command.text + hole->at;
        source_warn(compiler->source, sql->parameter_at, &compiler->program->warnings,
                    "$%" PRId64 " takes the value of %.*s, which is sent under the same number",
                    number, source_quote_length(name, hole->length), name);
        return true;
    }
    char *hint = str_format("Write a variable such as :p%" PRId64
                            " for each $n, and set it on a line above. For a number:\n"
                            "    \\set p%" PRId64 " random(1, 100000)\n"
                            "For any other type, let a query give it:\n"
                            "    SELECT %s AS p%" PRId64 " \\gset",
                            number, number,
                            compiler->program->protocol == PROTOCOL_SIMPLE
                                ? "quote_literal(now() - interval '1 day')"
                                : "now() - interval '1 day'",
                            number);
    source_error(compiler->source, sql->parameter_at, compiler->err, hint,
                 "nothing gives $%" PRId64 " a value", number);
    return false;
}

static char *number_holes(const Query *query)
{
    Text text = {0};
    size_t done = 0;
    for (size_t i = 0; i < query->command.hole_count; i++) {
        text_add_bytes(&text, query->command.text + done, query->command.holes[i].at - done);
        text_addf(&text, "$%zu", i + 1);
        done = query->command.holes[i].at + query->command.holes[i].length;
    }
    text_add(&text, query->command.text + done);
    return text_take(&text);
}

/* Its constants are pasted in under any protocol, and nothing else in it is a variable. */
static bool take_as_logged(Compiler *compiler, Query *query, const SqlText *sql)
{
    const Script *script = compiler->script;
    const Binding *binding =
        &script->values->bindings[compiler->program->query_count - 1 - compiler->first_query];
    for (const Colon *colon = sql->colons; colon < sql->colons + sql->colon_count; colon++) {
        const char *name = query->command.text + colon->at + 1;
        const size_t length = name_length(name);
        if (colon->within == WITHIN_CODE && length > 0 && (colon->at == 0 || name[-2] != ':'))
            *MEM_PUSH(query->command.holes, query->command.hole_count) =
                (Hole){colon->at, length + 1, compiler_slot(compiler, name, length)};
    }
    query->statement.protocol = binding->protocol;
    query->statement.param_count = binding->count;
    query->bound = script->value_slots + binding->first;
    return true;
}

static bool add_query(Compiler *compiler, SqlText *sql)
{
    Program *program = compiler->program;
    Instruction *instruction = compiler_add(compiler, DO_SQL, sql->code_source_at);
    instruction->query = program->query_count;
    Query *query = MEM_PUSH(program->queries, program->query_count);
    query->command.length = sql->text.length;
    query->command.text = text_take(&sql->text);
    query->statement = (Statement){
        .source = query->command.text + sql->code_at,
        .protocol = program->protocol,
        .copies_in = sql->copies_in,
        .script = (size_t)(compiler->script - program->scripts),
        .file = compiler->script->name,
        .line = instruction->line,
    };
    if (compiler->script->values != NULL)
        return take_as_logged(compiler, query, sql);
    if (!sql->has_code)
        source_warn(compiler->source, sql->code_source_at, &program->warnings,
                    "this command is empty, but still costs a round trip to the server");
    if (!find_holes(compiler, query, sql) || !check_parameter(compiler, query, sql))
        return false;
    if (program->protocol != PROTOCOL_SIMPLE) {
        query->statement.sql = query->numbered = number_holes(query);
        query->statement.param_count = (int32_t)query->command.hole_count;
    }
    return true;
}

bool query_compile(Compiler *compiler)
{
    SqlText sql = {0};
    return split_sql(compiler->source, &compiler->at, &sql, compiler->err) &&
           add_query(compiler, &sql);
}

void query_fill(const Template *template, Variable *variables, Text *out)
{
    size_t done = 0;
    for (size_t i = 0; i < template->hole_count; i++) {
        const Hole *hole = &template->holes[i];
        Variable *variable = &variables[hole->slot];
        if (variable_text(variable) == NULL)
            continue;
        text_add_bytes(out, template->text + done, hole->at - done);
        text_add_bytes(out, variable->text, variable->length);
        done = hole->at + hole->length;
    }
    text_add_bytes(out, template->text + done, template->length - done);
}

const char *query_paste(const Query *query, Variable *variables, Text *room)
{
    if (query->command.hole_count == 0)
        return query->command.text;
    text_clear(room);
    query_fill(&query->command, variables, room);
    return room->data;
}

void query_bind(const Query *query, Variable *variables, const char **params)
{
    for (int32_t i = 0; i < query->statement.param_count; i++)
        params[i] = variable_text(
            &variables[query->bound != NULL ? query->bound[i] : query->command.holes[i].slot]);
}
