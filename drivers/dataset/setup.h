/* The user's setup files and those that they include, read once, and written again for psql. */
#ifndef PARTBENCH_DATASET_SETUP_H
#define PARTBENCH_DATASET_SETUP_H

#include <stdint.h>

#include "base/text.h"
#include "dataset/dump.h"

/* For a file that is held in memory. A dump that is as pg_dump wrote it may have any size. */
#define SETUP_MAX_BYTES (INT64_C(1) << 30)

typedef struct {
    char *path;
    char *folder; /* where psql runs when it reads the file */
    char *text;   /* NULL for a dump, which is read from the disk */
    bool given;   /* by --setup, and not included */
    bool opaque;  /* it includes a file that we cannot tell, so psql must find it in its place */
} SetupFile;

typedef struct {
    SetupFile *files; /* each given file, followed by those that it is the first to include */
    size_t count;
    Text sql;        /* all of their text but rows, and includes that were followed */
    bool only_dumps; /* all of that SQL is pg_dump's */
    DumpNeeds needs;
    uint64_t digest;
    int32_t holders;
} Setup;

MUST_CHECK Setup *setup_read(const List *paths, Error *err);
/* Another hold on it. Each ends with setup_release(). Both take NULL. */
Setup *setup_hold(Setup *setup);
void setup_release(Setup *setup);

typedef struct {
    const char *folder; /* that the copies are written to */
    const char *prefix; /* of their names */
    bool relative;      /* whether they name each other without the folder */
    bool own_cluster;   /* as for dump_adapt() */
    bool restricts;     /* whether psql knows \restrict */
} SetupCopy;

/*
 * Writes a copy of each file, with the same line numbers. In the copies, dumps are adapted, and a
 * shell command gets PGDATABASE and ends psql if it fails.
 */
MUST_CHECK bool setup_copy(const Setup *setup, const SetupCopy *copy, Error *err);
/* The caller's name of a file's copy, as the copies give it. */
char *setup_copy_name(const Setup *setup, const SetupCopy *copy, size_t file);
/* Adds `word` so that a backslash command reads it back as one argument. */
void setup_add_psql_word(Text *text, const char *word);

#endif
