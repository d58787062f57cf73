#include "measure/comparison.h"

#include "base/host.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "measure/arm_settings.h"
#include "server/memory_limit.h"
#include "measure/action_check.h"
#include "measure/answer_check.h"
#include "measure/changed_lines.h"
#include "measure/instruction_count.h"
#include "measure/losers.h"

#define FILES_BESIDE_CLIENTS 64

typedef struct {
    RunState *run;
    const Config *config;
    const Comparison *comparison;
    ArmState *states;
    int64_t *memory; /* that each arm is expected to take */
    int64_t usable_memory;
    ProgressReport progress;
    size_t block;
    size_t block_count;
} ComparisonState;

static bool has_connections(const ComparisonState *state, const size_t *arms, size_t count)
{
    const RunState *run = state->run;
    for (size_t build = 0; build < run->plan->builds.count; build++) {
        int64_t wanted = 0;
        for (size_t i = 0; i < count; i++) {
            const ArmState *arm = &state->states[arms[i]];
            if (installations_share_a_server(run->installations[build], arm->installation))
                wanted += arm->cell->clients + SPARE_CONNECTIONS;
        }
        if (wanted > run->free_connections[build])
            return false;
    }
    return true;
}

/* A cell's builds always go together: the memory limit was shared out among them. */
static bool block_fits(void *context, const size_t *arms, size_t count)
{
    const ComparisonState *state = context;
    bool one_cell = true;
    int64_t memory = 0;
    int64_t files = FILES_BESIDE_CLIENTS;
    for (size_t i = 0; i < count; i++) {
        const ArmState *arm = &state->states[arms[i]];
        one_cell = one_cell && arm->cell == state->states[arms[0]].cell;
        memory += state->memory[arms[i]];
        files += arm->cell->clients + FILES_BESIDE_CLIENTS;
    }
    const int64_t file_limit = host_raise_file_limit();
    return one_cell ||
           (count <= CONFIG_MAX_BUILDS && memory <= state->usable_memory &&
            (file_limit < 0 || files <= file_limit) && has_connections(state, arms, count));
}

/* A limit that the user chose is taken as what a server may really need. */
static void expect_memory(ComparisonState *state)
{
    const int64_t chosen = state->config->memory_limit;
    state->usable_memory = chosen > 0 ? memory_limit_usable() : memory_limit_usable() / 2;
    for (size_t i = 0; i < state->comparison->arm_count; i++) {
        const CellNeeds needs = arm_needs(state->run, state->states[i].arm);
        if (state->states[i].installation->remote == NULL)
            state->memory[i] = chosen > 0 ? number_min(chosen, state->usable_memory / 2)
                                          : sizes_expected_memory(&needs);
    }
}

/* The smaller cell in which this arm's build ran out of memory, or NULL. */
static const Cell *smaller_failure(const RunState *run, const ArmState *arm)
{
    const Plan *plan = run->plan;
    for (size_t i = 0; i < plan->matrix.count; i++) {
        const size_t other =
            plan->comparisons.measured_as[i] * plan->builds.count + arm->arm->build_index;
        if (run->statuses[other] == STATUS_OUT_OF_MEMORY &&
            cell_is_no_smaller(arm->cell, &run->cells[i]))
            return &run->cells[i];
    }
    return NULL;
}

static bool fail_if_hopeless(RunState *run, ArmState *arm, Error *err)
{
    const Action *action = arm->arm->action;
    if (arm_state_is_running(arm) && action != NULL &&
        arm->installation->build->major < action->since) {
        Error lack;
        error_set(&lack, ERROR_INPUT, "%s needs PostgreSQL %d or later", action->name,
                  action->since);
        return arm_state_fail(arm, run, STATUS_SKIPPED, &lack, "", err);
    }
    const Error *no_tables = run->tables[run_state_index(run, arm->arm)]->failure;
    const Cell *smaller = smaller_failure(run, arm);
    if (!arm_state_is_running(arm) || (no_tables == NULL && smaller == NULL))
        return true;
    Error failure;
    if (no_tables != NULL)
        failure = *no_tables;
    else
        error_set(&failure, ERROR_MEMORY,
                  "not tried, as %d partitions with %d client%s ran out of memory", smaller->parts,
                  smaller->clients, smaller->clients == 1 ? "" : "s");
    return arm_state_fail(arm, run, status_of_failure(&failure), &failure, "", err);
}

static void warn_of_different_rows(const ComparisonState *state)
{
    RunState *run = state->run;
    for (size_t i = 0; i < state->comparison->pair_count; i++) {
        const ArmPair *pair = &state->comparison->pairs[i];
        const DatasetUse *first =
            run->tables[run_state_index(run, state->states[pair->baseline].arm)];
        const DatasetUse *other = run->tables[run_state_index(run, state->states[pair->arm].arm)];
        if (!datasets_differ_by_chance(first, other))
            continue;
        char *warning = str_format("%s draws values at random or from the clock, and does not give "
                                   "all sides the same rows, so a ratio may come from the rows",
                                   other->spec->description);
        run_state_warn(run, warning);
    }
}

static void report_block(void *context, double share)
{
    const ComparisonState *state = context;
    state->progress.report(state->progress.context,
                           ((double)state->block + share) / (double)state->block_count);
}

