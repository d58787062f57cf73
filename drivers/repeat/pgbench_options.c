#include "repeat/pgbench_options.h"

#include <math.h>

#include "base/number.h"

/* pgbench has one rate for the mix, which weights in proportion to the scripts' own share out. */
static void add_load_options(const Config *config, const Workload *workload, List *argv)
{
    double rate = fmax(config->rate, 0);
    for (size_t i = 0; workload->rates != NULL && i < workload->script_count; i++)
        rate += workload->rates[i];
    if (rate > 0)
        list_add_each(argv, "-R", number_real(rate).text, NULL);
    if (!isnan(config->latency_limit))
        list_add_each(argv, "-L", number_real(config->latency_limit).text, NULL);
    if (config->connect)
        list_add(argv, "-C");
    if (config->max_tries != 1)
        list_add_owned(argv, str_format("--max-tries=%s", number_int(config->max_tries).text));
    if (config->continue_on_error)
        list_add(argv, "--continue-on-error");
}

void pgbench_options_add(const Config *config, const Arm *arm, const Pairs *variables,
                         int32_t threads, const List *scripts, List *argv)
{
    const Cell *cell = arm->cell;
    list_add_each(argv, "-n", "-r", "-M", cell->protocol, "-c", number_int(cell->clients).text,
                  "-j", number_int(threads).text, NULL);
    add_load_options(config, arm->workload, argv);
    for (const Pair *one = variables->items; one < variables->items + variables->count; one++)
        list_add_each(argv, "-D", str_format("%s=%s", one->name, one->value), NULL);
    for (size_t i = 0; i < arm->workload->script_count; i++) {
        const char *name = scripts->items[i];
        const int64_t weight = arm->workload->scripts[i].weight;
        list_add_each(argv, "-f",
                      weight == 1 ? name : str_format("%s@%s", name, number_int(weight).text),
                      NULL);
    }
}
