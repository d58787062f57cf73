#include "measure/series_turn.h"

#include <math.h>

#include "base/mem.h"
#include "diagnose/lock_waits.h"
#include "measure/action_session.h"
#include "measure/series.h"
#include "plan/schedule.h"
#include "server/conn.h"

#define STRETCHES 200
#define ACTION_LOOK_INTERVAL (10 * NS_PER_MS)
/* Asking for sizes walks every file. This many times as long passes before it is done again. */
#define SIZE_THRIFT 50
#define ALONGSIDE_LEAD (250 * NS_PER_MS) /* for psql to start and take its locks */
#define AFTERMATH (500 * NS_PER_MS)      /* of load after an action, at least */

typedef struct {
    ArmRound *arm;
    const Config *config;
    Series *series;
    int64_t length;     /* of the arm's time in the round, as planned */
    int64_t end;        /* of that time, if it is unbroken */
    int64_t used;       /* of that time */
    int64_t idle_since; /* the end of its last load */
    atomic_bool held_open;

    ActionSession action;
    ActionSession alongside;
    int64_t next_action; /* INT64_MAX when there is none to come */
    int64_t action_ended;
    LockWaits waits;

    int64_t next_save;
    int64_t next_sizes;
    ServerUsage usage; /* when it was last asked for */
} SeriesTurn;

static int64_t stretch_for(double seconds)
{
    static const int64_t usual_ms[] = {50, 100, 200, 500, 1000, 2000, 5000};
    size_t at = 0;
    while (at + 1 < COUNT_OF(usual_ms) && (double)usual_ms[at + 1] <= 1000 * seconds / STRETCHES)
        at++;
    return usual_ms[at] * NS_PER_MS;
}

/* Neither question takes a lock on a user's table, so no action can hold them up. */
static bool ask_server(SeriesTurn *turn, SeriesPoint *point, Error *err)
{
    const Target *target = &turn->arm->target;
    const int64_t began = clock_now();
    ServerUsage usage;
    if (!server_usage(target->server, target->observer, target->timeout, NULL, 0, &usage, err) ||
        !conn_number(target->observer, "SELECT pg_database_size(current_database())",
                     target->timeout, &point->table_bytes, err) ||
        !conn_number(target->observer,
                     "SELECT coalesce(sum(pg_stat_get_dead_tuples(oid)), 0) FROM pg_class "
                     "WHERE relkind = 'r' AND relnamespace <> 'pg_catalog'::regnamespace",
                     target->timeout, &point->dead_rows, err))
        return false;
    point->wal_bytes = usage.wal_bytes - turn->arm->usage.wal_bytes;
    point->checkpoints = usage.checkpoints - turn->usage.checkpoints;
    point->autovacuums = usage.autovacuums - turn->usage.autovacuums;
    turn->usage = usage;
    turn->next_sizes = began + SIZE_THRIFT * (clock_now() - began);
    return true;
}

static bool save_series(SeriesTurn *turn, int64_t now, bool last, Error *err)
{
    const ArmState *state = turn->arm->state;
    Journal *journal = turn->arm->setup.journal;
    size_t count = 0;
    SeriesPoint *points = series_take(turn->series, now, last, &count);
    /* Only a steady round is long enough for the asking to be no part of its maximum. */
    const bool asks = count > 0 && (last || (turn->config->steady && now >= turn->next_sizes));
    const bool ok =
        (!asks || ask_server(turn, &points[count - 1], err)) &&
        journal_add_series(journal, state->cell, state->arm->build->name, points, count, err) &&
        journal_check_present(journal, err);
    mem_free(points);
    turn->next_save = now + SERIES_TAKE_INTERVAL;
    return ok;
}

static bool start_when_due(SeriesTurn *turn, int64_t now, Error *err)
{
    ActionSession *alongside = &turn->alongside;
    if (turn->action.pid != 0 || turn->next_action == INT64_MAX)
        return true;
    if (alongside->action != NULL && alongside->pid == 0 &&
        alongside->started <= turn->action.started && now >= turn->next_action - ALONGSIDE_LEAD) {
        turn->next_action = now + ALONGSIDE_LEAD;
        return action_session_start(alongside, err);
    }
    if (now < turn->next_action)
        return true;
    const double every = turn->config->every;
    const int64_t next = isnan(every) ? INT64_MAX : turn->next_action + clock_from_seconds(every);
    turn->next_action = next < turn->end && now < turn->end ? next : INT64_MAX;
    series_note_action(turn->series, now, true);
    return action_session_start(&turn->action, err);
}

