/* A build's programs, in a place from which the servers' account can run them. */
#ifndef PARTBENCH_SERVER_PROGRAMS_H
#define PARTBENCH_SERVER_PROGRAMS_H

#include "builds/build.h"
#include "server/scratch.h"

typedef struct {
    const Build *build;
    Scratch *scratch;
    char *bindir;
    Pairs env;
} Programs;

/* A build that the account cannot reach, as under /root, is linked into the scratch folder. */
MUST_CHECK bool programs_open(Programs *tools, const Build *build, Scratch *scratch, Error *err);
void programs_close(Programs *tools);
/* Starts `argv` with one of the build's programs, and gives the command that runs it. */
Command programs_command(const Programs *tools, const char *program, List *argv);

#endif
