#include "support.h"

#include <inttypes.h>

static Text told;

Program *try_compile(const char *script, Protocol protocol, Error *err)
{
    const ScriptSource source = {"s.sql", script, 1};
    return program_new(&source, 1, &(ProgramOptions){.protocol = protocol}, err);
}

Program *compile(const char *script, Protocol protocol)
{
    Error err;
    Program *program = try_compile(script, protocol, &err);
    if (program == NULL)
        fail_msg("%s", err.message);
    return program;
}

ScriptState *first_client(const Program *program)
{
    ScriptSeed seed;
    script_state_seeds(5432, 1, &seed);
    return script_state_new(program, &seed);
}

static void tell(const Program *program, const Step *step)
{
    static const char *const marks[] = {[STEP_PIPELINE_START] = "start",
                                        [STEP_PIPELINE_SYNC] = "sync",
                                        [STEP_PIPELINE_END] = "end"};
    if (step->kind == STEP_SQL) {
        text_add(&told, step->sql);
        for (int32_t i = 0; i < program_statement(program, step->statement)->param_count; i++)
            text_addf(&told, "[%s]", step->params[i] != NULL ? step->params[i] : "unbound");
        if (step->rows != NULL)
            text_addf(&told, "<%s>", text_string(step->rows));
    } else if (step->kind == STEP_SLEEP) {
        text_addf(&told, "sleep %" PRId64, step->sleep_ns);
    } else {
        text_add(&told, marks[step->kind]);
    }
}

const char *steps(const Program *program, ScriptState *client)
{
    text_clear(&told);
    for (;;) {
        Step step;
        Error err;
        if (!script_state_step(client, &step, &err)) {
            assert_int_equal(err.kind, ERROR_INPUT);
            text_addf(&told, "!%s", err.message);
            break;
        }
        if (step.kind == STEP_DONE)
            break;
        text_add(&told, told.length > 0 ? "|" : "");
        tell(program, &step);
    }
    return text_string(&told);
}

const char *trace(const char *script, Protocol protocol)
{
    Error err;
    Program *program = try_compile(script, protocol, &err);
    if (program == NULL) {
        assert_int_equal(err.kind, ERROR_INPUT);
        text_clear(&told);
        text_addf(&told, "!%s", err.message);
    } else {
        ScriptState *client = first_client(program);
        steps(program, client);
        script_state_free(client);
    }
    return text_string(&told);
}

const char *warnings(const char *script, Protocol protocol)
{
    Program *program = compile(script, protocol);
    char *joined = list_join(program_warnings(program), "|");
    text_clear(&told);
    text_add(&told, joined);
    return text_string(&told);
}

char *repeated(const char *head, const char *piece, size_t count, const char *tail)
{
    Text text = {0};
    text_add(&text, head);
    for (size_t i = 0; i < count; i++)
        text_add(&text, piece);
    text_add(&text, tail);
    return text_take(&text);
}
