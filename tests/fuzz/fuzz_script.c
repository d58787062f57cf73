/* Compiles any bytes as a script under each protocol, and runs what compiles. */
#include <string.h>

#include "base/arena.h"
#include "base/mem.h"
#include "base/text.h"
#include "lang/script_state.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool promise)
{
    if (!promise)
        abort();
}

static void require_placed(const Error *err)
{
    require(err->kind == ERROR_INPUT && str_starts_with(err->message, "fuzz.sql:"));
}

static bool answer(const Program *program, ScriptState *client, const Step *step, Error *err)
{
    const Statement *statement = program_statement(program, step->statement);
    require(strlen(step->sql) > 0);
    for (int32_t i = 0; i < statement->param_count; i++)
        require(step->params[i] == NULL || strlen(step->params[i]) < 32);
    return statement->store == STORE_NOTHING ||
           (script_state_store(client, step->statement, "a", "-42", err) &&
            script_state_store(client, step->statement, "b", "", err));
}

static void run(const Program *program)
{
    ScriptSeed seed;
    script_state_seeds(1, 1, &seed);
    ScriptState *client = script_state_new(program, &seed);
    for (int32_t pass = 0; pass < 2; pass++) {
        script_state_begin(client, 0);
        Error err;
        for (Step step = {0}; step.kind != STEP_DONE;) {
            if (!script_state_step(client, &step, &err) ||
                (step.kind == STEP_SQL && !answer(program, client, &step, &err))) {
                require_placed(&err);
                break;
            }
            require(step.sleep_ns >= 0);
        }
    }
    script_state_free(client);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_begin();
    char *text = str_copy_bytes((const char *)data, size);
    Pairs defines = {0};
    pairs_set(&defines, "parts", "100");
    for (Protocol protocol = PROTOCOL_SIMPLE; protocol <= PROTOCOL_PREPARED; protocol++) {
        const ScriptSource script = {"fuzz.sql", text, 1};
        const ProgramOptions options = {protocol, &defines, protocol == PROTOCOL_PREPARED};
        Error err;
        Program *program = program_new(&script, 1, &options, &err);
        if (program != NULL)
            run(program);
        else
            require_placed(&err);
    }
    arena_end(arena);
    return 0;
}
