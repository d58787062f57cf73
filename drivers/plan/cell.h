/* A cell: one point of the matrix, which every build is measured at; and the table of its axes. */
#ifndef PARTBENCH_PLAN_CELL_H
#define PARTBENCH_PLAN_CELL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* The partition count of a setup file that was given none: known once its tables are built. */
#define CELL_PARTS_UNKNOWN (-1)
#define CELL_SETTINGS_SEPARATOR "; "
/* The `settings` of a cell in which a review only ranks a probe. Its ratios have no verdict. */
#define CELL_SCREENED "screen=on"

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

/* One of these, or AXIS_FIRST_VARIED + i for the i-th --vary alone. */
typedef int32_t Axis;
enum {
    AXIS_NONE = -1,
    AXIS_BUILD,
    AXIS_PARTS,
    AXIS_CLIENTS,
    AXIS_SCHEME,
    AXIS_PROTOCOL,
    AXIS_STORAGE,
    AXIS_WORKLOAD,
    AXIS_SETTINGS, /* every --vary together, and the only axis of a lone --vary */
    AXIS_FIRST_VARIED,
    AXIS_LIMIT = 64,
};

typedef struct {
    const char *name;    /* as --compare and the CSV files call it */
    const char *heading; /* in a table */
    size_t field;        /* its offset in a Cell. The build has none */
    /* What an axis of numbers counts, such as "client". Its field is an int32_t, and others' text.
     */
    const char *counted;
    int32_t least; /* of a number */
} AxisInfo;

/* Each single --vary has the row of AXIS_SETTINGS. */
const AxisInfo *axis_info(Axis axis);

/* How evidence names the ratio along an axis: "" for the build, "parts", or "settings 2". */
const char *axis_evidence_item(Axis axis);

/* The axes that a cell has fields for, in the order of its name and of the files' columns. */
#define CELL_KEY_SIZE (AXIS_FIRST_VARIED - 1)
extern const Axis cell_key[CELL_KEY_SIZE];

/* These three take an axis of the key. */
int32_t cell_number(const Cell *cell, Axis axis);
const char *cell_text(const Cell *cell, Axis axis);
/* Parses a number, or copies a text. "" gives 0. */
void cell_set(Cell *cell, Axis axis, const char *value);

bool cell_is_screened(const Cell *cell);
Cell cell_copy(const Cell *cell);
/* An order for sorting and searching, which means nothing to a reader. */
int cell_compare(const Cell *a, const Cell *b);
bool cell_equal(const Cell *a, const Cell *b);
uint64_t cell_digest(const Cell *cell);
/* Such as "insert, hash, 100 partitions, 4 clients, prepared". */
char *cell_describe(const Cell *cell);
/* Whether `larger` is `cell` with no fewer partitions and no fewer clients. */
bool cell_is_no_smaller(const Cell *larger, const Cell *cell);

#endif
