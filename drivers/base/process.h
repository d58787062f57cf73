/* Child processes. No shell is involved, so an argument is always just text. */
#ifndef PARTBENCH_BASE_PROCESS_H
#define PARTBENCH_BASE_PROCESS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/list.h"
#include "base/text.h"

typedef struct {
    uid_t uid;
    gid_t gid;
} Account;

/* Only `argv` is required. */
typedef struct {
    const List *argv;       /* argv[0] is looked up on PATH unless it has a slash */
    const Pairs *env;       /* changes to our environment; a NULL value removes the name */
    bool without_pg_env;    /* first remove every PG* variable, which could redirect the child */
    const char *folder;     /* its working directory */
    const char *input;      /* a file for standard input; default /dev/null */
    const char *log;        /* a file that both outputs are appended to */
    const Account *account; /* who runs it, when we are root */
    int32_t orphan_signal;  /* on Linux, sent to it when the calling thread dies; default SIGTERM */
    uint64_t address_seed;  /* on Linux, what places its stack, heap and libraries; 0 for chance */
    int64_t patience;       /* process_run() ends it after this many ns; 0 for never */
} Command;

/*
 * Starts a child in a process group of its own, so that Ctrl-C reaches only us. Its output goes to
 * `log` or is dropped. Gives its id, or -1.
 */
MUST_CHECK pid_t process_start(const Command *command, Error *err);
/* The same, with a pipe to its standard input, whose writing end is put in *pipe_fd. */
MUST_CHECK pid_t process_start_fed(const Command *command, int *pipe_fd, Error *err);
/* Whether the child ended within `patience` ns. *status is its exit code, or 128 + the signal. */
bool process_wait(pid_t pid, int64_t patience, int32_t *status);
/* Ends the child's whole group, by SIGTERM and then SIGKILL, and collects it. */
void process_end(pid_t pid);

/* Makes all our threads act as that account, or with NULL as ourselves again. */
MUST_CHECK bool process_act_as(const Account *account, Error *err);

/*
 * Runs a child to its end. Unless it has a `log`, both outputs are added to `output`, which may be
 * NULL. Fails only when it cannot start, its patience runs out, or we are interrupted.
 */
MUST_CHECK bool process_run(const Command *command, Text *output, int32_t *status, Error *err);
/* Also fails, as ERROR_SYSTEM with the end of its output as the detail, unless it exits with 0. */
MUST_CHECK bool process_check(const Command *command, Text *output, Error *err);

#endif
