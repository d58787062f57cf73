#include "measure/block.h"

#include <math.h>

#include "base/digest.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "measure/arm_settings.h"
#include "measure/background.h"
#include "measure/round.h"
#include "plan/schedule.h"
#include "store/pairing.h"

/* A machine that seems to pause in every round cannot be waited out. */
#define MOST_RETAKES 3
#define NOTABLE_THROTTLING 0.02
#define NEGLIGIBLE_LEAD 0.02 /* of a turn, such as a steady one */

typedef struct {
    RunState *run;
    const Config *config;
    const Comparison *comparison;
    const Block *block;
    ArmState *states;       /* the comparison's */
    ArmState **arms;        /* the block's */
    Background *background; /* for each of those */
    Placement placement;
    ThreadPool *pool;
    TurnStyle style;
    int32_t last_number;
    int32_t rounds_planned; /* 0 until the cost of a round is known */
    int32_t retakes;        /* in a row */
} BlockState;

/* Whether every arm that is still running has that round. */
static bool is_whole(const BlockState *state, int32_t number)
{
    for (size_t i = 0; i < state->block->count; i++) {
        if (arm_state_is_running(state->arms[i]) &&
            result_round(&state->arms[i]->result, number) == NULL)
            return false;
    }
    return true;
}

typedef struct {
    size_t running;
    int32_t rounds;
    double seconds; /* the least that any running arm has had in them */
    bool evidence;
} Done;

static Done done_so_far(const BlockState *state)
{
    Done done = {.seconds = INFINITY, .evidence = true};
    for (size_t i = 0; i < state->block->count; i++) {
        const ArmState *arm = state->arms[i];
        if (!arm_state_is_running(arm))
            continue;
        double seconds = 0;
        done.rounds = 0;
        for (size_t r = 0; r < arm->result.sample_count; r++) {
            const bool whole = is_whole(state, arm->result.samples[r].round);
            done.rounds += whole;
            seconds += whole ? arm->result.samples[r].seconds : 0;
        }
        done.running++;
        done.seconds = fmin(done.seconds, seconds);
        done.evidence = done.evidence && arm->has_evidence;
    }
    return done;
}

/* Of its ratios, or of each arm's own tps where it has none left. */
static bool is_precise_enough(const BlockState *state)
{
    const double precision = state->config->precision / 100;
    const Comparison *comparison = state->comparison;
    const Block *block = state->block;
    /* Instructions are counted after the rounds. */
    const Metric chosen = config_metric(state->config);
    const Metric metric = chosen == METRIC_INSTRUCTIONS ? METRIC_TPS : chosen;
    bool settled = !isnan(precision);
    size_t ratios = 0;
    for (size_t i = 0; settled && i < comparison->pair_count; i++) {
        const ArmPair *pair = &comparison->pairs[i];
        const ArmState *baseline = &state->states[pair->baseline];
        const ArmState *arm = &state->states[pair->arm];
        if (block_find(block, pair->baseline) == block->count ||
            block_find(block, pair->arm) == block->count || !arm_state_is_running(baseline) ||
            !arm_state_is_running(arm))
            continue;
        const Estimate ratio = pairing_ratio(&baseline->result, &arm->result, metric);
        settled = estimate_is_settled(&ratio, precision, true);
        ratios++;
    }
    for (size_t i = 0; settled && ratios == 0 && i < block->count; i++) {
        const Estimate rate = pairing_figure(&state->arms[i]->result, metric);
        settled =
            !arm_state_is_running(state->arms[i]) || estimate_is_settled(&rate, precision, false);
    }
    return settled;
}

static bool is_finished(const BlockState *state)
{
    const Done done = done_so_far(state);
    if (done.running == 0 || is_precise_enough(state))
        return true;
    if (state->rounds_planned > 0)
        return done.rounds >= state->rounds_planned;
    /* A resumed comparison may lack only its outcomes. */
    return done.evidence &&
           (state->config->rounds > 0 || done.seconds >= 0.98 * state->config->time) &&
           done.rounds >= schedule_rounds(state->config, state->style.unbroken, INFINITY);
}

static double round_length(void *context, double overhead)
{
    BlockState *state = context;
    const double time = state->config->time;
    const Done done = done_so_far(state);
    if (state->rounds_planned == 0)
        state->rounds_planned = (int32_t)number_max(
            schedule_rounds(state->config, state->style.unbroken, overhead), done.rounds + 1);
    return fmax((time - done.seconds) / (state->rounds_planned - done.rounds),
                time / state->rounds_planned / 2);
}

static size_t place_of(const BlockState *state, const ArmRound *arm)
{
    return block_find(state->block, (size_t)(arm->state - state->states));
}

static bool save_failures(const BlockState *state, const Round *round, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < round->count; i++) {
        const ArmRound *arm = round->arms[i];
        if (arm->status != STATUS_UNFINISHED)
            ok = arm_state_fail(state->arms[place_of(state, arm)], state->run, arm->status,
                                &arm->failure, arm->log, err);
    }
    return ok;
}

