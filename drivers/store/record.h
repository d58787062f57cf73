/* A saved run, read back whole from its raw files. docs/formats.md describes them. */
#ifndef PARTBENCH_STORE_RECORD_H
#define PARTBENCH_STORE_RECORD_H

#include "store/raw.h"
#include "store/sample.h"

/* What one arm gave. */
typedef struct {
    Status status;
    int32_t comparison; /* from 1. Only arms of one comparison share rounds */
    char *message;      /* why it is not ok, or "" */
    char *log;          /* the end of the server's log, or "" */
    Sample *samples;    /* by rising round, without those that were discarded */
    size_t sample_count;
    int32_t last_round;   /* the highest number that was written */
    Latencies *latencies; /* of all rounds together; NULL without samples */
    Facts evidence;
    SeriesPoint *series; /* as written, with the rounds that were never finished */
    size_t series_count;
} Result;

typedef struct {
    Cell cell;
    int32_t shard;   /* which shard measures it, from 1 */
    Result *results; /* one for each build */
    bool borrowed;   /* they are another scheme's, which has the same plain table */
    bool finished;   /* every arm of its comparison has an outcome */
} CellRecord;

typedef struct {
    char *folder;
    RawFolder files;
    int32_t
        version; /* of the format in which it began. Resuming brings `files` to the present one */
    Facts manifest;
    List builds;       /* their names; the first is the baseline */
    CellRecord *cells; /* the whole matrix, in its order, other shards' cells included */
    size_t cell_count;
    List warnings;       /* raised after the manifest was written; they may repeat */
    List notes;          /* what was passed over in reading, such as a torn last line */
    bool lacks_rows;     /* that a verdict may rest on, as the notes say. No gate passes then */
    CellRecord **sorted; /* for record_find() */
} Record;

/* A folder that is no run, a newer format or a damaged file is an ERROR_INPUT that says where. */
MUST_CHECK Record *record_read(const char *folder, Error *err);
/* NULL when the matrix has no such cell. */
const CellRecord *record_find(const Record *record, const Cell *cell);

/* NULL when the arm has no sample from that round. */
const Sample *result_round(const Result *result, int32_t round);
/* Whether a fact of that kind has one of the arm's rounds as its item. */
bool result_fact_is_of_round(const Result *result, const Fact *fact, const char *kind);

#endif
