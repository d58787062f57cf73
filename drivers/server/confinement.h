/* Keeps a run's servers from reaching outside it, by the library of preload/confine.c. */
#ifndef PARTBENCH_SERVER_CONFINEMENT_H
#define PARTBENCH_SERVER_CONFINEMENT_H

#include "server/programs.h"

/* Starts as {0}, which confines nothing. */
typedef struct {
    char *library;
    char *record; /* of all of its servers' refusals */
    Pairs env;
} Confinement;

/* `allowed` has items as --allow-outside takes them. */
MUST_CHECK bool confinement_open(Confinement *confinement, Scratch *scratch, const List *allowed,
                                 Error *err);
/* Confines the servers that `tools` start from here on. False if they cannot load the library. */
bool confinement_apply(const Confinement *confinement, Programs *tools);

/* The items that would have allowed what was refused. `record` may be NULL. */
List confinement_refusals(const char *record);
void confinement_add_warnings(const List *refusals, List *warnings);
/* Gives a hint to the failure of a server that met those refusals. */
void confinement_explain(const List *refusals, Error *failure);

#endif
