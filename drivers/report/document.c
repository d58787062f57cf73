#include "report/document.h"

#include "base/mem.h"
#include "report/text_width.h"

static Block *add_block(Document *document, BlockKind kind, const char *text)
{
    Block *block = MEM_PUSH(document->blocks, document->count);
    block->kind = kind;
    block->text = text_clean(text, kind == BLOCK_CODE);
    return block;
}

void document_add(Document *document, BlockKind kind, const char *text)
{
    add_block(document, kind, text);
}

void document_add_owned(Document *document, BlockKind kind, char *text)
{
    if (text[0] != '\0')
        add_block(document, kind, text);
    free(text);
}

void document_add_table(Document *document, Table *table)
{
    if (table->row_count < 2) {
        table_free(table);
        return;
    }
    add_block(document, BLOCK_TABLE, "")->table = *table;
    *table = (Table){0};
}

void document_add_image(Document *document, const char *description, const char *svg)
{
    add_block(document, BLOCK_IMAGE, description)->svg = str_copy(svg);
}

void document_free(Document *document)
{
    for (size_t i = 0; i < document->count; i++) {
        free(document->blocks[i].text);
        free(document->blocks[i].svg);
        table_free(&document->blocks[i].table);
    }
    free(document->blocks);
    *document = (Document){0};
}