static bool tend_action(SeriesTurn *turn, int64_t now, Error *err)
{
    const Target *target = &turn->arm->target;
    ActionSession *action = &turn->action;
    const bool was_running = action->pid != 0;
    if (!action_session_poll(&turn->alongside, err) || !action_session_poll(action, err))
        return false;
    if (was_running && action->pid == 0) {
        series_note_action(turn->series, now, false);
        turn->action_ended = now;
    }
    if (action->pid != 0 && now - action->started > target->timeout)
        return FAIL_HINT(err, ERROR_TIMEOUT, "--timeout sets the limit.",
                         "the action was still running after %g s", clock_seconds(target->timeout));
    const bool ok =
        start_when_due(turn, now, err) &&
        (action->pid == 0 || lock_waits_look(&turn->waits, target->observer, action->action->name,
                                             target->timeout, err));
    atomic_store(&turn->held_open,
                 action->pid != 0 || action->runs == 0 ||
                     (isnan(turn->config->every) && now < turn->action_ended + AFTERMATH));
    return ok;
}

static bool monitor_turn(void *context, Error *err)
{
    SeriesTurn *turn = context;
    ArmRound *arm = turn->arm;
    const int64_t now = clock_now();
    const bool ok = memory_limit_check(&arm->memory, err) &&
                    (turn->action.action == NULL || tend_action(turn, now, err)) &&
                    (now < turn->next_save || save_series(turn, now, false, err));
    pause_watch_look(arm->setup.pause, now, clock_now());
    return ok;
}

static void describe(const SeriesTurn *turn)
{
    Facts *evidence = &turn->arm->round_evidence;
    const ActionSession *action = &turn->action;
    const Label round = number_int(turn->arm->sample.round);
    const struct {
        const char *name;
        double value;
    } figures[] = {{FACT_RUNS, (double)action->runs},
                   {FACT_TOTAL_MS, action->total_ms},
                   {FACT_LONGEST_MS, action->longest_ms},
                   {FACT_DEADLOCKS, (double)(action->deadlocks + turn->alongside.deadlocks)},
                   {FACT_LOCK_TIMEOUTS, (double)action->lock_timeouts}};
    for (size_t i = 0; action->runs > 0 && i < COUNT_OF(figures); i++)
        facts_set_real(evidence, KIND_ACTION, round.text, figures[i].name, figures[i].value);
    series_describe(turn->series, evidence);
    lock_waits_describe(&turn->waits, round.text, evidence);
}

static void plan_action(SeriesTurn *turn, int64_t began)
{
    const ArmRound *arm = turn->arm;
    turn->action = (ActionSession){
        .action = arm->target.arm->action, .arm = arm->state, .scratch = arm->setup.scratch};
    turn->alongside = turn->action;
    turn->alongside.action = arm->setup.alongside;
    const double middle = clock_seconds(turn->end - began) / 2;
    turn->next_action = began + clock_from_seconds(fmin(middle, turn->config->every));
    atomic_init(&turn->held_open, turn->action.action != NULL);
}

static void open_turn(SeriesTurn *turn, ArmRound *arm, double seconds)
{
    const int64_t began = clock_now();
    *turn = (SeriesTurn){.arm = arm,
                         .config = arm->setup.config,
                         .series = series_new(arm->sample.round, arm->sample.threads,
                                              program_script_count(arm->target.program), began,
                                              stretch_for(seconds)),
                         .length = clock_from_seconds(seconds),
                         .end = began + clock_from_seconds(seconds),
                         .idle_since = began,
                         .next_save = began + SERIES_TAKE_INTERVAL,
                         .usage = arm->usage};
    plan_action(turn, began);
}

/* Loads the arm until it has had `until` of its time. Arms share the `slice`'s arrival times. */
static bool run_load(SeriesTurn *turn, int64_t until, int32_t slice, Error *err)
{
    ArmRound *arm = turn->arm;
    ArmLoad load = {.phase = arm_round_scheduled_phase(arm)};
    load.phase.length = until - turn->used;
    load.phase.until_idle = turn->length - until;
    load.phase.arrivals = slice;
    load.phase.overtime = number_min(number_max(turn->length / 4, NS_PER_S), arm->target.timeout);
    load.phase.held_open = &turn->held_open;
    load.phase.observer = series_observe;
    load.phase.observer_context = turn->series;
    const Monitor monitor = {monitor_turn, turn,
                             turn->action.action != NULL ? ACTION_LOOK_INTERVAL
                                                         : arm->target.monitor.interval};

    const int64_t began = clock_now();
    series_skip(turn->series, turn->idle_since, began);
    pause_watch_begin_timing(arm->setup.pause, began);
    const bool ok = client_set_run(arm->target.clients, &load.phase, &monitor, &load.totals, err);
    turn->idle_since = clock_now();
    pause_watch_end_timing(arm->setup.pause, turn->idle_since,
                           ok ? load.totals.longest : INT64_MAX / 2,
                           clock_from_seconds(arm->latency));
    if (!ok)
        return false;
    /* A schedule may leave its last moments empty, and they count all the same. */
    load.totals.wall = number_max(load.totals.wall, load.phase.length);
    turn->used += load.totals.wall;
    arm_round_add_slices(arm, &load, 1);
    return true;
}

