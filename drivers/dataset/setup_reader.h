/* Reads one of the user's psql files in pieces, and knows which of them pg_dump wrote. */
#ifndef PARTBENCH_DATASET_SETUP_READER_H
#define PARTBENCH_DATASET_SETUP_READER_H

#include "dataset/dump.h"
#include "dataset/psql_reader.h"

typedef struct {
    char *path;
    char *folder;  /* where psql runs when it reads the file */
    char *text;    /* NULL for a dump, which is read from the disk */
    List unpacker; /* the command that prints it as SQL, or none */
    bool archive;  /* so that command is pg_restore */
    bool given;    /* by an option, and not included */
    bool opaque;   /* it includes a file that we cannot tell, so psql must find it in its place */
    bool has_dump; /* some of it is pg_dump's */
    bool has_rows; /* after COPY ... FROM stdin */
} SetupFile;

typedef struct {
    const SetupFile *file;
    PsqlReader psql;
    const char *piece;
    DumpPlace place;
    bool moved; /* whether \cd has left the file's folder */
} SetupReader;

/* `file` must stay in its place while it is read. */
MUST_CHECK bool setup_reader_open(SetupReader *reader, const SetupFile *file, Error *err);
bool setup_reader_next(SetupReader *reader);
/* Gives `ok`, unless the reading failed or was interrupted. */
MUST_CHECK bool setup_reader_close(SetupReader *reader, bool ok, Error *err);

/* Whether the piece is a backslash command with one of those names. */
bool setup_reader_at(const SetupReader *reader, const char *names);
/* Whether it is one of the lines for which pg_restore draws another key at each reading. */
bool setup_reader_at_new_key(const SetupReader *reader);
/* The real path of the file that the piece includes, or NULL if it is none that can be told. */
char *setup_reader_included(const SetupReader *reader);
/* Likewise for the file that a \copy reads. `word` gets the stretch of the piece that names it. */
char *setup_reader_copied(const SetupReader *reader, PsqlWord *word);

#endif
