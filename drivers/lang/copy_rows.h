/* The rows that follow a COPY FROM STDIN in a script: how they are read, and made when it runs. */
#ifndef PARTBENCH_LANG_COPY_ROWS_H
#define PARTBENCH_LANG_COPY_ROWS_H

#include "lang/compiler.h"

/* What one client last made for one command. Starts as {0}. */
typedef struct {
    Text rows;
    Text inputs;   /* the values that they were made from */
    bool reusable; /* no random number went into them */
    Value *left;   /* in :row, and then in the variable of each \set */
} MadeRows;

/* Reads from compiler->at, where the script's last command ends, through the line "\.". */
MUST_CHECK bool copy_rows_compile(Compiler *compiler);
/*
 * Brings `made` up to date, and leaves the variables as making it does. It keeps rows that would
 * come out the same. `room` is scratch space.
 */
MUST_CHECK bool copy_rows_make(const CopyRows *rows, Scope *scope, MadeRows *made, Text *room,
                               Error *err);
void copy_rows_free(MadeRows *made);

#endif
