#include "report/text_width.h"

#include <stdint.h>

#include "base/mem.h"
#include "base/text.h"

#define NO_CHARACTER UINT32_MAX

/* Reads one character and gives its length. A byte that starts none has length 1. */
static size_t decode(const char *string, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)string;
    *code = bytes[0] < 0x80 ? bytes[0] : NO_CHARACTER;
    if (bytes[0] < 0xC0 || bytes[0] > 0xF4)
        return 1;
    const size_t length = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    uint32_t value = bytes[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3FU);
    }
    /* XML, and so SVG, also forbids U+FFFE and U+FFFF. */
    if (value < least[length] || value > 0x10FFFF || value >> 11 == 0x1B || value >> 1 == 0x7FFF)
        return 1;
    *code = value;
    return length;
}

static size_t width_of(uint32_t code)
{
    static const struct {
        uint32_t first;
        uint32_t last;
        size_t width;
    } ranges[] = {
        {0x0300, 0x036F, 0},   {0x1100, 0x115F, 2}, {0x1AB0, 0x1AFF, 0}, {0x1DC0, 0x1DFF, 0},
        {0x200B, 0x200F, 0},   {0x20D0, 0x20FF, 0}, {0x3099, 0x309A, 0}, {0x2E80, 0xA4CF, 2},
        {0xAC00, 0xD7A3, 2},   {0xF900, 0xFAFF, 2}, {0xFE00, 0xFE0F, 0}, {0xFE20, 0xFE2F, 0},
        {0xFE30, 0xFE6F, 2},   {0xFF00, 0xFF60, 2}, {0xFFE0, 0xFFE6, 2}, {0x1F300, 0x1FAFF, 2},
        {0x20000, 0x3FFFD, 2},
    };
    for (size_t i = 0; code >= ranges[0].first && i < COUNT_OF(ranges); i++) {
        if (code >= ranges[i].first && code <= ranges[i].last)
            return ranges[i].width;
    }
    return 1;
}

size_t text_width(const char *string)
{
    size_t width = 0;
    while (*string != '\0') {
        uint32_t code = 0;
        string += decode(string, &code);
        width += width_of(code);
    }
    return width;
}

char *text_clean(const char *string, bool keep_lines)
{
    Text clean = {0};
    while (*string != '\0') {
        uint32_t code = 0;
        const size_t length = decode(string, &code);
        const bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
        if (code == NO_CHARACTER)
            text_add_char(&clean, '?');
        else if (control && !(keep_lines && (code == '\n' || code == '\t')))
            text_add_char(&clean, ' ');
        else
            text_add_bytes(&clean, string, length);
        string += length;
    }
    return text_take(&clean);
}

char *text_shortened(const char *string, size_t width)
{
    if (text_width(string) <= width)
        return str_copy(string);
    size_t kept = 0;
    for (size_t used = sizeof "..." - 1;;) {
        uint32_t code = 0;
        const size_t length = decode(string + kept, &code);
        used += width_of(code);
        if (used > width)
            break;
        kept += length;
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
    list_free(&words);
    return lines;
}
