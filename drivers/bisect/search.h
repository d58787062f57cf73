/* Finds the commit that changed one cell, or the ratio of two. docs/bisect.md gives the method. */
#ifndef PARTBENCH_BISECT_SEARCH_H
#define PARTBENCH_BISECT_SEARCH_H

#include "bisect/history.h"

typedef enum {
    MEASURED_RUN,     /* the folder holds a run, in which a cell may have failed */
    MEASURED_NOTHING, /* the commit does not build or start */
    MEASURED_STOPPED, /* by a signal or the machine, which the error says */
} Measured;

typedef struct {
    const char *out;
    double seconds; /* of a step's first try */
    /* Runs the good end and `commit` for that long, into a new folder. */
    Measured (*measure)(void *context, const char *commit, double seconds, const char *folder,
                        Error *err);
    void *context;
} Search;

/*
 * Adds the steps and the history's last suspects to `result`, and writes the files of the search.
 * Ends that cannot be told apart are an ERROR_INPUT.
 */
MUST_CHECK bool search_run(const Search *search, History *history, Text *result, Error *err);

#endif
