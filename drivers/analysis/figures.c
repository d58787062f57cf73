#include "analysis/figures.h"

#include <math.h>

#include "analysis/pairing.h"
#include "base/mem.h"
#include "base/number.h"
#include "store/entries.h"

static const Estimate no_estimate = {NAN, NAN, 0};

/* A quotient of sums, over the rounds in which both parts were measured. */
typedef struct {
    double above;
    double below;
} Quotient;

static void quotient_add(Quotient *quotient, double above, double below)
{
    if (isfinite(above) && isfinite(below)) {
        quotient->above += above;
        quotient->below += below;
    }
}

static double quotient_value(Quotient quotient)
{
    return quotient.below > 0 ? quotient.above / quotient.below : NAN;
}

static void accumulate(double *sum, double more)
{
    if (!isnan(more))
        *sum = isnan(*sum) ? more : *sum + more;
}

static void add_counts(Figures *figures)
{
    const Result *result = figures->result;
    const Sample sum = samples_sum(result->samples, result->sample_count);
    double *of = figures->of;
    of[FIGURE_TRANSACTIONS] = (double)sum.transactions;
    of[FIGURE_DEADLOCKS] = (double)sum.deadlocks;
    of[FIGURE_SERIALIZATION_FAILURES] = (double)sum.serialization_failures;
    of[FIGURE_ERRORS] = (double)sum.errors;
    of[FIGURE_RETRIES] = (double)sum.retries;
    of[FIGURE_LATE] = (double)sum.late;
    of[FIGURE_SKIPPED] = (double)sum.skipped;
    of[FIGURE_UNSTARTED] = (double)sum.unstarted;
    of[FIGURE_SECONDS] = sum.seconds;
    of[FIGURE_MAX_MS] = sum.max_ms;
    const double failed =
        of[FIGURE_DEADLOCKS] + of[FIGURE_SERIALIZATION_FAILURES] + of[FIGURE_ERRORS];
    of[FIGURE_FAILED_SHARE] = failed / (of[FIGURE_TRANSACTIONS] + failed);
    of[FIGURE_SKIPPED_SHARE] =
        of[FIGURE_SKIPPED] / (of[FIGURE_TRANSACTIONS] + failed + of[FIGURE_SKIPPED]);
    of[FIGURE_ROUNDS] = (double)result->sample_count;
    of[FIGURE_TPS] = of[FIGURE_TRANSACTIONS] / of[FIGURE_SECONDS];
}

static void add_metrics(Figures *figures, Sampling sampling)
{
    for (Metric metric = 0; metric < metric_count(); metric++)
        figures->metrics[metric] = pairing_figure(figures->result, metric);
    const Interval interval = estimate_interval(&figures->metrics[METRIC_TPS], 0.05, sampling);
    figures->of[FIGURE_TPS_LOW] = interval.low;
    figures->of[FIGURE_TPS_HIGH] = interval.high;
    figures->of[FIGURE_INSTRUCTIONS] = figures->metrics[METRIC_INSTRUCTIONS].value;
    figures->of[FIGURE_BLOCKS_READ] = figures->metrics[METRIC_BLOCKS_READ].value;
    /* Where the rounds timed planning, that is surer than the evidence's few samples. */
    if (!isnan(figures->metrics[METRIC_PLANNING].value))
        figures->of[FIGURE_PLANNING_MS] = figures->metrics[METRIC_PLANNING].value;
}

static void add_latency(Figures *figures, const Histogram *histogram)
{
    static const struct {
        Figure figure;
        double share;
    } percentiles[] = {{FIGURE_P50_MS, 0.5},
                       {FIGURE_P95_MS, 0.95},
                       {FIGURE_P99_MS, 0.99},
                       {FIGURE_P999_MS, 0.999}};
    figures->of[FIGURE_MEAN_MS] = histogram_mean_ms(histogram);
    /* The middle of the last bucket may lie above the exact maximum. */
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        const double ms = histogram_percentile_ms(histogram, percentiles[i].share);
        figures->of[percentiles[i].figure] =
            ms > figures->of[FIGURE_MAX_MS] ? figures->of[FIGURE_MAX_MS] : ms;
    }
}

static void add_costs(Figures *figures, double cores)
{
    Quotient server = {0};
    Quotient driver = {0};
    Quotient wal = {0};
    Quotient host = {0};
    Quotient busiest = {0};
    Quotient share = {0};
    for (size_t i = 0; i < figures->result->sample_count; i++) {
        const Sample *sample = &figures->result->samples[i];
        const double transactions = (double)sample->loaded_transactions;
        quotient_add(&server, sample->server_cpu_seconds * 1e6, transactions);
        quotient_add(&driver, sample->driver_cpu_seconds * 1e6, transactions);
        quotient_add(&wal, sample->wal_bytes, transactions);
        quotient_add(&host, sample->server_cpu_seconds + sample->driver_cpu_seconds,
                     sample->loaded_seconds * cores);
        quotient_add(&share, sample->driver_cpu_seconds,
                     sample->server_cpu_seconds + sample->driver_cpu_seconds);
        quotient_add(&busiest, sample->driver_busiest * sample->seconds, sample->seconds);
    }
    figures->of[FIGURE_SERVER_CPU_US] = quotient_value(server);
    figures->of[FIGURE_DRIVER_CPU_US] = quotient_value(driver);
    figures->of[FIGURE_WAL_BYTES] = quotient_value(wal);
    figures->of[FIGURE_HOST_BUSY] = quotient_value(host);
    figures->of[FIGURE_DRIVER_BUSIEST] = quotient_value(busiest);
    figures->of[FIGURE_DRIVER_SHARE] = quotient_value(share);
}

