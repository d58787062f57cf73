/*
 * Child processes. No shell reads their arguments, so each is always just text. When we end, even
 * by kill -9, a watcher process ends every child and whatever is left in its process group.
 */
#ifndef PARTBENCH_BASE_PROCESS_H
#define PARTBENCH_BASE_PROCESS_H

#include <stdint.h>
#include <stdio.h>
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
    uint64_t address_seed;  /* on Linux, what places its stack, heap and libraries; 0 for chance */
    int64_t patience;       /* process_run() ends it after this many ns; 0 for never */
    /*
     * For a program that stops its own children in good order. It alone gets this signal, and has
     * some seconds to obey. With 0 its whole group gets SIGTERM.
     */
    int32_t stop_signal;
} Command;

/*
 * Starts a child in a process group of its own, so that Ctrl-C reaches only us. Its output goes to
 * `log` or is dropped. On Linux it is also stopped when the calling thread ends. Gives its id, or
 * -1.
 */
MUST_CHECK pid_t process_start(const Command *command, Error *err);
/* Starts a child that outlives us. Its input ends once we and all other children have ended. */
MUST_CHECK pid_t process_start_survivor(const Command *command, Error *err);
/* Whether the child ended within `patience` ns. *status is its exit code, or 128 + the signal. */
bool process_wait(pid_t pid, int64_t patience, int32_t *status);
/* Ends the child's whole group, as `stop_signal` says and then by SIGKILL, and collects it. */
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

/* A child whose standard output is read as a file. */
typedef struct {
    pid_t pid;
    FILE *errors;
} Producer;

MUST_CHECK FILE *process_open(const Command *command, Producer *producer, Error *err);
/* Ends the child. Gives what it complained of, if it failed by itself, and otherwise NULL. */
char *process_close(FILE *output, Producer *producer);

#endif
