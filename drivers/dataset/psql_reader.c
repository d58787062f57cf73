#include "dataset/psql_reader.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"

static bool read_line(PsqlReader *reader)
{
    if (reader->taken < reader->length)
        return true;
    const ssize_t length = getline(&reader->line, &reader->room, reader->file);
    reader->length = length > 0 ? (size_t)length : 0;
    reader->taken = 0;
    reader->line_number += length > 0;
    return length > 0;
}

static void take(PsqlReader *reader, size_t end)
{
    text_add_bytes(&reader->piece, reader->line + reader->taken, end - reader->taken);
    reader->taken = end;
}

/* The length of the $tag$ at `at`, or 0. */
static size_t dollar_tag(const char *at)
{
    size_t length = 1;
    while (at[length] != '$' && str_is_name_char(at[length]))
        length++;
    return at[length] == '$' && !isdigit((unsigned char)at[1]) ? length + 1 : 0;
}

/* Gives how many bytes it went over, inside a string, a quoted name or a block comment. */
static size_t pass_enclosed(PsqlReader *reader, const char *at)
{
    if (reader->closing == NULL) {
        const int32_t change = str_starts_with(at, "/*") - str_starts_with(at, "*/");
        reader->comments += change;
        return change != 0 ? 2 : 1;
    }
    if (reader->escapes && at[1] != '\0' && (at[0] == '\\' || str_starts_with(at, "''")))
        return 2;
    if (at[0] != reader->closing[0] || !str_starts_with(at, reader->closing))
        return 1;
    const size_t length = strlen(reader->closing);
    str_assign(&reader->closing, NULL);
    return length;
}

static size_t pass_token(PsqlReader *reader, const char *at)
{
    reader->escapes = (*at == 'E' || *at == 'e') && at[1] == '\'';
    if (reader->escapes || *at == '\'' || *at == '"') {
        reader->closing = str_copy_bytes(at + reader->escapes, 1);
        return reader->escapes ? 2 : 1;
    }
    size_t length = *at == '$' ? dollar_tag(at) : 0;
    if (length > 0) {
        reader->closing = str_copy_bytes(at, length);
        return length;
    }
    while (str_is_name_char(at[length]) || (length > 0 && at[length] == '$'))
        length++;
    return length > 0 ? length : *at == '\\' ? 2 : 1;
}

/* Takes the line up to any backslash command. *open is whether a statement is unfinished. */
static void take_sql(PsqlReader *reader, bool *open)
{
    size_t place = reader->taken;
    while (place < reader->length) {
        const char *at = reader->line + place;
        if (reader->closing != NULL || reader->comments > 0 || str_starts_with(at, "/*")) {
            place += pass_enclosed(reader, at);
        } else if (str_starts_with(at, "--")) {
            place = reader->length;
        } else if (at[0] == '\\' && at[1] != ';' && at[1] != ':') {
            break;
        } else {
            *open = isspace((unsigned char)*at) ? *open : *at != ';';
            place += pass_token(reader, at);
        }
    }
    take(reader, place);
}

static bool starts_copy_in(const char *piece)
{
    if (!str_has_word(piece, "stdin"))
        return false;
    List words = {0};
    psql_split_words(piece, &words);
    bool copy = false;
    bool found = false;
    for (size_t i = 1; i < words.count; i++) {
        const char *before = words.items[i - 1];
        copy = copy || strcasecmp(before, "copy") == 0;
        found = found || (copy && strcasecmp(before, "from") == 0 &&
                          strcasecmp(words.items[i], "stdin") == 0);
    }
    list_free(&words);
    return found;
}

bool psql_reader_next(PsqlReader *reader)
{
    text_clear(&reader->piece);
    if (!read_line(reader))
        return false;
    if (reader->in_copy && reader->taken == 0) {
        reader->kind = PIECE_DATA;
        reader->in_copy = !str_equal(reader->line, "\\.\n");
        take(reader, reader->length);
        return true;
    }
    bool open = false;
    do
        take_sql(reader, &open);
    while (reader->taken == reader->length && (open || reader->comments > 0) && read_line(reader));
    reader->kind = reader->piece.length > 0 ? PIECE_SQL : PIECE_COMMAND;
    if (reader->kind == PIECE_COMMAND)
        take(reader, reader->length);
    reader->in_copy = reader->in_copy || starts_copy_in(text_string(&reader->piece));
    return true;
}

void psql_reader_close(PsqlReader *reader)
{
    if (reader->file != NULL)
        fclose(reader->file);
    text_free(&reader->piece);
    free(reader->line);
    free(reader->closing);
    *reader = (PsqlReader){0};
}

static size_t word_length(const char *at)
{
    size_t length = 1;
    if (*at == '\'' || *at == '"') {
        while (at[length] != '\0' && (at[length] != *at || at[length + 1] == *at))
            length += at[length] == *at ? 2 : 1;
        return length + (at[length] != '\0');
    }
    while (str_is_name_char(*at) && (str_is_name_char(at[length]) || at[length] == '$'))
        length++;
    return length;
}

void psql_split_words(const char *sql, List *words)
{
    while (*(sql += strspn(sql, " \t\r\n")) != '\0') {
        const bool comment = str_starts_with(sql, "--");
        const size_t length = comment ? strcspn(sql, "\n") : word_length(sql);
        if (!comment)
            list_add_owned(words, str_copy_bytes(sql, length));
        sql += length;
    }
}

char *psql_unquoted(const char *word)
{
    const size_t length = strlen(word);
    if (length < 2 || (word[0] != '\'' && word[0] != '"'))
        return str_copy(word);
    char *inner = str_copy_bytes(word + 1, length - 2);
    char *text =
        word[0] == '"' ? str_replaced(inner, "\"\"", "\"") : str_replaced(inner, "''", "'");
    free(inner);
    return text;
}
