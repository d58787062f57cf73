#include "dataset/psql_reader.h"

#include <string.h>
#include <strings.h>

#include "base/mem.h"

static bool is_among(const char *word, size_t length, const char *words,
                     int (*compare)(const char *, const char *, size_t))
{
    for (; *words != '\0'; words += strspn(words, " ")) {
        const size_t span = strcspn(words, " ");
        if (span == length && compare(words, word, length) == 0)
            return true;
        words += span;
    }
    return false;
}

const char *psql_command_arguments(const char *command)
{
    return command + 1 + (command[1] == '!' ? 1 : strcspn(command + 1, " \t\r\n\\"));
}

bool psql_command_is(const char *command, const char *names)
{
    return is_among(command + 1, (size_t)(psql_command_arguments(command) - command) - 1, names,
                    strncmp);
}

const char *psql_command_pipe(const char *command)
{
    const char *at = psql_command_arguments(command);
    at += strspn(at, " \t");
    if (*at == '(') /* \g takes options for its format */
        at += strcspn(at, ")") + strspn(at + strcspn(at, ")"), ") \t");
    return *at == '|' && psql_command_is(command, "o out w write g gx") ? at : NULL;
}

static bool takes_whole_line(const char *command)
{
    return psql_command_is(command, "! copy ef ev h help sf sf+ sv sv+ unrestrict") ||
           psql_command_pipe(command) != NULL;
}

/* The first `wanted` that is outside quotes in a command's arguments, or their end. */
static const char *find_unquoted(const char *at, char wanted)
{
    for (char quote = '\0'; *at != '\0' && (quote != '\0' || *at != wanted); at++) {
        if (quote == '\'' && *at == '\\' && at[1] != '\0')
            at++;
        else if (*at == quote)
            quote = '\0';
        else if (quote == '\0' && strchr("'\"`", *at) != NULL)
            quote = *at;
    }
    return at;
}

const char *psql_next_backquote(const char *arguments)
{
    const char *found = find_unquoted(arguments, '`');
    return *found != '\0' ? found : NULL;
}

const char *psql_command_backquote(const char *command)
{
    return takes_whole_line(command) ? NULL : psql_next_backquote(psql_command_arguments(command));
}

static size_t command_length(const char *command)
{
    if (command[1] == '\\')
        return 2;
    return takes_whole_line(command)
               ? strlen(command)
               : (size_t)(find_unquoted(psql_command_arguments(command), '\\') - command);
}

static bool read_line(PsqlReader *reader)
{
    if (reader->taken < reader->lines.line.length)
        return true;
    reader->taken = 0;
    const bool read = lines_next(&reader->lines);
    reader->line_number += read;
    return read;
}

static void take(PsqlReader *reader, size_t length)
{
    text_add_bytes(&reader->piece, reader->lines.line.data + reader->taken, length);
    reader->taken += length;
}

/* Takes the line up to any backslash command. *open is whether a statement is unfinished. */
static void take_sql(PsqlReader *reader, bool *open)
{
    const char *start = reader->lines.line.data + reader->taken;
    const char *at = start;
    while (*at != '\0') {
        if (*at == '\\' && !sql_scanner_is_open(&reader->scanner)) {
            if (at[1] != ';' && at[1] != ':') {
                take(reader, (size_t)(at - start));
                return;
            }
            *open = true;
            at += 2;
            continue;
        }
        const Lexeme lexeme = sql_scan(&reader->scanner, at);
        if (!lexeme_is_blank(lexeme))
            *open = lexeme.kind != LEXEME_SIGN || *at != ';';
        at += lexeme.length;
    }
    take(reader, reader->lines.line.length - reader->taken);
}

static bool starts_copy_in(const char *piece)
{
    bool copy = false;
    bool from = false;
    for (PsqlWord word = {.start = piece}; psql_next_word(&word);) {
        if (copy && from && psql_word_is(word, "stdin"))
            return true;
        copy = copy || psql_word_is(word, "copy");
        from = psql_word_is(word, "from");
    }
    return false;
}

bool psql_reader_next(PsqlReader *reader)
{
    const Text *line = &reader->lines.line;
    text_clear(&reader->piece);
    if (!read_line(reader))
        return false;
    if (reader->in_copy && reader->taken == 0) {
        reader->kind = PIECE_DATA;
        reader->in_copy = !str_equal(line->data, "\\.\n");
        take(reader, line->length);
        return true;
    }
    bool open = false;
    do
        take_sql(reader, &open);
    while (reader->taken == line->length && (open || sql_scanner_is_open(&reader->scanner)) &&
           read_line(reader));
    reader->kind = reader->piece.length > 0 ? PIECE_SQL : PIECE_COMMAND;
    if (reader->kind == PIECE_COMMAND)
        take(reader, command_length(line->data + reader->taken));
    reader->in_copy = reader->in_copy || starts_copy_in(text_string(&reader->piece));
    return true;
}

bool psql_reader_close(PsqlReader *reader, const char *name, Error *err)
{
    text_free(&reader->piece);
    return lines_close(&reader->lines, name, err);
}

bool psql_next_word(PsqlWord *word)
{
    SqlScanner scanner = {0};
    Lexeme lexeme = {.length = word->length};
    do {
        word->start += lexeme.length;
        lexeme = sql_scan(&scanner, word->start);
    } while (lexeme_is_blank(lexeme));
    text_free(&scanner.tag);
    word->length = lexeme.length;
    word->kind = lexeme.kind;
    return lexeme.kind != LEXEME_END;
}

bool psql_word_is(PsqlWord word, const char *keywords)
{
    return is_among(word.start, word.length, keywords, strncasecmp);
}

void psql_split_words(const char *sql, List *words)
{
    for (PsqlWord word = {.start = sql}; psql_next_word(&word);)
        list_add_owned(words, str_copy_bytes(word.start, word.length));
}

char *psql_unquoted(const char *word)
{
    const size_t length = strlen(word);
    if (length < 2 || (word[0] != '\'' && word[0] != '"'))
        return str_copy(word);
    char *inner = str_copy_bytes(word + 1, length - 2);
    char *text =
        word[0] == '"' ? str_replaced(inner, "\"\"", "\"") : str_replaced(inner, "''", "'");
    mem_free(inner);
    return text;
}