static bool save_evidence(const BlockState *state, ArmState *own, ArmRound *arm, bool paused,
                          Error *err)
{
    Facts later = {0};
    Facts *evidence = own->has_evidence ? &later : &arm->evidence;
    if (!own->has_evidence) {
        Pairs settings = arm_cell_settings(state->run, own->arm);
        facts_set_pairs(evidence, "setting", "", &settings);
        facts_set(evidence, "tables", "", "partitions",
                  pairs_get(&own->dataset->facts, "partitions"));
        pairs_free(&settings);
    }
    if (paused)
        facts_set(evidence, "rounds", "", "paused", "yes");
    own->has_evidence = true;
    const bool ok = arm_state_save_evidence(own, state->run, evidence, err) &&
                    arm_state_save_evidence(own, state->run, &arm->round_evidence, err);
    facts_free(&later);
    return ok;
}

static bool save_samples(const BlockState *state, const Round *round, bool paused, Error *err)
{
    RoundEntry *entries = mem_alloc(round->count, sizeof *entries);
    size_t count = 0;
    bool ok = true;
    for (size_t place = 0; place < state->block->count; place++) {
        ArmState *own = state->arms[place];
        for (size_t i = 0; ok && i < round->count; i++) {
            ArmRound *arm = round->arms[i];
            if (arm->state != own || !arm_state_is_running(own))
                continue;
            run_state_warn_all(state->run, &arm->warnings);
            ok = save_evidence(state, own, arm, paused, err);
            *MEM_PUSH(own->result.samples, own->result.sample_count) = arm->sample;
            entries[count++] =
                (RoundEntry){own->cell, own->arm->build->name, &arm->sample, &arm->latencies};
        }
    }
    ok = ok && (count == 0 || journal_add_round(state->run->journal, entries, count, err));
    free(entries);
    return ok;
}

/* A baseline that is left alone in a block seems to have taken all of its rounds there. */
static bool is_of_another_block(const BlockState *state, int32_t number)
{
    for (size_t i = 0; i < state->comparison->arm_count; i++) {
        if (block_find(state->block, i) == state->block->count &&
            result_round(&state->states[i].result, number) != NULL)
            return true;
    }
    return false;
}

/* Takes back the block's rounds so far, and goes on in unbroken turns. */
static bool start_again_unbroken(BlockState *state, const char *reason, double lead, Error *err)
{
    progress_note("Each server now runs alone, in unbroken turns, since %s.", reason);
    Facts turns = {0};
    facts_set(&turns, "turns", "", "unbroken", reason);
    facts_set_real(&turns, "turns", "", "lead", lead);
    const int32_t rounds = done_so_far(state).rounds; /* they are each running arm's last */
    bool ok = true;
    for (size_t i = 0; ok && i < state->block->count; i++) {
        ArmState *arm = state->arms[i];
        Result *result = &arm->result;
        for (int32_t left = rounds; ok && arm_state_is_running(arm) && left > 0; left--) {
            const int32_t last = result->samples[result->sample_count - 1].round;
            if (is_of_another_block(state, last))
                break;
            result->sample_count--;
            ok = journal_discard_round(state->run->journal, arm->cell, arm->arm->build->name, last,
                                       reason, err);
        }
        ok = ok && arm_state_save_evidence(arm, state->run, &turns, err);
    }
    facts_free(&turns);
    state->style = (TurnStyle){true, lead};
    state->rounds_planned = 0;
    return ok;
}

/* Why the round's way of taking turns will not do, or NULL. */
static const char *judge_background(BlockState *state, const Round *round, double *lead)
{
    *lead = 0;
    double shortest = INFINITY;
    for (size_t i = 0; i < round->count; i++) {
        const ArmRound *arm = round->arms[i];
        if (arm->status != STATUS_UNFINISHED)
            continue;
        *lead = fmax(*lead,
                     background_lead(&arm->usage, arm->sample.loaded_transactions, arm->naptime));
        shortest = fmin(shortest, arm->sample.loaded_seconds);
        background_add(&state->background[place_of(state, arm)], &arm->usage,
                       arm->sample.loaded_seconds * fmin(arm->state->cell->clients, cpus_usable()),
                       arm->state->installation->remote == NULL);
    }
    if (state->style.unbroken && *lead < NEGLIGIBLE_LEAD * shortest)
        *lead = 0;
    if (*lead > 0 && state->style.lead == 0)
        return "autovacuum_naptime is short enough for autovacuum to be part of the load";
    return state->style.unbroken ? NULL : background_reason(state->background, state->block->count);
}

