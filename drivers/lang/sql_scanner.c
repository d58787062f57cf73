#include "lang/sql_scanner.h"

#include <string.h>

#include "lang/names.h"

#define SPACES " \t\n\r\f\v"
#define NEWLINES "\n\r"

/* The kind of a lexeme, and its length or, if it has a closing mark, that of its opening one. */
static Lexeme start(const char *text, Continuation continuation)
{
    if (strchr(SPACES, text[0]) != NULL)
        return (Lexeme){.kind = LEXEME_SPACE, .length = strspn(text, SPACES)};
    if (text[0] == '-' && text[1] == '-')
        return (Lexeme){
            .kind = LEXEME_LINE_COMMENT, .length = strcspn(text, NEWLINES), .opening = 2};
    if (text[0] == '/' && text[1] == '*')
        return (Lexeme){.kind = LEXEME_BLOCK_COMMENT, .opening = 2};
    if (text[0] == '"')
        return (Lexeme){.kind = LEXEME_QUOTED_NAME, .opening = 1};
    if (text[0] == '\'')
        return (Lexeme){.kind = continuation == CONTINUATION_AT_QUOTE ? LEXEME_ESCAPE_STRING
                                                                      : LEXEME_STRING,
                        .opening = 1};
    if ((text[0] == 'e' || text[0] == 'E') && text[1] == '\'')
        return (Lexeme){.kind = LEXEME_ESCAPE_STRING, .opening = 2};
    if (text[0] == '$' && text[1 + name_length(text + 1)] == '$')
        return (Lexeme){.kind = LEXEME_DOLLAR_STRING, .opening = 2 + name_length(text + 1)};
    if (!str_is_name_char(text[0]))
        return (Lexeme){.kind = LEXEME_SIGN, .length = 1};
    if (text[0] >= '0' && text[0] <= '9')
        return (Lexeme){.kind = LEXEME_NUMBER, .length = name_span(text)};
    size_t length = 1;
    while (str_is_name_char(text[length]) || text[length] == '$')
        length++;
    return (Lexeme){.kind = LEXEME_WORD, .length = length};
}

/* Each of these three gives the place of the closing mark, or else the end of the text. */
static const char *comment_end(const char *at, size_t *depth)
{
    while (*(at += strcspn(at, "/*")) != '\0') {
        const bool opens = at[0] == '/' && at[1] == '*';
        const bool closes = at[0] == '*' && at[1] == '/';
        *depth = *depth + opens - closes;
        if (*depth == 0)
            break;
        at += opens || closes ? 2 : 1;
    }
    return at;
}

/* `marks` is the quote, and then any escape character. */
static const char *quote_end(const char *at, const char *marks)
{
    while (*(at += strcspn(at, marks)) != '\0' && (at[0] != marks[0] || at[1] == marks[0]))
        at += at[1] != '\0' ? 2 : 1;
    return at;
}

static const char *dollar_end(const char *at, const Text *tag)
{
    while (*(at += strcspn(at, "$")) != '\0' && strncmp(at, tag->data, tag->length) != 0)
        at++;
    return at;
}

static void scan_enclosed(SqlScanner *scanner, const char *text, Lexeme *lexeme)
{
    const char *at = text + lexeme->opening;
    size_t mark = 1;
    if (lexeme->kind == LEXEME_BLOCK_COMMENT) {
        scanner->depth += lexeme->opening > 0;
        at = comment_end(at, &scanner->depth);
        mark = 2;
    } else if (lexeme->kind == LEXEME_DOLLAR_STRING) {
        if (lexeme->opening > 0) {
            text_clear(&scanner->tag);
            text_add_bytes(&scanner->tag, text, lexeme->opening);
        }
        at = dollar_end(at, &scanner->tag);
        mark = scanner->tag.length;
    } else if (lexeme->kind == LEXEME_QUOTED_NAME) {
        at = quote_end(at, "\"");
    } else {
        at = quote_end(at, lexeme->kind == LEXEME_ESCAPE_STRING ? "'\\" : "'");
    }
    lexeme->closing = *at != '\0' ? mark : 0;
    lexeme->length = (size_t)(at - text) + lexeme->closing;
    scanner->open = lexeme->closing > 0 ? LEXEME_END : lexeme->kind;
}

static Continuation next_continuation(Continuation before, const char *text, Lexeme lexeme)
{
    if (lexeme.kind == LEXEME_ESCAPE_STRING)
        return CONTINUATION_AFTER_NEWLINE;
    if (lexeme.kind != LEXEME_SPACE && lexeme.kind != LEXEME_LINE_COMMENT)
        return CONTINUATION_NONE;
    if (before == CONTINUATION_AFTER_NEWLINE && strspn(text, " \t\f\v") < lexeme.length &&
        lexeme.kind == LEXEME_SPACE)
        return CONTINUATION_AT_QUOTE;
    return before;
}

Lexeme sql_scan(SqlScanner *scanner, const char *text)
{
    if (text[0] == '\0')
        return (Lexeme){.kind = LEXEME_END};
    Lexeme lexeme = sql_scanner_is_open(scanner) ? (Lexeme){.kind = scanner->open}
                                                 : start(text, scanner->continuation);
    if (lexeme.length == 0)
        scan_enclosed(scanner, text, &lexeme);
    scanner->continuation = next_continuation(scanner->continuation, text, lexeme);
    return lexeme;
}

bool sql_scanner_is_open(const SqlScanner *scanner)
{
    return scanner->open != LEXEME_END;
}

bool lexeme_is_comment(Lexeme lexeme)
{
    return lexeme.kind == LEXEME_LINE_COMMENT || lexeme.kind == LEXEME_BLOCK_COMMENT;
}

bool lexeme_is_blank(Lexeme lexeme)
{
    return lexeme.kind == LEXEME_SPACE || lexeme_is_comment(lexeme);
}

bool lexeme_is_string(Lexeme lexeme)
{
    return lexeme.kind == LEXEME_STRING || lexeme.kind == LEXEME_ESCAPE_STRING ||
           lexeme.kind == LEXEME_DOLLAR_STRING;
}
