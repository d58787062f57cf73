#include "measure/block.h"

#include <math.h>

#include "base/arena.h"
#include "base/digest.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "measure/arm_settings.h"
#include "measure/losers.h"
#include "measure/pgbench.h"
#include "measure/round.h"
#include "measure/series_turn.h"
#include "measure/slices.h"
#include "plan/schedule.h"
#include "analysis/pairing.h"

/* A machine that seems to pause in every round cannot be waited out. */
#define MOST_RETAKES 3
#define FEWEST_CONFIRMING_ROUNDS 6
#define NOTABLE_THROTTLING 0.02

typedef struct {
    RunState *run;
    const Config *config;
    const Comparison *comparison;
    Block *block;           /* less the arms that have been dropped */
    ArmState *states;       /* the comparison's */
    ArmState **arms;        /* the block's */
    Background *background; /* for each of those */
    Placement placement;
    ThreadPool *pool;
    const TurnOps *ops;
    double lead; /* seconds of untimed load before each turn */
    int32_t last_number;
    int32_t rounds_planned; /* 0 until the cost of a round is known */
    int32_t retakes;        /* in a row */
} BlockState;

/* Whether that round counts for the block, and every arm that is still running has it. */
static bool is_whole(const BlockState *state, int32_t number)
{
    if (number <= state->block->after_round)
        return false;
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
    const Metric metric = metric_info(chosen)->pooling == POOLED_BATCHES ? METRIC_TPS : chosen;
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

/* A choice is confirmed by a number of rounds that no look at them changes. */
static int32_t count_rounds(const BlockState *state, double overhead)
{
    Config config = *state->config;
    const bool confirms = state->block->after_round > 0 && config.rounds == 0 && !config.steady;
    config.precision = confirms ? NAN : config.precision;
    return (int32_t)number_max(state->ops->sharing->count_rounds(&config, overhead),
                               confirms ? FEWEST_CONFIRMING_ROUNDS : 1);
}

static bool is_finished(const BlockState *state)
{
    const Done done = done_so_far(state);
    if (done.running == 0 || (state->block->after_round == 0 && is_precise_enough(state)))
        return true;
    if (state->rounds_planned > 0)
        return done.rounds >= state->rounds_planned;
    /* A resumed comparison may lack only its outcomes. */
    return done.evidence &&
           (state->config->rounds > 0 || done.seconds >= 0.98 * state->config->time) &&
           done.rounds >= count_rounds(state, INFINITY);
}

static double round_length(void *context, double overhead, double longest)
{
    BlockState *state = context;
    const double time = state->config->time;
    const Done done = done_so_far(state);
    const int64_t short_rounds =
        state->config->rounds > 0 ? 1 : (int64_t)fmin(ceil(time / longest), SCHEDULE_MOST_ROUNDS);
    if (state->rounds_planned == 0)
        state->rounds_planned = (int32_t)number_max(
            number_max(count_rounds(state, overhead), short_rounds), done.rounds + 1);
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
        facts_set_pairs(evidence, KIND_SETTING, "", &settings);
        facts_set(evidence, KIND_TABLES, "", FACT_PARTITIONS,
                  pairs_get(&own->dataset->facts, "partitions"));
        const Pairs given_up = dataset_given_up(own->dataset);
        facts_set_pairs(evidence, KIND_GIVEN_UP, "", &given_up);
    }
    if (paused)
        facts_set(evidence, KIND_ROUNDS, "", FACT_PAUSED, "yes");
    own->has_evidence = true;
    return arm_state_save_evidence(own, state->run, evidence, err) &&
           arm_state_save_evidence(own, state->run, &arm->round_evidence, err);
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
    facts_set(&turns, KIND_TURNS, "", FACT_UNBROKEN, reason);
    facts_set_real(&turns, KIND_TURNS, "", FACT_LEAD, lead);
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
        arm->unbroken = true;
        arm->lead = lead;
        ok = ok && arm_state_save_evidence(arm, state->run, &turns, err);
    }
    state->ops = state->ops->alone;
    state->lead = lead;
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
    const TurnSharing *sharing = state->ops->sharing;
    if (*lead < sharing->negligible_lead * shortest)
        *lead = 0;
    if (*lead > 0 && state->lead == 0)
        return "autovacuum_naptime is short enough for autovacuum to be part of the load";
    return sharing->object_to(state->background, state->block->count);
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
    const RunState *run = state->run;
    const Action *alongside = &run->plan->arms.alongside;
    const int32_t number = ++state->last_number;
    const uint64_t seed = comparison_seed(state->comparison, state->config->seed);
    Rng draws = rng_seeded(digest_int(seed, -number));
    const RoundSetup setup = {
        .ops = state->ops,
        .lead = state->lead,
        .config = state->config,
        .folder = run->folder,
        .scratch = run->scratch,
        .journal = run->journal,
        .alongside = alongside->path != NULL ? alongside : NULL,
        .pgbench = run->pgbench,
        .pgbench_version = run->pgbench_version,
        .memory = {.bytes = run->memory_limit, .pool = &run->servers},
        .pool = state->pool,
        .placement = &state->placement,
        .number = number,
        .address_seed = can_share_addresses(state) ? rng_next(&draws) : 0,
        .seed = digest_int(seed, number),
        /* Each comparison starts at another, so that one layout's luck is not in every cell. */
        .layout = (seed >> 32) + (uint64_t)number};
    Round round;
    Arena *comparisons = arena_current();
    Arena *rounds = arena_begin();
    bool ok = round_take(&round, setup, state->arms, state->block->count, round_length, state, err);
    arena_switch(comparisons);
    ok = ok && conclude_round(state, &round, err) &&
         run_state_save_warnings(state->run, state->arms[0]->arm, err) &&
         journal_check_present(state->run->journal, err);
    round_stop(&round);
    arena_end(rounds);
    mem_give_back(); /* most of a connection's 32 kB of buffers is never written */
    return ok;
}

