#include "plan/arm.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"

Pairs arm_settings(const Arm *arm)
{
    Pairs settings = {0};
    pairs_set_all(&settings, &arm->build->settings);
    pairs_set_all(&settings, &arm->varied->settings);
    return settings;
}

Pairs arm_variables(const Arm *arm, FoundSizes found)
{
    Pairs variables = {0};
    const char *table = workload_table(arm->workload);
    if (found.scale > 0 ||
        (arm->rows > 0 && table != NULL && str_equal(table, WORKLOAD_PGBENCH_TABLE)))
        pairs_set(&variables, "scale", number_int(number_max(found.scale, 1)).text);
    else if (arm->rows > 0)
        pairs_set(&variables, "rows", number_int(arm->rows).text);
    pairs_set_all(&variables, &arm->build->variables);
    pairs_set_all(&variables, &arm->varied->variables);
    if (arm->action != NULL)
        pairs_set(&variables, ACTION_VARIABLE, arm->action->name);
    if (arm->parts != CELL_PARTS_UNKNOWN)
        pairs_set(&variables, "parts", number_int(arm->parts).text);
    else if (found.parts != CELL_PARTS_UNKNOWN && pairs_get(&variables, "parts") == NULL)
        pairs_set(&variables, "parts", number_int(found.parts).text);
    return variables;
}

Pairs arm_action_variables(const Arm *arm, FoundSizes found)
{
    Pairs variables = arm_variables(arm, found);
    if (arm->design != NULL) {
        pairs_set(&variables, "partition_table", arm->design->keys->table);
        pairs_set(&variables, "partition_key", arm->design->keys->column);
    }
    return variables;
}

Program *arm_program(const Arm *arm, FoundSizes found, bool for_pgbench, Error *err)
{
    Pairs variables = arm_variables(arm, found);
    ProgramOptions options = {.defines = &variables, .for_pgbench = for_pgbench};
    const bool known = protocol_parse(arm->cell->protocol, &options.protocol) ||
                       FAIL(err, ERROR_INPUT, "there is no protocol \"%s\"", arm->cell->protocol);
    return known ? program_new(arm->workload->scripts, arm->workload->script_count, &options, err)
                 : NULL;
}

bool arms_run_the_same(const Arm *a, const Arm *b)
{
    Pairs ours = arm_variables(a, NO_FOUND_SIZES);
    Pairs theirs = arm_variables(b, NO_FOUND_SIZES);
    return a->spec == b->spec && a->workload->digest == b->workload->digest &&
           pairs_equal(&ours, &theirs);
}

static bool reads_variable(const Workload *workload, const char *name)
{
    const char *use = str_format(":%s", name);
    for (size_t i = 0; i < workload->script_count; i++) {
        for (const char *at = workload->scripts[i].text; (at = strstr(at, use)) != NULL; at++) {
            if (!str_is_name_char(at[strlen(use)]))
                return true;
        }
    }
    return false;
}

bool arms_send_the_same(const Arm *a, FoundSizes a_found, const Arm *b, FoundSizes b_found)
{
    const Pairs ours = arm_variables(a, a_found);
    const Pairs theirs = arm_variables(b, b_found);
    for (const Pair *one = ours.items; one < ours.items + ours.count; one++) {
        if (str_known_to_differ(one->value, pairs_get(&theirs, one->name)) &&
            reads_variable(a->workload, one->name))
            return false;
    }
    return a->workload->digest == b->workload->digest;
}
