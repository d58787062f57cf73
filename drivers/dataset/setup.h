/* The user's psql files, of a setup or an action, and those that they include or read rows from. */
#ifndef PARTBENCH_DATASET_SETUP_H
#define PARTBENCH_DATASET_SETUP_H

#include <stdint.h>

#include "dataset/setup_reader.h"

/* For a file that is held in memory. A dump on the disk may have any size. */
#define SETUP_MAX_BYTES (INT64_C(1) << 30)

typedef struct {
    SetupFile **files; /* each given file, followed by those that it is the first to include */
    size_t count;
    List data_files; /* the real paths of those that \copy reads */
    Text sql;        /* all of their text but rows, and includes that were followed */
    bool only_dumps; /* all of that SQL is pg_dump's */
    bool has_dump;
    bool of_cluster; /* some is pg_dumpall's */
    DumpNeeds needs;
    List restorers;
    int64_t bytes; /* of all the text, rows included */
    uint64_t digest;
    uint64_t
        public_digest; /* of what repeat/ shows and the rows, so no secret can be guessed from it */
} Setup;

/* `restorers` are the paths of pg_restore programs to try on an archive, after the machine's. */
MUST_CHECK Setup *setup_read(const List *paths, const List *restorers, Error *err);
/* For one file whose text has been read. */
MUST_CHECK Setup *setup_from_text(const char *path, const char *text, Error *err);

/* The place in `files` of what the reader's piece includes, or SIZE_MAX if psql must find it. */
size_t setup_included(const Setup *setup, const SetupReader *reader);

#endif
