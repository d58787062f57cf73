/* The builds of a run, each with the settings, variables and files that the user chose for it. */
#ifndef PARTBENCH_PLAN_BUILD_CHOICE_H
#define PARTBENCH_PLAN_BUILD_CHOICE_H

#include "plan/config.h"

/* What is given for one build wins over what is given for all. */
typedef struct {
    char *name;
    char *spec;      /* NULL for the machine's PostgreSQL */
    Pairs settings;  /* from --config and --set, with names in lower case */
    List optional;   /* those of them that a running server may keep its own value of */
    List from_files; /* those of them that only --config gives */
    List left_out;   /* those in --config that a private server cannot use */
    Pairs variables; /* from --define */
    List setups;
    List scripts; /* FILE[@WEIGHT], pgbench's own among them */
    List actions;
    List config_files;
} BuildChoice;

typedef struct {
    BuildChoice *items; /* the first is the baseline */
    size_t count;
} BuildChoices;

/* If one build has a setup or a script, all have. */
MUST_CHECK bool build_choices_make(BuildChoices *builds, const Config *config, Error *err);
/* Whether two builds are given the same setups, scripts and variables. */
bool build_choices_run_the_same(const BuildChoice *a, const BuildChoice *b);

/* The setting name in lower case, or NULL when `text` cannot be one. */
char *setting_name_from(const char *text, size_t length);
/* The same for a variable, whose case is kept. */
char *variable_name_from(const char *text, size_t length);

#endif
