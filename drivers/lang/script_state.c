#include "lang/script_state.h"

#include <ctype.h>

#include "base/mem.h"
#include "base/number.h"
#include "lang/copy_rows.h"
#include "lang/pipeline.h"
#include "lang/query.h"

typedef struct {
    uint64_t transaction; /* the one in which it holds, so that nothing need clear it */
    int64_t value;
} Override;

struct ScriptState {
    const Program *program;
    Scope scope;
    const Instruction *code;
    size_t next;
    bool in_pipeline;
    uint64_t transaction;
    Rng rng_at_start;
    Override *overrides; /* by slot */
    MadeRows *made;      /* by statement */
    Text room;           /* for pasted SQL */
    Text name;           /* for a prefix and a column */
    const char **params;
};

void script_state_seeds(uint64_t seed, int32_t clients, ScriptSeed *seeds)
{
    Rng base = rng_seeded(seed);
    for (int32_t i = 0; i < clients; i++)
        seeds[i] = (ScriptSeed){i, rng_next(&base), .random_seed = (int64_t)seed};
    const int64_t default_seed = (int64_t)rng_next(&base);
    for (int32_t i = 0; i < clients; i++) {
        seeds[i].default_seed = default_seed;
        seeds[i].choice_seed = rng_next(&base);
        /* A pgbench thread has two more generators, for --rate and --sampling-rate. */
        rng_next(&base);
        rng_next(&base);
    }
}

ScriptState *script_state_new(const Program *program, const ScriptSeed *seed)
{
    Variable *variables = mem_alloc(program->slot_count, sizeof *variables);
    variable_set(&variables[SLOT_SCALE], value_int(1));
    variable_set(&variables[SLOT_CLIENT_ID], value_int(seed->client_id));
    variable_set(&variables[SLOT_DEFAULT_SEED], value_int(seed->default_seed));
    variable_set(&variables[SLOT_RANDOM_SEED], value_int(seed->random_seed));
    for (size_t slot = 0; slot < program->slot_count; slot++) {
        if (program->slots[slot].define != NULL)
            variable_set_text(&variables[slot], program->slots[slot].define);
    }
    ScriptState *state = mem_alloc(1, sizeof *state);
    state->program = program;
    state->scope = (Scope){
        .nodes = program->nodes,
        .names = &program->names,
        .variables = variables,
        .rng = rng_seeded(seed->rng_seed),
    };
    state->overrides = mem_alloc(program->slot_count, sizeof *state->overrides);
    state->made = mem_alloc(program->query_count, sizeof *state->made);
    int32_t most_params = 0;
    for (size_t i = 0; i < program->query_count; i++)
        most_params = (int32_t)number_max(most_params, program->queries[i].statement.param_count);
    state->params = mem_alloc((size_t)most_params, sizeof *state->params);
    script_state_begin(state, 0);
    return state;
}

void script_state_free(ScriptState *state)
{
    if (state == NULL)
        return;
    for (size_t slot = 0; slot < state->program->slot_count; slot++)
        variable_free(&state->scope.variables[slot]);
    for (size_t i = 0; i < state->program->query_count; i++)
        copy_rows_free(&state->made[i]);
    mem_free(state->made);
    mem_free(state->params);
    mem_free(state->scope.variables);
    mem_free(state->overrides);
    text_free(&state->room);
    text_free(&state->name);
    mem_free(state);
}

void script_state_begin(ScriptState *state, size_t script)
{
    state->scope.script = script;
    state->code = state->program->scripts[script].code;
    state->next = 0;
    state->in_pipeline = false;
    state->transaction++;
    state->rng_at_start = state->scope.rng;
}

void script_state_retry(ScriptState *state)
{
    state->next = 0;
    state->in_pipeline = false;
    state->scope.rng = state->rng_at_start;
}

void script_state_override(ScriptState *state, int32_t slot, int64_t value)
{
    if (slot >= 0)
        state->overrides[slot] = (Override){state->transaction, value};
}

static bool run_set(ScriptState *state, const Instruction *instruction, Error *err)
{
    Value value;
    /* Evaluated even when overridden, so that later draws stay as they would have been. */
    if (!expr_evaluate(&state->scope, instruction->root, &value, err))
        return false;
    const Override *override = &state->overrides[instruction->slot];
    if (override->transaction == state->transaction)
        value = value_int(override->value);
    variable_set(&state->scope.variables[instruction->slot], value);
    return true;
}

static bool choose_branch(ScriptState *state, Error *err)
{
    Scope *scope = &state->scope;
    for (;;) {
        const Instruction *branch = &state->code[scope->command];
        Value condition = value_boolean(true);
        if ((branch->action == DO_IF || branch->action == DO_ELIF) &&
            !expr_evaluate(scope, branch->root, &condition, err))
            return false;
        if (value_truth(condition))
            break;
        scope->command = branch->otherwise;
    }
    state->next = scope->command + 1;
    return true;
}

