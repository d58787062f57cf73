#include "cli/configure.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/privacy.h"
#include "builds/build.h"
#include "cli/commands.h"
#include "cli/preset.h"
#include "server/uri.h"
#include "cli/pgbench_flags.h"
#include "plan/schedule.h"

#define STEADY_ROUNDS 3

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
    if (option_is_one_of(above, "set vary") && option_is_one_of(below, "set vary"))
        return have_same_subject(upper->value, lower->value);
    if (option_is_one_of(above, "define vary") && option_is_one_of(below, "define vary"))
        return have_same_subject(upper->value + (upper->value[0] == ':'),
                                 lower->value + (lower->value[0] == ':'));
    if (above == below)
        return true;
    return (option_is_one_of(above, "unlogged storage") &&
            option_is_one_of(below, "unlogged storage")) ||
           (option_is_one_of(above, "setup") && !partitions_setup &&
            option_is_one_of(below, "scheme storage unlogged")) ||
           (option_is_one_of(above, "vary") && option_is_one_of(below, "scale") &&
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
    return str_format("%.*s%s", (int)(spec - choice), choice, absolute);
}

static char *absolute_file(const char *choice)
{
    const char *file = config_file_part(choice, ".");
    char *absolute = path_absolute(file);
    return str_format("%.*s%s", (int)(file - choice), choice, absolute);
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
    }
}

static char *with_absolute_path(OptionPath path, const char *value)
{
    switch (value[0] != '\0' ? path : PATH_NONE) {
    case PATH_FILE:
        return path_absolute(value);
    case PATH_FILE_OF_BUILD:
        return absolute_file(value);
    case PATH_NAME_OR_FILE:
        return strpbrk(value, "/.") != NULL ? path_absolute(value) : str_copy(value);
    case PATH_BUILD:
        return absolute_build(value);
    case PATH_NAMES_OR_FILES:
    case PATH_NONE:
        break;
    }
    return str_copy(value);
}

/* So that a run can be resumed from any folder. */
static Choices with_absolute_paths(const Choices *choices)
{
    Choices result = {0};
    for (size_t i = 0; i < choices->count; i++) {
        const Choice *choice = &choices->items[i];
        const Option *option = choice->option;
        if (option->path == PATH_NAMES_OR_FILES && strpbrk(choice->value, "/.") != NULL)
            add_names_and_files(&result, choice);
        else
            choices_add(&result, option, with_absolute_path(option->path, choice->value));
    }
    return result;
}

/* An integer's default stands for "not given". */
static void note_values(const OptionTable *table, Config *config)
{
    const Config defaults = config_defaults();
    const Option *option;
    for (size_t i = 0; (option = option_at(table, i)) != NULL; i++) {
        const char *value = option->alias == NULL ? option_stored(option, config) : NULL;
        if (value == NULL)
            continue;
        const char *usual = option_stored(option, &defaults);
        const bool is_default = usual != NULL && str_equal(value, usual);
        if (option->fact != NULL && !(is_default && option->kind == OPTION_INTEGER))
            pairs_set(&config->recorded, option->fact, value);
        if ((option->traits & TRAIT_DIGESTED) && !is_default)
            pairs_set(&config->digested, option->name, value);
    }
}

/* --steady takes back what scripts/server.conf does to keep the disk out, as --config does. */
static Choices steady_settings(const Choices *choices)
{
    static const char *const defaults[] = {"fsync=on", "full_page_writes=on", "max_wal_size=1GB",
                                           "checkpoint_timeout=5min"};
    Choices settings = {0};
    const bool wanted =
        choices_value(choices, "steady") != NULL && choices_value(choices, "config") == NULL;
    for (size_t i = 0; wanted && i < COUNT_OF(defaults); i++)
        choices_add_named(&settings, &run_options, "set", defaults[i]);
    return settings;
}

