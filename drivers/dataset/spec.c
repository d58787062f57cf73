#include "dataset/spec.h"

#include <string.h>
#include <strings.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/privacy.h"
#include "base/redact.h"

#define MOST_PARTS_WITHOUT_HIDING 1000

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

void dataset_spec_allow_hiding(DatasetSpec *spec)
{
    spec->hides_partitions = spec->schema.disjoint && spec->parts > MOST_PARTS_WITHOUT_HIDING;
}

DatasetSpec *dataset_spec_with_variables(const DatasetSpec *spec, int32_t parts,
                                         const Pairs *variables)
{
    DatasetSpec *made = mem_alloc(1, sizeof *made);
    made->description = str_copy(path_name(spec->setups.items[0]));
    made->parts = parts;
    list_add_all(&made->setups, &spec->setups);
    made->setup = setup_hold(spec->setup);
    made->digest = spec->setup->digest;
    for (size_t i = 0; i < variables->count; i++) {
        const Pair *variable = &variables->items[i];
        pairs_set(&made->variables, variable->name, variable->value);
        made->digest = digest_string(digest_string(made->digest, variable->name), variable->value);
    }
    return made;
}

DatasetSpec *dataset_spec_from_setups(const List *paths, int32_t parts, const Pairs *variables,
                                      Error *err)
{
    const DatasetSpec read = {.setups = *paths, .setup = setup_read(paths, err)};
    DatasetSpec *spec =
        read.setup != NULL ? dataset_spec_with_variables(&read, parts, variables) : NULL;
    setup_release(read.setup);
    return spec;
}

DatasetSpec *dataset_spec_from_design(const DatasetSpec *base, const Design *design, Error *err)
{
    char *query = design_query(design, err);
    if (query == NULL)
        return NULL;
    DatasetSpec *spec = dataset_spec_with_variables(base, design->parts, &base->variables);
    free(spec->description);
    spec->description =
        str_format("%s-%s-%d%s", design->target, design->parts > 0 ? design->scheme : "plain",
                   design->parts, design->unlogged ? "-unlogged" : "");
    spec->base = base;
    spec->design = query;
    spec->digest = digest_string(spec->digest, query);
    return spec;
}

void dataset_spec_free(DatasetSpec *spec)
{
    if (spec == NULL)
        return;
    schema_free(&spec->schema);
    pairs_free(&spec->variables);
    free(spec->description);
    list_free(&spec->setups);
    setup_release(spec->setup);
    free(spec->design);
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

static void add_variables(Text *text, const Pairs *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        text_addf(text, "\\set %s ", variables->items[i].name);
        setup_add_psql_word(text, variables->items[i].value);
        text_add_char(text, '\n');
    }
}

static const char *first_phrase(const DatasetSpec *spec, const char *phrases)
{
    Text variables = {0};
    add_variables(&variables, &spec->variables);
    char *own = spec->setup != NULL ? text_take(&variables) : schema_as_psql(&spec->schema);
    const char *files = spec->setup != NULL ? text_string(&spec->setup->sql) : "";
    while (*phrases != '\0' && !has_phrase(own, phrases) && !has_phrase(files, phrases))
        phrases += strlen(phrases) + 1;
    text_free(&variables);
    free(own);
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

/* A dump spells out every value, so the now() in a default or a function is never called. */
static bool computes_rows(const DatasetSpec *spec)
{
    return spec->setup == NULL || !spec->setup->only_dumps ||
           dataset_spec_mentions(spec, "REFRESH MATERIALIZED VIEW");
}

bool dataset_spec_is_volatile(const DatasetSpec *spec)
{
    return computes_rows(spec) && first_phrase(spec, READS_THE_CLOCK DRAWS_AT_RANDOM) != NULL;
}

bool dataset_spec_is_repeatable(const DatasetSpec *spec)
{
    return first_phrase(spec, READS_SQL_FILES READS_OTHER_FILES) == NULL &&
           !(computes_rows(spec) && first_phrase(spec, READS_THE_CLOCK) != NULL);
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

char *dataset_spec_as_psql(const DatasetSpec *spec, const SetupCopy *copy, const char *ddl)
{
    if (spec->setup == NULL)
        return public_schema(spec);
    Pairs variables = {0};
    for (size_t i = 0; i < spec->variables.count; i++) {
        char *value = dataset_public_value(&spec->variables.items[i]);
        pairs_set(&variables, spec->variables.items[i].name, value);
        free(value);
    }
    Text text = {0};
    add_variables(&text, &variables);
    for (size_t i = 0; i < spec->setup->count; i++) {
        char *name = setup_copy_name(spec->setup, copy, i);
        if (spec->setup->files[i].given)
            text_addf(&text, "\\ir %s\nRESET ALL;\n", name);
        free(name);
    }
    if (spec->design != NULL) {
        char *steps = ddl != NULL ? str_copy(ddl) : design_as_psql(spec->design);
        text_addf(&text, "\n%s", steps);
        free(steps);
    }
    pairs_free(&variables);
    return text_take(&text);
}
