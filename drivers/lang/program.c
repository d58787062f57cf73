#include "lang/program.h"

#include <inttypes.h>
#include <string.h>

#include "base/mem.h"
#include "lang/query.h"
#include "lang/script.h"

bool protocol_parse(const char *name, Protocol *protocol)
{
    static const char *const names[] = {"simple", "extended", "prepared"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (str_equal(name, names[i])) {
            *protocol = (Protocol)i;
            return true;
        }
    }
    return false;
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

    compiler_free(&compiler);
    for (size_t i = 0; i < script_count; i++)
        source_close(&sources[i]);
    free(sources);
    if (ok)
        return program;
    program_free(program);
    return NULL;
}

void program_free(Program *program)
{
    if (program == NULL)
        return;
    for (size_t i = 0; i < program->script_count; i++) {
        free(program->scripts[i].name);
        free(program->scripts[i].code);
    }
    for (size_t i = 0; i < program->query_count; i++)
        query_free(&program->queries[i]);
    for (size_t i = 0; i < program->slot_count; i++)
        free(program->slots[i].define);
    free(program->scripts);
    free(program->queries);
    free(program->slots);
    free(program->nodes);
    names_free(&program->names);
    list_free(&program->warnings);
    free(program);
}

Protocol program_protocol(const Program *program)
{
    return program->protocol;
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
