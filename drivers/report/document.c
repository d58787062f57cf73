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
}

void document_set_brief(Document *document, const char *brief)
{
    document->blocks[document->count - 1].brief = text_clean(brief, false);
}

Document document_in_brief(const Document *document)
{
    Document brief = {0};
    for (const Block *block = document->blocks; block < document->blocks + document->count;
         block++) {
        if (block->brief == NULL)
            *MEM_PUSH(brief.blocks, brief.count) = *block;
        else
            document_add_owned(&brief, block->kind, block->brief);
    }
    return brief;
}

void document_add_table(Document *document, Table *table)
{
    if (table->row_count >= 2)
        add_block(document, BLOCK_TABLE, "")->table = *table;
    *table = (Table){0};
}

void document_add_image(Document *document, const char *description, const char *svg)
{
    add_block(document, BLOCK_IMAGE, description)->svg = str_copy(svg);
}
