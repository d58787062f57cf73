#include "store/series_row.h"

#include <math.h>

#include "base/mem.h"

#define DIGITS 6

void series_row_add(CsvWriter *csv, const SeriesPoint *point)
{
    csv_add_int(csv, point->round);
    csv_add_real(csv, round(1000 * point->at_s) / 1000);
    csv_add_int(csv, point->transactions);
    csv_add_rounded(csv, point->p99_ms, DIGITS);
    csv_add_rounded(csv, point->max_ms, DIGITS);
    csv_add_int(csv, point->action);
    /* A counter that was reset leaves its difference unknown. */
    const double asked[] = {point->wal_bytes, point->table_bytes, point->dead_rows,
                            point->checkpoints, point->autovacuums};
    for (size_t i = 0; i < COUNT_OF(asked); i++)
        csv_add_real(csv, asked[i] >= 0 ? asked[i] : NAN);
}

bool series_row_read(Row row, SeriesPoint *point, Error *err)
{
    int64_t action = 0;
    const bool ok = row_int32(row, "round", 1, &point->round, err) &&
                    row_real(row, "at_s", &point->at_s, err) &&
                    row_int(row, "transactions", 0, INT64_MAX, &point->transactions, err) &&
                    row_real(row, "p99_ms", &point->p99_ms, err) &&
                    row_real(row, "max_ms", &point->max_ms, err) &&
                    row_int(row, "action", 0, 1, &action, err) &&
                    row_real(row, "wal_bytes", &point->wal_bytes, err) &&
                    row_real(row, "table_bytes", &point->table_bytes, err) &&
                    row_real(row, "dead_rows", &point->dead_rows, err) &&
                    row_real(row, "checkpoints", &point->checkpoints, err) &&
                    row_real(row, "autovacuums", &point->autovacuums, err);
    point->action = action == 1;
    return ok;
}
