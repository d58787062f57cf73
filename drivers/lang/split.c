#include "lang/split.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "lang/names.h"
#include "lang/sql_scanner.h"

/* What a statement's words have shown so far. */
typedef enum {
    HEAD_START,
    HEAD_CREATE,
    HEAD_OR,
    HEAD_REPLACE,
    HEAD_ROUTINE, /* BEGIN ATOMIC has semicolons that do not end the command */
    HEAD_COPY,
    HEAD_COPY_FROM,
    HEAD_COPY_IN,
    HEAD_OTHER,
} Head;

typedef struct {
    const Source *source;
    size_t at;
    SqlText *sql;
    Error *err;
    SqlScanner scanner;
    size_t parentheses;
    size_t first_parenthesis_at;
    Head head;
    size_t blocks;
    bool takes_parameters; /* PREPARE, or EXPLAIN (GENERIC_PLAN) */
} Splitter;

size_t split_skip_blanks(const char *script, size_t at)
{
    for (SqlScanner scanner = {0};;) {
        const Lexeme lexeme = sql_scan(&scanner, script + at);
        if (lexeme.kind != LEXEME_SPACE && lexeme.kind != LEXEME_LINE_COMMENT)
            return at;
        at += lexeme.length;
    }
}

bool split_at_command(const char *text)
{
    return text[0] == '\\' && text[1] != ';' && text[1] != ':';
}

static void copy(Splitter *splitter, size_t length, Within within)
{
    SqlText *sql = splitter->sql;
    const char *text = splitter->source->text + splitter->at;
    for (size_t i = 0; i < length; i++) {
        if (text[i] == ':')
            *MEM_PUSH(sql->colons, sql->colon_count) =
                (Colon){sql->text.length + i, splitter->at + i, within};
    }
    text_add_bytes(&sql->text, text, length);
    splitter->at += length;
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
    if (head == HEAD_START && name_is_keyword(word, length, "copy"))
        return HEAD_COPY;
    if (head == HEAD_COPY)
        return name_is_keyword(word, length, "from") ? HEAD_COPY_FROM : HEAD_COPY;
    if (head == HEAD_COPY_FROM && name_is_keyword(word, length, "stdin"))
        return HEAD_COPY_IN;
    return HEAD_OTHER;
}

static bool copy_word(Splitter *splitter, const char *word, size_t length)
{
    if ((splitter->head == HEAD_START && name_is_keyword(word, length, "prepare")) ||
        name_is_keyword(word, length, "generic_plan"))
        splitter->takes_parameters = true;
    if (splitter->head != HEAD_ROUTINE) {
        if (splitter->head != HEAD_COPY || splitter->parentheses == 0)
            splitter->head = next_head(splitter->head, word, length);
    } else if (splitter->parentheses == 0) {
        if (name_is_keyword(word, length, "begin") ||
            (splitter->blocks > 0 && name_is_keyword(word, length, "case")))
            splitter->blocks++;
        else if (splitter->blocks > 0 && name_is_keyword(word, length, "end"))
            splitter->blocks--;
    }
    if (splitter->head == HEAD_COPY_IN && splitter->sql->copies_in)
        return FAIL_AT(splitter->source, splitter->at, splitter->err, "Give each its own command.",
                       "a command can have only one COPY FROM STDIN");
    splitter->sql->copies_in |= splitter->head == HEAD_COPY_IN;
    copy(splitter, length, WITHIN_CODE);
    return true;
}

static void copy_colon(Splitter *splitter, const char *text)
{
    /* psql's test for a variable. pgbench shares psql's scanner, which there always says no. */
    const size_t tested = strncmp(text, ":{?", 3) == 0 ? name_span(text + 3) : 0;
    if (tested > 0 && text[3 + tested] == '}') {
        text_add(&splitter->sql->text, "FALSE");
        splitter->at += tested + 4;
    } else {
        copy(splitter, text[1] == ':' ? 2 : 1 + name_span(text + 1), WITHIN_CODE);
    }
}

static void note_parameter(const Splitter *splitter, const char *digits)
{
    const int64_t number = strtoll(digits, NULL, 10);
    if (splitter->head != HEAD_ROUTINE && !splitter->takes_parameters &&
        number > splitter->sql->parameter) {
        splitter->sql->parameter = number;
        splitter->sql->parameter_at = splitter->at;
    }
}

static bool copy_code(Splitter *splitter, const char *text, Lexeme lexeme)
{
    if (!splitter->sql->has_code) {
        splitter->sql->has_code = true;
        splitter->sql->code_at = splitter->sql->text.length;
        splitter->sql->code_source_at = splitter->at;
    }
    if (text[0] == '$' && isdigit((unsigned char)text[1]))
        note_parameter(splitter, text + 1);
    if (lexeme_is_string(lexeme) || lexeme.kind == LEXEME_QUOTED_NAME) {
        copy(splitter, lexeme.length, WITHIN_QUOTES);
    } else if (lexeme.kind == LEXEME_WORD) {
        return copy_word(splitter, text, lexeme.length);
    } else if (text[0] == ':') {
        copy_colon(splitter, text);
    } else {
        if (text[0] == '(' && splitter->parentheses++ == 0)
            splitter->first_parenthesis_at = splitter->at;
        if (text[0] == ')' && splitter->parentheses > 0)
            splitter->parentheses--;
        copy(splitter, lexeme.length, WITHIN_CODE);
    }
    return true;
}

static bool copy_piece(Splitter *splitter, const char *text)
{
    const Lexeme lexeme = sql_scan(&splitter->scanner, text);
    if (sql_scanner_is_open(&splitter->scanner))
        return FAIL_AT(splitter->source, splitter->at, splitter->err, NULL,
                       "this %s is never closed", lexeme_is_comment(lexeme) ? "comment" : "quote");
    if (lexeme_is_comment(lexeme)) {
        copy(splitter, lexeme.length, WITHIN_COMMENT);
    } else if (text[0] == '\\') {
        if (text[1] == ';') {
            splitter->head = HEAD_START;
            splitter->takes_parameters = false;
        }
        splitter->at++;
        copy(splitter, 1, WITHIN_CODE);
    } else if (text[0] == ';' || lexeme.kind == LEXEME_SPACE) {
        copy(splitter, lexeme.length, WITHIN_CODE);
    } else {
        return copy_code(splitter, text, lexeme);
    }
    return true;
}

bool split_sql(const Source *source, size_t *at, SqlText *sql, Error *err)
{
    Splitter splitter = {.source = source, .at = *at, .sql = sql, .err = err};
    sql->code_source_at = *at;
    for (bool ended = false; !ended;) {
        const char *text = source->text + splitter.at;
        if (text[0] == '\0' || split_at_command(text))
            break;
        ended = text[0] == ';' && splitter.parentheses == 0 && splitter.blocks == 0;
        if (!copy_piece(&splitter, text))
            return false;
    }
    if (splitter.parentheses > 0)
        return FAIL_AT(source, splitter.first_parenthesis_at, err, NULL,
                       "this parenthesis is never closed");
    *at = splitter.at;
    return true;
}
