#include "cli/preset.h"

#include <string.h>

#include "base/assets.h"
#include "base/conf.h"
#include "base/file.h"
#include "base/mem.h"
#include "cli/commands.h"
#include "plan/config.h"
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
        text_free(&known);
    }
    list_free(&files);
    free(folder);
    return path;
}

static bool is_relative_path(const Option *option, const char *value)
{
    const bool always = str_has_word("setup script file during alongside config", option->name);
    const bool may = str_equal(option->name, "workload") || str_equal(option->name, "scheme");
    return value[0] != '/' && value[0] != '~' && (always || (may && str_ends_with(value, ".sql")));
}

/*
 * Prose and configure's arguments own their quotes. A # may be part of those, and of any bare path,
 * URI or setting, so it starts a comment only after a quoted value, a number or a fixed choice.
 */
static const char *value_for(const Option *option, const ConfEntry *entry)
{
    if (entry->value == NULL || str_has_word("title thread note configure", option->name))
        return entry->typed;
    if (entry->typed[0] == '\'' || entry->typed[0] == '"')
        return entry->value[0] != '\0' ? entry->value : entry->typed;
    const bool is_fixed = option->kind == OPTION_FLAG || option->kind == OPTION_SIZE ||
                          option->most > 0 || option->choices != NULL;
    return is_fixed ? entry->value : entry->typed;
}

static bool add_choice(const ConfEntry *entry, void *context, Error *err)
{
    Choices *choices = context;
    const Option *option = option_find(&run_options, entry->name + strspn(entry->name, "-"), err);
    if (option == NULL)
        return false;
    const char *value = value_for(option, entry);
    if (str_has_word("experiment resume out", option->name))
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
    free(full);
    free(folder);
    /* Tried now, so that a bad value is blamed on its line. */
    Config trial = config_defaults();
    Choices one = pgbench_flags_translated(
        &(Choices){.items = &choices->items[choices->count - 1], .count = 1});
    const bool ok = option_apply(&one, &trial, err);
    choices_free(&one);
    config_free(&trial);
    return ok;
}

bool preset_read(const char *experiment, Choices *choices, Error *err)
{
    char *path = preset_is_path(experiment) ? str_copy(experiment) : find_shipped(experiment, err);
    bool ok = path != NULL && conf_read(path, add_choice, choices, err);
    ok = ok && (choices->count > 0 ||
                FAIL_HINT(err, ERROR_INPUT, "Write one on each line, such as parts = 0, 100.",
                          "the experiment \"%s\" gives no option", path));
    free(path);
    return ok;
}
