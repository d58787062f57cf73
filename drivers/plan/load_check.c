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

bool load_check_options(const Config *config, Error *err)
{
    const bool logged = config->workload_from != NULL;
    const bool acts = config->actions.count > 0;
    const bool pgbench = config_uses_pgbench(config);
    const Metric metric = config_metric(config);
    const struct {
        bool broken;
        const char *message;
        const char *hint;
    } rules[] = {
        {logged && config->setups.count == 0, "--workload-from has no tables to run on",
         "Add --setup with a dump of the database."},
        {logged && config->workloads.count + config->scripts.count + config->builtins.count > 0,
         "--workload-from does not go with --workload or --script", "Keep one of the two."},
        {logged && config->protocols.count > 0,
         "--workload-from sends each statement by the protocol that was logged",
         "Leave out --protocol."},
        {pgbench && (logged || config->production != NULL),
         "--workload-from and --production need partbench's own driver", "Leave out --driver."},
        {config->intervals.count > 0 && config->partition_by.count == 0,
         "--interval has no table to partition", "Add --partition-by TABLE:COLUMN."},
        {!acts && !isnan(config->every), "--every has no file to repeat", "Add --during FILE."},
        {!acts && config->alongside != NULL, "--alongside has no action to run beside",
         "Add --during FILE."},
        {pgbench && (acts || config->steady), "--during and --steady need partbench's own driver",
         "Leave out --driver."},
        {pgbench && metric_info(metric)->needs_own_driver,
         "that --metric needs partbench's own driver", "Leave out --driver."},
        {config_needs_long_turns(config) && config->slice_ms > 0,
         "--slice does not go with --during, --steady, or --latency-limit without a rate",
         "Each server then runs alone, in unbroken turns. Leave out --slice."},
        {config_has_rate(config) && metric == METRIC_TPS,
         "under a rate, tps is the rate, and says nothing of the server",
         "Compare --metric p99, max or server-cpu."},
        {config->connect &&
             (config_counts_instructions(config) || metric_info(metric)->needs_open_connection),
         "instructions and planning time are measured on a connection that stays open",
         "Leave out -C, or compare tps or server-cpu."},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].broken)
            return FAIL_HINT(err, ERROR_INPUT, rules[i].hint, "%s", rules[i].message);
    }
    return true;
}

bool load_check(const Config *config, const Arms *arms, Error *err)
{
    bool ok = true;
    for (size_t i = 0; ok && i < arms->count; i++)
        ok = check_arm(config, &arms->items[i], err);
    return ok;
}
