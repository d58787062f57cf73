#include "plan/build_choice.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"

#define MAX_NAME_BYTES 64

char *build_choices_setting_name(const char *text, size_t length)
{
    char *raw = str_copy_bytes(text, length);
    char *name = str_trimmed(raw);
    free(raw);
    bool ok = name[0] != '\0';
    for (char *at = name; *at != '\0'; at++) {
        ok = ok && (str_is_name_char(*at) || *at == '.');
        *at = (char)tolower((unsigned char)*at);
    }
    if (ok)
        return name;
    free(name);
    return NULL;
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
        char *inner = str_replaced(value + 1, "''", "'");
        free(value);
        return inner;
    }
    return value;
}

static bool add_setting(BuildChoices *builds, const char *choice, BuildChoice *owner, Error *err)
{
    const char *setting = owner != NULL ? choice + strlen(owner->name) + 1 : choice;
    const size_t length = strcspn(setting, "=");
    const size_t colon = strcspn(setting, ":");
    if (colon < length)
        return FAIL_HINT(err, ERROR_INPUT, "The part before the colon is a NAME given to --build.",
                         "--set %s: there is no build \"%.*s\"", choice, (int)colon, setting);
    char *name = setting[length] == '=' ? build_choices_setting_name(setting, length) : NULL;
    if (name == NULL)
        return FAIL_HINT(err, ERROR_INPUT, "Write --set SETTING=VALUE or --set NAME:SETTING=VALUE.",
                         "--set cannot take \"%s\"", choice);
    char *value = setting_value(setting + length + 1);
    for (size_t i = 0; i < builds->count; i++) {
        if (owner == NULL || owner == &builds->items[i])
            pairs_set(&builds->items[i].settings, name, value);
    }
    free(value);
    free(name);
    return true;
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
    /* A setting for one build wins over one for all, whichever comes first. */
    for (int32_t own = 0; own <= 1; own++) {
        for (size_t i = 0; ok && i < config->sets.count; i++) {
            BuildChoice *owner = owner_of(builds, config->sets.items[i]);
            if ((owner != NULL) == own)
                ok = add_setting(builds, config->sets.items[i], owner, err);
        }
    }
    return ok;
}

void build_choices_free(BuildChoices *builds)
{
    for (size_t i = 0; i < builds->count; i++) {
        free(builds->items[i].name);
        free(builds->items[i].spec);
        pairs_free(&builds->items[i].settings);
    }
    free(builds->items);
    *builds = (BuildChoices){0};
}
