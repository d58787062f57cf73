#include "plan/metric.h"

#include "base/text.h"

static const struct {
    const char *name;
    const char *phrase;
} metrics[METRIC_COUNT] = {
    [METRIC_TPS] = {"tps", "tps"},
    [METRIC_SERVER_CPU] = {"server-cpu", "server CPU"},
    [METRIC_INSTRUCTIONS] = {"instructions", "instructions"},
    [METRIC_PLANNING] = {"planning", "planning time"},
    [METRIC_P99] = {"p99", "p99 latency"},
    [METRIC_MAX] = {"max", "maximum latency"},
};

const char *metric_name(Metric metric)
{
    return metrics[metric].name;
}

Metric metric_find(const char *name)
{
    for (Metric metric = 0; metric < METRIC_COUNT; metric++) {
        if (str_equal(name, metrics[metric].name))
            return metric;
    }
    return METRIC_TPS;
}

const char *metric_phrase(Metric metric)
{
    return metrics[metric].phrase;
}

bool metric_is_a_cost(Metric metric)
{
    return metric != METRIC_TPS;
}
