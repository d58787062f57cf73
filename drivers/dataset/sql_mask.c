#include "dataset/sql_mask.h"

#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/privacy.h"
#include "base/redact.h"
#include "server/mask.h"

#define QUOTED_MASK "'" PRIVACY_MASK "'"

static char *content_of(const char *at, Lexeme lexeme)
{
    return str_copy_bytes(at + lexeme.opening, lexeme.length - lexeme.opening - lexeme.closing);
}

static bool mask_arguments(const char *command, const char *from, Text *out)
{
    text_addf(out, "%.*s " QUOTED_MASK "%c", (int)(from - command), command,
              str_ends_with(command, "\n") ? '\n' : ' ');
    return true;
}

bool sql_mask_strings(PieceKind kind, const char *piece, Text *out)
{
    if (kind == PIECE_SQL) {
        const char *masked = mask_sql(piece);
        text_add(out, masked);
        return !str_equal(masked, piece);
    }
    const char *arguments = psql_command_arguments(piece);
    if (piece[1] != '\\' && !psql_command_is(piece, "encoding") &&
        !privacy_value_is_harmless(str_trimmed(arguments)))
        return mask_arguments(piece, arguments, out);
    text_add(out, piece);
    return false;
}

static bool names_a_credential(PsqlWord word)
{
    static const char *const parts[] = {"passw",   "secret", "token",
                                        "api_key", "apikey", "credential"};
    for (size_t at = 0; at < word.length; at++) {
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            if (strlen(parts[i]) <= word.length - at &&
                strncasecmp(word.start + at, parts[i], strlen(parts[i])) == 0)
                return true;
        }
    }
    return psql_word_is(word, "connection");
}

/* Gives whether it had a password, or a URI with a user. */
static bool add_redacted(const char *at, size_t length, Text *out)
{
    char *clean = redact_uris(redact_passwords(str_copy_bytes(at, length)));
    text_add(out, clean);
    return strlen(clean) != length || memcmp(clean, at, length) != 0;
}

#define LOOK_BACK 5

/* The words before a value, nearest first. */
typedef struct {
    PsqlWord items[LOOK_BACK];
    bool in_mapping; /* of a user, whose options are all credentials */
} Preceding;

static void precede(Preceding *before, PsqlWord word)
{
    before->in_mapping = (before->in_mapping && *word.start != ';') ||
                         (psql_word_is(word, "mapping") && psql_word_is(before->items[0], "user"));
    memmove(before->items + 1, before->items, (LOOK_BACK - 1) * sizeof(PsqlWord));
    before->items[0] = word;
}

static bool has_dot(PsqlWord word)
{
    return word.start != NULL && memchr(word.start, '.', word.length) != NULL;
}

/* SET app.name TO, or set_config('app.name', */
static bool sets_a_custom_setting(const PsqlWord *before)
{
    if (psql_word_is(before[0], ",") && psql_word_is(before[3], "set_config"))
        return has_dot(before[1]);
    if (!psql_word_is(before[0], "= to"))
        return false;
    if (before[1].kind == LEXEME_QUOTED_NAME && psql_word_is(before[2], "set local session"))
        return has_dot(before[1]);
    return psql_word_is(before[2], ".") && psql_word_is(before[4], "set local session .");
}

static bool is_credential(const Preceding *before, const char *at, Lexeme lexeme)
{
    const PsqlWord *words = before->items;
    if (psql_word_is(words[0], ":")) /* psql's :'name' */
        return false;
    if (!lexeme_is_string(lexeme))
        return lexeme.kind != LEXEME_SIGN && sets_a_custom_setting(words) &&
               !psql_word_is(words[0], ",") &&
               !psql_word_is((PsqlWord){at, lexeme.length, lexeme.kind}, "default") &&
               !privacy_value_is_harmless(content_of(at, lexeme));
    const PsqlWord name = words[psql_word_is(words[0], "= to") ? 1 : 0];
    return (name.kind == LEXEME_WORD && names_a_credential(name)) ||
           ((before->in_mapping || sets_a_custom_setting(words)) &&
            !privacy_value_is_harmless(content_of(at, lexeme)));
}

/* Such as a function's body, and unlike a connection string. */
static bool has_statement(const char *at, Lexeme lexeme)
{
    return memchr(at, ';', lexeme.length) != NULL || str_has_word(content_of(at, lexeme), "select");
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as dollar quotes are, up to a limit */
static bool mask_credentials(const char *sql, int32_t depth, Text *out)
{
    bool masked = false;
    SqlScanner scanner = {0};
    Preceding before = {0};
    for (Lexeme lexeme; (lexeme = sql_scan(&scanner, sql)).kind != LEXEME_END;
         sql += lexeme.length) {
        const bool blank = lexeme_is_blank(lexeme);
        if (!blank && is_credential(&before, sql, lexeme)) {
            text_add(out, QUOTED_MASK);
            masked = true;
        } else if (lexeme.kind == LEXEME_DOLLAR_STRING && depth > 0 && has_statement(sql, lexeme)) {
            text_add_bytes(out, sql, lexeme.opening);
            masked = mask_credentials(content_of(sql, lexeme), depth - 1, out) || masked;
            text_add_bytes(out, sql, lexeme.closing);
        } else if (lexeme_is_string(lexeme) || lexeme_is_comment(lexeme)) {
            text_add_bytes(out, sql, lexeme.opening);
            const char *content = content_of(sql, lexeme);
            masked = (add_redacted(content, strlen(content), out) && !blank) || masked;
            text_add_bytes(out, sql + lexeme.length - lexeme.closing, lexeme.closing);
        } else {
            text_add_bytes(out, sql, lexeme.length);
        }
        if (!blank)
            precede(&before, (PsqlWord){sql, lexeme.length, lexeme.kind});
    }
    return masked;
}

bool sql_mask_credentials(PieceKind kind, const char *piece, Text *out)
{
    if (kind == PIECE_DATA) {
        text_add(out, piece);
        return false;
    }
    if (kind == PIECE_SQL)
        return mask_credentials(piece, 3, out);
    /* An expression or another variable is no secret. */
    PsqlWord name = {.start = psql_command_arguments(piece)};
    if (psql_command_is(piece, "set setenv") && psql_next_word(&name) && names_a_credential(name)) {
        const char *value = str_trimmed(name.start + name.length);
        if (value[0] == '\'' ||
            (strpbrk(value, "(:`") == NULL && !privacy_value_is_harmless(value)))
            return mask_arguments(piece, name.start + name.length, out);
    }
    return add_redacted(piece, strlen(piece), out);
}

char *sql_mask_file(const char *text)
{
    Text out = {0};
    if (text[0] == '\0')
        return text_take(&out);
    PsqlReader reader = {.lines.file = fmemopen(str_copy(text), strlen(text), "r")};
    while (reader.lines.file != NULL && psql_reader_next(&reader))
        sql_mask_credentials(reader.kind, text_string(&reader.piece), &out);
    Error ignored;
    return psql_reader_close(&reader, "", &ignored) ? text_take(&out) : str_copy(PRIVACY_MASK);
}
