/* The cells that have no figures, and why. */
#include "report/sections.h"

#include "base/mem.h"
#include "report/labels.h"

#define MOST_ANSWERS 2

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

static void add_answers(Document *document, const Analysis *analysis, const CellAnalysis *point,
                        size_t build)
{
    const Facts *evidence = &point->arms[build].figures.result->evidence;
    const char *const *names = (const char *const *)analysis->builds->items;
    const char *const lines[][2] = {{"statement", "statement"},
                                    {"values", "with"},
                                    {"baseline", names[0]},
                                    {"answer", names[build]}};
    char *cell = cell_name(point->cell, 0);
    document_add_owned(
        document, BLOCK_WARNING,
        str_format("%s answers otherwise than %s in %s, so its speed there proves nothing.",
                   names[build], names[0], cell));
    Text code = {0};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const char *value = facts_get(evidence, "answers", "", lines[i][0]);
        if (value != NULL && value[0] != '\0')
            text_addf(&code, "%s%s: %s", code.length > 0 ? "\n" : "", lines[i][1], value);
    }
    document_add_owned(document, BLOCK_CODE, text_take(&code));
    free(cell);
}

void section_answers(Document *document, const Analysis *analysis)
{
    size_t found = 0;
    for (size_t i = 0; i < analysis->point_count * analysis->builds->count; i++) {
        const CellAnalysis *point = &analysis->points[i / analysis->builds->count];
        const size_t build = i % analysis->builds->count;
        if (point->arms[build].warnings.has[WARNING_ANSWERS] && found++ < MOST_ANSWERS)
            add_answers(document, analysis, point, build);
    }
    if (found > MOST_ANSWERS)
        document_add_owned(
            document, BLOCK_NOTE,
            str_format("So do %zu more, which evidence.csv has.", found - MOST_ANSWERS));
}
