/* Reads what pgbench 11 to 18 print and log. */
#ifndef PARTBENCH_MEASURE_PGBENCH_OUTPUT_H
#define PARTBENCH_MEASURE_PGBENCH_OUTPUT_H

#include "store/sample.h"

/*
 * Fills in the counts, the time, and each statement's mean from a run with -r. Fails if any client
 * aborted, as the tps that pgbench then prints is that of the clients left.
 */
MUST_CHECK bool pgbench_output_read(const char *output, Sample *sample, Latencies *latencies,
                                    Error *err);
/* Adds each successful transaction in a file that --log wrote. */
MUST_CHECK bool pgbench_output_read_log(const char *path, Histogram *latencies, Error *err);

#endif
