#include "plan/forecast.h"

#include <math.h>

#include "base/cpus.h"
#include "base/mem.h"
#include "base/number.h"
#include "dataset/dataset_set.h"
#include "plan/schedule.h"

#define UNTIMED_SHARE 0.14  /* the slices' starts and ends, and the evidence */
#define COUNTING_SECONDS 10 /* for one arm's instructions, under valgrind */

double forecast_seconds(const Config *config, const Comparison *comparison)
{
    const double cpus = (double)cpus_usable();
    const double arms = (double)comparison->arm_count;
    double overhead = 0;
    for (size_t i = 0; i < comparison->arm_count; i++) {
        const Cell *cell = comparison->arms[i]->cell;
        overhead += 0.07 + 3e-3 * cell->clients +
                    fmax(cell->parts, 0) * (4e-5 + 1.2e-4 * ceil(cell->clients / cpus));
    }
    const double counting = config_counts_instructions(config) ? arms * COUNTING_SECONDS : 0;
    return arms * config->time * (1 + UNTIMED_SHARE) + counting +
           overhead * schedule_rounds(config, schedule_is_unbroken(config), overhead / arms);
}

typedef struct {
    const Arm *arm;
    const DatasetSpec *spec;
    uint64_t settings; /* a digest of those that shape its tables */
} CountedDataset;

typedef struct {
    Build **builds; /* NULL for one that is not known yet, or is a running server */
    CountedDataset *counted;
    size_t counted_count;
    double seconds;
    double longest;
    int64_t bytes;
    int64_t working_bytes;
    int32_t sets;
} TableCosts;

static bool is_running(const BuildChoice *build)
{
    return build->spec != NULL && uri_names_server(build->spec);
}

static bool find_builds(const Plan *plan, Build **builds, Text *output, Error *err)
{
    const SourceOptions options = plan_source_options(plan);
    for (size_t i = 0; i < plan->builds.count; i++) {
        const BuildChoice *choice = &plan->builds.items[i];
        if (is_running(choice))
            continue;
        if (build_needs_work(choice->spec, &options))
            text_addf(output,
                      "The build \"%s\" must first be fetched or compiled, which takes extra.\n",
                      choice->name);
        else if ((builds[i] = build_resolve(choice->spec, &options, err)) == NULL)
            return false;
    }
    return true;
}

static void add_dataset(const Plan *plan, const Arm *arm, const DatasetSpec *spec,
                        TableCosts *costs)
{
    const Build *build = costs->builds[arm->build_index];
    Pairs chosen = arm_settings(arm);
    Pairs settings = dataset_shaping_settings(spec, &chosen);
    const CountedDataset own = {arm, spec, dataset_settings_digest(&settings)};
    bool counted = false;
    for (size_t i = 0; !counted && i < costs->counted_count; i++) {
        const CountedDataset *other = &costs->counted[i];
        const Build *theirs = costs->builds[other->arm->build_index];
        counted = other->spec == spec && other->settings == own.settings &&
                  (other->arm->build == arm->build ||
                   (config_shares_tables(plan->config) && build != NULL && theirs != NULL &&
                    builds_can_share_tables(theirs, build)));
    }
    if (!counted)
        *MEM_PUSH(costs->counted, costs->counted_count) = own;
    if (!counted && (build == NULL || !dataset_seems_cached(build, spec, &settings))) {
        const double seconds = dataset_expected_seconds(spec, build);
        costs->sets++;
        costs->seconds += seconds;
        costs->longest = fmax(costs->longest, seconds);
        costs->bytes += dataset_expected_bytes(spec);
    }
}

/* Gives how many cells it listed. */
static int32_t add_comparison(const Plan *plan, const Comparison *comparison, int32_t number,
                              TableCosts *costs, Text *output)
{
    char *description = comparison_describe(comparison);
    text_addf(output, "%4d  %-56s %s\n", number, description,
              number_duration(forecast_seconds(plan->config, comparison)).text);
    const size_t cells = comparison->arm_count / plan->builds.count;
    int64_t bytes = 0;
    for (size_t i = 0; i < comparison->arm_count; i++) {
        const Arm *arm = comparison->arms[i];
        char *cell = cell_describe(arm->cell);
        if (cells > 1 && arm->build_index == 0)
            text_addf(output, "        %s\n", cell);
        if (arm->spec->base != NULL)
            add_dataset(plan, arm, arm->spec->base, costs);
        add_dataset(plan, arm, arm->spec, costs);
        bytes += dataset_expected_bytes(arm->spec);
    }
    costs->working_bytes = number_max(costs->working_bytes, bytes);
    return (int32_t)cells;
}

static void add_totals(const Plan *plan, const TableCosts *costs, int32_t cells, double measuring,
                       Text *output)
{
    const size_t builds = plan->builds.count;
    const double building = fmax(costs->longest, costs->seconds / (double)cpus_usable());
    text_addf(output, "\n%d cell%s on %zu build%s, with %d set%s of tables to build.\n", cells,
              cells == 1 ? "" : "s", builds, builds == 1 ? "" : "s", costs->sets,
              costs->sets == 1 ? "" : "s");
    text_addf(output, "Estimated time: %s%s, of which %s builds tables.\n",
              isnan(plan->config->precision) ? "" : "at most ",
              number_duration(measuring + building).text, number_duration(building).text);
    text_addf(output, "Estimated disk: %s more in the cache, and %s while it runs.\n",
              number_size(costs->bytes).text, number_size(costs->working_bytes).text);
}

bool forecast_describe(const Plan *plan, Text *output, Error *err)
{
    TableCosts costs = {.builds = mem_alloc(plan->builds.count, sizeof(Build *))};
    const bool ok = find_builds(plan, costs.builds, output, err);
    double measuring = 0;
    int32_t cells = 0;
    int32_t listed = 0;
    for (size_t i = 0; ok && i < plan->comparisons.count; i++) {
        if (plan_shard_of(plan, i) != plan->shard)
            continue;
        cells += add_comparison(plan, &plan->comparisons.items[i], ++listed, &costs, output);
        measuring += forecast_seconds(plan->config, &plan->comparisons.items[i]);
    }
    if (plan->config->intervals.count > 0)
        text_add(output, "\nWhich columns hold times, and for how many partitions, is known only "
                         "once the setup is loaded.\nSo the run will have fewer or other cells.\n");
    add_totals(plan, &costs, cells, measuring, output);
    for (size_t i = 0; i < plan->builds.count; i++)
        build_free(costs.builds[i]);
    return ok;
}