static bool measure_blocks(ComparisonState *state, Error *err)
{
    expect_memory(state);
    Block *blocks = comparison_blocks(state->comparison, block_fits, state, &state->block_count);
    bool ok = true;
    for (state->block = 0; ok && state->block < state->block_count; state->block++) {
        Block *block = &blocks[state->block];
        for (size_t i = 0; ok && i < block->count; i++)
            ok = fail_if_hopeless(state->run, &state->states[block->arms[i]], err);
        ok = ok && block_measure(state->run, state->comparison, state->states, block,
                                 (ProgressReport){report_block, state}, err);
    }
    return ok;
}

/* The best of many looks better than it is, so it meets the table as it is again, on new rounds. */
static bool confirm_best_designs(ComparisonState *state, Error *err)
{
    const size_t count = state->comparison->arm_count;
    bool ok = true;
    for (size_t present = 0; ok && plan_chooses_design(state->run->plan) && present < count;
         present++) {
        size_t arms[] = {present, losers_best_rival(state->config, state->states, count, present)};
        if (arms[1] == count)
            continue;
        ArmState *best = &state->states[arms[1]];
        Facts evidence = {0};
        const Result *earlier = &state->states[present].result;
        if (best->chosen_after == 0)
            best->chosen_after =
                (int32_t)number_max(earlier->samples[earlier->sample_count - 1].round,
                                    best->result.samples[best->result.sample_count - 1].round);
        facts_set(&evidence, KIND_CHOICE, "", FACT_AFTER, number_int(best->chosen_after).text);
        progress_step("confirming %s on new rounds", cell_describe(best->cell));
        Block block = {arms, COUNT_OF(arms), best->chosen_after,
                       block_fits(state, arms, COUNT_OF(arms))};
        ok = arm_state_save_evidence(best, state->run, &evidence, err) &&
             block_measure(state->run, state->comparison, state->states, &block, state->progress,
                           err);
    }
    return ok;
}

/* A rate of 0 is no measurement. */
static bool fail_if_nothing_succeeded(const RunState *run, ArmState *arm, Error *err)
{
    int64_t succeeded = 0;
    int64_t deadlocks = 0;
    int64_t unserializable = 0;
    int64_t errors = 0;
    for (size_t i = 0; i < arm->result.sample_count; i++) {
        succeeded += arm->result.samples[i].transactions;
        errors += arm->result.samples[i].errors;
        deadlocks += arm->result.samples[i].deadlocks;
        unserializable += arm->result.samples[i].serialization_failures;
    }
    if (!arm_state_is_running(arm) || succeeded > 0)
        return true;
    Error failure;
    error_set(&failure, ERROR_SQL,
              "every timed transaction failed: %s serialization failures and %s deadlocks%s",
              number_int(unserializable).text, number_int(deadlocks).text,
              errors > 0 ? ", beside other errors" : "");
    return arm_state_fail(arm, run, STATUS_FAILED, &failure, "", err);
}

static bool finish_arm(const RunState *run, ArmState *arm, Error *err)
{
    if (!arm_state_is_running(arm))
        return true;
    Facts count = {0};
    facts_set(&count, KIND_ROUNDS, "", FACT_COUNT,
              number_int((int64_t)arm->result.sample_count).text);
    *arm->status = STATUS_OK;
    return arm_state_save_evidence(arm, run, &count, err) &&
           journal_add_outcome(run->journal, arm->cell, arm->arm->build->name, STATUS_OK, "", "",
                               err);
}

bool comparison_measure(RunState *run, const Comparison *comparison, ProgressReport progress,
                        Error *err)
{
    const size_t count = comparison->arm_count;
    ComparisonState state = {.run = run,
                             .config = run->plan->config,
                             .comparison = comparison,
                             .states = mem_alloc(count, sizeof(ArmState)),
                             .memory = mem_alloc(count, sizeof(int64_t)),
                             .progress = progress};
    bool ok = true;
    /* After a kill between two outcomes, the others lack nothing else, unless rows were lost. */
    bool ended = false;
    bool sampled = true;
    for (size_t i = 0; ok && i < count; i++) {
        ArmState *arm = &state.states[i];
        ok = arm_state_open(arm, run, comparison->arms[i], err);
        ended = ended || *arm->status == STATUS_OK;
        sampled = sampled && (arm->result.sample_count > 0 || !arm_state_is_running(arm));
    }
    for (size_t i = 0; ok && !sampled && i < count; i++) {
        if (*state.states[i].status == STATUS_OK)
            *state.states[i].status = STATUS_UNFINISHED;
    }
    if (ok)
        warn_of_different_rows(&state);
    ok = ok && ((ended && sampled) || measure_blocks(&state, err));
    for (size_t i = 0; ok && i < count; i++)
        ok = fail_if_nothing_succeeded(run, &state.states[i], err);
    for (size_t i = 0; ok && i < count; i += run->plan->builds.count)
        ok = answer_check_cell(run, &state.states[i], err) &&
             changed_lines_trace_cell(run, &state.states[i], err) &&
             (!config_counts_instructions(state.config) ||
              instruction_count_cell(run, &state.states[i], err));
    ok = ok && answer_check_designs(run, comparison, state.states, err) &&
         ((ended && sampled) || confirm_best_designs(&state, err)) &&
         action_check_comparison(run, comparison, state.states, err) &&
         run_state_save_warnings(run, comparison->arms[0], err);
    for (size_t i = 0; i < count; i++)
        ok = ok && finish_arm(run, &state.states[i], err);
    return ok;
}
