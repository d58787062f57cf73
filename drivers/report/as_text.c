/* Lays a document out in fixed-width text. */
#include "report/document.h"

#include <string.h>

#include "base/mem.h"
#include "report/text_width.h"

#define MAIL_WIDTH 72
#define GAP 2
/* In a table that is too wide, longer names than this stand above their rows. */
#define LONG_NAME 24

typedef struct {
    const Table *table;
    size_t *widths;
    size_t gap;
    bool names_above;
} Layout;

static void add_repeated(Text *out, char character, size_t count)
{
    for (size_t i = 0; i < count; i++)
        text_add_char(out, character);
}

static void end_line(Text *out)
{
    while (out->length > 0 && out->data[out->length - 1] == ' ')
        out->length--;
    text_add_char(out, '\n');
}

/* Later lines hang under the end of `lead`. Gives the widest line's width. */
static size_t add_wrapped(Text *out, const char *lead, const char *text)
{
    const size_t indent = text_width(lead);
    List lines = text_folded(text, indent < MAIL_WIDTH / 2 ? MAIL_WIDTH - indent : MAIL_WIDTH / 2);
    size_t widest = 0;
    text_add(out, lead);
    for (size_t i = 0; i < lines.count; i++) {
        const size_t width = indent + text_width(lines.items[i]);
        widest = width > widest ? width : widest;
        add_repeated(out, ' ', i > 0 ? indent : 0);
        text_add(out, lines.items[i]);
        end_line(out);
    }
    return widest;
}

static void add_underlined(Text *out, const char *text, char rule)
{
    add_repeated(out, rule, add_wrapped(out, "", text));
    end_line(out);
}

static void add_padded(Text *out, const char *text, size_t width, bool left)
{
    const size_t padding = width - text_width(text);
    add_repeated(out, ' ', left ? 0 : padding);
    text_add(out, text);
    add_repeated(out, ' ', left ? padding : 0);
}

static void add_name(Text *out, const Layout *layout, size_t row)
{
    const char *name = table_entry(layout->table, row, 0)->text;
    if (!layout->names_above)
        add_padded(out, name, layout->widths[0], true);
    else if (row > 0)
        add_wrapped(out, "", name);
}

/* The rows' names, and the columns from `first` up to `end`. */
static void add_columns(Text *out, const Layout *layout, size_t first, size_t end)
{
    const Table *table = layout->table;
    for (size_t row = 0; row < table->row_count; row++) {
        if (table->rows[row].heading) {
            char *heading = str_format("[%s]", table_entry(table, row, 0)->text);
            add_wrapped(out, "", heading);
            continue;
        }
        add_name(out, layout, row);
        for (size_t column = first; column < end; column++) {
            add_repeated(out, ' ', layout->gap);
            add_padded(out, table_entry(table, row, column)->text, layout->widths[column],
                       table->wordy);
        }
        end_line(out);
        if (row > 0)
            continue;
        add_repeated(out, '-', layout->widths[0]);
        for (size_t column = first; column < end; column++) {
            add_repeated(out, ' ', layout->gap);
            add_repeated(out, '-', layout->widths[column]);
        }
        end_line(out);
    }
}

/* Words that are too long to stand side by side go under one another. */
static void add_stacked(Text *out, const Table *table)
{
    for (size_t row = 1; row < table->row_count; row++) {
        add_wrapped(out, "", table_entry(table, row, 0)->text);
        for (size_t column = 1; column < table->column_count; column++) {
            char *lead = str_format("  %s: ", table_entry(table, 0, column)->text);
            add_wrapped(out, lead, table_entry(table, row, column)->text);
        }
    }
}

/* Gives the column after the last one that fits, and always takes one. */
static size_t end_of_block(const Layout *layout, size_t first)
{
    size_t end = first;
    for (size_t used = layout->widths[0]; end < layout->table->column_count; end++) {
        used += layout->gap + layout->widths[end];
        if (used > MAIL_WIDTH && end > first)
            break;
    }
    return end;
}

static bool fits(const Layout *layout, size_t gap)
{
    size_t total = layout->widths[0];
    for (size_t column = 1; column < layout->table->column_count; column++)
        total += gap + layout->widths[column];
    return total <= MAIL_WIDTH;
}

/* A mailer would fold a wide table into nonsense, so it is squeezed, or goes on in more blocks. */
static void add_figures(Text *out, Layout *layout)
{
    if (!fits(layout, GAP) && fits(layout, 1)) {
        layout->gap = 1;
    } else if (!fits(layout, GAP) && layout->widths[0] > LONG_NAME) {
        layout->names_above = true;
        layout->widths[0] = 0;
    }
    for (size_t first = 1; first < layout->table->column_count;) {
        const size_t end = end_of_block(layout, first);
        text_add(out, first > 1 ? "\n" : "");
        add_columns(out, layout, first, end);
        first = end;
    }
}

static void add_table(Text *out, const Table *table)
{
    Layout layout = {table, mem_alloc(table->column_count, sizeof(size_t)), GAP, false};
    for (size_t column = 0; column < table->column_count; column++)
        layout.widths[column] = table_column_width(table, column);
    if (table->wordy && !fits(&layout, GAP))
        add_stacked(out, table);
    else
        add_figures(out, &layout);
}

static void add_code(Text *out, const char *code)
{
    while (*code != '\0') {
        const size_t length = strcspn(code, "\n");
        text_add(out, "  ");
        text_add_bytes(out, code, length);
        end_line(out);
        code += length + (code[length] == '\n');
    }
}

void document_as_text(const Document *document, Text *out)
{
    for (size_t i = 0; i < document->count; i++) {
        const Block *block = &document->blocks[i];
        const bool listed = block->kind == BLOCK_ITEM || block->kind == BLOCK_WARNING;
        const BlockKind before = i > 0 ? document->blocks[i - 1].kind : BLOCK_TITLE;
        const bool joined =
            (listed && (before == block->kind || before == BLOCK_CAPTION)) ||
            (block->kind == BLOCK_CODE && (before == BLOCK_ITEM || before == BLOCK_WARNING));
        if (i > 0 && !joined)
            text_add_char(out, '\n');
        switch (block->kind) {
        case BLOCK_TITLE:
        case BLOCK_HEADING:
            add_underlined(out, block->text, '=');
            break;
        case BLOCK_CAPTION:
            add_wrapped(out, "* ", block->text);
            break;
        case BLOCK_PARAGRAPH:
        case BLOCK_NOTE:
            add_wrapped(out, "", block->text);
            break;
        case BLOCK_ITEM:
            add_wrapped(out, "- ", block->text);
            break;
        case BLOCK_WARNING:
            add_wrapped(out, "Warning: ", block->text);
            break;
        case BLOCK_CODE:
            add_code(out, block->text);
            break;
        case BLOCK_TABLE:
            add_table(out, &block->table);
            break;
        case BLOCK_IMAGE:
        case BLOCK_FOLD:
        case BLOCK_FOLD_END:
            break;
        }
    }
}
