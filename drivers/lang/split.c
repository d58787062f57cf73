#include "lang/split.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "lang/names.h"

/* The body of CREATE FUNCTION ... BEGIN ATOMIC has semicolons that do not end the command. */
typedef enum { HEAD_START, HEAD_CREATE, HEAD_OR, HEAD_REPLACE, HEAD_ROUTINE, HEAD_OTHER } Head;

typedef struct {
    const Source *source;
    size_t at;
    SqlText *sql;
    Error *err;
    size_t parentheses;
    size_t first_parenthesis_at;
    Head head;
    size_t blocks;
    bool takes_parameters; /* PREPARE, or EXPLAIN (GENERIC_PLAN) */
} Scanner;

static bool is_comment(const char *text)
{
    return text[0] == '-' && text[1] == '-';
}

size_t split_skip_blanks(const char *script, size_t at)
{
    for (;;) {
        if (is_comment(script + at))
            at += strcspn(script + at, "\n");
        else if (isspace((unsigned char)script[at]))
            at++;
        else
            return at;
    }
}

bool split_at_command(const char *text)
{
    return text[0] == '\\' && text[1] != ';' && text[1] != ':';
}

static void copy(Scanner *scanner, size_t length, Within within)
{
    SqlText *sql = scanner->sql;
    const char *text = scanner->source->text + scanner->at;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == ':')
            *MEM_PUSH(sql->colons, sql->colon_count) =
                (Colon){sql->text.length + i, scanner->at + i, within};
    }
    text_add_bytes(&sql->text, text, length);
    scanner->at += length;
}

/* Each of the three lengths below is 0 when the thing is never closed. */
static size_t block_comment_length(const char *text)
{
    size_t depth = 0;
    for (size_t i = 0; text[i] != '\0'; i++) {
        if (text[i] == '/' && text[i + 1] == '*') {
            depth++;
            i++;
        } else if (text[i] == '*' && text[i + 1] == '/') {
            if (--depth == 0)
                return i + 2;
            i++;
        }
    }
    return 0;
}

/* Of E'...', which a doubled quote, or another quote on a later line, carries on. */
static size_t escape_string_length(const char *text)
{
    for (size_t i = 2; text[i] != '\0'; i++) {
        if (text[i] == '\\' && text[i + 1] != '\0') {
            i++;
        } else if (text[i] == '\'') {
            const size_t next = split_skip_blanks(text, i + 1);
            if (text[next] != '\'' || (next > i + 1 && memchr(text + i, '\n', next - i) == NULL))
                return i + 1;
            i = next;
        }
    }
    return 0;
}

/* Of text that ends with the same `mark` bytes that it starts with. */
static size_t quoted_length(const char *text, size_t mark)
{
    for (const char *at = strchr(text + mark, text[0]); at != NULL; at = strchr(at + 1, text[0])) {
        if (strncmp(at, text, mark) == 0)
            return (size_t)(at - text) + mark;
    }
    return 0;
}

static bool copy_closed(Scanner *scanner, size_t length, Within within)
{
    if (length == 0)
        return FAIL_AT(scanner->source, scanner->at, scanner->err, NULL, "this %s is never closed",
                       within == WITHIN_COMMENT ? "comment" : "quote");
    copy(scanner, length, within);
    return true;
}

static Head next_head(Head head, const char *word, size_t length)
{
    if (head == HEAD_START && name_is_keyword(word, length, "create"))
        return HEAD_CREATE;
    if (head == HEAD_CREATE && name_is_keyword(word, length, "or"))
        return HEAD_OR;
    if (head == HEAD_OR && name_is_keyword(word, length, "replace"))
        return HEAD_REPLACE;
    if ((head == HEAD_CREATE || head == HEAD_REPLACE) &&
        (name_is_keyword(word, length, "function") || name_is_keyword(word, length, "procedure")))
        return HEAD_ROUTINE;
    return HEAD_OTHER;
}

static void copy_word(Scanner *scanner, const char *word)
{
    size_t length = 0;
    while (str_is_name_char(word[length]) || word[length] == '$')
        length++;
    if ((scanner->head == HEAD_START && name_is_keyword(word, length, "prepare")) ||
        name_is_keyword(word, length, "generic_plan"))
        scanner->takes_parameters = true;
    if (scanner->head != HEAD_ROUTINE) {
        scanner->head = next_head(scanner->head, word, length);
    } else if (scanner->parentheses == 0) {
        if (name_is_keyword(word, length, "begin") ||
            (scanner->blocks > 0 && name_is_keyword(word, length, "case")))
            scanner->blocks++;
        else if (scanner->blocks > 0 && name_is_keyword(word, length, "end"))
            scanner->blocks--;
    }
    copy(scanner, length, WITHIN_CODE);
}

