#include "replay/sql_words.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "lang/names.h"

bool word_is(const Word *word, const char *choices)
{
    if (word->kind != WORD_NAME && word->kind != WORD_SIGN)
        return false;
    for (size_t length = 0; *choices != '\0'; choices += length + (choices[length] == ' ')) {
        length = strcspn(choices, " ");
        if (length == word->length && strncasecmp(choices, word->text, length) == 0)
            return true;
    }
    return false;
}

bool word_is_constant(const Word *word)
{
    return word->kind == WORD_NUMBER || word->kind == WORD_STRING;
}

bool word_ends_command(const Word *word)
{
    return word_is(word, ";") && !word_is(word - 1, "\\");
}

const Word *word_closing(const Word *bracket)
{
    const Word *at = bracket;
    for (size_t depth = 0; at->kind != WORD_END; at++) {
        const bool sign = at->kind == WORD_SIGN;
        depth += sign && (at->text[0] == '(' || at->text[0] == '[');
        if (sign && (at->text[0] == ')' || at->text[0] == ']') && --depth == 0)
            break;
    }
    return at;
}

/* 0 where no number starts. After an operand, a minus subtracts. */
static size_t number_length(const char *text, const Word *before)
{
    const bool may_be_signed = before != NULL && before->kind == WORD_SIGN &&
                               before->text[0] != ')' && before->text[0] != ']';
    const char *at = text + (may_be_signed && *text == '-');
    if (!isdigit((unsigned char)at[*at == '.']))
        return 0;
    while (str_is_name_char(*at) || *at == '.' ||
           ((*at == '-' || *at == '+') && tolower((unsigned char)at[-1]) == 'e'))
        at++;
    return (size_t)(at - text);
}

static Word word_at(const char *text, Lexeme lexeme, const Word *before, bool variables)
{
    Word word = {WORD_SIGN, text, lexeme.length, lexeme.opening, lexeme.closing, false};
    const size_t number = number_length(text, before);
    if (lexeme_is_string(lexeme)) {
        word.kind = WORD_STRING;
    } else if (lexeme.kind == LEXEME_WORD || lexeme.kind == LEXEME_QUOTED_NAME) {
        word.kind = lexeme.kind == LEXEME_WORD ? WORD_NAME : WORD_QUOTED_NAME;
    } else if (number > 0) {
        word.kind = WORD_NUMBER;
        word.length = number;
    } else if (text[0] == '$' && isdigit((unsigned char)text[1])) {
        word.kind = WORD_PARAMETER;
        word.length = 1 + strspn(text + 1, "0123456789");
    } else if (text[0] == ':' && (text[1] == ':' || text[1] == '=')) {
        word.length = 2;
    } else if (text[0] == ':' && variables && name_length(text + 1) > 0) {
        word.kind = WORD_VARIABLE;
        word.length = 1 + name_length(text + 1);
    }
    return word;
}

static void add_word(Words *words, Word word)
{
    if (words->count == words->room) {
        words->room = 2 * words->room + 16;
        words->items = mem_resize(words->items, words->room, sizeof *words->items);
    }
    words->items[words->count++] = word;
}

void words_split(Words *words, const char *sql, bool variables)
{
    SqlScanner scanner = {0};
    bool spaced = false;
    words->count = 0;
    for (Lexeme lexeme; (lexeme = sql_scan(&scanner, sql)).kind != LEXEME_END;) {
        if (lexeme_is_blank(lexeme)) {
            spaced = true;
            sql += lexeme.length;
            continue;
        }
        Word word = word_at(sql, lexeme, words->count > 0 ? &words->items[words->count - 1] : NULL,
                            variables);
        word.spaced = spaced;
        add_word(words, word);
        spaced = false;
        sql += word.length;
    }
    words->unfinished = sql_scanner_is_open(&scanner);
    text_free(&scanner.tag);
    add_word(words, (Word){.kind = WORD_END, .text = sql});
    words->count--;
}
