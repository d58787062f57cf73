#include "plan/forecast.h"

#include <math.h>

#include "base/cpus.h"
#include "base/mem.h"
#include "base/number.h"
#include "server/uri.h"
#include "dataset/snapshot.h"
#include "plan/schedule.h"
#include "dataset/build.h"

#define UNTIMED_SHARE 0.14 /* the slices' starts and ends, and the evidence */

double forecast_cell_seconds(const Inputs *inputs, const Job *job)
{
    const Cpus cpus = cpus_available();
    const Cell *cell = &job->planned->cell;
    const double queue = ceil((double)cell->clients / cpus_count(&cpus));
    const double parts = fmax(cell->parts, 0);
    const double overhead = 0.07 + 3e-3 * cell->clients + parts * (4e-5 + 1.2e-4 * queue);
    return (double)inputs->builds.count * (inputs->config->time * (1 + UNTIMED_SHARE) +
                                           overhead * schedule_rounds(inputs->config, overhead));
}

typedef struct {
    double seconds;
    double longest;
    int64_t bytes;
    int64_t working_bytes;
    int32_t sets;
} TableCosts;

static bool is_needed(const Inputs *inputs, size_t spec)
{
    for (size_t i = 0; i < inputs->matrix.count; i++) {
        if (inputs->jobs[i].spec == spec && inputs_job_is_ours(inputs, &inputs->jobs[i]))
            return true;
    }
    return false;
}

static bool add_build_costs(const Inputs *inputs, const BuildChoice *choice, TableCosts *costs,
                            Text *output, Error *err)
{
    const SourceOptions options = {inputs->config->configure, inputs->config->cflags};
    const bool running = choice->spec != NULL && uri_names_server(choice->spec);
    Build *build = NULL;
    if (!running && build_needs_work(choice->spec, &options))
        text_addf(output,
                  "The build \"%s\" must first be fetched or compiled, which takes extra.\n",
                  choice->name);
    else if (!running && (build = build_resolve(choice->spec, &options, err)) == NULL)
        return false;
    int64_t largest = 0;
    for (size_t r = 0; r < inputs->dataset_spec_count; r++) {
        const DatasetSpec *spec = inputs->specs[r];
        if (!is_needed(inputs, r))
            continue;
        largest = number_max(largest, dataset_bytes(spec->parts));
        if (build != NULL && snapshot_seems_cached(build, spec, &choice->settings))
            continue;
        costs->sets++;
        costs->seconds += dataset_seconds(spec->parts);
        costs->longest = fmax(costs->longest, dataset_seconds(spec->parts));
        costs->bytes += dataset_bytes(spec->parts);
    }
    costs->working_bytes += largest;
    build_free(build);
    return true;
}

bool forecast_describe(const Inputs *inputs, Text *output, Error *err)
{
    double measuring = 0;
    int32_t cells = 0;
    for (size_t i = 0; i < inputs->matrix.count; i++) {
        const Job *job = &inputs->jobs[i];
        if (!inputs_job_is_ours(inputs, job))
            continue;
        char *cell = cell_describe(&job->planned->cell);
        const double seconds = forecast_cell_seconds(inputs, job);
        text_addf(output, "%4d  %-56s %s\n", ++cells, cell, number_duration(seconds).text);
        measuring += seconds;
        free(cell);
    }
    text_add_char(output, '\n');
    TableCosts costs = {0};
    for (size_t i = 0; i < inputs->builds.count; i++) {
        if (!add_build_costs(inputs, &inputs->builds.items[i], &costs, output, err))
            return false;
    }
    const Cpus cpus = cpus_available();
    const double building = fmax(costs.longest, costs.seconds / cpus_count(&cpus));
    text_addf(output, "%d cell%s on %zu build%s, with %d set%s of tables to build.\n", cells,
              cells == 1 ? "" : "s", inputs->builds.count, inputs->builds.count == 1 ? "" : "s",
              costs.sets, costs.sets == 1 ? "" : "s");
    text_addf(output, "Estimated time: %s%s, of which %s builds tables.\n",
              isnan(inputs->config->precision) ? "" : "at most ",
              number_duration(measuring + building).text, number_duration(building).text);
    text_addf(output, "Estimated disk: %s more in the cache, and %s while it runs.\n",
              number_size(costs.bytes).text, number_size(costs.working_bytes).text);
    return true;
}
