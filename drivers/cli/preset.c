#include "cli/preset.h"

#include <string.h>

#include "base/assets.h"
#include "base/conf.h"
#include "base/file.h"
#include "cli/commands.h"
#include "plan/probe_file.h"
#include "base/number.h"
#include "cli/pgbench_flags.h"

#define ENDING ".conf"

bool preset_is_path(const char *experiment)
{
    return strpbrk(experiment, "/.") != NULL;
}

static char *find_shipped(const char *name, Error *err)
{
    char *folder = assets_path("scripts/experiments");
    char *path = str_format("%s/%s" ENDING, folder, name);
    List files = {0};
    if (!file_exists(path)) {
        str_assign(&path, NULL);
        Text known = {0};
        const bool listed = file_list(folder, &files, err);
        for (size_t i = 0; listed && i < files.count; i++) {
            const char *file = files.items[i];
            if (str_ends_with(file, ENDING))
                text_addf(&known, "%.*s, ", (int)(strlen(file) - strlen(ENDING)), file);
        }
        error_set(err, ERROR_INPUT, "there is no experiment \"%s\"", name);
        error_hint(err, "Choose from %sor give the path of a file.", text_string(&known));
    }
    return path;
}

static bool is_relative_path(const Option *option, const char *value)
{
    const bool always = option->path == PATH_FILE || option->path == PATH_FILE_OF_BUILD;
    const bool may = option->path == PATH_NAMES_OR_FILES;
    return value[0] != '/' && value[0] != '~' && (always || (may && str_ends_with(value, ".sql")));
}

/*
 * Prose and configure's arguments own their quotes. A # may be part of those, and of any bare path,
 * URI or setting, so it starts a comment only after a quoted value, a number or a fixed choice.
 */
static const char *value_for(const Option *option, const ConfEntry *entry)
{
    if (entry->value == NULL || (option->traits & TRAIT_PROSE))
        return entry->typed;
    if (entry->typed[0] == '\'' || entry->typed[0] == '"')
        return entry->value[0] != '\0' ? entry->value : entry->typed;
    const bool is_fixed = option->kind == OPTION_FLAG || option->kind == OPTION_SIZE ||
                          option->most > 0 ||
                          (option_choices(option).count > 0 && !(option->traits & TRAIT_OPEN));
    return is_fixed ? entry->value : entry->typed;
}

static bool add_choice(const ConfEntry *entry, void *context, Error *err)
{
    Choices *choices = context;
    const Option *option = option_find(&run_options, entry->name + strspn(entry->name, "-"), err);
    if (option == NULL)
        return false;
    const char *value = value_for(option, entry);
    if (option->traits & TRAIT_NO_PRESET)
        return FAIL(err, ERROR_INPUT, "an experiment cannot give --%s", option->name);
    if (option->kind == OPTION_FLAG && value[0] != '\0' && !str_has_word("yes on true", value))
        return str_has_word("no off false", value) ||
               FAIL(err, ERROR_INPUT, "%s takes yes or no, not \"%s\"", option->name, value);
    char *folder = path_folder(entry->file);
    const char *file = is_relative_path(option, value) ? config_file_part(value, folder) : value;
    char *full = is_relative_path(option, file)
                     ? str_format("%.*s%s/%s", (int)(file - value), value, folder, file)
                     : str_copy(value);
    choices_add(choices, option, option->kind == OPTION_FLAG ? "" : full);
    /* Tried now, so that a bad value is blamed on its line. */
    Config trial = config_defaults();
    Choices one = pgbench_flags_translated(
        &(Choices){.items = &choices->items[choices->count - 1], .count = 1});
    return option_apply(&one, &trial, err) && choices_check_repeats(choices, err);
}

bool preset_read(const char *experiment, Choices *choices, Error *err)
{
    char *path = preset_is_path(experiment) ? str_copy(experiment) : find_shipped(experiment, err);
    bool ok = path != NULL && conf_read(path, add_choice, choices, err);
    ok = ok && (choices->count > 0 ||
                FAIL_HINT(err, ERROR_INPUT, "Write one on each line, such as parts = 0, 100.",
                          "the experiment \"%s\" gives no option", path));
    return ok;
}

bool preset_read_probe(const Choices *chosen, Choices *choices, Error *err)
{
    const char *name = choices_value(chosen, "probe");
    if (name == NULL)
        return true;
    for (const Choice *other = chosen->items; other < chosen->items + chosen->count; other++) {
        if (option_is_one_of(other->option, "probe experiment") && !str_equal(other->value, name))
            return FAIL_HINT(err, ERROR_INPUT, "`partbench review` measures several probes.",
                             "--probe does not go with --experiment, or with another --probe");
    }
    ProbeFile probe;
    if (!probe_file_load(&probe, name, &(List){0}, err))
        return false;
    choices_add_named(choices, &run_options, "setup", probe.setup);
    choices_add_named(choices, &run_options, "script", probe.path);
    choices_add_named(choices, &run_options, "protocol", probe.protocol);
    choices_add_named(choices, &run_options, "clients", number_int(probe.clients).text);
    if (probe.connect)
        choices_add_named(choices, &run_options, "connect", "");
    for (size_t i = 0; i < probe.count_count; i++)
        choices_add_named(choices, &run_options, "parts", number_int(probe.counts[i]).text);
    for (size_t i = 0; i < probe.settings.count; i++)
        choices_add_named(
            choices, &run_options, "set",
            str_format("%s=%s", probe.settings.items[i].name, probe.settings.items[i].value));
    return true;
}
