/*
 * A saved run, read back whole from its raw files.
 *
 * The manifest's facts (any but format_version may be absent):
 *
 *   kind       item      name
 *   run        ""        format_version, partbench_version, id, started (UTC, ISO 8601),
 *                        command, seed, driver (libpq or pgbench), pgbench_version, time,
 *                        precision (percent; present only under --precision), slice_ms (absent
 *                        when sized from the warm-up), rounds, margin (percent), fail_if_slower
 *                        (percent), threads, placement, memory_limit (bytes), timeout, shard
 *                        ("I/N"), inputs (a digest of the scripts and tables), experiment, title,
 *                        thread, note, shape
 *   host       ""        cpu, cores, memory (bytes), kernel
 *   build      NAME      spec, version, fingerprint, configure, cflags, cc, assertions (on or
 *                        off), optimised (yes or no), source, server (own or running). In order;
 *                        the first is the baseline
 *   setting    NAME      each setting that is not the build's default or that differs among builds
 *   statement  WORKLOAD  1, 2...: the text of each SQL command
 *   warning    ""        1, 2...: what the reader of the results should know
 */
#ifndef PARTBENCH_STORE_RECORD_H
#define PARTBENCH_STORE_RECORD_H

#include "plan/cell.h"
#include "store/index.h"
#include "store/sample.h"

#define STORE_FORMAT_VERSION 1

/* One build in one cell. */
typedef struct {
    Status status;
    char *message;   /* why it is not ok, or "" */
    char *log;       /* the end of the server's log, or "" */
    Sample *samples; /* by rising round */
    size_t sample_count;
    Latencies *latencies; /* of all rounds together; NULL without samples */
    Facts evidence;
} Result;

typedef struct {
    Cell cell;
    int32_t shard;   /* which shard measures it, from 1 */
    Result *results; /* one for each build */
} CellRecord;

typedef struct {
    char *folder;
    Facts manifest;
    List builds;       /* their names; the first is the baseline */
    CellRecord *cells; /* the whole matrix, in its order, other shards' cells included */
    size_t cell_count;
    List warnings; /* raised after the manifest was written; they may repeat */
    List notes;    /* what was passed over in reading, such as a torn last line */
    Index index;   /* of `cells`, for record_find() */
} Record;

/* A folder that is no run, a newer format or a damaged file is an ERROR_INPUT that says where. */
MUST_CHECK Record *record_read(const char *folder, Error *err);
void record_free(Record *record);
/* In constant time. NULL when the matrix has no such cell. */
const CellRecord *record_find(const Record *record, const Cell *cell);
/* Whether every build has an outcome. */
bool record_cell_is_finished(const Record *record, const CellRecord *cell);

#endif
