/* The cells that have no figures, and why. */
#include "report/sections.h"

#include "base/mem.h"
#include "report/labels.h"

static void add_failure(Document *document, const CellAnalysis *point, const char *build,
                        const Result *result, bool logs)
{
    char *cell = cell_name(point->cell, 0);
    const bool folded = logs && result->log[0] != '\0';
    document_add_owned(document, folded ? BLOCK_FOLD : BLOCK_ITEM,
                       str_format("%s in %s: %s%s%s", build, cell, status_name(result->status),
                                  result->message[0] != '\0' ? ": " : "", result->message));
    free(cell);
    if (folded) {
        document_add(document, BLOCK_NOTE, "The end of the server's log:");
        document_add(document, BLOCK_CODE, result->log);
        document_add(document, BLOCK_FOLD_END, "");
    }
}

static void add_cells(Document *document, const char *heading, const List *cells, const char *why)
{
    if (cells->count == 0)
        return;
    document_add_owned(document, BLOCK_HEADING,
                       str_format("%s cells (%zu)", heading, cells->count));
    document_add(document, BLOCK_PARAGRAPH, why);
    for (size_t i = 0; i < cells->count; i++)
        document_add(document, BLOCK_ITEM, cells->items[i]);
}

void section_failures(Document *document, const Analysis *analysis, bool logs)
{
    size_t failures = 0;
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 0; build < analysis->builds->count; build++) {
            const Figures *figures = &analysis->points[i].arms[build].figures;
            if (figures->ok)
                continue;
            if (failures++ == 0)
                document_add(document, BLOCK_HEADING, "Failed cells");
            add_failure(document, &analysis->points[i], analysis->builds->items[build],
                        figures->result, logs);
        }
    }
    add_cells(document, "Missing", &analysis->missing,
              analysis->record_count > 1
                  ? "None of the folders holds these finished. Add the shard that has them, or "
                    "finish it with `partbench run --resume`."
                  : "These are not finished. `partbench run --resume` measures them.");
    add_cells(document, "Doubled", &analysis->doubled,
              "Several folders hold these. Only the first one's figures are used.");
    if (analysis->elsewhere > 0)
        document_add_owned(document, BLOCK_PARAGRAPH,
                           str_format("This is shard %s alone, without the other shards' %zu "
                                      "cell%s. Give `partbench report` every shard's folder to "
                                      "merge them.",
                                      analysis_fact(analysis, "shard"), analysis->elsewhere,
                                      plural((double)analysis->elsewhere)));
}
