/*
 * Linked into the server that counts a patch's lines, with the compiler of that build. It lets only
 * a workload's own processes write their counts. drivers/diagnose/coverage.c is the other end.
 *
 * A process is counted if it is a client's backend or a parallel worker, and the folder
 * $PGHOST/counts was there when it was forked. It writes when it ends, or when it is told to.
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* No file can be made under it. */
#define NOWHERE "/dev/null"

void __gcov_dump(void);
void __gcov_reset(void);

extern struct Port *MyProcPort __attribute__((weak));
extern int ParallelWorkerNumber __attribute__((weak));

static char folder[4096];
static volatile sig_atomic_t counted;

static void forget_parent(void)
{
    __gcov_reset();
    counted = access(folder, W_OK) == 0;
}

static void write_counts(void)
{
    const int is_backend = &MyProcPort != NULL && MyProcPort != NULL;
    const int is_worker = &ParallelWorkerNumber != NULL && ParallelWorkerNumber >= 0;
    if (counted && (is_backend || is_worker)) {
        setenv("GCOV_PREFIX", folder, 1);
        __gcov_dump();
        setenv("GCOV_PREFIX", NOWHERE, 1);
    }
    counted = 0;
}

/* Sent to a backend that waits for its client: before its first transaction, and after its last. */
static void obey(int signal_number)
{
    static int signals;
    (void)signal_number;
    if (signals++ == 0)
        __gcov_reset();
    else
        write_counts();
}

__attribute__((constructor)) static void start(void)
{
    const char *sockets = getenv("PGHOST");
    struct sigaction action = {.sa_handler = obey, .sa_flags = SA_RESTART};
    snprintf(folder, sizeof folder, "%s/counts", sockets != NULL ? sockets : NOWHERE);
    setenv("GCOV_PREFIX", NOWHERE, 1);
    setenv("GCOV_PREFIX_STRIP", "1000", 1);
    setenv("GCOV_ERROR_FILE", NOWHERE, 1);
    sigaction(SIGWINCH, &action, NULL);
    pthread_atfork(NULL, NULL, forget_parent);
    atexit(write_counts);
}