static bool conclude_round(BlockState *state, const Round *round, Error *err)
{
    const bool paused = pause_watch_saw_pause(&round->pause);
    if (pause_watch_saw_stop(&round->pause) || (paused && state->retakes++ < MOST_RETAKES)) {
        progress_note("The run was paused during a round, so it takes that round again.");
        return true;
    }
    state->retakes = paused ? state->retakes : 0;
    if (round->throttled > NOTABLE_THROTTLING)
        run_state_warn(state->run,
                       "the CPU quota of this control group throttled the run during timing, "
                       "so latencies and intervals are larger than the servers' own");
    if (!save_failures(state, round, err))
        return false;
    if (round->spoiled)
        return true;
    double lead = 0;
    const char *reason = judge_background(state, round, &lead);
    return reason != NULL ? start_again_unbroken(state, reason, lead, err)
                          : save_samples(state, round, paused, err);
}

/*
 * Where a server's memory lies is worth a percent or two of its speed. The arms of a round can
 * share one draw, which then cancels, unless two programs would each keep the luck of one code
 * layout.
 */
static bool can_share_addresses(const BlockState *state)
{
    bool one_program = true;
    bool relinked = true;
    for (size_t i = 0; i < state->block->count; i++) {
        const Build *build = state->arms[i]->installation->build;
        one_program =
            one_program && str_equal(build->bindir, state->arms[0]->installation->build->bindir);
        relinked = relinked && build->layout_count > 1;
    }
    return one_program || relinked;
}

static bool take_round(BlockState *state, Error *err)
{
    const int32_t number = ++state->last_number;
    const uint64_t seed = comparison_seed(state->comparison, state->config->seed);
    Rng draws = rng_seeded(digest_int(seed, -number));
    const RoundSetup setup = {
        .run = state->run,
        .pool = state->pool,
        .placement = &state->placement,
        .number = number,
        .address_seed = can_share_addresses(state) ? rng_next(&draws) : 0,
        .seed = digest_int(seed, number),
        /* Each comparison starts at another, so that one layout's luck is not in every cell. */
        .layout = (seed >> 32) + (uint64_t)number};
    Round round;
    const bool ok = round_take(&round, setup, state->arms, state->block->count, state->style,
                               round_length, state, err) &&
                    conclude_round(state, &round, err) &&
                    run_state_save_warnings(state->run, state->arms[0]->arm, err) &&
                    journal_check_present(state->run->journal, err);
    round_free(&round);
    return ok;
}

/* A resumed block keeps the way of taking turns that it had come to. */
static void take_up_style(BlockState *state, const Arm *arm)
{
    const Record *saved = state->run->saved;
    const Facts *evidence =
        saved != NULL ? &saved->cells[arm->cell_index].results[arm->build_index].evidence : NULL;
    if (evidence != NULL && facts_get(evidence, "turns", "", "unbroken") != NULL)
        state->style = (TurnStyle){true, fmax(facts_number(evidence, "turns", "", "lead"), 0)};
}

/* One pool serves all, placed for the arm with most clients. The others leave some threads idle. */
static bool open_block(BlockState *state, Error *err)
{
    int32_t clients = 0;
    for (size_t i = 0; i < state->block->count; i++) {
        state->arms[i] = &state->states[state->block->arms[i]];
        clients = (int32_t)number_max(clients, state->arms[i]->cell->clients);
    }
    for (size_t i = 0; i < state->comparison->arm_count; i++) {
        const Result *result = &state->states[i].result;
        const int32_t last =
            result->sample_count > 0 ? result->samples[result->sample_count - 1].round : 0;
        state->last_number =
            (int32_t)number_max(state->last_number, number_max(last, result->last_round));
    }
    state->style.unbroken = schedule_is_unbroken(state->config);
    take_up_style(state, state->arms[state->block->count - 1]->arm);
    const Cpus cpus = placement_cpus(state->config);
    if (!placement_choose(state->config, clients, &cpus, &state->placement, err))
        return false;
    state->pool = thread_pool_new(state->placement.threads, &state->placement.driver, err);
    return state->pool != NULL &&
           arm_states_assign_servers(state->run, state->arms, state->block->count, err) &&
           (state->block->fits || state->style.unbroken ||
            start_again_unbroken(
                state, "the machine or the running server has no room for two arms at once", 0,
                err));
}

bool block_measure(RunState *run, const Comparison *comparison, ArmState *states,
                   const Block *block, ProgressReport progress, Error *err)
{
    BlockState state = {.run = run,
                        .config = run->plan->config,
                        .comparison = comparison,
                        .block = block,
                        .states = states,
                        .arms = mem_alloc(block->count, sizeof(ArmState *)),
                        .background = mem_alloc(block->count, sizeof(Background))};
    bool ok = open_block(&state, err);
    while (ok && !is_finished(&state)) {
        ok = take_round(&state, err);
        progress.report(progress.context,
                        done_so_far(&state).rounds / fmax(state.rounds_planned, 1));
    }
    thread_pool_free(state.pool);
    free(state.background);
    free(state.arms);
    return ok;
}
