/* Writes a document as one page. */
#include "report/document.h"

#include <stdint.h>
#include <string.h>

static void add_escaped(Text *out, const char *text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    for (; *text != '\0'; text++) {
        const char *found = strchr(special, *text);
        if (found != NULL)
            text_add(out, entities[found - special]);
        else
            text_add_char(out, *text);
    }
}

static void add_between(Text *out, const char *before, const char *text, const char *after)
{
    text_add(out, before);
    add_escaped(out, text);
    text_add(out, after);
}

static void add_base64(Text *out, const char *string)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const unsigned char *bytes = (const unsigned char *)string;
    const size_t length = strlen(string);
    for (size_t at = 0; at < length; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < length ? bytes[at + i] : 0U);
        for (size_t i = 0; i < 4; i++)
            text_add_bytes(out, at + i <= length ? &digits[group >> (18 - 6 * i) & 63] : "=", 1);
    }
}

/* As an image, an SVG can run no script, and its ids cannot clash with another's. */
static void add_image(Text *out, const Block *block)
{
    add_between(out, "<figure><img alt=\"", block->text, "\" src=\"data:image/svg+xml;base64,");
    add_base64(out, block->svg);
    text_add(out, "\"></figure>\n");
}

static void add_table(Text *out, const Table *table)
{
    static const char *const classes[] = {
        [TONE_PLAIN] = "",
        [TONE_GOOD] = " class=\"good\"",
        [TONE_BAD] = " class=\"bad\"",
        [TONE_MUTED] = " class=\"muted\"",
    };
    text_addf(out, "<div class=\"scroll\"><table%s>\n", table->wordy ? " class=\"wordy\"" : "");
    for (size_t row = 0; row < table->row_count; row++) {
        text_add(out, "<tr>");
        const bool heading = table->rows[row].heading;
        for (size_t column = 0; column < (heading ? 1 : table->column_count); column++) {
            const TableEntry *entry = table_entry(table, row, column);
            if (heading)
                text_addf(out, "<th scope=\"rowgroup\" colspan=\"%zu\">", table->column_count);
            else if (row == 0 || column == 0)
                text_addf(out, "<th scope=\"%s\">", row == 0 ? "col" : "row");
            else
                text_addf(out, "<td%s>", classes[entry->tone]);
            add_between(out, "", entry->text, row == 0 || column == 0 ? "</th>" : "</td>");
        }
        text_add(out, "</tr>\n");
    }
    text_add(out, "</table></div>\n");
}

static void add_block(Text *out, const Block *block)
{
    static const struct {
        const char *before;
        const char *after;
    } tags[] = {
        [BLOCK_TITLE] = {"<h1>", "</h1>\n"},
        [BLOCK_HEADING] = {"<h2>", "</h2>\n"},
        [BLOCK_CAPTION] = {"<h3>", "</h3>\n"},
        [BLOCK_PARAGRAPH] = {"<p>", "</p>\n"},
        [BLOCK_NOTE] = {"<p class=\"note\">", "</p>\n"},
        [BLOCK_ITEM] = {"<li>", "</li>\n"},
        [BLOCK_WARNING] = {"<p class=\"warning\"><b>Warning:</b> ", "</p>\n"},
        [BLOCK_CODE] = {"<pre>", "</pre>\n"},
        [BLOCK_FOLD] = {"<details><summary>", "</summary>\n"},
        [BLOCK_FOLD_END] = {"", "</details>\n"},
    };
    if (block->kind == BLOCK_TABLE)
        add_table(out, &block->table);
    else if (block->kind == BLOCK_IMAGE)
        add_image(out, block);
    else
        add_between(out, tags[block->kind].before, block->text, tags[block->kind].after);
}

void document_as_html(const Document *document, const char *css, Text *out)
{
    text_add(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                  "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                  "<meta http-equiv=\"Content-Security-Policy\" "
                  "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n");
    add_between(out, "<title>", document->count > 0 ? document->blocks[0].text : "", "</title>\n");
    text_addf(out, "<style>\n%s</style>\n</head>\n<body>\n", css);
    bool in_list = false;
    for (size_t i = 0; i < document->count; i++) {
        const bool item = document->blocks[i].kind == BLOCK_ITEM;
        if (item != in_list)
            text_add(out, item ? "<ul>\n" : "</ul>\n");
        in_list = item;
        add_block(out, &document->blocks[i]);
    }
    text_addf(out, "%s</body>\n</html>\n", in_list ? "</ul>\n" : "");
}
