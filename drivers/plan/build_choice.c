#include "plan/build_choice.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "plan/config_file.h"
#include "plan/workload.h"

#define MAX_NAME_BYTES 64

char *setting_name_from(const char *text, size_t length)
{
    char *raw = str_copy_bytes(text, length);
    char *name = str_trimmed(raw);
    bool ok = name[0] != '\0';
    for (char *at = name; *at != '\0'; at++) {
        ok = ok && (str_is_name_char(*at) || *at == '.');
        *at = (char)tolower((unsigned char)*at);
    }
    if (ok)
        return name;
    return NULL;
}

char *variable_name_from(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (!str_is_name_char(text[i]))
            return NULL;
    }
    return length > 0 ? str_copy_bytes(text, length) : NULL;
}

static BuildChoice *find(const BuildChoices *builds, const char *name)
{
    for (size_t i = 0; i < builds->count; i++) {
        if (str_equal(builds->items[i].name, name))
            return &builds->items[i];
    }
    return NULL;
}

static bool is_fit_name(const char *name)
{
    for (const char *at = name; *at != '\0'; at++) {
        if (iscntrl((unsigned char)*at))
            return false;
    }
    const size_t length = strlen(name);
    return length > 0 && length <= MAX_NAME_BYTES && name[0] != ' ' && name[length - 1] != ' ';
}

static bool add_build(BuildChoices *builds, const char *choice, Error *err)
{
    static const char *const unnamed[] = {"master", "patched"};
    const char *spec = config_build_spec(choice);
    char *name = spec > choice ? str_copy_bytes(choice, (size_t)(spec - choice) - 1)
                 : builds->count < COUNT_OF(unnamed) ? str_copy(unnamed[builds->count])
                                                     : str_format("build%zu", builds->count + 1);
    bool ok = is_fit_name(name) ||
              FAIL(err, ERROR_INPUT,
                   "a build's name must have 1 to %d bytes, on one line and with no space at "
                   "either end: \"%.80s\"",
                   MAX_NAME_BYTES, name);
    ok = ok && (find(builds, name) == NULL ||
                FAIL_HINT(err, ERROR_INPUT, "Give each --build NAME=SPEC its own name.",
                          "two builds are named \"%s\"", name));
    ok = ok && (spec[0] != '\0' ||
                FAIL_HINT(err, ERROR_INPUT, "Give a path, release:N, git:REPO@REF or a URI.",
                          "the build \"%s\" has no SPEC", name));
    *MEM_PUSH(builds->items, builds->count) = (BuildChoice){.name = name, .spec = str_copy(spec)};
    return ok;
}

/* The build whose name and a colon start `choice`, the longest if several do. */
static BuildChoice *owner_of(const BuildChoices *builds, const char *choice)
{
    BuildChoice *owner = NULL;
    for (size_t i = 0; i < builds->count; i++) {
        BuildChoice *build = &builds->items[i];
        const size_t length = strlen(build->name);
        if (str_starts_with(choice, build->name) && choice[length] == ':' &&
            (owner == NULL || length > strlen(owner->name)))
            owner = build;
    }
    return owner;
}

/* As postgresql.conf would take it, with or without quotes. */
static char *setting_value(const char *text)
{
    char *value = str_trimmed(text);
    const size_t length = strlen(value);
    if (length >= 2 && value[0] == '\'' && value[length - 1] == '\'') {
        value[length - 1] = '\0';
        return str_replaced(value + 1, "''", "'");
    }
    return value;
}

typedef enum {
    GIVEN_SETTING,
    GIVEN_VARIABLE,
    GIVEN_SETUP,
    GIVEN_SCRIPT,
    GIVEN_ACTION,
    GIVEN_CONFIG
} GivenKind;

static const char *const option_names[] = {"--set",    "--define", "--setup",
                                           "--script", "--during", "--config"};

static bool add_pair(BuildChoice *build, GivenKind kind, const char *text, Error *err)
{
    const bool setting = kind == GIVEN_SETTING;
    const size_t length = strcspn(text, "=");
    char *name = text[length] != '=' ? NULL
                 : setting           ? setting_name_from(text, length)
                                     : variable_name_from(text, length);
    if (name == NULL)
        return FAIL_HINT(err, ERROR_INPUT,
                         setting ? "Write --set SETTING=VALUE or --set BUILD:SETTING=VALUE."
                                 : "Write NAME=VALUE, with letters, digits and _ in the name.",
                         "%s cannot take \"%.100s\"", option_names[kind], text);
    char *value = setting ? setting_value(text + length + 1) : str_copy(text + length + 1);
    pairs_set(setting ? &build->settings : &build->variables, name, value);
    return true;
}

/* For a choice that starts with no build's name. A file's path is absolute by now. */
static bool check_no_owner(GivenKind kind, const char *choice, Error *err)
{
    const size_t colon = strcspn(choice, kind <= GIVEN_VARIABLE ? ":=" : ":/");
    return choice[colon] != ':' ||
           FAIL_HINT(err, ERROR_INPUT, "The part before the colon is a NAME given to --build.",
                     "%s %.100s: there is no build \"%.*s\"", option_names[kind], choice,
                     (int)colon, choice);
}

