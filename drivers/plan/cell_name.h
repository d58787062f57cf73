/* Cells and axes in words. */
#ifndef PARTBENCH_PLAN_CELL_NAME_H
#define PARTBENCH_PLAN_CELL_NAME_H

#include "plan/axis.h"

/* A cell, without the axes in `without`, and without its storage if that is the usual one. */
char *cell_name(const Cell *cell, Axes without);
/* The same, but of protocol and storage it gives just those that are in `varying`. */
char *cell_short_name(const Cell *cell, Axes without, Axes varying);
/* For a heading: "partitions", "clients", "scheme", "settings". */
const char *axis_name(Axis axis);
/* A cell's place on an axis, as "100 partitions" or "hash". */
char *axis_phrase(const Cell *cell, Axis axis);

#endif
