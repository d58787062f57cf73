#include "diagnose/evidence.h"

#include <math.h>

#include "base/host.h"
#include "base/mem.h"
#include "base/progress.h"
#include "diagnose/probe.h"
#include "server/conn.h"
#include "diagnose/profile.h"

#define WAIT_LOOK_INTERVAL (2 * NS_PER_MS)
#define WAIT_SHARE_OF_TIME 0.02
#define SHORTEST_WAIT_SAMPLING 0.06

bool evidence_check_count(ArmRound *arm, Error *err)
{
    const ComparisonState *course = arm->course;
    const char *query = workload_count_query(course->job->workload);
    if (query == NULL || course->fleet->inputs->config->setup != NULL)
        return true;
    Pairs variables = inputs_variables(course->fleet->inputs, course->job);
    char *sql = schema_substitute(query, &variables);
    double held = 0;
    const bool read =
        conn_number(arm->monitor, sql, number_max(course->timeout, 120 * NS_PER_S), &held, err);
    free(sql);
    pairs_free(&variables);
    if (!read)
        return false;
    facts_set(&arm->evidence, "rows", "", "counted", number_int(arm->committed).text);
    facts_set(&arm->evidence, "rows", "", "held", number_int((int64_t)held).text);
    return held == (double)arm->committed ||
           FAIL(err, ERROR_SQL, "%s transactions were committed, but the tables show %.0f",
                number_int(arm->committed).text, held);
}

static void note_memory(ArmRound *arm)
{
    const int32_t clients = arm->course->job->planned->cell.clients;
    int64_t total = 0;
    for (int32_t i = 0; i < clients; i++) {
        const pid_t pid = arm_round_backend(arm, i);
        const int64_t bytes = server_remote(arm->member->server) ? -1 : host_process_memory(pid);
        if (bytes < 0)
            return;
        total += bytes;
    }
    facts_set(&arm->evidence, "memory", "", "backend_bytes", number_int(total / clients).text);
}

typedef struct {
    ArmRound *arm;
    Pairs counts;
    int64_t total;
} WaitTally;

static bool look_at_waits(void *context, Error *err)
{
    WaitTally *tally = context;
    Pairs seen = {0};
    const bool ok =
        conn_pairs(tally->arm->monitor,
                   "SELECT coalesce(wait_event_type || ':' || wait_event, 'CPU'), count(*) "
                   "FROM pg_stat_activity WHERE backend_type = 'client backend' "
                   "AND datname = current_database() AND pid <> pg_backend_pid() GROUP BY 1",
                   tally->arm->course->timeout, &seen, err);
    for (size_t i = 0; i < seen.count; i++) {
        const int64_t count = number_int_or(seen.items[i].value, 0);
        const int64_t before = number_int_or(pairs_get(&tally->counts, seen.items[i].name), 0);
        pairs_set(&tally->counts, seen.items[i].name, number_int(before + count).text);
        tally->total += count;
    }
    pairs_free(&seen);
    return ok && memory_limit_check(&tally->arm->guard, err);
}

static bool sample_waits(ArmRound *arm, Error *err)
{
    const double time = arm->course->fleet->inputs->config->time;
    const Phase phase = {
        .kind = PHASE_WARM_UP,
        .length = clock_from_seconds(fmax(SHORTEST_WAIT_SAMPLING, WAIT_SHARE_OF_TIME * time))};
    WaitTally tally = {.arm = arm};
    PhaseTotals totals;
    const bool ok =
        client_set_run(arm->client_set, &phase,
                       &(Monitor){look_at_waits, &tally, WAIT_LOOK_INTERVAL}, &totals, err);
    if (tally.total > 0)
        facts_set(&arm->evidence, "wait", "", "samples", number_int(tally.total).text);
    for (size_t i = 0; i < tally.counts.count; i++) {
        const double count = (double)number_int_or(tally.counts.items[i].value, 0);
        facts_set(&arm->evidence, "wait", tally.counts.items[i].name, "share",
                  number_real(count / (double)tally.total).text);
    }
    pairs_free(&tally.counts);
    return ok;
}

/* Some scripts cannot run inside one transaction block. That costs only the evidence. */
static bool is_tolerable(const Error *err)
{
    return err->kind == ERROR_SQL || err->kind == ERROR_INPUT;
}

static bool note_locks(ArmRound *arm, const Probe *probe, Error *err)
{
    int64_t held = 0;
    int64_t fast_path = 0;
    if (!probe_locks(probe, &held, &fast_path, err))
        return is_tolerable(err);
    facts_set(&arm->evidence, "locks", "", "relation", number_int(held).text);
    facts_set(&arm->evidence, "locks", "", "fast_path", number_int(fast_path).text);
    return true;
}

static void note_plan(Facts *evidence, const char *statement, const PlanSeen *plan)
{
    static const char *const kinds[] = {
        [PLAN_UNPREPARED] = "unprepared", [PLAN_CUSTOM] = "custom", [PLAN_GENERIC] = "generic"};
    facts_set(evidence, "plan", statement, "kind", kinds[plan->kind]);
    if (plan->partitions >= 0)
        facts_set(evidence, "plan", statement, "partitions", number_int(plan->partitions).text);
    if (!isnan(plan->planning_ms) && !isnan(plan->execution_ms)) {
        facts_set(evidence, "plan", statement, "planning_ms", number_real(plan->planning_ms).text);
        facts_set(evidence, "plan", statement, "execution_ms",
                  number_real(plan->execution_ms).text);
    }
    facts_set(evidence, "plan", statement, "text", plan->text);
}

static bool note_plans(ArmRound *arm, const Probe *probe, Error *err)
{
    const size_t count = program_statement_count(probe->program);
    PlanSeen *plans = mem_alloc(count, sizeof *plans);
    const bool ok = probe_plans(probe, plans, err) || is_tolerable(err);
    for (size_t i = 0; i < count; i++) {
        if (plans[i].kind != PLAN_NOT_SEEN)
            note_plan(&arm->evidence, number_int((int64_t)i + 1).text, &plans[i]);
        free(plans[i].text);
    }
    free(plans);
    return ok;
}

static void warn_of_missing_rows(const ArmRound *arm)
{
    const ComparisonState *course = arm->course;
    if (course->job->workload->shipped)
        return;
    for (size_t i = 0; i < program_statement_count(course->program); i++) {
        const Statement *statement = program_statement(course->program, i);
        if (client_set_never_found_rows(arm->client_set, i))
            inputs_warn(course->fleet->inputs, str_format("%s:%d: the statement never found a row",
                                                          statement->file, statement->line));
    }
}

bool evidence_gather(ArmRound *arm, Error *err)
{
    const ComparisonState *course = arm->course;
    const Probe probe = {.client = client_set_client(arm->client_set, 0),
                         .program = course->program,
                         .script = course->job->workload->main_script,
                         .monitor = arm->monitor,
                         .timeout = course->timeout};
    note_memory(arm);
    warn_of_missing_rows(arm);
    return sample_waits(arm, err) &&
           (!course->fleet->inputs->config->profile || profile_take(arm, err)) &&
           note_locks(arm, &probe, err) && note_plans(arm, &probe, err);
}
