#include "cli/configure.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "builds/build.h"
#include "cli/commands.h"
#include "cli/preset.h"
#include "server/uri.h"
#include "cli/pgbench_flags.h"
#include "plan/schedule.h"

#define STEADY_ROUNDS 3

static bool is_named(const Option *option, const char *names)
{
    List list = {0};
    list_add_split(&list, names, " ");
    const bool found = list_has(&list, option->name);
    list_free(&list);
    return found;
}

/* The part of NAME=VALUE before the =. */
static bool have_same_subject(const char *a, const char *b)
{
    const size_t length = strcspn(a, "=");
    return strncmp(a, b, length) == 0 && b[length] == '=';
}

/* With --partition-by, schemes and storages apply to a setup too. */
static bool overrides(const Choice *upper, const Choice *lower, bool partitions_setup)
{
    const Option *above = upper->option;
    const Option *below = lower->option;
    if (is_named(above, "set vary") && is_named(below, "set vary"))
        return have_same_subject(upper->value, lower->value);
    if (is_named(above, "define vary") && is_named(below, "define vary"))
        return have_same_subject(upper->value + (upper->value[0] == ':'),
                                 lower->value + (lower->value[0] == ':'));
    if (above == below)
        return true;
    return (is_named(above, "unlogged storage") && is_named(below, "unlogged storage")) ||
           (is_named(above, "setup") && !partitions_setup &&
            is_named(below, "scheme storage unlogged")) ||
           (is_named(above, "vary") && is_named(below, "scale") &&
            str_starts_with(upper->value, ":scale="));
}

/* Puts `upper` after what it leaves of `lower`. */
static Choices overlay(const Choices *lower, const Choices *upper)
{
    const bool partitions_setup = choices_value(lower, "partition-by") != NULL ||
                                  choices_value(upper, "partition-by") != NULL;
    Choices result = {0};
    for (size_t i = 0; i < lower->count; i++) {
        bool kept = true;
        for (size_t j = 0; kept && j < upper->count; j++)
            kept = !overrides(&upper->items[j], &lower->items[i], partitions_setup);
        if (kept)
            choices_add(&result, lower->items[i].option, lower->items[i].value);
    }
    for (size_t j = 0; j < upper->count; j++)
        choices_add(&result, upper->items[j].option, upper->items[j].value);
    return result;
}

static char *absolute_build(const char *choice)
{
    const char *spec = config_build_spec(choice);
    char *absolute =
        uri_names_server(spec) || spec[0] == '\0' ? str_copy(spec) : build_absolute_spec(spec);
    char *result = str_format("%.*s%s", (int)(spec - choice), choice, absolute);
    free(absolute);
    return result;
}

static char *absolute_file(const char *choice)
{
    const char *file = config_file_part(choice, ".");
    char *absolute = path_absolute(file);
    char *result = str_format("%.*s%s", (int)(file - choice), choice, absolute);
    free(absolute);
    return result;
}

/* A list of names and files becomes one choice for each, as an absolute path may have spaces. */
static void add_names_and_files(Choices *result, const Choice *choice)
{
    List items = {0};
    if (file_exists(choice->value) && !file_is_folder(choice->value))
        list_add(&items, choice->value);
    else
        list_add_split(&items, choice->value, ", ");
    for (size_t i = 0; i < items.count; i++) {
        char *item = strpbrk(items.items[i], "/.") ? path_absolute(items.items[i])
                                                   : str_copy(items.items[i]);
        choices_add(result, choice->option, item);
        free(item);
    }
    list_free(&items);
}

/* So that a run can be resumed from any folder. */
static Choices with_absolute_paths(const Choices *choices)
{
    Choices result = {0};
    for (const Choice *choice = choices->items; choice < choices->items + choices->count;
         choice++) {
        const Option *option = choice->option;
        const bool has_path = strpbrk(choice->value, "/.") != NULL;
        if (is_named(option, "workload scheme") && has_path) {
            add_names_and_files(&result, choice);
            continue;
        }
        const bool is_file =
            is_named(option, "setup script during config") && choice->value[0] != '\0';
        const bool is_path =
            (is_named(option, "experiment pgbench") && has_path) || is_named(option, "alongside");
        char *value = is_file                     ? absolute_file(choice->value)
                      : is_path                   ? path_absolute(choice->value)
                      : is_named(option, "build") ? absolute_build(choice->value)
                                                  : str_copy(choice->value);
        choices_add(&result, option, value);
        free(value);
    }
    return result;
}

