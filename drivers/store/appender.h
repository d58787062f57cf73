/* One raw file that grows by whole lines. */
#ifndef PARTBENCH_STORE_APPENDER_H
#define PARTBENCH_STORE_APPENDER_H

#include "store/raw.h"

/* Starts as {0}. */
typedef struct {
    char *path; /* NULL until it is open */
    int fd;
    int64_t size;
    int64_t rows;
    CsvWriter pending; /* the rows of the next write */
    int64_t pending_rows;
} Appender;

/* The file must exist, in our own layout. A torn last line is cut off, and a whole one is ended. */
MUST_CHECK bool appender_open(Appender *file, const char *folder, RawKind kind, int32_t version,
                              Error *err);
void appender_close(Appender *file);
/* Ends the row whose fields were added to `pending`. */
void appender_end_row(Appender *file);
/* Writes all of the pending rows, or none. Either way they are no longer pending. */
MUST_CHECK bool appender_flush(Appender *file, Error *err);

#endif
