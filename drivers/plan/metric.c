#include "plan/metric.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/text.h"

/* A round trip within one host takes less, and is mostly the work of the two processes. */
#define SHORTEST_NETWORK_TRIP_MS 0.1
/* What waking the two processes may add to a round trip, or not, according to the load. */
#define WAKING_MS 0.05
#define HALF_A_BUCKET (0.5 / (1 << HISTOGRAM_SUB_BITS)) /* of a value in it, at most */

/* Times are in ns, which is what they were counted in. */
static Tally milliseconds(double ms)
{
    return (Tally){ms * NS_PER_MS, NS_PER_MS};
}

/* The middle of the last bucket may lie above the exact maximum. */
static Tally percentile(double ms, const Sample *sample)
{
    return milliseconds(sample->max_ms > 0 && ms > sample->max_ms ? sample->max_ms : ms);
}

static Tally tps(const Sample *sample)
{
    return (Tally){(double)sample->transactions, sample->seconds};
}

static Tally server_cpu(const Sample *sample)
{
    return (Tally){sample->server_cpu_seconds * 1e9, (double)sample->loaded_transactions * 1e3};
}

static Tally planning(const Sample *sample)
{
    return milliseconds(sample->planning_ms);
}

static Tally p99(const Histogram *latency, const Sample *sample)
{
    return percentile(histogram_percentile_ms(latency, 0.99), sample);
}

static Tally p50(const Histogram *latency, const Sample *sample)
{
    return percentile(histogram_interpolate(latency, 0.5).ms, sample);
}

/*
 * Latencies that are spread over many buckets give the median closely. Where one bucket has a third
 * of them, they may lie anywhere in it, in every round alike.
 */
static double p50_error(const Sample *sample)
{
    return isnan(sample->median.ms)
               ? 0
               : sample->median.ms * HALF_A_BUCKET * fmin(3 * sample->median.bucket_share, 1);
}

static Tally mean(const Histogram *latency, const Sample *sample)
{
    (void)sample;
    return (Tally){(double)latency->sum, (double)latency->count * NS_PER_MS};
}

static Tally maximum(const Sample *sample)
{
    return milliseconds(sample->max_ms);
}

static Tally blocks_read(const Sample *sample)
{
    return (Tally){sample->blocks_read, (double)sample->loaded_transactions};
}

bool metric_crosses_network(const Sample *sample)
{
    return sample->fastest_round_trip_ms >= SHORTEST_NETWORK_TRIP_MS;
}

/* NAN where the round trips could not be counted. */
static Tally server_time(const Histogram *latency, const Sample *sample)
{
    Tally time = mean(latency, sample);
    if (metric_crosses_network(sample))
        time.transactions -= (sample->round_trips > 0 ? sample->round_trips : NAN) *
                             sample->round_trip_ms * time.seconds;
    return time;
}

/*
 * Round trips are timed while the server is idle. Those under load may differ from them, in every
 * round alike, by as much as the idle ones lie above their fastest. That is two standard errors.
 */
static double server_time_error(const Sample *sample)
{
    if (!metric_crosses_network(sample))
        return 0;
    return sample->round_trips *
           fmax(sample->round_trip_ms - sample->fastest_round_trip_ms, WAKING_MS) / 2;
}

static Tally peak_memory(const Sample *sample)
{
    return (Tally){sample->peak_backend_bytes, 1};
}

