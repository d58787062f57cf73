#include "replay/logged_statement.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/digest.h"
#include "base/mem.h"

#define LONGEST_LIMIT 4 /* digits, of one that is part of the shape */

/* A statement that starts with none of these is DDL or maintenance. */
static const struct {
    const char *verbs;
    Omission omission;
} verbs[] = {
    {"select insert update delete merge with values table call ( begin start commit end rollback "
     "abort savepoint release lock notify declare fetch move close",
     OMISSION_NONE},
    {"set reset show discard deallocate listen unlisten", OMISSION_SESSION},
    {"copy", OMISSION_COPY},
    {"prepare execute", OMISSION_EXECUTE},
};

/* A replay must not end sessions, drop slots or hold a lock past its transaction. */
static bool administers(const Word *word)
{
    static const char *const starts[] = {"pg_", "dblink", "lo_export", "lo_import",
                                         "information_schema"};
    static const char *const harmless[] = {"pg_catalog", "pg_advisory_xact", "pg_try_advisory_xact",
                                           "pg_notify",  "pg_typeof",        "pg_sleep"};
    const char *name = word->text + (word->kind == WORD_QUOTED_NAME);
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        found = found || strncasecmp(name, starts[i], strlen(starts[i])) == 0;
    for (size_t i = 0; found && i < COUNT_OF(harmless); i++)
        found = strncasecmp(name, harmless[i], strlen(harmless[i])) != 0;
    return found;
}

static void note_verb(LoggedStatement *statement, const Word *verb)
{
    size_t row = 0;
    while (row < COUNT_OF(verbs) && !word_is(verb, verbs[row].verbs))
        row++;
    const Omission omission = row < COUNT_OF(verbs) ? verbs[row].omission : OMISSION_UTILITY;
    /* SET is part of a transaction's work when it comes with that. */
    const bool alone = verb == statement->words.items;
    if (omission > OMISSION_SESSION || statement->omission == OMISSION_SESSION || alone)
        statement->omission =
            statement->omission > OMISSION_SESSION ? statement->omission : omission;

    if (word_is(verb, "begin start"))
        statement->change = BLOCK_BEGUN;
    else if (word_is(verb, "commit end rollback abort") && !word_is(verb + 1, "to") &&
             !(verb[1].kind != WORD_END && word_is(verb + 2, "to")))
        statement->change = BLOCK_ENDED;
}

static void classify(LoggedStatement *statement)
{
    const Word *first = statement->words.items;
    statement->omission = first->kind == WORD_END ? OMISSION_SESSION : OMISSION_NONE;
    statement->change = BLOCK_KEPT;
    statement->begins = word_is(first, "begin start");
    for (const Word *at = first; at->kind != WORD_END; at++) {
        if ((at == first || word_is(at - 1, ";")) && !word_is(at, ";"))
            note_verb(statement, at);
        const bool named = at->kind == WORD_NAME || at->kind == WORD_QUOTED_NAME;
        if (named && statement->omission <= OMISSION_SESSION && administers(at))
            statement->omission = OMISSION_ADMINISTRATION;
        if (at->kind == WORD_PARAMETER && statement->omission <= OMISSION_SESSION &&
            strtoul(at->text + 1, NULL, 10) - 1 >= (unsigned long)statement->bound_count)
            statement->omission = OMISSION_PARAMETERS;
    }
    if (statement->words.unfinished || strchr(statement->sql, SHAPE_HOLE) != NULL)
        statement->omission = OMISSION_INCOMPLETE;
}

/* Gives what follows a value such as 'it''s' or NULL, or NULL if it is not whole. */
static const char *read_parameter(const char *at, Text *values)
{
    const bool null = str_starts_with(at, "NULL");
    text_add_char(values, null ? LOGGED_NULL : LOGGED_TEXT);
    const char *end = null ? at + strlen("NULL") : NULL;
    for (const char *quote; end == NULL && *at == '\'' && (quote = strchr(++at, '\'')) != NULL;
         at = quote + 1) {
        text_add_bytes(values, at, (size_t)(quote - at) + (quote[1] == '\''));
        end = quote[1] != '\'' ? quote + 1 : NULL;
    }
    text_add_char(values, '\0');
    return end;
}

/* From "parameters: $1 = '7', $2 = NULL", which has a capital from release 17. */
static void read_parameters(LoggedStatement *statement, const char *detail)
{
    static const char lead[] = "parameters: ";
    const char *at = strncasecmp(detail, lead, strlen(lead)) == 0 ? detail + strlen(lead) : NULL;
    while (at != NULL && *at == '$' && (at = strstr(at, " = ")) != NULL) {
        const size_t before = statement->values.length;
        at = read_parameter(at + strlen(" = "), &statement->values);
        statement->bound_count += at != NULL;
        statement->values.length = at != NULL ? statement->values.length : before;
        at = at != NULL && str_starts_with(at, ", ") ? at + 2 : NULL;
    }
}

static bool has_parameter(const Word *first, const Word *last)
{
    while (first < last && first->kind != WORD_PARAMETER)
        first++;
    return first < last;
}

/* Of a savepoint or a cursor. Some drivers make up another for each transaction. */
static bool is_own_name(const Word *first, const Word *at)
{
    const bool last = at[1].kind == WORD_END || word_is(at + 1, ";");
    if (at == first || (at->kind != WORD_NAME && at->kind != WORD_QUOTED_NAME))
        return false;
    if (word_is(first, "declare"))
        return at == first + 1;
    return last && (word_is(at - 1, "savepoint") || word_is(first, "release fetch move close") ||
                    (word_is(first, "rollback") && word_is(at - 1, "to")));
}

