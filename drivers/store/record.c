#include "store/record.h"

#include "base/mem.h"

static void free_result(Result *result)
{
    free(result->message);
    free(result->log);
    free(result->samples);
    if (result->latencies != NULL)
        free(result->latencies->statements);
    free(result->latencies);
    facts_free(&result->evidence);
}

void record_free(Record *record)
{
    if (record == NULL)
        return;
    for (size_t i = 0; i < record->cell_count; i++) {
        for (size_t build = 0; build < record->builds.count; build++)
            free_result(&record->cells[i].results[build]);
        free(record->cells[i].results);
        cell_free(&record->cells[i].cell);
    }
    free(record->cells);
    free(record->folder);
    facts_free(&record->manifest);
    list_free(&record->builds);
    list_free(&record->warnings);
    list_free(&record->notes);
    index_free(&record->index);
    free(record);
}

const CellRecord *record_find(const Record *record, const Cell *cell)
{
    const uint64_t digest = cell_digest(cell);
    size_t probes = 0;
    size_t position = 0;
    while (index_next(&record->index, digest, &probes, &position)) {
        if (cell_equal(&record->cells[position].cell, cell))
            return &record->cells[position];
    }
    return NULL;
}

bool record_cell_is_finished(const Record *record, const CellRecord *cell)
{
    for (size_t build = 0; build < record->builds.count; build++) {
        if (cell->results[build].status == STATUS_UNFINISHED)
            return false;
    }
    return true;
}
