/* Writes the user's psql files again, as psql is to run them. */
#ifndef PARTBENCH_DATASET_SETUP_COPY_H
#define PARTBENCH_DATASET_SETUP_COPY_H

#include "dataset/setup.h"

/* In the output of a psql that a shell command ended. */
#define SETUP_SHELL_FAILED "the shell command failed"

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
/* Adds what a copy has in place of the reader's piece. Gives false if the piece stays as it is. */
bool setup_copy_rewrite(const Setup *setup, const SetupCopy *copy, const SetupReader *reader,
                        Text *out);
/* The name of a file's copy, as the copies give it. */
char *setup_copy_name(const Setup *setup, const SetupCopy *copy, size_t file);
/* psql's output, with the originals' names in place of the copies'. */
char *setup_copy_name_originals(const Setup *setup, const SetupCopy *copy, const char *output);
/* Adds `word` so that a backslash command reads it back as one argument. */
void setup_add_psql_word(Text *text, const char *word);

#endif
