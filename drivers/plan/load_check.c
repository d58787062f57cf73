#include "plan/load_check.h"

#include <math.h>

#include "base/mem.h"

static bool check_arm(const Config *config, const Arm *arm, Error *err)
{
    const Workload *workload = arm->workload;
    if (workload->rates == NULL)
        return !config_has_rate(config) || !isnan(config->rate) ||
               FAIL_HINT(err, ERROR_INPUT, "Give every script a rate, or all of them one --rate.",
                         "the workload \"%s\" has no rate, while others have", workload->name);
    if (!isnan(config->rate))
        return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                         "--rate does not go with a script's own rate");
    if (config_uses_pgbench(config))
        return FAIL_HINT(err, ERROR_INPUT, "Give --rate and weights, or leave out --driver.",
                         "pgbench has no rate for each script");
    return (size_t)arm->cell->clients >= workload->script_count ||
           FAIL_HINT(err, ERROR_INPUT, "Each such script has clients of its own, so give more.",
                     "%zu scripts with their own rates cannot share %d client%s",
                     workload->script_count, arm->cell->clients,
                     arm->cell->clients == 1 ? "" : "s");
}

bool load_check(const Config *config, const Arms *arms, Error *err)
{
    const bool acts = config->actions.count > 0;
    const bool pgbench = config_uses_pgbench(config);
    const Metric metric = config_metric(config);
    const struct {
        bool broken;
        const char *message;
        const char *hint;
    } rules[] = {
        {!acts && !isnan(config->every), "--every has no file to repeat", "Add --during FILE."},
        {!acts && config->alongside != NULL, "--alongside has no action to run beside",
         "Add --during FILE."},
        {pgbench && (acts || config->steady), "--during and --steady need partbench's own driver",
         "Leave out --driver."},
        {pgbench && (metric == METRIC_SERVER_CPU || metric == METRIC_PLANNING),
         "that --metric needs partbench's own driver", "Leave out --driver."},
        {config_has_series(config) && config->slice_ms > 0,
         "--slice does not go with a rate, --latency-limit, --during or --steady",
         "Each server then runs alone, in unbroken turns. Leave out --slice."},
        {config_has_rate(config) && metric == METRIC_TPS,
         "under a rate, tps is the rate, and says nothing of the server",
         "Compare --metric p99, max or server-cpu."},
        {config->connect && (config_counts_instructions(config) || metric == METRIC_PLANNING),
         "instructions and planning time are measured on a connection that stays open",
         "Leave out -C, or compare tps or server-cpu."},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].broken)
            return FAIL_HINT(err, ERROR_INPUT, rules[i].hint, "%s", rules[i].message);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < arms->count; i++)
        ok = check_arm(config, &arms->items[i], err);
    return ok;
}