double figures_value(const Fact *fact)
{
    double value = NAN;
    return number_parse_real(fact->value, &value) ? value : NAN;
}

static void add_plan_fact(Figures *figures, const Fact *fact)
{
    double *of = figures->of;
    if (str_equal(fact->name, FACT_KIND)) {
        const bool agrees =
            figures->plan_kind[0] == '\0' || str_equal(figures->plan_kind, fact->value);
        figures->plan_kind = agrees ? fact->value : "mixed";
    } else if (str_equal(fact->name, FACT_PARTITIONS)) {
        of[FIGURE_PARTITIONS_SCANNED] = fmax(of[FIGURE_PARTITIONS_SCANNED], figures_value(fact));
    } else if (str_equal(fact->name, FACT_SAMPLES)) {
        of[FIGURE_PLAN_SAMPLES] = fmin(of[FIGURE_PLAN_SAMPLES], figures_value(fact));
    } else if (str_equal(fact->name, FACT_PLANNING_MS)) {
        accumulate(&of[FIGURE_PLANNING_MS], figures_value(fact));
    } else if (str_equal(fact->name, FACT_EXECUTION_MS)) {
        accumulate(&of[FIGURE_EXECUTION_MS], figures_value(fact));
    }
}

/* A backend that runs, or that waits for its next command, is not held up by the server. */
static bool is_server_wait(const Fact *fact)
{
    return !str_equal(fact->item, "CPU") && !str_starts_with(fact->item, "Client:");
}

static void add_evidence(Figures *figures, const Facts *evidence)
{
    if (isnan(figures->of[FIGURE_WAL_BYTES]))
        figures->of[FIGURE_WAL_BYTES] = facts_number(evidence, KIND_WAL, "", FACT_BYTES);
    figures->of[FIGURE_DATA_BYTES] = facts_number(evidence, KIND_TABLES, "", FACT_BYTES);
    figures->of[FIGURE_WARMED] = facts_number(evidence, KIND_WARMUP, "", FACT_COVERED);
    figures->of[FIGURE_LOCKS] = facts_number(evidence, KIND_LOCKS, "", FACT_RELATION);
    figures->of[FIGURE_FAST_PATH_LOCKS] = facts_number(evidence, KIND_LOCKS, "", FACT_FAST_PATH);
    figures->of[FIGURE_BACKEND_BYTES] = facts_number(evidence, KIND_MEMORY, "", FACT_BACKEND_BYTES);
    figures->of[FIGURE_WARM_PEAK_BYTES] =
        facts_number(evidence, KIND_MEMORY, "", FACT_WARM_PEAK_BYTES);
    figures->of[FIGURE_PEAK_BACKEND_BYTES] =
        facts_number(evidence, KIND_MEMORY, "", FACT_PEAK_BACKEND_BYTES);
    figures->of[FIGURE_FIRST_MS] = facts_number(evidence, KIND_FIRST, "", FACT_MS);
    const double peak = facts_number(evidence, KIND_LOCKS, "", FACT_PEAK);
    figures->of[FIGURE_PEAK_LOCKS] =
        figures->of[FIGURE_LOCKS] > peak ? figures->of[FIGURE_LOCKS] : peak;
    for (size_t i = 0; i < evidence->count; i++) {
        if (str_equal(evidence->items[i].kind, KIND_PLAN))
            add_plan_fact(figures, &evidence->items[i]);
    }
    const Fact *waits[4];
    for (size_t i = figures_leaders(figures, KIND_WAIT, waits, COUNT_OF(waits)); i > 0; i--) {
        if (is_server_wait(waits[i - 1])) {
            figures->top_wait = waits[i - 1]->item;
            figures->of[FIGURE_TOP_WAIT_SHARE] = figures_value(waits[i - 1]);
        }
    }
}

Figures figures_of(const Result *result, const Facts *manifest, Sampling sampling)
{
    Figures figures = {
        .result = result, .ok = result->status == STATUS_OK, .plan_kind = "", .top_wait = ""};
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        figures.of[i] = NAN;
    for (Metric metric = 0; metric < metric_count(); metric++)
        figures.metrics[metric] = no_estimate;
    if (!figures.ok)
        return figures;
    if (result->sample_count > 0) {
        add_counts(&figures);
        add_costs(&figures, facts_number(manifest, KIND_HOST, "", FACT_CORES));
    }
    figures.latencies = result->latencies;
    if (result->latencies != NULL)
        add_latency(&figures, &result->latencies->transaction);
    add_evidence(&figures, &result->evidence);
    add_metrics(&figures, sampling);
    return figures;
}

/* The smaller number of rounds gives fewer degrees of freedom than Welch's rule ever would. */
Estimate figures_quotient(const Estimate *base, const Estimate *other)
{
    if (!(base->value > 0) || isnan(other->value))
        return no_estimate;
    return (Estimate){
        .value = other->value / base->value,
        .log_error = hypot(base->log_error, other->log_error),
        .rounds = (int32_t)number_min(base->rounds, other->rounds),
    };
}

size_t figures_leaders(const Figures *figures, const char *kind, const Fact **leaders, size_t room)
{
    size_t found = 0;
    const Facts *evidence = &figures->result->evidence;
    for (size_t i = 0; figures->ok && i < evidence->count; i++) {
        const Fact *fact = &evidence->items[i];
        const double share = figures_value(fact);
        if (!str_equal(fact->kind, kind) || !str_equal(fact->name, FACT_SHARE) || !(share > 0))
            continue;
        size_t place = found;
        for (; place > 0 && figures_value(leaders[place - 1]) < share; place--) {
            if (place < room)
                leaders[place] = leaders[place - 1];
        }
        if (place < room)
            leaders[place] = fact;
        found += found < room;
    }
    return found;
}
