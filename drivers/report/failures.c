/* The cells that have no figures, and why. */
#include "report/sections.h"

#include <string.h>

#include "base/mem.h"
#include "report/labels.h"

#define MOST_CELLS 6

/* A setup's log is psql's own message, which says more than ours. */
static void add_failure(Document *document, const Analysis *analysis, const CellAnalysis *point,
                        size_t build, size_t others, bool logs)
{
    const Result *result = point->arms[build].figures.result;
    const char *complaint = strstr(result->log, "ERROR: ");
    const bool quoted = complaint != NULL && strstr(result->message, "setup") != NULL;
    const bool folded = logs && result->log[0] != '\0';
    char *arm = arm_describe(analysis, point, build);
    Text item = {0};
    text_add(&item, arm);
    if (others > 0)
        text_addf(&item, ", and %zu more arm%s", others, plural((double)others));
    text_addf(&item, ": %s%s%s", status_name(result->status),
              result->message[0] != '\0' ? ": " : "", result->message);
    while (quoted && complaint > result->log && complaint[-1] != '\n')
        complaint--;
    if (quoted)
        text_addf(&item, ": %.*s", (int)strcspn(complaint, "\n"), complaint);
    document_add_owned(document, folded ? BLOCK_FOLD : BLOCK_ITEM, text_take(&item));
    if (folded) {
        document_add(document, BLOCK_NOTE, "The end of the log:");
        document_add(document, BLOCK_CODE, result->log);
        document_add(document, BLOCK_FOLD_END, "");
    }
}

/* Arms of one build that ended with the same message are told together. */
static void add_failures(Document *document, const Analysis *analysis, bool logs)
{
    const size_t builds = analysis->builds->count;
    const size_t count = analysis->point_count * builds;
    bool *told = mem_alloc(count, sizeof *told);
    for (size_t i = 0; i < count; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        told[i] =
            point->arms[i % builds].figures.ok || record_find(point->record, point->cell)->borrowed;
    }
    for (size_t i = 0; i < count; i++) {
        const Result *own = analysis->points[i / builds].arms[i % builds].figures.result;
        size_t others = 0;
        for (size_t cell = i / builds + 1; !told[i] && cell < analysis->point_count; cell++) {
            const size_t j = cell * builds + i % builds;
            const Result *other = analysis->points[cell].arms[i % builds].figures.result;
            const bool same =
                !told[j] && other->status == own->status && str_equal(other->message, own->message);
            others += same;
            told[j] = told[j] || same;
        }
        if (!told[i])
            add_failure(document, analysis, &analysis->points[i / builds], i % builds, others,
                        logs);
    }
}

static void add_cells(Document *document, const char *heading, const List *cells, const char *why)
{
    if (cells->count == 0)
        return;
    document_add_owned(document, BLOCK_PARAGRAPH,
                       str_format("%s cells (%zu). %s", heading, cells->count, why));
    for (size_t i = 0; i < cells->count && i < MOST_CELLS; i++)
        document_add(document, BLOCK_ITEM, cells->items[i]);
    if (cells->count > MOST_CELLS)
        document_add_owned(document, BLOCK_ITEM,
                           str_format("and %zu more", cells->count - MOST_CELLS));
}

void section_failures(Document *document, const Analysis *analysis, bool logs)
{
    add_failures(document, analysis, logs);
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
                                      analysis_fact(analysis, FACT_SHARD), analysis->elsewhere,
                                      plural((double)analysis->elsewhere)));
}
