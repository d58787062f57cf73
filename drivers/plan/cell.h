/* A cell: one point of the matrix, which every build is measured at. */
#ifndef PARTBENCH_PLAN_CELL_H
#define PARTBENCH_PLAN_CELL_H

#include <stdint.h>

#include "base/error.h"

/* The partition count of a setup file that was given none: known once its tables are built. */
#define CELL_PARTS_UNKNOWN (-1)
#define CELL_SETTINGS_SEPARATOR "; "

/* Owns its strings, and none is NULL. */
typedef struct {
    char *workload;
    char *scheme;  /* "custom" for the user's own setup */
    int32_t parts; /* 0 is a plain table */
    int32_t clients;
    char *protocol; /* simple, extended or prepared */
    char *storage;  /* logged or unlogged */
    char *settings; /* this cell's values on the --vary axes, as "a=1; :b=2", or "" */
} Cell;

Cell cell_copy(const Cell *cell);
void cell_free(Cell *cell);
/* An order for sorting and searching, which means nothing to a reader. */
int cell_compare(const Cell *a, const Cell *b);
bool cell_equal(const Cell *a, const Cell *b);
uint64_t cell_digest(const Cell *cell);
/* The caller's string, such as "insert, hash, 100 partitions, 4 clients, prepared". */
char *cell_describe(const Cell *cell);
/* Whether `larger` is `cell` with no fewer partitions and no fewer clients. */
bool cell_is_no_smaller(const Cell *larger, const Cell *cell);

#endif
