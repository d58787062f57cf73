/* Tables with one header, joined under one caption, each under a heading of its own. */
#ifndef PARTBENCH_REPORT_JOINED_TABLE_H
#define PARTBENCH_REPORT_JOINED_TABLE_H

#include "analysis/groups.h"
#include "report/document.h"

typedef struct {
    Document *document;
    const Analysis *analysis;
    Axes spanned; /* the axes that each table runs along */
    Table table;
} JoinedTable;

/* Adds the caption: `subject`, which may be "", and all that the cells have in common. */
JoinedTable joined_table_start(Document *document, const Analysis *analysis, Axes spanned,
                               const char *subject);
/* Takes over the table. `build` is a name for its heading, or NULL. */
void joined_table_add(JoinedTable *joined, const Cell *cell, const char *build, Table table);
void joined_table_end(JoinedTable *joined);
/* The caller's name for a table's cells, by what tells them from the other tables'. May be "". */
char *joined_table_heading(const Analysis *analysis, const Cell *cell, Axes spanned);

#endif
