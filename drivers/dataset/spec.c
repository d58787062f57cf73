#include "dataset/spec.h"

#include <string.h>
#include <strings.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/privacy.h"
#include "dataset/outside.h"

#define MOST_PARTS_WITHOUT_HIDING 1000

DatasetSpec *dataset_spec_from_schema(const char *path, const char *description, int32_t parts,
                                      const Pairs *variables, Error *err)
{
    DatasetSpec *spec = mem_alloc(1, sizeof *spec);
    spec->description = str_copy(description);
    spec->parts = parts;
    spec->schema_path = str_copy(path);
    pairs_set_all(&spec->variables, variables);
    if (!schema_load(&spec->schema, path, variables, err))
        return NULL;
    char *text = schema_as_psql(&spec->schema);
    const char *keys = spec->schema.keys_query;
    spec->digest = digest_string(digest_string(DIGEST_START, text), keys != NULL ? keys : "");
    spec->digest = digest_int(spec->digest, parts);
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
    made->setup = spec->setup;
    made->allowed_outside = spec->allowed_outside;
    made->preparation = spec->preparation;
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
    const DatasetSpec read = {.setups = *paths, .setup = setup_read(paths, &(List){0}, err)};
    return read.setup != NULL ? dataset_spec_with_variables(&read, parts, variables) : NULL;
}

DatasetSpec *dataset_spec_from_design(const DatasetSpec *base, const Design *design, Error *err)
{
    DatasetSpec *spec = dataset_spec_with_variables(base, design->parts, &base->variables);
    if (!design_queries(design, &spec->design, err))
        return NULL;
    spec->description = str_format("%s:%s-%s-%d%s", design->keys->table, design->keys->column,
                                   design->parts > 0 ? design->scheme : "plain", design->parts,
                                   design->unlogged ? "-unlogged" : "");
    spec->base = base;
    spec->dated = design->interval != NULL;
    spec->digest = digest_string(spec->digest, list_join(&spec->design, ""));
    return spec;
}

/* Where the words of `phrase` end if they start at `at`, in any case and with any spacing. */
static const char *phrase_end(const char *at, const char *phrase)
{
    for (; *phrase != '\0'; phrase++) {
        const size_t step =
            *phrase == ' ' ? strspn(at, " \t\n") : (size_t)(strncasecmp(at, phrase, 1) == 0);
        if (step == 0)
            return NULL;
        at += step;
    }
    return str_is_name_char(phrase[-1]) && str_is_name_char(*at) ? NULL : at;
}

/* A USER MAPPING belongs to its database, and is no USER. */
static bool has_phrase(const char *text, const char *phrase)
{
    for (const char *start = text; *start != '\0'; start++) {
        if (start > text && str_is_name_char(phrase[0]) && str_is_name_char(start[-1]))
            continue;
        const char *end = phrase_end(start, phrase);
        if (end != NULL && phrase_end(end, " MAPPING FOR") == NULL &&
            phrase_end(end, " MAPPING IF") == NULL)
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

/* What psql is given before a setup's files, or the whole of a schema. */
static const char *own_text(const DatasetSpec *spec)
{
    Text variables = {0};
    add_variables(&variables, &spec->variables);
    return spec->setup != NULL ? text_take(&variables) : schema_as_psql(&spec->schema);
}

static const char *files_text(const DatasetSpec *spec)
{
    return spec->setup != NULL ? text_string(&spec->setup->sql) : "";
}

static const char *first_phrase(const DatasetSpec *spec, const char *phrases)
{
    const char *own = own_text(spec);
    const char *files = files_text(spec);
    while (*phrases != '\0' && !has_phrase(own, phrases) && !has_phrase(files, phrases))
        phrases += strlen(phrases) + 1;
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
    return first_phrase(spec, phrases) != NULL;
}

bool dataset_spec_may_use(const DatasetSpec *spec, const char *variable)
{
    static const char *const starts[] = {":", ":'", ":\"", ":{?"};
    bool used = first_phrase(spec, READS_SQL_FILES) != NULL;
    for (size_t i = 0; !used && i < COUNT_OF(starts); i++) {
        char *reference = str_format("%s%s", starts[i], variable);
        used = dataset_spec_mentions(spec, reference);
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

const char *dataset_spec_unread_sql(const DatasetSpec *spec)
{
    return spec->setup != NULL
               ? first_phrase(spec, "pg_restore\0\\! psql\0| psql\0/psql\0" READS_SQL_FILES)
               : NULL;
}

/* Every dump has that line, even one that has lost its comments, as some tools write them. */
bool dataset_spec_may_load_dump(const DatasetSpec *spec)
{
    return spec->setup != NULL &&
           (spec->setup->only_dumps ||
            dataset_spec_mentions(spec, "SET check_function_bodies = false") ||
            dataset_spec_unread_sql(spec) != NULL);
}

static bool check_ways_out(const DatasetSpec *spec, Error *err)
{
    return outside_check_dump((spec->base != NULL ? spec->base : spec)->description,
                              str_format("%s%s", own_text(spec), files_text(spec)),
                              &spec->allowed_outside, err);
}

bool dataset_spec_check_unconfined(const DatasetSpec *spec, Error *err)
{
    return !dataset_spec_may_load_dump(spec) || check_ways_out(spec, err);
}

/* What it does outside its own database, such as "ALTER SYSTEM", or NULL. */
static const char *outside_effect(const DatasetSpec *spec)
{
    if (spec->setup != NULL && spec->setup->of_cluster)
        return "the roles and databases of pg_dumpall";
    return first_phrase(spec, "CREATE GROUP\0ALTER GROUP\0DROP GROUP\0REASSIGN OWNED\0DROP OWNED\0"
                              "ALTER TABLESPACE\0"
                              "\\c\0\\connect\0ALTER SYSTEM\0CREATE DATABASE\0ALTER DATABASE\0"
                              "DROP DATABASE\0CREATE ROLE\0ALTER ROLE\0DROP ROLE\0CREATE USER\0"
                              "ALTER USER\0DROP USER\0CREATE TABLESPACE\0DROP TABLESPACE\0"
                              "dropdb\0dropuser\0");
}

bool dataset_spec_check_for_running_server(const DatasetSpec *spec, Error *err)
{
    const char *effect = outside_effect(spec);
    if (effect == NULL)
        return first_phrase(spec, "TO PROGRAM\0lo_export\0USER MAPPING\0") != NULL
                   ? check_ways_out(spec, err)
                   : dataset_spec_check_unconfined(spec, err);
    return FAIL_HINT(err, ERROR_INPUT,
                     "On a running server partbench stays inside its own database. Take that out, "
                     "or give the build as a path.",
                     "%s uses %s", (spec->base != NULL ? spec->base : spec)->description, effect);
}

char *dataset_public_value(const Pair *variable)
{
    char *whole = str_format("%s=%s", variable->name, variable->value);
    char *clean = privacy_scrub(whole);
    const size_t lead = strlen(variable->name) + 1;
    return strncmp(clean, whole, lead) == 0 ? str_copy(clean + lead)
                                            : privacy_scrub(variable->value);
}
