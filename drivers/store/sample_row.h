/* A Sample and its latencies as the fields of a row in samples.csv. */
#ifndef PARTBENCH_STORE_SAMPLE_ROW_H
#define PARTBENCH_STORE_SAMPLE_ROW_H

#include "store/raw.h"
#include "store/sample.h"

/* Whether the reader would take its round, transactions and seconds. */
bool sample_row_is_possible(const Sample *sample);
/* `latencies` may be NULL. */
void sample_row_add(CsvWriter *csv, const Sample *sample, const Latencies *latencies,
                    int32_t version);
/* Fills in `sample`, and adds to `latencies`. */
MUST_CHECK bool sample_row_read(Row row, Sample *sample, Latencies *latencies, Error *err);

#endif