static const TurnOps *chosen_ops(const Config *config)
{
    if (config_uses_pgbench(config))
        return &pgbench_ops;
    if (config_has_series(config))
        return schedule_is_unbroken(config) ? &series_turn_ops : &series_slices_ops;
    return schedule_is_unbroken(config) ? &slices_unbroken_ops : &slices_ops;
}

static void remove_dropped(BlockState *state)
{
    size_t kept = 0;
    for (size_t i = 0; i < state->block->count; i++) {
        if (state->arms[i]->dropped && state->block->after_round == 0)
            continue;
        state->block->arms[kept] = state->block->arms[i];
        state->arms[kept] = state->arms[i];
        state->background[kept++] = state->background[i];
    }
    state->block->count = kept;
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
    state->ops = chosen_ops(state->config);
    /* A resumed block keeps the way of taking turns that it had come to. */
    remove_dropped(state);
    if (state->arms[state->block->count - 1]->unbroken) {
        state->ops = state->ops->alone;
        state->lead = state->arms[state->block->count - 1]->lead;
    }
    const Cpus cpus = placement_cpus(state->config);
    if (!placement_choose(state->config, clients, &cpus, &state->placement, err))
        return false;
    state->pool = thread_pool_new(state->placement.threads, &state->placement.driver, err);
    return state->pool != NULL &&
           arm_states_assign_servers(state->run, state->arms, state->block->count, err) &&
           (state->block->fits || state->ops == state->ops->alone ||
            start_again_unbroken(
                state, "the machine or the running server has no room for two arms at once", 0,
                err));
}

bool block_measure(RunState *run, const Comparison *comparison, ArmState *states, Block *block,
                   ProgressReport progress, Error *err)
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
        ok = take_round(&state, err) &&
             (block->after_round > 0 ||
              losers_drop(run, state.arms, block->count, done_so_far(&state).rounds,
                          state.rounds_planned, err));
        remove_dropped(&state);
        progress.report(progress.context,
                        done_so_far(&state).rounds / fmax(state.rounds_planned, 1));
    }
    thread_pool_free(state.pool);
    return ok;
}