static bool apply_over_preset(const Choices *chosen, Config *config, Error *err)
{
    const char *experiment = choices_value(chosen, "experiment");
    Choices preset = {0};
    bool ok = experiment == NULL || preset_read(experiment, &preset, err);
    Choices translated = pgbench_flags_translated(&preset);
    ok = ok && (config->review || preset_read_probe(chosen, &translated, err));
    Choices own = overlay(&translated, chosen);
    Choices durable = steady_settings(&own);
    Choices all = overlay(&durable, &own);
    ok = ok && option_apply(&all, config, err);
    for (size_t i = 0; i + chosen->count < all.count; i++) {
        if (option_is_one_of(all.items[i].option, "set"))
            list_add(&config->preset_sets, all.items[i].value);
    }
    if (config->steady && choices_value(&all, "time") == NULL)
        config->time = STEADY_ROUNDS * SCHEDULE_STEADY_ROUND;
    if (ok && metric_info(config_metric(config))->margin > 0 &&
        choices_value(&all, "margin") == NULL)
        config->margin = metric_info(config_metric(config))->margin;
    if (ok && experiment != NULL && preset_is_path(experiment))
        str_assign(&config->experiment, path_name(experiment));
    return ok;
}

static bool check_combination(const Choices *typed, const Config *config, Error *err)
{
    if (!choices_check_no_operands(typed, err))
        return false;
    if (config->unlogged && config->storages.count > 0)
        return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                         "--unlogged does not go with --storage");
    return config->resume == NULL || config->out == NULL ||
           FAIL_HINT(err, ERROR_INPUT, "A resumed run goes on in its own folder.",
                     "--out does not go with --resume");
}

/*
 * The manifest has masks for hidden values. Each that is typed again takes its mask's place, as the
 * order of settings, variables and axes counts, and leaves `typed`.
 */
static bool fill_in_hidden(Choices *saved, Choices *typed, Error *err)
{
    List missing = {0};
    for (size_t i = 0; i < saved->count; i++) {
        Choice *choice = &saved->items[i];
        if (!option_is_one_of(choice->option, "set define vary configure cflags") ||
            strstr(choice->value, PRIVACY_MASK) == NULL)
            continue;
        size_t given = 0;
        while (given < typed->count && !(typed->items[given].option == choice->option &&
                                         overrides(&typed->items[given], choice, false)))
            given++;
        if (given == typed->count) {
            choice_add_arguments(choice, &missing);
            continue;
        }
        choice->value = typed->items[given].value;
        typed->count--;
        memmove(&typed->items[given], &typed->items[given + 1],
                (typed->count - given) * sizeof(Choice));
    }
    if (missing.count == 0)
        return true;
    error_set(err, ERROR_INPUT, "the run's folder does not hold its hidden values");
    error_hint(err, "Give them again after --resume, in place of each ***: %s",
               list_shell_command(&missing));
    return false;
}

static bool configure(const OptionTable *table, const Choices *typed, const List *saved,
                      Config *config, Error *err)
{
    *config = config_defaults();
    config->review = table == &review_options;
    Choices earlier = {0};
    if (!option_parse(table, saved, &earlier, err))
        return false;
    Choices translated = pgbench_flags_translated(typed);
    if (!fill_in_hidden(&earlier, &translated, err))
        return false;
    if (saved->count == 0)
        earlier = pgbench_flags_defaults(typed, &translated);
    const Choices merged = overlay(&earlier, &translated);
    const Choices chosen = with_absolute_paths(&merged);
    for (size_t i = 0; i < chosen.count; i++) {
        if (!(chosen.items[i].option->traits & TRAIT_UNSAVED))
            choice_add_arguments(&chosen.items[i], &config->arguments);
    }
    if (!apply_over_preset(&chosen, config, err) || !check_combination(typed, config, err))
        return false;
    note_values(table, config);
    return true;
}

bool configure_run(const Choices *typed, const List *saved, Config *config, Error *err)
{
    return configure(&run_options, typed, saved, config, err);
}

bool configure_review(const Choices *typed, const List *saved, Config *config, Error *err)
{
    return configure(&review_options, typed, saved, config, err);
}

char *configure_pgbench_note(const Choices *typed)
{
    const Choices translated = pgbench_flags_translated(typed);
    const Choices defaults = pgbench_flags_defaults(typed, &translated);
    const Choices merged = overlay(&defaults, &translated);
    List brought = {0};
    for (size_t i = 0; i + translated.count < merged.count; i++)
        choice_add_arguments(&merged.items[i], &brought);
    if (brought.count == 0)
        return NULL;
    return str_format("%s is pgbench's flag, and brings its defaults: %s",
                      choice_flag(pgbench_flags_first(typed)), list_shell_command(&brought));
}
