/* Makes pg_dump's plain output load on a server other than the one that it came from. */
#ifndef PARTBENCH_DATASET_DUMP_H
#define PARTBENCH_DATASET_DUMP_H

#include "server/conn.h"

typedef enum {
    DUMP_OUTSIDE,  /* someone wrote it by hand */
    DUMP_CLEANING, /* before the first definition, where --clean drops what it will create */
    DUMP_BODY,
} DumpPart;

/* How far a file has been read. Starts as {0}. */
typedef struct {
    DumpPart part;
    bool of_cluster; /* within pg_dumpall's output */
} DumpPlace;

/* Whether these first bytes of a file are a dump's, even one that has lost its comments. */
bool dump_starts_in(const char *head);
/* Moves on over a statement or a comment. */
void dump_follow(DumpPlace *place, const char *piece);
/* Whether it is one of the first statements, which set up the session and tell nothing. */
bool dump_is_preamble(const char *statement);
/* Whether a statement of a dump gives rows, large objects or sequences their values. */
bool dump_holds_rows(const char *statement);
/* Whether a backslash command keeps to the server that psql is on, and runs no program. */
bool dump_allows_command(const char *command);

/* What dumps take for granted. Starts as {0}. */
typedef struct {
    List roles;
    Pairs databases; /* each one's name as SQL, and the statement that creates it */
} DumpNeeds;

/* Adds what a statement of a dump needs. */
void dump_note_needs(const char *statement, DumpNeeds *needs);

/*
 * What to run for a statement or a backslash command of a dump: itself, another, or "". Tablespaces
 * are left out. Outside a cluster of our own, so are owners, privileges and the dump's database.
 * What --clean drops need not be there.
 */
const char *dump_adapt(const char *piece, DumpPart part, bool own_cluster);

/* For a cluster of our own, before the dumps: creates their roles. */
MUST_CHECK bool dump_prepare(PGconn *conn, const DumpNeeds *needs, Error *err);
/* After them: the roles were superusers so that they could own anything, and now are not. */
MUST_CHECK bool dump_finish(PGconn *conn, const DumpNeeds *needs, Error *err);

#endif