static void note_arguments(const Choices *choices, List *arguments)
{
    for (const Choice *choice = choices->items; choice < choices->items + choices->count;
         choice++) {
        if (is_named(choice->option, "out resume dry-run"))
            continue;
        list_add_owned(arguments, str_format("--%s", choice->option->name));
        if (choice->option->kind != OPTION_FLAG)
            list_add(arguments, choice->value);
    }
}

/* --steady takes back what scripts/server.conf does to keep the disk out, as --config does. */
static Choices steady_settings(const Choices *choices)
{
    static const char *const defaults[] = {"fsync=on", "full_page_writes=on", "max_wal_size=1GB",
                                           "checkpoint_timeout=5min"};
    Choices settings = {0};
    Error ignored;
    const bool wanted =
        choices_value(choices, "steady") != NULL && choices_value(choices, "config") == NULL;
    for (size_t i = 0; wanted && i < COUNT_OF(defaults); i++)
        choices_add(&settings, option_find(&run_options, "set", &ignored), defaults[i]);
    return settings;
}

static bool apply_over_preset(const Choices *chosen, Config *config, Error *err)
{
    const char *experiment = choices_value(chosen, "experiment");
    Choices preset = {0};
    bool ok = experiment == NULL || preset_read(experiment, &preset, err);
    Choices translated = pgbench_flags_translated(&preset);
    Choices own = overlay(&translated, chosen);
    Choices durable = steady_settings(&own);
    Choices all = overlay(&durable, &own);
    ok = ok && option_apply(&all, config, err);
    for (size_t i = 0; i + chosen->count < all.count; i++) {
        if (is_named(all.items[i].option, "set"))
            list_add(&config->preset_sets, all.items[i].value);
    }
    if (config->steady && choices_value(&all, "time") == NULL)
        config->time = STEADY_ROUNDS * SCHEDULE_STEADY_ROUND;
    if (config_metric(config) == METRIC_INSTRUCTIONS && choices_value(&all, "margin") == NULL)
        config->margin = METRIC_INSTRUCTIONS_MARGIN;
    choices_free(&durable);
    choices_free(&own);
    choices_free(&translated);
    if (ok && experiment != NULL && preset_is_path(experiment))
        str_assign(&config->experiment, path_name(experiment));
    choices_free(&all);
    choices_free(&preset);
    return ok;
}

static bool check_combination(const Choices *typed, const Config *config, Error *err)
{
    if (typed->operands.count > 0) {
        char *operand = uri_without_password(typed->operands.items[0]);
        error_set(err, ERROR_INPUT, "\"%s\" belongs to no option", operand);
        error_hint(
            err,
            "Give a list as one argument, as in --parts 0,100, and each build its own --build.");
        free(operand);
        return false;
    }
    if (config->unlogged && config->storages.count > 0)
        return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                         "--unlogged does not go with --storage");
    return config->resume == NULL || config->out == NULL ||
           FAIL_HINT(err, ERROR_INPUT, "A resumed run goes on in its own folder.",
                     "--out does not go with --resume");
}

bool configure_run(const Choices *typed, const List *saved, Config *config, Error *err)
{
    *config = config_defaults();
    Choices earlier = {0};
    bool ok = option_parse(&run_options, saved, &earlier, err);
    Choices translated = pgbench_flags_translated(typed);
    Choices defaults = pgbench_flags_defaults(typed, &translated);
    Choices merged = overlay(saved->count == 0 ? &defaults : &earlier, &translated);
    Choices chosen = with_absolute_paths(&merged);
    note_arguments(&chosen, &config->arguments);
    ok = ok && apply_over_preset(&chosen, config, err) && check_combination(typed, config, err);
    choices_free(&chosen);
    choices_free(&merged);
    choices_free(&defaults);
    choices_free(&translated);
    choices_free(&earlier);
    return ok;
}
