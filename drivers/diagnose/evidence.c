#include "diagnose/evidence.h"

#include <string.h>
#include <math.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/host.h"
#include "base/mem.h"
#include "diagnose/explain.h"
#include "server/conn.h"
#include "server/usage.h"

#define WAIT_LOOK_INTERVAL (2 * NS_PER_MS)
#define WAIT_SHARE_OF_TIME 0.02
#define SHORTEST_WAIT_SAMPLING 0.06
#define LATENCIES_IN_WAIT_SAMPLING 10
#define LONGEST_WAIT_SAMPLING 1.0

bool evidence_check_count(const Target *target, int64_t committed, Error *err)
{
    const char *query = workload_count_query(target->arm->workload);
    if (query == NULL || target->arm->spec->setups.count > 0 || target->arm->action != NULL)
        return true;
    Pairs variables = arm_variables(target->arm, NO_FOUND_SIZES);
    char *sql = schema_substitute(query, &variables);
    double held = 0;
    const bool read =
        conn_number(target->observer, sql, number_max(target->timeout, 120 * NS_PER_S), &held, err);
    if (!read)
        return false;
    facts_set(target->evidence, KIND_ROWS, "", FACT_COUNTED, number_int(committed).text);
    facts_set(target->evidence, KIND_ROWS, "", FACT_HELD, number_int((int64_t)held).text);
    return held == (double)committed ||
           FAIL(err, ERROR_SQL, "%s transactions were committed, but the tables show %.0f",
                number_int(committed).text, held);
}

static void note_memory(const Target *target)
{
    const int32_t clients = target->arm->cell->clients;
    int64_t total = 0;
    int64_t peak = 0;
    for (int32_t i = 0; i < clients; i++) {
        const pid_t pid = target_backend(target, i);
        const int64_t bytes =
            server_cluster(target->server) == NULL ? -1 : host_process_memory(pid);
        if (bytes < 0)
            return;
        total += bytes;
        peak = number_max(peak, host_process_peak_memory(pid));
    }
    facts_set(target->evidence, KIND_MEMORY, "", FACT_PEAK_BACKEND_BYTES, number_int(peak).text);
    facts_set(target->evidence, KIND_MEMORY, "", FACT_BACKEND_BYTES,
              number_int(total / clients).text);
}

typedef struct {
    const Target *target;
    int64_t until;
    Pairs counts;
    int64_t total;
} WaitTally;

/* Once the time is up, clients stop one by one, and their idle backends are no part of the load. */
static bool look_at_waits(void *context, Error *err)
{
    WaitTally *tally = context;
    const Target *target = tally->target;
    Pairs seen = {0};
    const bool ok =
        clock_now() > tally->until ||
        conn_pairs(
            target->observer,
            "SELECT coalesce(wait_event_type || ':' || wait_event, 'CPU'), count(*) "
            "FROM pg_stat_activity WHERE backend_type IN ('client backend', 'parallel worker') "
            "AND datname = current_database() AND pid <> pg_backend_pid() GROUP BY 1",
            target->timeout, &seen, err);
    for (size_t i = 0; i < seen.count; i++) {
        const int64_t count = number_int_or(seen.items[i].value, 0);
        const int64_t before = number_int_or(pairs_get(&tally->counts, seen.items[i].name), 0);
        pairs_set(&tally->counts, seen.items[i].name, number_int(before + count).text);
        tally->total += count;
    }
    return ok && target->monitor.check(target->monitor.context, err);
}

bool evidence_sample_load(const Target *target, Phase phase, double time, double latency,
                          Error *err)
{
    const double seconds = fmax(fmax(SHORTEST_WAIT_SAMPLING, WAIT_SHARE_OF_TIME * time),
                                fmin(LATENCIES_IN_WAIT_SAMPLING * latency, LONGEST_WAIT_SAMPLING));
    phase.length = clock_from_seconds(seconds);
    double wal_before = 0;
    double wal_after = 0;
    if (!server_wal_position(target->observer, target->timeout, &wal_before, err))
        return false;
    bool peaks_forgotten = server_cluster(target->server) != NULL;
    for (int32_t i = 0; peaks_forgotten && i < target->options.clients; i++)
        peaks_forgotten = host_process_forget_peak(target_backend(target, i));
    WaitTally tally = {.target = target, .until = clock_now() + phase.length};
    PhaseTotals totals;
    const bool ok =
        client_set_run(target->clients, &phase,
                       &(Monitor){look_at_waits, &tally, WAIT_LOOK_INTERVAL}, &totals, err) &&
        server_wal_position(target->observer, target->timeout, &wal_after, err);
    if (ok && totals.succeeded > 0 && !isnan(wal_after - wal_before))
        facts_set_real(target->evidence, KIND_WAL, "", FACT_BYTES,
                       (wal_after - wal_before) / (double)totals.succeeded);
    if (ok && peaks_forgotten && totals.succeeded > 0)
        facts_set(target->evidence, KIND_MEMORY, "", FACT_WARM_PEAK_BYTES,
                  number_int(target_peak_memory(target)).text);
    if (tally.total > 0)
        facts_set(target->evidence, KIND_WAIT, "", FACT_SAMPLES, number_int(tally.total).text);
    for (size_t i = 0; i < tally.counts.count; i++)
        facts_set_real(target->evidence, KIND_WAIT, tally.counts.items[i].name, FACT_SHARE,
                       (double)number_int_or(tally.counts.items[i].value, 0) / (double)tally.total);
    return ok;
}

