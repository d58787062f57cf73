/* An action: a psql file that runs beside the load, such as the DROP of an old partition. */
#ifndef PARTBENCH_PLAN_ACTION_H
#define PARTBENCH_PLAN_ACTION_H

#include <stdint.h>

#include "dataset/setup.h"

/* The variable that names an arm's action, and so the axis of several. */
#define ACTION_VARIABLE "during"

typedef struct {
    char *path;
    char *name; /* the file's stem */
    char *text;
    const Setup *files;   /* itself, and what it includes */
    int32_t since;        /* the first release that has it, from "--# since: 14"; or 0 */
    bool leaves_any_rows; /* from "--# rows: any": what it leaves is not checked */
} Action;

MUST_CHECK bool action_load(Action *action, const char *path, Error *err);

#endif
