/* Writes a document as Markdown, for a pull request. */
#include "report/document.h"

#include <string.h>

/* Whether the character at `at` would make a list or a rule of the line that starts at `text`. */
static bool starts_list(const char *text, const char *at)
{
    if (at == text)
        return strchr("-+=", *at) != NULL;
    return strchr(".)", *at) != NULL && text + strspn(text, "0123456789") == at;
}

static void add_escaped(Text *out, const char *text, bool starts_line)
{
    text += strspn(text, " ");
    for (const char *at = text; *at != '\0'; at++) {
        if (strchr("\\`*_[]<>|&~#$", *at) != NULL || (starts_line && starts_list(text, at)))
            text_add_char(out, '\\');
        text_add_char(out, *at);
    }
}

static void add_line(Text *out, const char *lead, const char *text)
{
    text_add(out, lead);
    add_escaped(out, text, true);
    text_add_char(out, '\n');
}

static void add_table(Text *out, const Table *table)
{
    for (size_t row = 0; row < table->row_count; row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            const TableEntry *entry = table_entry(table, row, column);
            const bool strong =
                table->rows[row].heading || entry->tone == TONE_GOOD || entry->tone == TONE_BAD;
            const char *mark = strong && entry->text[0] != '\0' ? "**" : "";
            text_addf(out, "| %s", mark);
            add_escaped(out, entry->text, false);
            text_addf(out, "%s ", mark);
        }
        text_add(out, "|\n");
        if (row > 0)
            continue;
        for (size_t column = 0; column < table->column_count; column++)
            text_add(out, column == 0 || table->wordy ? "|:---" : "|---:");
        text_add(out, "|\n");
    }
}

/* The fence is longer than any run of backticks inside it. */
static void add_code(Text *out, const char *code)
{
    Text fence = {0};
    text_add(&fence, "```");
    while (strstr(code, text_string(&fence)) != NULL)
        text_add_char(&fence, '`');
    text_addf(out, "%s\n%s\n%s\n", text_string(&fence), code, text_string(&fence));
}

void document_as_markdown(const Document *document, Text *out)
{
    static const char *const leads[] = {
        [BLOCK_TITLE] = "# ",
        [BLOCK_HEADING] = "## ",
        [BLOCK_CAPTION] = "### ",
        [BLOCK_PARAGRAPH] = "",
        [BLOCK_NOTE] = "",
        [BLOCK_ITEM] = "- ",
        [BLOCK_WARNING] = "> **Warning:** ",
        [BLOCK_FOLD_END] = NULL,
    };
    for (size_t i = 0; i < document->count; i++) {
        const Block *block = &document->blocks[i];
        if (i > 0 && !(block->kind == BLOCK_ITEM && document->blocks[i - 1].kind == BLOCK_ITEM))
            text_add_char(out, '\n');
        if (block->kind == BLOCK_TABLE)
            add_table(out, &block->table);
        else if (block->kind == BLOCK_CODE)
            add_code(out, block->text);
        else if (leads[block->kind] != NULL)
            add_line(out, leads[block->kind], block->text);
    }
}
