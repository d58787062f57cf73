#include "report/text_width.h"

#include "base/text.h"
#include "base/utf8.h"

size_t text_width(const char *string)
{
    size_t width = 0;
    for (Utf8Char next; *string != '\0'; string += next.length) {
        next = utf8_first(string);
        width += next.width;
    }
    return width;
}

char *text_clean(const char *string, bool keep_lines)
{
    Text clean = {0};
    for (Utf8Char next; *string != '\0'; string += next.length) {
        next = utf8_first(string);
        const wint_t code = next.code;
        const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        if (code == WEOF || code == 0xFFFE || code == 0xFFFF) /* XML, and so SVG, forbids these */
            text_add_bytes(&clean, "???", next.length);
        else if (control && !(keep_lines && (code == '\n' || code == '\t')))
            text_add_char(&clean, ' ');
        else
            text_add_bytes(&clean, string, next.length);
    }
    return text_take(&clean);
}

char *text_shortened(const char *string, size_t width)
{
    if (text_width(string) <= width)
        return str_copy(string);
    size_t kept = 0;
    for (size_t used = sizeof "..." - 1;;) {
        const Utf8Char next = utf8_first(string + kept);
        used += next.width;
        if (used > width)
            break;
        kept += next.length;
    }
    return str_format("%.*s...", (int)kept, string);
}

List text_folded(const char *string, size_t width)
{
    List words = {0};
    list_add_split(&words, string, " \n");
    List lines = {0};
    Text line = {0};
    size_t used = 0;
    for (size_t i = 0; i < words.count; i++) {
        const size_t more = text_width(words.items[i]);
        if (line.length > 0 && used + 1 + more > width)
            list_add_owned(&lines, text_take(&line));
        used = line.length > 0 ? used + 1 + more : more;
        text_addf(&line, "%s%s", line.length > 0 ? " " : "", words.items[i]);
    }
    list_add_owned(&lines, text_take(&line));
    return lines;
}
