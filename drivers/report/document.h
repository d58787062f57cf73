/*
 * What a report says, apart from its format. Blocks hold plain text, and only a renderer knows
 * what must be escaped, so no name from a user can turn into markup.
 */
#ifndef PARTBENCH_REPORT_DOCUMENT_H
#define PARTBENCH_REPORT_DOCUMENT_H

#include "base/text.h"
#include "report/table.h"

typedef enum {
    BLOCK_TITLE,
    BLOCK_HEADING,
    BLOCK_CAPTION, /* the heading of one table or plot */
    BLOCK_PARAGRAPH,
    BLOCK_NOTE, /* small print */
    BLOCK_ITEM, /* of a list */
    BLOCK_WARNING,
    BLOCK_CODE,
    BLOCK_TABLE,
    /* Only the page shows the rest. */
    BLOCK_IMAGE,
    BLOCK_FOLD, /* hides what follows, up to BLOCK_FOLD_END, behind its text */
    BLOCK_FOLD_END,
} BlockKind;

typedef struct {
    BlockKind kind;
    char *text;
    char *brief; /* what a mail that is too long says in its place, or NULL. "" is nothing */
    char *svg;
    Table table;
} Block;

/* Starts as {0}. */
typedef struct {
    Block *blocks;
    size_t count;
} Document;

void document_add(Document *document, BlockKind kind, const char *text);
/* Takes over a string that was allocated. An empty one adds nothing. */
void document_add_owned(Document *document, BlockKind kind, char *text);
/* Gives the last block its `brief`. */
void document_set_brief(Document *document, const char *brief);
/* The same document, with each block that has a `brief` cut down to it. */
Document document_in_brief(const Document *document);
/* Takes over the table's content and leaves it empty. A header alone adds nothing. */
void document_add_table(Document *document, Table *table);
void document_add_image(Document *document, const char *description, const char *svg);

/* For a mail: 72 columns wherever a word or a table's column allows. */
void document_as_text(const Document *document, Text *out);
/* GitHub's dialect. */
void document_as_markdown(const Document *document, Text *out);
/* A whole page, which runs no script and fetches nothing. */
void document_as_html(const Document *document, const char *css, Text *out);

#endif
