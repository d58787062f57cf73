/* A probe: a script whose directives give its own setup, settings, protocol, clients and counts. */
#ifndef PARTBENCH_PLAN_PROBE_FILE_H
#define PARTBENCH_PLAN_PROBE_FILE_H

#include "plan/config.h"

typedef struct {
    char *name;
    char *path;
    char *setup; /* its path */
    char *about; /* its first line */
    char *body;  /* the script, without comment lines */
    bool shipped;
    bool plain;
    bool connect;
    int32_t since;
    int32_t clients;
    const char *protocol;
    Pairs settings;
    int32_t *counts; /* of partitions, rising. A plain one has only the count for its setup */
    size_t count_count;
} ProbeFile;

typedef struct {
    ProbeFile *items;
    size_t count;
} ProbeFiles;

/* `choice` is a name from the catalogue, or a path. `counts` may be empty, for the usual ones. */
MUST_CHECK bool probe_file_load(ProbeFile *probe, const char *choice, const List *counts,
                                Error *err);
/* The user's own, and those of the catalogue that --only leaves. */
MUST_CHECK bool probe_files_choose(ProbeFiles *probes, const Config *config, Error *err);

#endif
