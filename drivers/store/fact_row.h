/* A Fact as the fields kind, item, name and value, in manifest.csv and evidence.csv. */
#ifndef PARTBENCH_STORE_FACT_ROW_H
#define PARTBENCH_STORE_FACT_ROW_H

#include "store/raw.h"
#include "store/sample.h"

/*
 * The manifest's values must come back letter for letter: 17.10 is not 17.1. Evidence is mostly
 * numbers, which a spreadsheet should see as such. Either way the value is scrubbed.
 */
typedef enum { FACT_EXACT, FACT_MEASURED } FactStyle;

void fact_row_add(CsvWriter *csv, const Fact *fact, FactStyle style);
/* Appends the fact, even if it is there already. facts_remove_repeats() sees to that. */
MUST_CHECK bool fact_row_read(Row row, FactStyle style, Facts *facts, Error *err);

#endif
