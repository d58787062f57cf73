#include "lang/program.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "lang/compiler.h"
#include "lang/copy_rows.h"
#include "lang/flow.h"
#include "lang/meta.h"
#include "lang/query.h"
#include "lang/split.h"

static bool compile_sql(Compiler *compiler)
{
    const Program *program = compiler->program;
    return query_compile(compiler) &&
           (!program->queries[program->query_count - 1].statement.copies_in ||
            copy_rows_compile(compiler));
}

static bool compile_commands(Compiler *compiler, Flow *flow)
{
    const char *text = compiler->source->text;
    size_t last_at = 0;
    for (;;) {
        compiler->at = split_skip_blanks(text, compiler->at);
        if (text[compiler->at] == '\0')
            break;
        last_at = compiler->at;
        const bool compiled =
            split_at_command(text + last_at) ? meta_compile(compiler) : compile_sql(compiler);
        if (!compiled || !flow_follow(flow, compiler, last_at))
            return false;
    }
    if (compiler->script->length == 0)
        return COMPILE_FAIL(compiler, 0, "Write at least one SQL command in it.",
                            "the script is empty");
    compiler_add(compiler, DO_FINISH, last_at);
    return flow_follow(flow, compiler, last_at);
}

static void add_draw(Compiler *compiler, Script *script)
{
    compiler_add(compiler, DO_DRAW, 0);
    script->value_slots = mem_alloc((size_t)script->values->width, sizeof *script->value_slots);
    for (int32_t i = 0; i < script->values->width; i++) {
        const char *name = str_format(LOGGED_VARIABLE "%d", i + 1);
        script->value_slots[i] = compiler_slot(compiler, name, strlen(name));
        compiler->program->slots[script->value_slots[i]].assigned = true;
    }
}

/* Fills in `script`, which belongs to the compiler's program. */
static bool script_compile(Compiler *compiler, const Source *source, Script *script)
{
    Program *program = compiler->program;
    const size_t earlier_queries = program->query_count;
    compiler->source = source;
    compiler->script = script;
    compiler->at = 0;
    compiler->first_query = earlier_queries;
    if (script->values != NULL)
        add_draw(compiler, script);
    Flow *flow = mem_alloc(1, sizeof *flow);
    flow->piped.outside = true;
    const bool ok = compile_commands(compiler, flow);
    if (ok && program->query_count == earlier_queries)
        source_warn(source, 0, &program->warnings,
                    "the script has no SQL, so it measures no server");
    return ok;
}

static bool add_variables(Compiler *compiler, const Pairs *defines)
{
    static const char *const presets[SLOT_PRESET_COUNT] = {
        [SLOT_SCALE] = "scale",
        [SLOT_CLIENT_ID] = "client_id",
        [SLOT_DEFAULT_SEED] = "default_seed",
        [SLOT_RANDOM_SEED] = "random_seed",
    };
    for (size_t i = 0; i < COUNT_OF(presets); i++)
        compiler_slot(compiler, presets[i], strlen(presets[i]));
    for (size_t i = 0; defines != NULL && i < defines->count; i++) {
        const Pair *define = &defines->items[i];
        if (!name_is_valid(define->name))
            return FAIL_HINT(compiler->err, ERROR_INPUT, NAME_RULE,
                             "cannot define a variable named \"%s\"", define->name);
        const int32_t slot = compiler_slot(compiler, define->name, strlen(define->name));
        str_assign(&compiler->program->slots[slot].define, define->value);
    }
    return true;
}

static bool add_script(Compiler *compiler, const ScriptSource *given, Source *source)
{
    Program *program = compiler->program;
    if (strnlen(given->text, PROGRAM_MAX_SCRIPT_BYTES + 1) > PROGRAM_MAX_SCRIPT_BYTES)
        return FAIL(compiler->err, ERROR_INPUT,
                    "%s:1:1: the script is over the limit of %" PRId64 " bytes", given->name,
                    PROGRAM_MAX_SCRIPT_BYTES);
    if (given->weight < 0 || given->weight > INT32_MAX)
        return FAIL(compiler->err, ERROR_INPUT,
                    "%s:1:1: the script's weight must be from 0 to %d, not %" PRId64, given->name,
                    INT32_MAX, given->weight);
    Script *script = &program->scripts[program->script_count++];
    script->name = str_copy(given->name);
    script->weight = given->weight;
    script->values = given->values;
    program->total_weight += given->weight;
    program->tells_clients_apart |= strstr(given->text, ":client_id") != NULL;
    *source = source_open(given->name, given->text);
    return script_compile(compiler, source, script);
}

Program *program_new(const ScriptSource *scripts, size_t script_count,
                     const ProgramOptions *options, Error *err)
{
    if (script_count == 0) {
        error_set(err, ERROR_INPUT, "there is no script to run");
        return NULL;
    }
    Program *program = mem_alloc(1, sizeof *program);
    program->protocol = options->protocol;
    program->keys_made = mem_alloc(1, sizeof *program->keys_made);
    program->scripts = mem_alloc(script_count, sizeof *program->scripts);
    Source *sources = mem_alloc(script_count, sizeof *sources);
    Compiler compiler = {.program = program, .for_pgbench = options->for_pgbench, .err = err};

    bool ok = add_variables(&compiler, options->defines);
    for (size_t i = 0; ok && i < script_count; i++)
        ok = add_script(&compiler, &scripts[i], &sources[i]);
    if (ok && program->total_weight == 0)
        ok = FAIL_HINT(err, ERROR_INPUT, "Give some script a weight above 0.",
                       "%s:1:1: every script has a weight of 0", scripts[0].name);
    if (ok)
        compiler_check_uses(&compiler);

    for (size_t i = 0; i < script_count; i++)
        source_close(&sources[i]);
    if (ok)
        return program;
    return NULL;
}

Protocol program_protocol(const Program *program)
{
    return program->protocol;
}

void program_restart_keys(const Program *program)
{
    *program->keys_made = 0;
}

void program_share_keys(Program *program, const Program *other)
{
    program->keys_made = other->keys_made;
}

size_t program_script_count(const Program *program)
{
    return program->script_count;
}

size_t program_choose_script(const Program *program, Rng *rng)
{
    if (program->script_count == 1)
        return 0;
    int64_t ticket = (int64_t)rng_up_to(rng, (uint64_t)program->total_weight - 1);
    size_t script = 0;
    while (ticket >= program->scripts[script].weight)
        ticket -= program->scripts[script++].weight;
    return script;
}

size_t program_statement_count(const Program *program)
{
    return program->query_count;
}

const Statement *program_statement(const Program *program, size_t index)
{
    return &program->queries[index].statement;
}

bool program_copies_in(const Program *program)
{
    for (size_t i = 0; i < program->query_count; i++) {
        if (program->queries[i].statement.copies_in)
            return true;
    }
    return false;
}

bool program_tells_clients_apart(const Program *program)
{
    return program->tells_clients_apart;
}

int32_t program_assigned_variable(const Program *program, const char *name)
{
    const int32_t slot = names_find(&program->names, name, strlen(name));
    return slot >= 0 && program->slots[slot].assigned ? slot : -1;
}

const List *program_warnings(const Program *program)
{
    return &program->warnings;
}
