/* The figures that a run can compare. Each is a row of the table in metric.c. */
#ifndef PARTBENCH_PLAN_METRIC_H
#define PARTBENCH_PLAN_METRIC_H

#include "stats/histogram.h"
#include "stats/sample.h"

/* A row's number. Only those that other code asks for have a name. */
typedef int32_t Metric;
enum {
    METRIC_NONE = -1,
    METRIC_TPS,
    METRIC_SERVER_CPU,
    METRIC_INSTRUCTIONS,
    METRIC_PLANNING,
    METRIC_P99,
    METRIC_BLOCKS_READ = 8,
    METRIC_SERVER_TIME,
    METRIC_MEMORY,
    METRIC_LIMIT = SAMPLE_MOST_METRICS,
};

typedef enum { UNIT_PER_SECOND, UNIT_COUNT, UNIT_MS, UNIT_US, UNIT_BYTES } MetricUnit;
typedef enum { LESS_IS_BETTER, MORE_IS_BETTER } MetricDirection;

/* How an arm's rounds become one figure. */
typedef enum {
    POOLED_SUMS,    /* a sum over a sum, so that a round weighs what it holds */
    POOLED_ROUNDS,  /* the mean of the rounds' own figures */
    POOLED_BATCHES, /* a sum over a sum, of batches that are counted after the rounds */
} MetricPooling;

typedef struct {
    const char *name;    /* as --metric and ratios.csv call it */
    const char *phrase;  /* in a sentence: "server CPU" */
    const char *noun;    /* after "the", where the phrase does not do */
    const char *heading; /* of its tables */
    MetricUnit unit;
    MetricDirection direction;
    MetricPooling pooling;
    bool is_latency; /* of the transactions that succeeded, so failing or skipping some lowers it */
    bool may_be_zero; /* or less, in a round. Otherwise such a cost was not measured */
    bool needs_own_driver;
    bool needs_own_server;
    bool needs_open_connection;
    /* A round's figure, as a quotient. It has one of these, unless it comes in batches. */
    Tally (*of_sample)(const Sample *sample);
    Tally (*of_latency)(const Histogram *latency, const Sample *sample);
    /* Standard errors that remain however well the rounds agree: a share, and one in the unit. */
    double relative_error;
    double absolute_error;
    double (*error_of)(const Sample *sample); /* one more in the unit, where it is measured */
    double margin; /* of `same`, in percent, where the usual one does not suit */
} MetricInfo;

Metric metric_count(void);
const MetricInfo *metric_info(Metric metric);
const char *metric_name(Metric metric);
const char *metric_phrase(Metric metric);
bool metric_is_a_cost(Metric metric);
/* The names in order, and NULL after the last. */
const char *metric_name_at(size_t index);
/* METRIC_NONE for a name that is none. */
Metric metric_find(const char *name);

/* Whether its server was further away than a socket on this host. */
bool metric_crosses_network(const Sample *sample);
/* Keeps in the sample what the metrics need of its round's histogram. Set `max_ms` first. */
void metrics_take_latency(Sample *sample, const Histogram *latency);
/* Not for a metric that comes in batches. */
Tally metric_tally(Metric metric, const Sample *sample);

#endif
