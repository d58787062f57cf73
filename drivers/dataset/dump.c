#include "dataset/dump.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "dataset/psql_reader.h"

#define PATIENCE (120 * NS_PER_S)
#define TAR_MAGIC_AT 257

bool dump_check_format(const char *path, const char *head, size_t length, Error *err)
{
    static const char *const compressed[] = {"\x1F\x8B", "\x28\xB5\x2F\xFD", "\x04\x22\x4D\x18",
                                             "\xFD\x37zXZ", "BZh9"};
    if (str_starts_with(head, "PGDMP") ||
        (length > TAR_MAGIC_AT && str_starts_with(head + TAR_MAGIC_AT, "ustar") &&
         str_equal(head, "toc.dat")))
        return FAIL_HINT(err, ERROR_INPUT, "Turn it into SQL with pg_restore -f dump.sql FILE.",
                         "\"%s\" is an archive of pg_dump, and a setup must be plain SQL", path);
    for (size_t i = 0; i < COUNT_OF(compressed); i++) {
        if (str_starts_with(head, compressed[i]))
            return FAIL_HINT(err, ERROR_INPUT, "Unpack it first.",
                             "\"%s\" is compressed, and a setup must be plain SQL", path);
    }
    return true;
}

static bool is_word(const List *words, size_t index, const char *word)
{
    return index < words->count && str_equal(words->items[index], word);
}

static bool is_privilege(const char *statement)
{
    return str_starts_with(statement, "GRANT ") || str_starts_with(statement, "REVOKE ") ||
           str_starts_with(statement, "ALTER DEFAULT PRIVILEGES ");
}

/* The words of a statement that may name a role or a database. pg_dump's keywords are capitals. */
static List words_of_interest(const char *statement)
{
    static const char *const starts[] = {"ALTER ",         "SET SESSION ",     "CREATE POLICY ",
                                         "CREATE SCHEMA ", "CREATE DATABASE ", "CREATE USER "};
    bool wanted = is_privilege(statement);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        wanted = wanted || str_starts_with(statement, starts[i]);
    List words = {0};
    if (wanted)
        psql_split_words(statement, &words);
    return words;
}

static bool sets_owner(const List *words)
{
    return words->count > 4 && is_word(words, words->count - 4, "OWNER") &&
           is_word(words, words->count - 3, "TO");
}

static bool roles_follow(const char *statement, const List *words, size_t index)
{
    const char *word = words->items[index];
    if (is_privilege(statement))
        return str_has_word("to from role by", word) && word[0] < 'a';
    if (str_starts_with(statement, "CREATE POLICY "))
        return str_equal(word, "TO");
    if (str_starts_with(statement, "CREATE USER MAPPING "))
        return str_equal(word, "FOR");
    return str_equal(word, "AUTHORIZATION") || (index == 1 && str_equal(word, "ROLE")) ||
           (sets_owner(words) && index + 3 == words->count);
}

static void note_role(const char *word, List *roles)
{
    char *name = psql_unquoted(word);
    if (!str_equal(word, "DEFAULT") && !str_equal(word, "PUBLIC") && !str_equal(name, "public") &&
        !str_starts_with(name, "pg_"))
        list_add_once(roles, name);
    free(name);
}

void dump_note_needs(const char *statement, DumpNeeds *needs)
{
    List words = words_of_interest(statement);
    const bool policy = str_starts_with(statement, "CREATE POLICY ");
    for (size_t i = 0; i + 1 < words.count && !(policy && is_word(&words, i, "(")); i++) {
        for (bool more = roles_follow(statement, &words, i); more && i + 1 < words.count;) {
            note_role(words.items[++i], &needs->roles);
            more = is_word(&words, i + 1, ",");
            i += more;
        }
    }
    if (str_starts_with(statement, "CREATE DATABASE ") && words.count > 2) {
        Text sql = {0};
        for (size_t i = 0; i < words.count && !is_word(&words, i, "TABLESPACE"); i++)
            text_addf(&sql, "%s ", words.items[i]);
        pairs_set(&needs->databases, words.items[2], text_string(&sql));
        text_free(&sql);
    }
    list_free(&words);
}

