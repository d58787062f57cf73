#include "cli/preset.h"

#include <string.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "cli/commands.h"
#include "plan/config.h"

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
    const bool always = str_equal(option->name, "setup") || str_equal(option->name, "script");
    const bool may = str_equal(option->name, "workload") || str_equal(option->name, "scheme");
    return value[0] != '/' && value[0] != '~' && (always || (may && str_ends_with(value, ".sql")));
}

static bool add_choice(const Option *option, const char *value, const char *folder,
                       Choices *choices, Error *err)
{
    if (str_has_word("experiment resume out", option->name))
        return FAIL(err, ERROR_INPUT, "an experiment cannot give --%s", option->name);
    if (option->kind == OPTION_FLAG && value[0] != '\0' && !str_has_word("yes on true", value))
        return str_has_word("no off false", value) ||
               FAIL(err, ERROR_INPUT, "%s takes yes or no, not \"%s\"", option->name, value);
    char *full = is_relative_path(option, value) ? path_join(folder, value) : str_copy(value);
    choices_add(choices, option, option->kind == OPTION_FLAG ? "" : full);
    free(full);
    /* Tried now, so that a bad value is blamed on its line. */
    Config trial = config_defaults();
    const bool ok = option_apply(
        &(Choices){.items = &choices->items[choices->count - 1], .count = 1}, &trial, err);
    config_free(&trial);
    return ok;
}

static bool read_line(const char *line, const char *folder, Choices *choices, Error *err)
{
    line += strspn(line, " \t");
    if (line[0] == '\0' || line[0] == '#')
        return true;
    line += strspn(line, "-");
    const size_t length = strcspn(line, " \t=");
    const char *rest = line + length + strspn(line + length, " \t");
    char *name = str_copy_bytes(line, length);
    char *value = str_trimmed(rest + (*rest == '='));
    const Option *option = option_find(&run_options, name, err);
    const bool ok = option != NULL && add_choice(option, value, folder, choices, err);
    free(value);
    free(name);
    return ok;
}

bool preset_read(const char *experiment, Choices *choices, Error *err)
{
    char *path = preset_is_path(experiment) ? str_copy(experiment) : find_shipped(experiment, err);
    char *text = path != NULL ? file_read_text(path, MEGABYTE, err) : NULL;
    char *folder = path_folder(path != NULL ? path : ".");
    bool ok = text != NULL;
    char *line = text;
    for (int32_t number = 1; ok && line != NULL; number++) {
        char *end = strchr(line, '\n');
        if (end != NULL)
            *end = '\0';
        ok = read_line(line, folder, choices, err);
        if (!ok)
            error_context(err, "%s:%d", path, number);
        line = end != NULL ? end + 1 : NULL;
    }
    ok = ok && (choices->count > 0 ||
                FAIL_HINT(err, ERROR_INPUT, "Write one on each line, such as parts = 0, 100.",
                          "the experiment \"%s\" gives no option", path));
    free(folder);
    free(text);
    free(path);
    return ok;
}