static bool note_locks(const Target *target, const Probe *probe, Error *err)
{
    int64_t held = 0;
    int64_t fast_path = 0;
    if (!probe_rehearse(probe, err) || !probe_locks(probe, &held, &fast_path, err))
        return probe_is_unfit(err);
    facts_set(target->evidence, KIND_LOCKS, "", FACT_RELATION, number_int(held).text);
    facts_set(target->evidence, KIND_LOCKS, "", FACT_FAST_PATH, number_int(fast_path).text);
    return true;
}

static void note_plan(Facts *evidence, const char *statement, const PlanSeen *plan)
{
    static const char *const kinds[] = {
        [PLAN_UNPREPARED] = "unprepared", [PLAN_CUSTOM] = "custom", [PLAN_GENERIC] = "generic"};
    facts_set(evidence, KIND_PLAN, statement, FACT_KIND, kinds[plan->kind]);
    if (plan->partitions >= 0)
        facts_set(evidence, KIND_PLAN, statement, FACT_PARTITIONS,
                  number_int(plan->partitions).text);
    if (!isnan(plan->planning_ms)) {
        facts_set(evidence, KIND_PLAN, statement, FACT_SAMPLES, number_int(plan->samples).text);
        facts_set(evidence, KIND_PLAN, statement, FACT_PLANNING_MS,
                  number_real(plan->planning_ms).text);
        facts_set_real(evidence, KIND_PLAN, statement, FACT_EXECUTION_MS, plan->execution_ms);
    }
    facts_set(evidence, KIND_PLAN, statement, FACT_TEXT, plan->text);
}

/* Asking loads LLVM, so that is done last, and not in a client's backend. */
static bool warn_of_missing_jit(const Target *target, const PlanSeen *plan, Error *err)
{
    const char *costs = plan->text != NULL ? strstr(plan->text, "(cost=") : NULL;
    const char *total = costs != NULL ? strstr(costs, "..") : NULL;
    double missing = 0;
    const bool ok =
        total == NULL ||
        conn_number(target->observer,
                    str_format("SELECT CASE WHEN current_setting('jit')::bool AND "
                               "current_setting('jit_above_cost')::float8 BETWEEN 0 AND %s "
                               "THEN (NOT pg_jit_available())::int ELSE 0 END",
                               number_real(strtod(total + 2, NULL)).text),
                    target->timeout, &missing, err);
    if (missing > 0)
        list_add_owned(
            target->warnings,
            str_format("build \"%s\" has no JIT to start, though a plan is costly enough. "
                       "A server that has one, as most packages do, may be far slower",
                       target->arm->build->name));
    return ok;
}

/* Whoever gives --role has said who runs the scripts, even one who bypasses the policies. */
static bool note_policies(const Target *target, Error *err)
{
    const Workload *workload = target->arm->workload;
    Probe probe = target_probe(target, target->clients);
    bool bypasses = false;
    if (target->arm->spec->preparation.role != NULL || target->arm->spec->setup == NULL ||
        workload_is_probe(workload))
        return true;
    for (probe.script = 0; !bypasses && probe.script < workload->script_count; probe.script++) {
        if (workload_share(workload, probe.script) > 0 &&
            !probe_bypasses_policy(&probe, &bypasses, err))
            return false;
    }
    if (bypasses)
        facts_set(target->evidence, KIND_UNLIKE, "", FACT_POLICY, "bypassed");
    return true;
}

static bool note_plans(const Target *target, const Probe *probe, Error *err)
{
    const size_t count = program_statement_count(probe->program);
    PlanSeen *plans = mem_alloc(count, sizeof *plans);
    bool ok = explain_plans(probe, plans, err) || probe_is_unfit(err);
    for (size_t i = 0; i < count; i++) {
        if (plans[i].kind != PLAN_NOT_SEEN)
            note_plan(target->evidence, number_int((int64_t)i + 1).text, &plans[i]);
        ok = ok && warn_of_missing_jit(target, &plans[i], err);
    }
    return ok;
}

void evidence_note_state(const Target *target)
{
    note_memory(target);
    if (target->arm->workload->shipped || workload_rows_are_optional(target->arm->workload))
        return;
    for (size_t i = 0; i < program_statement_count(target->program); i++) {
        const Statement *statement = program_statement(target->program, i);
        const RowCounts counts = client_set_row_counts(target->clients, i);
        if (counts.runs > 0 && counts.rows == 0)
            list_add_owned(target->warnings, str_format("%s:%d: the statement never found a row",
                                                        statement->file, statement->line));
    }
}

/* Loadable modules have one code layout, so it matters whether two builds ran the same ones. */
static bool note_modules(const Target *target, const Probe *probe, Error *err)
{
    static const char mapped_libraries[] =
        "SELECT DISTINCT found[1], '' FROM regexp_matches("
        "pg_read_file('/proc/self/maps', 0, 10000000, true), '/([^/]+[.]so)$', 'gn') AS found "
        "ORDER BY 1";
    if (server_cluster(target->server) == NULL)
        return true;
    Pairs names = {0};
    uint64_t digest = DIGEST_START;
    bool ok =
        conn_pairs(client_connection(probe->client), mapped_libraries, probe->timeout, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        char *path =
            path_join(server_installation(target->server)->build->pkglibdir, names.items[i].name);
        ok = !file_exists(path) || digest_file(&digest, path, err);
    }
    if (ok && digest != DIGEST_START)
        facts_set(target->evidence, KIND_MODULES, "", FACT_DIGEST, digest_label(digest).text);
    return ok || probe_is_unfit(err);
}

bool evidence_probe(const Target *target, Error *err)
{
    const Probe probe = target_probe(target, target->clients);
    return note_locks(target, &probe, err) && note_plans(target, &probe, err) &&
           note_modules(target, &probe, err) && note_policies(target, err);
}