/* A saved run's digest holds its metric's number, so a new row goes last. */
static const MetricInfo metrics[] = {
    [METRIC_TPS] = {"tps", "tps", .heading = "", UNIT_PER_SECOND, MORE_IS_BETTER, POOLED_SUMS,
                    .of_sample = tps},
    [METRIC_SERVER_CPU] = {"server-cpu", "server CPU", .heading = "Server CPU for a transaction",
                           UNIT_US, LESS_IS_BETTER, POOLED_SUMS, .of_sample = server_cpu,
                           .needs_own_driver = true, .needs_own_server = true},
    /* Counts repeat so well that the usual margin would hide changes. */
    [METRIC_INSTRUCTIONS] = {"instructions", "instructions", .noun = "count of instructions",
                             .heading = "Instructions for a transaction", UNIT_COUNT,
                             LESS_IS_BETTER, POOLED_BATCHES, .margin = 0.1,
                             .needs_open_connection = true},
    /* EXPLAIN rounds to 0.001 ms. */
    [METRIC_PLANNING] = {"planning", "planning time", .heading = "Planning time for a transaction",
                         UNIT_MS, LESS_IS_BETTER, POOLED_ROUNDS, .of_sample = planning,
                         .absolute_error = 0.00029, .needs_own_driver = true,
                         .needs_open_connection = true},
    /* A percentile is the middle of a bucket, so rounds may agree exactly and all be off. */
    [METRIC_P99] = {"p99", "p99 latency", .heading = "p99 latency", UNIT_MS, LESS_IS_BETTER,
                    POOLED_ROUNDS, .of_latency = p99, .relative_error = 0.009, .is_latency = true},
    {"max", "maximum latency", .heading = "Maximum latency", UNIT_MS, LESS_IS_BETTER, POOLED_ROUNDS,
     .of_sample = maximum, .is_latency = true},
    {"p50", "median latency", .heading = "Median latency", UNIT_MS, LESS_IS_BETTER, POOLED_ROUNDS,
     .of_latency = p50, .error_of = p50_error, .is_latency = true},
    {"mean", "mean latency", .heading = "Mean latency", UNIT_MS, LESS_IS_BETTER, POOLED_SUMS,
     .of_latency = mean, .is_latency = true},
    [METRIC_BLOCKS_READ] = {"blocks-read", "blocks read", .noun = "count of blocks read",
                            .heading = "Blocks read into the buffers for a transaction", UNIT_COUNT,
                            LESS_IS_BETTER, POOLED_SUMS, .of_sample = blocks_read,
                            .may_be_zero = true, .needs_own_driver = true,
                            .needs_open_connection = true},
    [METRIC_SERVER_TIME] = {"server-time", "server time",
                            .heading = "The server's time for a transaction, without the network",
                            UNIT_MS, LESS_IS_BETTER, POOLED_SUMS, .of_latency = server_time,
                            .error_of = server_time_error, .may_be_zero = true, .is_latency = true,
                            .needs_own_driver = true, .needs_open_connection = true},
    /* Linux counts pages in batches, and malloc() takes and gives back 128 kB at a time. */
    [METRIC_MEMORY] = {"memory", "peak memory", .heading = "Peak memory of a backend", UNIT_BYTES,
                       LESS_IS_BETTER, POOLED_ROUNDS, .of_sample = peak_memory,
                       .absolute_error = 65536, .needs_own_driver = true, .needs_own_server = true,
                       .needs_open_connection = true},
};

_Static_assert(COUNT_OF(metrics) <= METRIC_LIMIT, "raise SAMPLE_MOST_METRICS");

Metric metric_count(void)
{
    return (Metric)COUNT_OF(metrics);
}

const MetricInfo *metric_info(Metric metric)
{
    return &metrics[metric];
}

const char *metric_name(Metric metric)
{
    return metrics[metric].name;
}

const char *metric_phrase(Metric metric)
{
    return metrics[metric].phrase;
}

bool metric_is_a_cost(Metric metric)
{
    return metrics[metric].direction == LESS_IS_BETTER;
}

const char *metric_name_at(size_t index)
{
    return index < COUNT_OF(metrics) ? metrics[index].name : NULL;
}

Metric metric_find(const char *name)
{
    for (Metric metric = 0; metric < metric_count(); metric++) {
        if (str_equal(name, metrics[metric].name))
            return metric;
    }
    return METRIC_NONE;
}

void metrics_take_latency(Sample *sample, const Histogram *latency)
{
    sample->median = histogram_interpolate(latency, 0.5);
    for (Metric metric = 0; metric < metric_count(); metric++) {
        if (metrics[metric].of_latency != NULL)
            sample->of_latency[metric] = metrics[metric].of_latency(latency, sample);
    }
}

Tally metric_tally(Metric metric, const Sample *sample)
{
    return metrics[metric].of_sample != NULL ? metrics[metric].of_sample(sample)
                                             : sample->of_latency[metric];
}