static bool close_turn(SeriesTurn *turn, Error *err)
{
    if (!save_series(turn, turn->idle_since, true, err))
        return false;
    describe(turn);
    return true;
}

static bool take_one(ArmRound *arm, double seconds, Error *err)
{
    SeriesTurn turn;
    open_turn(&turn, arm, seconds);
    const bool ok = run_load(&turn, turn.length, 1, err) && close_turn(&turn, err);
    action_session_close(&turn.action);
    action_session_close(&turn.alongside);
    return ok;
}

static bool take(ArmRound *const *arms, size_t count, double seconds, size_t *culprit, Error *err)
{
    return turn_take_each(take_one, arms, count, seconds, culprit, err);
}

static Slicing slicing_of(const ArmRound *arm)
{
    const Phase phase = arm_round_scheduled_phase(arm);
    double rate = phase.rate;
    for (size_t i = 0; phase.script_rates != NULL && i < program_script_count(arm->target.program);
         i++)
        rate += phase.script_rates[i];
    return (Slicing){.latency = arm->latency,
                     .gap = 1 / rate,
                     .clients = arm->state->cell->clients,
                     .threads = arm->sample.threads};
}

/* A slice that had to wait for its queue has used the time of those after it. */
static bool take_slice(SeriesTurn *turn, const Slicing *slicing, int32_t number, Error *err)
{
    const int64_t until = number == slicing->count ? turn->length : number * slicing->length;
    if (until <= turn->used)
        return true;
    PhaseTotals lead;
    if (!turn_run_lead(turn->arm, slicing->lead, &lead, err))
        return false;
    arm_round_add_load(turn->arm, &lead);
    return run_load(turn, until, number, err) &&
           (turn->idle_since < turn->next_save || save_series(turn, turn->idle_since, false, err));
}

static bool take_slices(ArmRound *const *arms, size_t count, double seconds, size_t *culprit,
                        Error *err)
{
    if (count == 1)
        return take(arms, count, seconds, culprit, err);
    const RoundSetup *setup = &arms[0]->setup;
    SeriesTurn *turns = mem_alloc(count, sizeof *turns);
    Slicing *slicings = mem_alloc(count, sizeof *slicings);
    int32_t *taken = mem_alloc(count, sizeof *taken);
    size_t *order = mem_alloc(2 * count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        open_turn(&turns[i], arms[i], seconds);
        slicings[i] = slicing_of(arms[i]);
    }
    schedule_slices(setup->config, false, seconds, slicings, count);
    Rng rng = rng_seeded(setup->seed);
    const int32_t pairs = schedule_pair_count(slicings, count);
    for (int32_t pair = 0; pair < pairs && !pause_watch_saw_stop(setup->pause); pair++) {
        const size_t length = schedule_pair(&rng, slicings, count, pair, order);
        for (size_t i = 0; i < length; i++) {
            *culprit = order[i];
            if (!take_slice(&turns[order[i]], &slicings[order[i]], ++taken[order[i]], err))
                return false;
        }
    }
    for (*culprit = 0; *culprit < count; ++*culprit) {
        if (!close_turn(&turns[*culprit], err))
            return false;
    }
    return true;
}

const TurnOps series_slices_ops = {
    .sharing = &turn_servers_together,
    .alone = &series_turn_ops,
    .warm_up = turn_warm_up,
    .run_untimed = turn_run_untimed,
    .take = take_slices,
    .close_sample = turn_close_sample,
    .connect_probes = turn_connect_probes,
};

const TurnOps series_turn_ops = {
    .sharing = &turn_servers_alone,
    .alone = &series_turn_ops,
    .warm_up = turn_warm_up,
    .run_untimed = turn_run_untimed,
    .take = take,
    .close_sample = turn_close_sample,
    .connect_probes = turn_connect_probes,
};
