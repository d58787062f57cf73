/* The builds of a run, with the settings that the user chose for each. */
#ifndef PARTBENCH_PLAN_BUILD_CHOICE_H
#define PARTBENCH_PLAN_BUILD_CHOICE_H

#include "plan/config.h"

typedef struct {
    char *name;
    char *spec;     /* NULL for the machine's PostgreSQL */
    Pairs settings; /* from --set, with names in lower case */
} BuildChoice;

typedef struct {
    BuildChoice *items; /* the first is the baseline */
    size_t count;
} BuildChoices;

/* Free it after a failure too. */
MUST_CHECK bool build_choices_make(BuildChoices *builds, const Config *config, Error *err);
void build_choices_free(BuildChoices *builds);

/* The caller's setting name in lower case, or NULL when `text` cannot be one. */
char *build_choices_setting_name(const char *text, size_t length);

#endif
