#include "analysis/action_figures.h"

#include <math.h>

#include "base/number.h"
#include "store/latency_fact.h"

/* The next fact of one of the arm's rounds after `from`, which starts as NULL. */
static const Fact *next_fact(const Figures *figures, const char *kind, const char *name,
                             const Fact *from)
{
    const Facts *evidence = &figures->result->evidence;
    for (size_t i = from != NULL ? (size_t)(from - evidence->items) + 1 : 0;
         figures->ok && i < evidence->count; i++) {
        const Fact *fact = &evidence->items[i];
        if (str_equal(fact->name, name) && result_fact_is_of_round(figures->result, fact, kind))
            return fact;
    }
    return NULL;
}

static double sum_of(const Figures *figures, const char *name)
{
    double sum = 0;
    for (const Fact *fact = NULL; (fact = next_fact(figures, KIND_ACTION, name, fact)) != NULL;)
        sum += figures_value(fact);
    return sum;
}

static const Fact *largest(const Figures *figures, const char *kind, const char *name)
{
    const Fact *found = NULL;
    for (const Fact *fact = NULL; (fact = next_fact(figures, kind, name, fact)) != NULL;)
        found = found == NULL || figures_value(fact) > figures_value(found) ? fact : found;
    return found;
}

static void merge(const Figures *figures, const char *kind, const char *name, Histogram *into)
{
    for (const Fact *fact = NULL; (fact = next_fact(figures, kind, name, fact)) != NULL;)
        latency_fact_merge(into, fact);
}

static double p99_of(const Figures *figures, const char *period)
{
    Histogram latencies = {0};
    merge(figures, KIND_ACTION, period, &latencies);
    const double max_ms = (double)histogram_max(&latencies) / 1e6;
    const double p99_ms = histogram_percentile_ms(&latencies, 0.99);
    return p99_ms > max_ms ? max_ms : p99_ms;
}

ActionFigures action_figures_of(const Figures *figures)
{
    const double runs = sum_of(figures, FACT_RUNS);
    const double deadlocks = sum_of(figures, FACT_DEADLOCKS);
    const Fact *stall = largest(figures, KIND_ACTION, FACT_STALL_MS);
    return (ActionFigures){
        .runs = runs,
        .mean_ms = sum_of(figures, FACT_TOTAL_MS) / runs,
        .stall_ms = stall != NULL ? figures_value(stall) : NAN,
        .delayed = sum_of(figures, FACT_DELAYED) / runs,
        .deadlocks = deadlocks,
        .gave_up = deadlocks + sum_of(figures, FACT_LOCK_TIMEOUTS),
        .before_ms = p99_of(figures, FACT_BEFORE),
        .during_ms = p99_of(figures, FACT_DURING),
        .after_ms = p99_of(figures, FACT_AFTER),
        .wal_bytes = facts_number(&figures->result->evidence, KIND_ACTION, "", FACT_WAL_BYTES),
        .freed_bytes = facts_number(&figures->result->evidence, KIND_ACTION, "", FACT_FREED_BYTES)};
}

const char *action_longest_wait(const Figures *figures, const char *kind)
{
    const Fact *fact = largest(figures, kind, FACT_MS);
    return fact != NULL ? fact->item : NULL;
}

void action_add_script_latencies(const Figures *figures, size_t script, Histogram *into)
{
    merge(figures, KIND_SCRIPT, number_int((int64_t)script + 1).text, into);
}
