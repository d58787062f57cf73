/* A SeriesPoint as the fields of a row in series.csv. */
#ifndef PARTBENCH_STORE_SERIES_ROW_H
#define PARTBENCH_STORE_SERIES_ROW_H

#include "store/raw.h"
#include "store/sample.h"

void series_row_add(CsvWriter *csv, const SeriesPoint *point);
MUST_CHECK bool series_row_read(Row row, SeriesPoint *point, Error *err);

#endif
