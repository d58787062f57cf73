#include "report/joined_table.h"

#include "base/mem.h"

static const Axes fixed_axes = AXES_OF(AXIS_FIRST_VARIED) - 1;

JoinedTable joined_table_start(Document *document, const Analysis *analysis, Axes spanned,
                               const char *subject)
{
    char *common = cell_name(analysis->cells, spanned | analysis->varying);
    document_add_owned(
        document, BLOCK_CAPTION,
        str_format("%s%s%s", subject, subject[0] != '\0' && common[0] != '\0' ? ": " : "", common));
    free(common);
    return (JoinedTable){.document = document, .analysis = analysis, .spanned = spanned};
}

char *joined_table_heading(const Analysis *analysis, const Cell *cell, Axes spanned)
{
    return cell_short_name(cell, spanned | analysis->dependent | (fixed_axes & ~analysis->varying),
                           analysis->varying);
}

void joined_table_add(JoinedTable *joined, const Cell *cell, const char *build, Table table)
{
    char *name = joined_table_heading(joined->analysis, cell, joined->spanned);
    char *heading = str_format("%s%s%s", build != NULL ? build : "",
                               build != NULL && name[0] != '\0' ? ": " : "", name);
    if (table.row_count > 1 && !table_append(&joined->table, heading, &table)) {
        joined_table_end(joined);
        table_append(&joined->table, heading, &table);
    }
    table_free(&table);
    free(heading);
    free(name);
}

void joined_table_end(JoinedTable *joined)
{
    document_add_table(joined->document, &joined->table);
}
