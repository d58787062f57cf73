#include "cli/pgbench_flags.h"

#include <string.h>

#include "cli/commands.h"

Choices pgbench_flags_translated(const Choices *given)
{
    Choices result = {0};
    for (const Choice *choice = given->items; choice < given->items + given->count; choice++) {
        const char *alias = choice->option->alias;
        if (alias == NULL) {
            choices_add(&result, choice->option, choice->value);
        } else if (alias[0] != '\0') {
            const size_t length = strcspn(alias, " ");
            char *name = str_copy_bytes(alias, length);
            choices_add_named(&result, &run_options, name,
                              alias[length] != '\0' ? alias + length + 1 : choice->value);
        }
    }
    return result;
}

const Choice *pgbench_flags_first(const Choices *given)
{
    for (size_t i = 0; i < given->count; i++) {
        const Choice *choice = &given->items[i];
        if (choice->by_letter || choice->option->alias != NULL ||
            (choice->option->traits & TRAIT_PGBENCH))
            return choice;
    }
    return NULL;
}

Choices pgbench_flags_defaults(const Choices *given, const Choices *translated)
{
    Choices defaults = {0};
    if (pgbench_flags_first(given) == NULL || choices_have_any(given, "experiment resume"))
        return defaults;
    choices_add_named(&defaults, &run_options, "protocol", "simple");
    choices_add_named(&defaults, &run_options, "clients", "1");
    if (!choices_have_any(translated, "builtin script workload"))
        choices_add_named(&defaults, &run_options, "builtin", "tpcb-like");
    /* partbench's own workloads, and --script, keep partbench's table. */
    if (choices_have_any(given, "setup") ||
        (choices_have_any(given, "workload script") && !choices_have_any(given, "scale")))
        return defaults;
    choices_add_named(&defaults, &run_options, "scale", "1");
    choices_add_named(&defaults, &run_options, "parts", "0");
    choices_add_named(&defaults, &run_options, "scheme", "range");
    return defaults;
}
