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

static bool add_setup(DatasetSpec *spec, const char *path, Error *err)
{
    char *text = file_read_text(path, DATASET_MAX_SETUP_BYTES, err);
    if (text == NULL)
        return false;
    const bool ok = text[strspn(text, " \t\n")] != '\0' ||
                    FAIL_HINT(err, ERROR_INPUT, "It should create the tables that the script uses.",
                              "the setup file \"%s\" is empty", path);
    pairs_set(&spec->setups, path, text);
    spec->digest = digest_string(spec->digest, text);
    free(text);
    return ok;
}

DatasetSpec *dataset_spec_from_setups(const List *paths, int32_t parts, const Pairs *variables,
                                      Error *err)
{
    DatasetSpec *spec = mem_alloc(1, sizeof *spec);
    spec->description = str_copy(path_name(paths->items[0]));
    spec->parts = parts;
    spec->digest = DIGEST_START;
    for (size_t i = 0; i < paths->count; i++) {
        if (!add_setup(spec, paths->items[i], err)) {
            dataset_spec_free(spec);
            return NULL;
        }
    }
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
    pairs_free(&spec->setups);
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

static char *setup_as_psql(const Pairs *setups, const Pairs *variables)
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
    for (size_t i = 0; i < setups->count; i++)
        text_addf(&text, "%s\n;\n", setups->items[i].value);
    return text_take(&text);
}

static const char *first_phrase(const DatasetSpec *spec, const char *phrases)
{
    char *text = spec->setups.count > 0 ? setup_as_psql(&spec->setups, &spec->variables)
                                        : schema_as_psql(&spec->schema);
    while (*phrases != '\0' && !has_phrase(text, phrases))
        phrases += strlen(phrases) + 1;
    free(text);
    return *phrases != '\0' ? phrases : NULL;
}

/* Lists for first_phrase(). */
#define READS_SQL_FILES "\\i\0\\ir\0\\include\0\\include_relative\0"
#define READS_OTHER_FILES                                                                          \
    "\\copy\0\\!\0`\0\\getenv\0\\lo_import\0\\o\0\\out\0FROM PROGRAM\0FROM '\0pg_read_file\0"      \
    "pg_read_binary_file\0lo_import\0CREATE EXTENSION\0"
#define READS_THE_CLOCK                                                                            \
    "now\0today\0tomorrow\0yesterday\0current_date\0current_timestamp\0localtimestamp\0"           \
    "clock_timestamp\0statement_timestamp\0transaction_timestamp\0"
#define DRAWS_AT_RANDOM                                                                            \
    "random\0random_normal\0gen_random_uuid\0gen_random_bytes\0uuid_generate_v1\0"                 \
    "uuid_generate_v4\0uuidv4\0uuidv7\0array_shuffle\0array_sample\0TABLESAMPLE\0"

bool dataset_spec_mentions(const DatasetSpec *spec, const char *phrase)
{
    char *phrases = mem_alloc(strlen(phrase) + 2, 1);
    memcpy(phrases, phrase, strlen(phrase) + 1);
    const bool found = first_phrase(spec, phrases) != NULL;
    free(phrases);
    return found;
}

bool dataset_spec_may_use(const DatasetSpec *spec, const char *variable)
{
    static const char *const starts[] = {":", ":'", ":\"", ":{?"};
    bool used = first_phrase(spec, READS_SQL_FILES) != NULL;
    for (size_t i = 0; !used && i < COUNT_OF(starts); i++) {
        char *reference = str_format("%s%s", starts[i], variable);
        used = dataset_spec_mentions(spec, reference);
        free(reference);
    }
    return used;
}

bool dataset_spec_is_volatile(const DatasetSpec *spec)
{
    return first_phrase(spec, READS_THE_CLOCK DRAWS_AT_RANDOM) != NULL;
}

bool dataset_spec_is_repeatable(const DatasetSpec *spec)
{
    return first_phrase(spec, READS_SQL_FILES READS_OTHER_FILES READS_THE_CLOCK) == NULL;
}

const char *dataset_spec_outside_effect(const DatasetSpec *spec)
{
    return first_phrase(spec, "\\c\0\\connect\0ALTER SYSTEM\0CREATE DATABASE\0ALTER DATABASE\0"
                              "DROP DATABASE\0CREATE ROLE\0ALTER ROLE\0DROP ROLE\0CREATE USER\0"
                              "ALTER USER\0DROP USER\0CREATE TABLESPACE\0DROP TABLESPACE\0"
                              "TO PROGRAM\0lo_export\0");
}

char *dataset_public_value(const Pair *variable)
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
        char *value = dataset_public_value(variable);
        if (!str_equal(value, variable->value))
            text = redact_whole(text, variable->value, value);
        free(value);
    }
    return text;
}

char *dataset_spec_as_psql(const DatasetSpec *spec)
{
    if (spec->setups.count == 0)
        return public_schema(spec);
    Pairs variables = {0};
    for (size_t i = 0; i < spec->variables.count; i++) {
        char *value = dataset_public_value(&spec->variables.items[i]);
        pairs_set(&variables, spec->variables.items[i].name, value);
        free(value);
    }
    char *text = setup_as_psql(&spec->setups, &variables);
    pairs_free(&variables);
    return text;
}
