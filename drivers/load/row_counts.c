#include "load/row_counts.h"

#include <string.h>

static Found found_in(const PGresult *result, int64_t rows)
{
    if (rows != 1 || PQnfields(result) == 0)
        return rows > 0 ? FOUND_ROWS : FOUND_NOTHING;
    if (PQgetisnull(result, 0, 0))
        return FOUND_NULL;
    return strcmp(PQgetvalue(result, 0, 0), "0") == 0 ? FOUND_ZERO : FOUND_ROWS;
}

void row_counts_note(RowCounts *counts, const PGresult *result, int64_t rows, bool timed)
{
    const Found found = found_in(result, rows);
    counts->rows += rows;
    counts->all[found]++;
    counts->timed[found] += timed;
    counts->early[found] += counts->runs++ < ROW_COUNTS_EARLY_RUNS;
    if (found == FOUND_ROWS)
        memset(counts->latest, 0, sizeof counts->latest);
    else
        counts->latest[found]++;
    /* A plain 0 or NULL may be a row's own value, and so ends a run of empty results too. */
    if (found != FOUND_NOTHING)
        counts->latest[FOUND_NOTHING] = 0;
}

void row_counts_add(RowCounts *sum, const RowCounts *counts)
{
    sum->runs += counts->runs;
    sum->rows += counts->rows;
    sum->undone += counts->undone;
    for (Found found = 0; found < FOUND_KINDS; found++) {
        sum->all[found] += counts->all[found];
        sum->timed[found] += counts->timed[found];
        sum->early[found] += counts->early[found];
        sum->latest[found] += counts->latest[found];
    }
}
