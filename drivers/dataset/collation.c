#include "dataset/collation.h"

#include <string.h>

#include "base/mem.h"
#include "dataset/tables_job.h"

#define PATIENCE (120 * NS_PER_S)
#define USUAL_LOCALE "en_US.UTF-8"

/* A database to create, through `conn` or else on `remote`. */
typedef struct {
    const char *name;   /* as SQL */
    const char *dumped; /* what follows that in a dump's CREATE DATABASE, or NULL */
    int32_t major;
    PGconn *conn;
    Remote *remote;
} Database;

static bool wants_linguistic(const DatasetSpec *spec)
{
    return !spec->preparation.frozen && spec->setup != NULL && spec->setup->has_dump;
}

bool collation_matters(const DatasetSpec *spec)
{
    return spec->preparation.locale != NULL || wants_linguistic(spec);
}

/* The value of the first of these options that the dump gives, or NULL. */
static const char *dumped_option(const char *dumped, const char *options)
{
    List names = {0};
    list_add_split(&names, options, " ");
    for (size_t i = 0; dumped != NULL && i < names.count; i++) {
        const char *lead = str_format(" %s = '", names.items[i]);
        const char *at = strstr(dumped, lead);
        if (at != NULL)
            return str_copy_bytes(at + strlen(lead), strcspn(at + strlen(lead), "'"));
    }
    return NULL;
}

static bool is_bytewise(const char *locale)
{
    return str_is_among(locale, "C POSIX PG_UNICODE_FAST") || str_starts_with(locale, "C.");
}

/* ICU takes any name at all, so it gets only one that has the form of a language and a country. */
static const char *icu_name(const char *locale)
{
    const size_t language = strspn(locale, "abcdefghijklmnopqrstuvwxyz");
    const bool fits = language >= 2 && language <= 3 && strchr("_-", locale[language]) != NULL;
    return fits ? str_replaced(str_copy_bytes(locale, strcspn(locale, ".@")), "_", "-") : NULL;
}

/* Adds the ways to get a locale: each a clause of CREATE DATABASE, and its name for the user. */
static void add_ways(Pairs *ways, const char *locale, const char *encoding, int32_t major)
{
    const char *start = str_format("TEMPLATE template0 ENCODING %s", conn_literal(encoding));
    pairs_set(ways,
              str_format("%s LC_COLLATE %s LC_CTYPE %s%s", start, conn_literal(locale),
                         conn_literal(locale), major >= 15 ? " LOCALE_PROVIDER libc" : ""),
              locale);
    const char *icu = icu_name(locale);
    if (icu != NULL && major >= 15)
        pairs_set(ways,
                  str_format("%s LC_COLLATE 'C' LC_CTYPE 'C' LOCALE_PROVIDER icu ICU_LOCALE %s",
                             start, conn_literal(icu)),
                  str_format("%s of ICU", icu));
}

/* Gives the first way that the server takes, or NULL. */
static const Pair *try_ways(const Database *database, const Pairs *ways, Error *err)
{
    for (const Pair *way = ways->items; way < ways->items + ways->count; way++) {
        const char *sql = str_format("CREATE DATABASE %s %s", database->name, way->name);
        if (database->remote != NULL
                ? remote_create_database_as(database->remote, database->name, way->name, err)
                : conn_execute(database->conn, sql, PATIENCE, err))
            return way;
        if (err->kind != ERROR_SQL)
            break;
    }
    return NULL;
}

static bool create(const DatasetSpec *spec, const Database *database, Pairs *facts, Error *err)
{
    const char *chosen = spec->preparation.locale;
    const char *named =
        dumped_option(database->dumped, "ICU_LOCALE BUILTIN_LOCALE LC_COLLATE LOCALE");
    const char *encoding = dumped_option(database->dumped, "ENCODING");
    encoding = encoding != NULL ? encoding : "UTF8";
    const bool linguistic = wants_linguistic(spec) && (named == NULL || !is_bytewise(named));
    Pairs ways = {0};
    if (chosen == NULL && database->dumped != NULL)
        pairs_set(&ways, database->dumped, "");
    if (chosen != NULL || (named != NULL && wants_linguistic(spec)))
        add_ways(&ways, chosen != NULL ? chosen : named, encoding, database->major);
    if (chosen == NULL && linguistic)
        add_ways(&ways, USUAL_LOCALE, encoding, database->major);
    if (chosen == NULL)
        add_ways(&ways, "C", wants_linguistic(spec) ? encoding : "UTF8", database->major);

    const Pair *way = try_ways(database, &ways, err);
    if (way == NULL && chosen != NULL && err->kind == ERROR_SQL)
        return FAIL_HINT(err, ERROR_INPUT, "locale -a lists those that a machine has.",
                         "the server does not have the locale \"%s\"", chosen);
    if (way == NULL)
        return false;
    pairs_set(facts, COLLATION_CLAUSE, way->name);
    if (linguistic && chosen == NULL && str_equal(way->value, "C"))
        pairs_set(facts, COLLATION_LACKING, "yes");
    if (way != ways.items || (chosen == NULL && named == NULL))
        pairs_set(facts, str_format(TABLES_WARNING "locale %zu", facts->count),
                  chosen != NULL || named != NULL
                      ? str_format("the database has the locale %s, as the server refused %s",
                                   way->value, chosen != NULL ? chosen : named)
                      : str_format("the dump names no locale, so its database has %s. --locale "
                                   "gives another",
                                   way->value));
    return true;
}

static const char *clause_of(const Pair *dumped)
{
    return dumped->value + strlen("CREATE DATABASE ") + strlen(dumped->name);
}

bool collation_create_remote(const DatasetSpec *spec, Remote *remote, int32_t major,
                             const char *name, Pairs *facts, Error *err)
{
    const Pairs *dumped = spec->setup != NULL ? &spec->setup->needs.databases : &(Pairs){0};
    const Database database = {name, dumped->count > 0 ? clause_of(dumped->items) : NULL, major,
                               NULL, remote};
    return create(spec, &database, facts, err);
}

bool collation_create_own(const DatasetSpec *spec, const Pairs *endpoint, Pairs *facts, Error *err)
{
    const Pairs *dumped = spec->setup != NULL ? &spec->setup->needs.databases : &(Pairs){0};
    if (dumped->count == 0 && !collation_matters(spec))
        return true;
    Pairs elsewhere = {0};
    pairs_set_all(&elsewhere, endpoint);
    pairs_set(&elsewhere, "dbname", "template1");
    PGconn *conn = conn_open(&elsewhere, PATIENCE, err);
    bool ok = conn != NULL;
    for (size_t i = 0; ok && i < (dumped->count > 0 ? dumped->count : 1); i++) {
        const Pair *own = dumped->count > 0 ? &dumped->items[i] : NULL;
        const Database database = {own != NULL ? own->name : "postgres",
                                   own != NULL ? clause_of(own) : NULL,
                                   PQserverVersion(conn) / 10000, conn, NULL};
        const bool exists = str_equal(database.name, "postgres");
        if (str_equal(database.name, "template1") || (exists && !collation_matters(spec)))
            continue;
        ok = (!exists || conn_execute(conn, "DROP DATABASE postgres", PATIENCE, err)) &&
             create(spec, &database, facts, err);
    }
    PQfinish(conn);
    return ok;
}
