/* The builds of a run, with the settings that the user chose for each. */
#ifndef PARTBENCH_PLAN_LINEUP_H
#define PARTBENCH_PLAN_LINEUP_H

#include "plan/config.h"

typedef struct {
    char *name;
    char *spec;     /* NULL for the machine's PostgreSQL */
    Pairs settings; /* from --set, with names in lower case */
} Entrant;

typedef struct {
    Entrant *items; /* the first is the baseline */
    size_t count;
} Lineup;

/* Free it after a failure too. */
MUST_CHECK bool lineup_make(Lineup *lineup, const Config *config, Error *err);
void lineup_free(Lineup *lineup);

/* The caller's setting name in lower case, or NULL when `text` cannot be one. */
char *lineup_setting_name(const char *text, size_t length);

#endif
