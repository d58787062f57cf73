/* Writes one raw file: whole, in one step, and then by adding whole lines. */
#ifndef PARTBENCH_STORE_APPENDER_H
#define PARTBENCH_STORE_APPENDER_H

#include "store/raw.h"

/* Starts as {0}. Throughout, `rows` are as raw_end_rows() takes them. */
typedef struct {
    const RawFolder *run; /* NULL until it is open */
    RawKind kind;
    int fd;
    int64_t size;
    int64_t rows;
} Appender;

/*
 * Puts a file with these rows in the place of any that is there, and opens it. Whenever the power
 * fails, one of the two is there whole.
 */
MUST_CHECK bool appender_create(Appender *file, const RawFolder *run, int folder_fd, RawKind kind,
                                const CsvWriter *rows, Error *err);
/* Writes all of the rows, or none. */
MUST_CHECK bool appender_add(Appender *file, const CsvWriter *rows, Error *err);
/* Waits until its rows are on the disk. */
MUST_CHECK bool appender_sync(const Appender *file, Error *err);
void appender_close(Appender *file);

#endif