void dump_needs_free(DumpNeeds *needs)
{
    list_free(&needs->roles);
    pairs_free(&needs->databases);
}

static bool is_for_own_cluster(const char *piece)
{
    static const char *const starts[] = {
        "\\connect ",           "ALTER DATABASE ",       "ALTER ROLE ",
        "COMMENT ON DATABASE ", "COMMENT ON EXTENSION ", "SET SESSION AUTHORIZATION "};
    List words = words_of_interest(piece);
    bool found = is_privilege(piece) || sets_owner(&words);
    list_free(&words);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        found = found || str_starts_with(piece, starts[i]);
    return found;
}

const char *dump_adapt(const char *piece, bool own_cluster)
{
    /* The last is a setting that came with 17, at its default. */
    static const char *const left_out[] = {
        "CREATE DATABASE ", "DROP DATABASE ",
        "SET default_tablespace = ", "SET transaction_timeout = 0;"};
    for (size_t i = 0; i < COUNT_OF(left_out); i++) {
        if (str_starts_with(piece, left_out[i]))
            return "";
    }
    if (str_equal(piece, "SET default_table_access_method = heap;\n")) /* which 11 lacks */
        return "SELECT pg_catalog.set_config(name, 'heap', false) FROM pg_catalog.pg_settings "
               "WHERE name = 'default_table_access_method';\n";
    return !own_cluster && is_for_own_cluster(piece) ? "" : piece;
}

/* `command` has a %I for the name, and `condition` may use `name`. */
static bool for_roles(PGconn *conn, const List *roles, const char *command, const char *condition,
                      Error *err)
{
    Text sql = {0};
    text_addf(&sql, "SELECT format('%s', name), '' FROM unnest(ARRAY[", command);
    for (size_t i = 0; i < roles->count; i++) {
        char *literal = conn_literal(roles->items[i]);
        text_addf(&sql, "%s%s", i > 0 ? ", " : "", literal);
        free(literal);
    }
    text_addf(&sql, "]::text[]) AS name WHERE %s", condition);
    Pairs commands = {0};
    bool ok = conn_pairs(conn, text_string(&sql), PATIENCE, &commands, err);
    for (size_t i = 0; ok && i < commands.count; i++)
        ok = conn_execute(conn, commands.items[i].name, PATIENCE, err);
    pairs_free(&commands);
    text_free(&sql);
    return ok;
}

static bool create_database(PGconn *conn, const Pair *database, List *warnings, Error *err)
{
    if (str_equal(database->name, "postgres") || conn_execute(conn, database->value, PATIENCE, err))
        return true;
    if (err->kind != ERROR_SQL)
        return false;
    list_add_owned(warnings, str_format("the dump's database %s has the C locale and UTF8 here, as "
                                        "the server refused its own: %s",
                                        database->name, err->message));
    char *sql = str_format("CREATE DATABASE %s", database->name);
    const bool ok = conn_execute(conn, sql, PATIENCE, err);
    free(sql);
    return ok;
}

bool dump_prepare(PGconn *conn, const DumpNeeds *needs, List *warnings, Error *err)
{
    bool ok = for_roles(conn, &needs->roles, "CREATE ROLE %I SUPERUSER",
                        "name NOT IN (SELECT rolname FROM pg_roles)", err);
    for (size_t i = 0; ok && i < needs->databases.count; i++)
        ok = create_database(conn, &needs->databases.items[i], warnings, err);
    return ok;
}

bool dump_finish(PGconn *conn, const DumpNeeds *needs, Error *err)
{
    return for_roles(conn, &needs->roles, "ALTER ROLE %I NOSUPERUSER",
                     "name NOT IN (session_user, 'postgres')", err);
}