static void copy_colon(Scanner *scanner, const char *text)
{
    /* psql's test for a variable. pgbench shares psql's scanner, which there always says no. */
    const size_t tested = strncmp(text, ":{?", 3) == 0 ? name_span(text + 3) : 0;
    if (tested > 0 && text[3 + tested] == '}') {
        text_add(&scanner->sql->text, "FALSE");
        scanner->at += tested + 4;
    } else {
        copy(scanner, text[1] == ':' ? 2 : 1 + name_span(text + 1), WITHIN_CODE);
    }
}

static void note_parameter(const Scanner *scanner, const char *digits)
{
    const int64_t number = strtoll(digits, NULL, 10);
    if (scanner->head != HEAD_ROUTINE && !scanner->takes_parameters &&
        number > scanner->sql->parameter) {
        scanner->sql->parameter = number;
        scanner->sql->parameter_at = scanner->at;
    }
}

static bool copy_code(Scanner *scanner, const char *text)
{
    if (!scanner->sql->has_code) {
        scanner->sql->has_code = true;
        scanner->sql->code_at = scanner->sql->text.length;
        scanner->sql->code_source_at = scanner->at;
    }
    if (text[0] == '\'' || text[0] == '"')
        return copy_closed(scanner, quoted_length(text, 1), WITHIN_QUOTES);
    if ((text[0] == 'e' || text[0] == 'E') && text[1] == '\'')
        return copy_closed(scanner, escape_string_length(text), WITHIN_QUOTES);
    if (text[0] == '$' && text[1 + name_length(text + 1)] == '$')
        return copy_closed(scanner, quoted_length(text, 2 + name_length(text + 1)), WITHIN_QUOTES);
    if (text[0] == '$' && isdigit((unsigned char)text[1]))
        note_parameter(scanner, text + 1);
    if (name_length(text) > 0) {
        copy_word(scanner, text);
    } else if (text[0] == ':') {
        copy_colon(scanner, text);
    } else {
        if (text[0] == '(' && scanner->parentheses++ == 0)
            scanner->first_parenthesis_at = scanner->at;
        if (text[0] == ')' && scanner->parentheses > 0)
            scanner->parentheses--;
        copy(scanner, isdigit((unsigned char)text[0]) ? name_span(text) : 1, WITHIN_CODE);
    }
    return true;
}

static bool copy_piece(Scanner *scanner, const char *text)
{
    if (text[0] == '/' && text[1] == '*')
        return copy_closed(scanner, block_comment_length(text), WITHIN_COMMENT);
    if (is_comment(text)) {
        copy(scanner, strcspn(text, "\n"), WITHIN_COMMENT);
    } else if (text[0] == '\\') {
        if (text[1] == ';') {
            scanner->head = HEAD_START;
            scanner->takes_parameters = false;
        }
        scanner->at++;
        copy(scanner, 1, WITHIN_CODE);
    } else if (text[0] == ';' || isspace((unsigned char)text[0])) {
        copy(scanner, 1, WITHIN_CODE);
    } else {
        return copy_code(scanner, text);
    }
    return true;
}

bool split_sql(const Source *source, size_t *at, SqlText *sql, Error *err)
{
    Scanner scanner = {.source = source, .at = *at, .sql = sql, .err = err};
    sql->code_source_at = *at;
    for (bool ended = false; !ended;) {
        const char *text = source->text + scanner.at;
        if (text[0] == '\0' || split_at_command(text))
            break;
        ended = text[0] == ';' && scanner.parentheses == 0 && scanner.blocks == 0;
        if (!copy_piece(&scanner, text))
            return false;
    }
    if (scanner.parentheses > 0)
        return FAIL_AT(source, scanner.first_parenthesis_at, err, NULL,
                       "this parenthesis is never closed");
    *at = scanner.at;
    return true;
}

void sql_text_free(SqlText *sql)
{
    text_free(&sql->text);
    free(sql->colons);
    *sql = (SqlText){0};
}
