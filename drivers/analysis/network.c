#include "analysis/network.h"

#include <math.h>

#define MATERIAL_SHARE 0.05
/* Of the server's share: the largest standard error at which its logarithm is still near normal. */
#define LARGEST_ERROR 0.25

void network_add_figures(Figures *figures)
{
    const Result *result = figures->result;
    double ms = 0;
    double trips = 0;
    bool crossed = false;
    for (size_t i = 0; i < result->sample_count; i++) {
        const Sample *sample = &result->samples[i];
        crossed = crossed || metric_crosses_network(sample);
        ms += sample->round_trip_ms;
        trips += sample->round_trips > 0 ? sample->round_trips : NAN;
    }
    if (!crossed || !figures->ok)
        return;
    double *of = figures->of;
    of[FIGURE_ROUND_TRIP_MS] = ms / (double)result->sample_count;
    of[FIGURE_ROUND_TRIPS] = trips / (double)result->sample_count;
    /* Where they could not be counted, each statement is taken to make one. */
    const size_t statements = figures->latencies != NULL ? figures->latencies->statement_count : 0;
    of[FIGURE_NETWORK_MS] = of[FIGURE_ROUND_TRIP_MS] *
                            (isnan(trips) ? fmax((double)statements, 1) : of[FIGURE_ROUND_TRIPS]);
    of[FIGURE_NETWORK_SHARE] = fmin(of[FIGURE_NETWORK_MS] / of[FIGURE_MEAN_MS], 1);
}

bool network_dilutes(const Figures *figures, Metric metric)
{
    const double network = figures->of[FIGURE_NETWORK_MS];
    if (isnan(network) || (metric != METRIC_TPS && !metric_info(metric)->is_latency))
        return false;
    if (metric == METRIC_SERVER_TIME)
        return network_dilutes(figures, METRIC_TPS) && !network_can_be_taken_out(figures);
    const double whole =
        metric == METRIC_TPS ? figures->of[FIGURE_MEAN_MS] : figures->metrics[metric].value;
    return !(network < MATERIAL_SHARE * whole);
}

bool network_can_be_taken_out(const Figures *figures)
{
    const Result *result = figures->result;
    double doubt = 0;
    for (size_t i = 0; i < result->sample_count; i++) {
        if (!(metric_tally(METRIC_SERVER_TIME, &result->samples[i]).transactions > 0))
            return false;
        doubt += metric_info(METRIC_SERVER_TIME)->error_of(&result->samples[i]);
    }
    return doubt / (double)result->sample_count <=
           LARGEST_ERROR * figures->metrics[METRIC_SERVER_TIME].value;
}
