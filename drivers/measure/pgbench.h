/* --driver pgbench: one arm's turn in a round is one run of stock pgbench. */
#ifndef PARTBENCH_MEASURE_PGBENCH_H
#define PARTBENCH_MEASURE_PGBENCH_H

#include "measure/turn.h"

/* pgbench runs for whole seconds, at least one. */
extern const TurnOps pgbench_ops;

/* The next two read what pgbench 11 to 18 print and log. */

/*
 * Fills in the counts, the time, and each statement's mean from a run with -r. Fails if any client
 * aborted, as the tps that pgbench then prints is that of the clients left.
 */
MUST_CHECK bool pgbench_output_read(const char *output, Sample *sample, Latencies *latencies,
                                    Error *err);
/* Adds each successful transaction in a file that --log wrote. */
MUST_CHECK bool pgbench_output_read_log(const char *path, Histogram *latencies, Error *err);

#endif
