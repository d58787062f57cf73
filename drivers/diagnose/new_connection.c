#include "diagnose/new_connection.h"

#include <math.h>

#include "base/clock.h"
#include "stats/quantile.h"

#define MOST_CONNECTIONS 9
#define FEW_CONNECTIONS 3
#define SHARE_OF_TIME 0.01
/* The server makes a generic plan, and locks all that it may scan, at the sixth execution. */
#define PREPARED_EXECUTIONS (EXECUTIONS_BEFORE_A_PLAN_IS_CHOSEN + 1)
#define SHORTEST_PATIENCE 2.0

static ClientSet *connect_one(const Target *target, size_t attempt, Error *err)
{
    ClientSetOptions options = target->options;
    options.clients = options.threads = 1;
    options.connect_each = false;
    options.seed += attempt;
    return client_set_new(target->pool, &options, err);
}

static bool run_once(const Target *target, ClientSet *client, int64_t count, PhaseTotals *totals,
                     Error *err)
{
    /* The scripts in turn, so that every arm of a mix runs the same ones. */
    const Phase phase = {.kind = PHASE_WARM_UP, .scripts_in_turn = true, .count = count};
    return client_set_run(client, &phase, &target->monitor, totals, err);
}

static bool time_first(const Target *target, double time, double *median, Error *err)
{
    double firsts[MOST_CONNECTIONS];
    size_t count = 0;
    const int64_t began = clock_now();
    for (double spent = 0;
         count < MOST_CONNECTIONS &&
         spent < (count < FEW_CONNECTIONS ? fmax(time, SHORTEST_PATIENCE) : SHARE_OF_TIME * time);
         spent = clock_seconds(clock_now() - began)) {
        ClientSet *client = connect_one(target, count, err);
        PhaseTotals totals;
        const bool ok = client != NULL && run_once(target, client, 1, &totals, err);
        client_set_free(client);
        if (!ok)
            return false;
        firsts[count++] = 1000 * clock_seconds(totals.longest);
    }
    *median = quantile_median(firsts, count);
    facts_set_real(target->evidence, KIND_FIRST, "", FACT_MS, *median);
    facts_set(target->evidence, KIND_FIRST, "", FACT_SAMPLES, number_int((int64_t)count).text);
    return true;
}

static bool count_peak_locks(const Target *target, ClientSet *client, Error *err)
{
    const Probe probe = target_probe(target, client);
    const bool prepared = program_protocol(target->program) == PROTOCOL_PREPARED;
    int64_t peak = 0;
    for (int32_t i = 0; i <= (prepared ? PREPARED_EXECUTIONS : 0); i++) {
        int64_t held = 0;
        int64_t fast_path = 0;
        PhaseTotals totals;
        /* A probe prepares nothing itself, so a whole pass of the scripts follows the first. */
        if ((i == 1 && !run_once(target, client, (int64_t)program_script_count(target->program),
                                 &totals, err)) ||
            !probe_locks(&probe, &held, &fast_path, err))
            return probe_is_unfit(err);
        peak = number_max(peak, held);
    }
    facts_set(target->evidence, KIND_LOCKS, "", FACT_PEAK, number_int(peak).text);
    return true;
}

bool new_connection_probe(const Target *target, double time, Error *err)
{
    double first_ms = 0;
    if (!time_first(target, time, &first_ms, err))
        return probe_is_unfit(err);
    /* Where a warm client's locks could not be counted, neither can these. */
    if (facts_get(target->evidence, KIND_LOCKS, "", FACT_RELATION) == NULL ||
        PREPARED_EXECUTIONS * first_ms / 1000 > fmax(time, SHORTEST_PATIENCE))
        return true;
    ClientSet *client = connect_one(target, 0, err);
    const bool ok = client != NULL && count_peak_locks(target, client, err);
    client_set_free(client);
    return ok;
}
