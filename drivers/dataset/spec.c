#include "dataset/spec.h"

#include <string.h>
#include <strings.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/privacy.h"
#include "base/redact.h"

DatasetSpec *dataset_spec_from_schema(const char *path, const char *description, int32_t parts,
                                      const Pairs *variables, Error *err)
{
    DatasetSpec *spec = mem_alloc(1, sizeof *spec);
    spec->description = str_copy(description);
    spec->parts = parts;
    pairs_set_all(&spec->variables, variables);
    if (!schema_load(&spec->schema, path, variables, err)) {
        dataset_spec_free(spec);
        return NULL;
    }
    char *text = schema_as_psql(&spec->schema);
    const char *keys = spec->schema.keys_query;
    spec->digest = digest_string(digest_string(DIGEST_START, text), keys != NULL ? keys : "");
    spec->digest = digest_int(spec->digest, parts);
    free(text);
    return spec;
}

DatasetSpec *dataset_spec_from_setup(const char *path, int32_t parts, const Pairs *variables,
                                     Error *err)
{
    char *text = file_read_text(path, DATASET_MAX_SETUP_BYTES, err);
    if (text == NULL)
        return NULL;
    if (text[strspn(text, " \t\n")] == '\0') {
        free(text);
        error_set(err, ERROR_INPUT, "the setup file \"%s\" is empty", path);
        error_hint(err, "It should create the tables that the script uses.");
        return NULL;
    }
    DatasetSpec *spec = mem_alloc(1, sizeof *spec);
    spec->description = str_copy(path_name(path));
    spec->parts = parts;
    spec->setup_path = str_copy(path);
    spec->setup_text = text;
    spec->digest = digest_string(DIGEST_START, text);
    for (size_t i = 0; i < variables->count; i++) {
        const Pair *variable = &variables->items[i];
        pairs_set(&spec->variables, variable->name, variable->value);
        spec->digest = digest_string(digest_string(spec->digest, variable->name), variable->value);
    }
    return spec;
}

void dataset_spec_free(DatasetSpec *spec)
{
    if (spec == NULL)
        return;
    schema_free(&spec->schema);
    pairs_free(&spec->variables);
    free(spec->description);
    free(spec->setup_path);
    free(spec->setup_text);
    free(spec);
}

/* Whether the words of `phrase` stand in a row in `text`, in any case and with any spacing. */
static bool has_phrase(const char *text, const char *phrase)
{
    for (const char *start = text; *start != '\0'; start++) {
        if (start > text && str_is_name_char(phrase[0]) && str_is_name_char(start[-1]))
            continue;
        const char *at = start;
        const char *wanted = phrase;
        while (*wanted != '\0') {
            const size_t step =
                *wanted == ' ' ? strspn(at, " \t\n") : (size_t)(strncasecmp(at, wanted, 1) == 0);
            if (step == 0)
                break;
            at += step;
            wanted++;
        }
        if (*wanted == '\0' && !(str_is_name_char(wanted[-1]) && str_is_name_char(*at)))
            return true;
    }
    return false;
}

static char *setup_as_psql(const char *setup, const Pairs *variables)
{
    Text text = {0};
    for (size_t i = 0; i < variables->count; i++) {
        char *slashed = str_replaced(variables->items[i].value, "\\", "\\\\");
        char *quoted = str_replaced(slashed, "'", "''");
        char *one_line = str_replaced(quoted, "\n", "\\n");
        text_addf(&text, "\\set %s '%s'\n", variables->items[i].name, one_line);
        free(one_line);
        free(quoted);
        free(slashed);
    }
    /* The lone semicolon ends a last statement that has none. */
    text_addf(&text, "%s\n;\n", setup);
    return text_take(&text);
}

static const char *first_phrase(const DatasetSpec *spec, const char *phrases)
{
    char *text = spec->setup_text != NULL ? setup_as_psql(spec->setup_text, &spec->variables)
                                          : schema_as_psql(&spec->schema);
    while (*phrases != '\0' && !has_phrase(text, phrases))
        phrases += strlen(phrases) + 1;
    free(text);
    return *phrases != '\0' ? phrases : NULL;
}

bool dataset_spec_is_repeatable(const DatasetSpec *spec)
{
    return first_phrase(spec,
                        "\\i\0\\ir\0\\include\0\\include_relative\0\\copy\0\\!\0`\0\\getenv\0"
                        "\\lo_import\0\\o\0\\out\0FROM PROGRAM\0FROM '\0pg_read_file\0"
                        "pg_read_binary_file\0lo_import\0CREATE EXTENSION\0now\0today\0tomorrow\0"
                        "yesterday\0current_date\0current_timestamp\0localtimestamp\0"
                        "clock_timestamp\0statement_timestamp\0transaction_timestamp\0") == NULL;
}

const char *dataset_spec_outside_effect(const DatasetSpec *spec)
{
    return first_phrase(spec, "\\c\0\\connect\0ALTER SYSTEM\0CREATE DATABASE\0ALTER DATABASE\0"
                              "DROP DATABASE\0CREATE ROLE\0ALTER ROLE\0DROP ROLE\0CREATE USER\0"
                              "ALTER USER\0DROP USER\0CREATE TABLESPACE\0DROP TABLESPACE\0"
                              "TO PROGRAM\0lo_export\0");
}

/* Scrubbed as NAME=VALUE, since the name may be what shows it to be a password. */
static char *public_value(const Pair *variable)
{
    char *whole = str_format("%s=%s", variable->name, variable->value);
    char *clean = privacy_scrub(whole);
    const size_t lead = strlen(variable->name) + 1;
    char *value =
        strncmp(clean, whole, lead) == 0 ? str_copy(clean + lead) : privacy_scrub(variable->value);
    free(clean);
    free(whole);
    return value;
}

/* A schema's statements already hold the values. */
static char *public_schema(const DatasetSpec *spec)
{
    char *text = schema_as_psql(&spec->schema);
    for (size_t i = 0; i < spec->variables.count; i++) {
        const Pair *variable = &spec->variables.items[i];
        char *value = public_value(variable);
        if (!str_equal(value, variable->value))
            text = redact_whole(text, variable->value, value);
        free(value);
    }
    return text;
}

char *dataset_spec_as_psql(const DatasetSpec *spec)
{
    if (spec->setup_text == NULL)
        return public_schema(spec);
    Pairs variables = {0};
    for (size_t i = 0; i < spec->variables.count; i++) {
        char *value = public_value(&spec->variables.items[i]);
        pairs_set(&variables, spec->variables.items[i].name, value);
        free(value);
    }
    char *text = setup_as_psql(spec->setup_text, &variables);
    pairs_free(&variables);
    return text;
}