/* The last word of the value that starts here, or NULL. A list is one value, whatever its length.
 */
static const Word *value_end(const Word *first, const Word *at, bool in_order)
{
    if (at > first && word_is(at - 1, "values") && word_is(at, "(")) {
        const Word *last = word_closing(at);
        while (last->kind != WORD_END && word_is(last + 1, ",") && word_is(last + 2, "("))
            last = word_closing(last + 2);
        return last->kind != WORD_END && !has_parameter(at, last) ? last : NULL;
    }
    if (is_own_name(first, at))
        return at;
    if (!word_is_constant(at))
        return NULL;
    if (at > first + 1 && word_is(at - 1, "( [") && word_is(at - 2, "in array") &&
        !has_parameter(at, word_closing(at - 1)))
        return word_closing(at - 1) - 1;
    const bool of_shape = at > first && at->kind == WORD_NUMBER && at->length <= LONGEST_LIMIT &&
                          (word_is(at - 1, "limit by") || (in_order && word_is(at - 1, ",")));
    return of_shape ? NULL : at;
}

static void add_hole(LoggedStatement *statement, const Word *first, const Word *last)
{
    const size_t length = (size_t)(last->text - first->text) + last->length;
    Text *shape = &statement->shape;
    /* A value may start with a minus, and two of those would start a comment. */
    if (shape->length > 0 && shape->data[shape->length - 1] == '-')
        text_add_char(shape, ' ');
    text_add_char(shape, SHAPE_HOLE);
    if (str_is_name_char(first->text[length]))
        text_add_char(shape, ' ');
    text_add_char(&statement->values, LOGGED_TEXT);
    text_add_bytes(&statement->values, first->text, length);
    text_add_char(&statement->values, '\0');
    statement->pasted_count++;
    /* A named statement is prepared once, with the constants that it has then. */
    statement->digest = digest_bytes(digest_int(statement->digest, SHAPE_HOLE), first->text,
                                     statement->protocol == PROTOCOL_PREPARED ? length : 0);
}

static void add_word(LoggedStatement *statement, const Word *word)
{
    /* As a script writes them, so that neither ends a command or names a variable. */
    if (word->kind == WORD_SIGN && word->length == 1 && strchr(";:", word->text[0]) != NULL)
        text_add(&statement->shape, word->text[0] == ';' ? " \\; " : " : ");
    else
        text_add_bytes(&statement->shape, word->text, word->length);
    for (size_t i = 0; i < word->length; i++) {
        const char folded =
            (char)(word->kind == WORD_NAME ? tolower((unsigned char)word->text[i]) : word->text[i]);
        statement->digest = digest_bytes(statement->digest, &folded, 1);
    }
    statement->digest = digest_string(statement->digest, "");
}

static void make_shape(LoggedStatement *statement)
{
    const Word *first = statement->words.items;
    const Word *end = first + statement->words.count;
    while (end > first && word_is(end - 1, ";"))
        end--;
    statement->digest =
        digest_int(digest_int(DIGEST_START, statement->protocol), statement->bound_count);
    bool in_order = false; /* among the positions of an ORDER BY or a GROUP BY */
    for (const Word *at = first; at < end; at++) {
        if (at->spaced && at > first)
            text_add_char(&statement->shape, ' ');
        const Word *last = value_end(first, at, in_order);
        in_order =
            word_is(at, "by") || (in_order && !word_is(at, "( ) limit offset having select"));
        if (last != NULL)
            add_hole(statement, at, last);
        else
            add_word(statement, at);
        at = last != NULL ? last : at;
    }
}

/* The message is "statement: SQL" or "execute NAME: SQL", and may follow a duration. */
static bool find_sql(LoggedStatement *statement, const char *message)
{
    statement->ms = NAN;
    if (str_starts_with(message, "duration: ")) {
        char *unit = NULL;
        statement->ms = strtod(message + strlen("duration: "), &unit);
        message = str_starts_with(unit, " ms  ") ? unit + strlen(" ms  ") : "";
    }
    const char *colon = strstr(message, ": ");
    statement->sql = colon != NULL ? colon + 2 : "";
    statement->protocol = str_starts_with(message, "statement: ")         ? PROTOCOL_SIMPLE
                          : str_starts_with(message, "execute <unnamed>") ? PROTOCOL_EXTENDED
                                                                          : PROTOCOL_PREPARED;
    return statement->protocol == PROTOCOL_SIMPLE ||
           (colon != NULL && str_starts_with(message, "execute ") &&
            !str_starts_with(message, "execute fetch from "));
}

bool logged_statement_read(LoggedStatement *statement, const LogEntry *entry)
{
    if (!str_equal(log_entry_field(entry, FIELD_SEVERITY), "LOG") ||
        !find_sql(statement, log_entry_field(entry, FIELD_MESSAGE)))
        return false;
    text_clear(&statement->shape);
    text_clear(&statement->values);
    statement->bound_count = statement->pasted_count = 0;
    if (statement->protocol != PROTOCOL_SIMPLE)
        read_parameters(statement, log_entry_field(entry, FIELD_DETAIL));
    words_split(&statement->words, statement->sql, false);
    classify(statement);
    make_shape(statement);
    return true;
}
