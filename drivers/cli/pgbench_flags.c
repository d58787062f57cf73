#include "cli/pgbench_flags.h"

#include <string.h>

#include "base/mem.h"
#include "cli/commands.h"

static void add_named(Choices *choices, const char *name, const char *value)
{
    Error ignored; /* the names are our own */
    choices_add(choices, option_find(&run_options, name, &ignored), value);
}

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
            add_named(&result, name, alias[length] != '\0' ? alias + length + 1 : choice->value);
            free(name);
        }
    }
    return result;
}

static bool has_any(const Choices *choices, const char *names)
{
    List list = {0};
    list_add_split(&list, names, " ");
    bool found = false;
    for (size_t i = 0; i < list.count; i++)
        found = found || choices_value(choices, list.items[i]) != NULL;
    list_free(&list);
    return found;
}

Choices pgbench_flags_defaults(const Choices *given, const Choices *translated)
{
    bool flagged = given->has_letters || has_any(given, "builtin scale");
    for (size_t i = 0; i < given->count; i++)
        flagged = flagged || given->items[i].option->alias != NULL;
    Choices defaults = {0};
    if (!flagged || has_any(given, "experiment resume"))
        return defaults;
    add_named(&defaults, "protocol", "simple");
    add_named(&defaults, "clients", "1");
    if (!has_any(translated, "builtin script workload"))
        add_named(&defaults, "builtin", "tpcb-like");
    /* partbench's own workloads, and --script, keep partbench's table. */
    if (has_any(given, "setup") || (has_any(given, "workload script") && !has_any(given, "scale")))
        return defaults;
    add_named(&defaults, "scale", "1");
    add_named(&defaults, "parts", "0");
    add_named(&defaults, "scheme", "range");
    return defaults;
}
