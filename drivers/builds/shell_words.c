#include "builds/shell_words.h"

#include <ctype.h>

#include "base/text.h"

bool shell_words_add(List *words, const char *text)
{
    Text word = {0};
    char quote = '\0';
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '\\' && quote != '\'' && at[1] != '\0')
            text_add_char(&word, *++at);
        else if (*at == quote)
            quote = '\0';
        else if (quote == '\0' && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (quote != '\0' || !isspace((unsigned char)*at))
            text_add_char(&word, *at);
        else if (word.length > 0)
            list_add_owned(words, text_take(&word));
    }
    if (word.length > 0)
        list_add(words, text_string(&word));
    return quote == '\0';
}
