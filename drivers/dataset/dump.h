/* Makes pg_dump's plain output load on a server other than the one that it came from. */
#ifndef PARTBENCH_DATASET_DUMP_H
#define PARTBENCH_DATASET_DUMP_H

#include "server/conn.h"

/* How such a file starts. */
#define DUMP_TITLE "-- PostgreSQL database dump\n"
#define DUMP_CLUSTER_TITLE "-- PostgreSQL database cluster dump\n"

/* What dumps take for granted. Starts as {0}. */
typedef struct {
    List roles;
    Pairs databases; /* each one's name as SQL, and the statement that creates it */
} DumpNeeds;

/* Refuses what pg_dump writes in its other formats, and compressed files. */
MUST_CHECK bool dump_check_format(const char *path, const char *head, size_t length, Error *err);
/* Adds what a statement of a dump needs. */
void dump_note_needs(const char *statement, DumpNeeds *needs);
void dump_needs_free(DumpNeeds *needs);

/*
 * What to run for a statement or a backslash command of a dump: itself, another, or "". Tablespaces
 * are left out. Outside a cluster of our own, so are owners, privileges and the dump's database.
 */
const char *dump_adapt(const char *piece, bool own_cluster);

/*
 * For a cluster of our own, before the dumps: creates their roles and databases. Adds a sentence to
 * `warnings` for each database that cannot be as it was.
 */
MUST_CHECK bool dump_prepare(PGconn *conn, const DumpNeeds *needs, List *warnings, Error *err);
/* After them: the roles were superusers so that they could own anything, and now are not. */
MUST_CHECK bool dump_finish(PGconn *conn, const DumpNeeds *needs, Error *err);

#endif