/* A build's own settings and variables go over the common ones, and its own files replace them. */
static bool add_given(const BuildChoices *builds, BuildChoice *build, GivenKind kind,
                      const List *given, Error *err)
{
    List common = {0};
    List own = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < given->count; i++) {
        const BuildChoice *owner = owner_of(builds, given->items[i]);
        if (owner != NULL && owner == build)
            list_add(&own, given->items[i] + strlen(owner->name) + 1);
        else if (owner == NULL && (ok = check_no_owner(kind, given->items[i], err)))
            list_add(&common, given->items[i]);
    }
    if (kind >= GIVEN_SETUP) {
        List *const files[] = {&build->setups, &build->scripts, &build->actions,
                               &build->config_files};
        list_add_all(files[kind - GIVEN_SETUP], own.count > 0 ? &own : &common);
        ok = ok && (given->count == 0 || kind >= GIVEN_ACTION || own.count + common.count > 0 ||
                    FAIL_HINT(err, ERROR_INPUT, "Give it one too, or give one without BUILD:.",
                              "the build \"%s\" has no %s, and another has", build->name,
                              option_names[kind]));
    } else {
        list_add_all(&common, &own);
        for (size_t i = 0; ok && i < common.count; i++)
            ok = add_pair(build, kind, common.items[i], err);
    }
    return ok;
}

static bool add_builtin(BuildChoice *build, const char *choice, Error *err)
{
    char *script = workload_builtin_script(choice, NULL, err);
    if (script != NULL)
        list_add_owned(&build->scripts, script);
    return script != NULL;
}

/* --set goes over the files. Only what was typed with it is insisted on. */
static bool add_settings(const BuildChoices *builds, BuildChoice *build, const Config *config,
                         Error *err)
{
    List typed = {0};
    for (size_t i = 0; i < config->sets.count; i++) {
        if (!list_has(&config->preset_sets, config->sets.items[i]))
            list_add(&typed, config->sets.items[i]);
    }
    bool ok = add_given(builds, build, GIVEN_SETTING, &typed, err) &&
              add_given(builds, build, GIVEN_CONFIG, &config->config_files, err);
    Pairs insisted = build->settings;
    build->settings = (Pairs){0};
    ok = ok && add_given(builds, build, GIVEN_SETTING, &config->sets, err);
    Pairs filed = {0};
    for (size_t i = 0; ok && i < build->config_files.count; i++)
        ok = config_file_read(build->config_files.items[i], &filed, &build->left_out, err);
    for (const Pair *one = filed.items; one < filed.items + filed.count; one++) {
        if (pairs_get(&build->settings, one->name) == NULL) {
            pairs_set(&build->settings, one->name, one->value);
            list_add(&build->from_files, one->name);
        }
    }
    for (size_t i = 0; i < build->settings.count; i++) {
        if (pairs_get(&insisted, build->settings.items[i].name) == NULL)
            list_add(&build->optional, build->settings.items[i].name);
    }
    return ok;
}

static bool fill_build(const BuildChoices *builds, BuildChoice *build, const Config *config,
                       Error *err)
{
    if (config->scales.count == 1)
        pairs_set(&build->variables, "scale", config->scales.items[0]);
    bool ok = add_settings(builds, build, config, err) &&
              add_given(builds, build, GIVEN_VARIABLE, &config->defines, err) &&
              add_given(builds, build, GIVEN_SETUP, &config->setups, err) &&
              add_given(builds, build, GIVEN_ACTION, &config->actions, err);
    for (size_t i = 0; ok && i < config->builtins.count; i++)
        ok = add_builtin(build, config->builtins.items[i], err);
    return ok && add_given(builds, build, GIVEN_SCRIPT, &config->scripts, err);
}

bool build_choices_make(BuildChoices *builds, const Config *config, Error *err)
{
    *builds = (BuildChoices){0};
    if (config->builds.count > CONFIG_MAX_BUILDS)
        return FAIL(err, ERROR_INPUT, "%zu builds are more than the limit of %d",
                    config->builds.count, CONFIG_MAX_BUILDS);
    bool ok = true;
    for (size_t i = 0; ok && i < config->builds.count; i++)
        ok = add_build(builds, config->builds.items[i], err);
    if (builds->count == 0)
        MEM_PUSH(builds->items, builds->count)->name = str_copy("postgres");
    for (size_t i = 0; ok && i < builds->count; i++)
        ok = fill_build(builds, &builds->items[i], config, err);
    return ok;
}

bool build_choices_run_the_same(const BuildChoice *a, const BuildChoice *b)
{
    return pairs_equal(&a->variables, &b->variables) && lists_equal(&a->setups, &b->setups) &&
           lists_equal(&a->scripts, &b->scripts) && lists_equal(&a->actions, &b->actions);
}
