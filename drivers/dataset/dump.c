#include "dataset/dump.h"

#include <string.h>

#include "base/mem.h"
#include "base/text.h"
#include "dataset/psql_reader.h"

#define PATIENCE (120 * NS_PER_S)

#define TITLE "-- PostgreSQL database dump"
#define CLUSTER_TITLE "-- PostgreSQL database cluster dump"
/* Each dump has both, and few other files have either. People take the first one out. */
#define EMPTY_SEARCH_PATH "SELECT pg_catalog.set_config('search_path', '', false);\n"
#define XML_OPTION "SET xmloption = content;\n"

/* `starts` ends with NULL. */
static bool starts_with_any(const char *piece, const char *const *starts)
{
    while (*starts != NULL && !str_starts_with(piece, *starts))
        starts++;
    return *starts != NULL;
}

#define STARTS_WITH_ANY(piece, ...) starts_with_any(piece, (const char *const[]){__VA_ARGS__, NULL})

bool dump_starts_in(const char *head)
{
    return strstr(head, TITLE "\n") != NULL || strstr(head, CLUSTER_TITLE "\n") != NULL ||
           strstr(head, EMPTY_SEARCH_PATH) != NULL || strstr(head, XML_OPTION) != NULL;
}

void dump_follow(DumpPlace *place, const char *piece)
{
    if (str_equal(piece, CLUSTER_TITLE "\n"))
        *place = (DumpPlace){DUMP_CLEANING, true};
    else if (str_equal(piece, TITLE "\n") ||
             (place->part == DUMP_OUTSIDE &&
              (str_equal(piece, EMPTY_SEARCH_PATH) || str_equal(piece, XML_OPTION))))
        place->part = DUMP_CLEANING;
    else if (str_equal(piece,
                       place->of_cluster ? CLUSTER_TITLE " complete\n" : TITLE " complete\n"))
        *place = (DumpPlace){DUMP_OUTSIDE, false};
    else if (place->part == DUMP_CLEANING &&
             STARTS_WITH_ANY(piece, "CREATE ", "COPY ", "INSERT ") &&
             !str_starts_with(piece, "CREATE OR REPLACE VIEW "))
        place->part = DUMP_BODY;
}

bool dump_is_preamble(const char *statement)
{
    return STARTS_WITH_ANY(statement, "SET client_encoding = ", EMPTY_SEARCH_PATH);
}

bool dump_holds_rows(const char *statement)
{
    return STARTS_WITH_ANY(statement, "INSERT INTO ", "SELECT pg_catalog.lowrite(",
                           "SELECT pg_catalog.setval(");
}

/* pg_dump gives a plain name, or one in a connection string that has nothing else. */
static bool names_only_a_database(const char *arguments)
{
    static const char lead[] = "-reuse-previous=on \"dbname=";
    const char *text = str_trimmed(arguments);
    PsqlWord word = {.start = text};
    if (!str_starts_with(text, lead))
        return psql_next_word(&word) && word.start[word.length] == '\0' &&
               strpbrk(text, "=:") == NULL;
    const char *at = text + strlen(lead);
    if (*at++ != '\'')
        return false;
    while (*at != '\0' && *at != '\'' && (*at != '"' || at[1] == '"'))
        at += (*at == '\\' || *at == '"') && at[1] != '\0' ? 2 : 1;
    return str_equal(at, "'\"");
}

bool dump_allows_command(const char *command)
{
    if (strchr(command, '`') != NULL)
        return false;
    if (psql_command_is(command, "c connect"))
        return names_only_a_database(psql_command_arguments(command));
    return command[1] == '\\' || command[1] == '.' ||
           psql_command_is(command,
                           "restrict unrestrict encoding set unset if elif else endif gexec "
                           "gset echo timing i include ir include_relative");
}

static bool is_word(const List *words, size_t index, const char *word)
{
    return index < words->count && str_equal(words->items[index], word);
}

static bool is_privilege(const char *statement)
{
    return STARTS_WITH_ANY(statement, "GRANT ", "REVOKE ", "ALTER DEFAULT PRIVILEGES ");
}

/* The words of a statement that may name a role or a database. pg_dump's keywords are capitals. */
static List words_of_interest(const char *statement)
{
    List words = {0};
    if (is_privilege(statement) ||
        STARTS_WITH_ANY(statement, "ALTER ", "SET SESSION ", "CREATE POLICY ", "CREATE SCHEMA ",
                        "CREATE DATABASE ", "CREATE USER "))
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
    mem_free(name);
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
        for (size_t i = 0;
             i < words.count && !is_word(&words, i, "TABLESPACE") && !is_word(&words, i, ";"); i++)
            text_addf(&sql, "%s ", words.items[i]);
        pairs_set(&needs->databases, words.items[2], text_string(&sql));
        text_free(&sql);
    }
    list_free(&words);
}

static bool is_for_own_cluster(const char *piece)
{
    List words = words_of_interest(piece);
    const bool owner = sets_owner(&words);
    list_free(&words);
    return owner || is_privilege(piece) ||
           STARTS_WITH_ANY(piece, "\\connect ", "ALTER DATABASE ", "ALTER ROLE ",
                           "COMMENT ON DATABASE ", "COMMENT ON EXTENSION ",
                           "SET SESSION AUTHORIZATION ");
}

/* A tablespace is a folder of the machine that was dumped. The last came with 17, at its default.
 */
static bool is_left_out(const char *piece, DumpPart part)
{
    return STARTS_WITH_ANY(piece, "CREATE DATABASE ", "DROP DATABASE ", "CREATE TABLESPACE ",
                           "ALTER TABLESPACE ", "DROP TABLESPACE ", "COMMENT ON TABLESPACE ",
                           "UPDATE pg_catalog.pg_database ",
                           "SET default_tablespace = ", "SET transaction_timeout = 0;") ||
           (is_privilege(piece) && strstr(piece, " ON TABLESPACE ") != NULL) ||
           (part == DUMP_CLEANING && STARTS_WITH_ANY(piece, "DROP EXTENSION ", "DROP ROLE ",
                                                     "SELECT pg_catalog.lo_unlink("));
}

/* The view is a stand-in that breaks a circle of dependencies, and is dropped next. */
static bool cleans(const char *piece)
{
    return str_ends_with(piece, ";\n") &&
           (STARTS_WITH_ANY(piece, "DROP ", "CREATE OR REPLACE VIEW ") ||
            (str_starts_with(piece, "ALTER ") && strstr(piece, " DROP ") != NULL));
}

const char *dump_adapt(const char *piece, DumpPart part, bool own_cluster)
{
    if (part == DUMP_OUTSIDE)
        return piece;
    if (is_left_out(piece, part))
        return "";
    if (part == DUMP_CLEANING && cleans(piece))
        return str_format("DO $clean$BEGIN %.*s EXCEPTION WHEN undefined_table OR undefined_object "
                          "OR undefined_function OR undefined_column OR invalid_schema_name THEN "
                          "NULL; END$clean$;\n",
                          (int)strlen(piece) - 1, piece);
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
        mem_free(literal);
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

bool dump_prepare(PGconn *conn, const DumpNeeds *needs, Error *err)
{
    return for_roles(conn, &needs->roles, "CREATE ROLE %I SUPERUSER",
                     "name NOT IN (SELECT rolname FROM pg_roles)", err);
}

bool dump_finish(PGconn *conn, const DumpNeeds *needs, Error *err)
{
    return for_roles(conn, &needs->roles, "ALTER ROLE %I NOSUPERUSER",
                     "name NOT IN (session_user, 'postgres')", err);
}
