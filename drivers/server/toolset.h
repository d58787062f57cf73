/* A build's programs, in a place from which the servers' account can run them. */
#ifndef PARTBENCH_SERVER_TOOLSET_H
#define PARTBENCH_SERVER_TOOLSET_H

#include "builds/build.h"
#include "server/scratch.h"

typedef struct {
    const Build *build;
    Scratch *scratch;
    char *bindir;
    Pairs env;
} Toolset;

/* A build that the account cannot reach, as under /root, is linked into the scratch folder. */
MUST_CHECK bool toolset_open(Toolset *tools, const Build *build, Scratch *scratch, Error *err);
void toolset_close(Toolset *tools);
/* Starts `argv` with one of the build's programs, and gives the command that runs it. */
Command toolset_command(const Toolset *tools, const char *program, List *argv);

#endif