/* As in pgbench, only the whole number that starts a variable's text counts. */
static bool sleep_length(ScriptState *state, const Instruction *instruction, int64_t *length,
                         Error *err)
{
    *length = instruction->unit_ns;
    if (instruction->slot < 0)
        return true;
    const char *name = state->program->names.list.items[instruction->slot];
    Variable *variable = &state->scope.variables[instruction->slot];
    const char *text = variable_text(variable);
    if (text == NULL)
        return variable_resolve(variable, name, err);
    const int64_t count = strtoll(text, NULL, 10);
    if (count > INT32_MAX || (count == 0 && !isdigit((unsigned char)text[0])))
        return FAIL(err, ERROR_INPUT, "cannot sleep for :%s, which is \"%s\"", name, text);
    *length *= number_max(count, 0);
    return true;
}

static bool prepare_sql(ScriptState *state, size_t index, Step *step, Error *err)
{
    const Query *query = &state->program->queries[index];
    *step = (Step){STEP_SQL, index, query->numbered, .params = state->params};
    if (query->statement.copies_in) {
        step->rows = &state->made[index].rows;
        if (!copy_rows_make(&query->rows, &state->scope, &state->made[index], &state->room, err))
            return false;
    }
    if (query->numbered == NULL)
        step->sql = query_paste(query, state->scope.variables, &state->room);
    query_bind(query, state->scope.variables, state->params);
    return true;
}

/* For the instructions that the caller has a part in. */
static bool hand_over(ScriptState *state, const Instruction *instruction, Step *step, Error *err)
{
    const char *objection = pipeline_objection(state->program, instruction, state->in_pipeline);
    if (objection != NULL)
        return FAIL(err, ERROR_INPUT, "%s", objection);
    switch (instruction->action) {
    case DO_SQL:
        return prepare_sql(state, instruction->query, step, err);
    case DO_SLEEP:
        *step = (Step){.kind = STEP_SLEEP};
        return sleep_length(state, instruction, &step->sleep_ns, err);
    case DO_PIPELINE_START:
        state->in_pipeline = true;
        *step = (Step){.kind = STEP_PIPELINE_START};
        return true;
    case DO_PIPELINE_SYNC:
        *step = (Step){.kind = STEP_PIPELINE_SYNC};
        return true;
    case DO_PIPELINE_END:
        state->in_pipeline = false;
        *step = (Step){.kind = STEP_PIPELINE_END};
        return true;
    case DO_SHELL:
        return FAIL_HINT(err, ERROR_INPUT, "Run this script with `--driver pgbench`.",
                         "\\shell and \\setshell are not supported by the libpq driver");
    default:
        *step = (Step){.kind = STEP_DONE};
        return true;
    }
}

static bool run(ScriptState *state, Step *step, Error *err)
{
    for (;;) {
        const Instruction *instruction = &state->code[state->next];
        state->scope.command = state->next;
        if (instruction->action != DO_FINISH)
            state->next++;
        switch (instruction->action) {
        case DO_SET:
            if (!run_set(state, instruction, err))
                return false;
            break;
        case DO_DRAW: {
            const Script *script = &state->program->scripts[state->scope.script];
            logged_values_draw(script->values, script->value_slots, state->scope.variables,
                               &state->scope.rng, state->program->keys_made);
            break;
        }
        case DO_IF:
            if (!choose_branch(state, err))
                return false;
            break;
        case DO_ELIF:
        case DO_ELSE: /* reached only from the end of the branch that was taken */
            state->next = instruction->end + 1;
            break;
        case DO_ENDIF:
            break;
        default:
            return hand_over(state, instruction, step, err);
        }
    }
}

bool script_state_step(ScriptState *state, Step *step, Error *err)
{
    if (run(state, step, err))
        return true;
    error_context(err, "%s:%d", state->program->scripts[state->scope.script].name,
                  state->code[state->scope.command].line);
    return false;
}

bool script_state_store(ScriptState *state, size_t statement, const char *column, const char *value,
                        Error *err)
{
    const Query *query = &state->program->queries[statement];
    text_clear(&state->name);
    text_add(&state->name, query->prefix != NULL ? query->prefix : "");
    text_add(&state->name, column);
    const char *name = text_string(&state->name);
    if (!name_is_valid(name))
        return FAIL_HINT(err, ERROR_INPUT, "Name the column with AS.",
                         "%s:%d: \"%s\" cannot name a variable", query->statement.file,
                         query->statement.line, name);
    /* A name without a slot is one that no script reads. */
    const int32_t slot = names_find(&state->program->names, name, state->name.length);
    if (slot >= 0)
        variable_set_text(&state->scope.variables[slot], value != NULL ? value : "");
    return true;
}

Rng *script_state_rng(ScriptState *state)
{
    return &state->scope.rng;
}
