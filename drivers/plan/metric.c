#include "plan/metric.h"

static const char *const names[METRIC_COUNT] = {"tps"};

const char *metric_name(Metric metric)
{
    return names[metric];
}
