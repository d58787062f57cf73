/*
 * time_limit SECONDS COMMAND...: runs a program that prints TAP, and ends it when one of its tests
 * takes longer than that. However it ends, so does all that it started. Only on Linux does that
 * take in daemons, which leave its process group.
 */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/host.h"
#include "base/interrupt.h"
#include "base/number.h"
#include "base/platform.h"

#ifdef PLATFORM_LINUX
#include <sys/prctl.h>
#endif

typedef struct {
    pid_t pid;
    int status; /* -1 while it runs */
    int output;
    char line[8]; /* how the present line begins */
    size_t column;
    int64_t tests;
    int64_t test_began;
} Tested;

static Tested start(char **command)
{
    int ends[2];
    const pid_t pid = pipe(ends) == 0 ? fork() : -1;
    if (pid == 0) {
        setpgid(0, 0);
        /* A shell has its background jobs ignore these, and all their children with them. */
        signal(SIGHUP, SIG_DFL);
        signal(SIGINT, SIG_DFL);
        signal(SIGQUIT, SIG_DFL);
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        close(ends[0]);
        close(ends[1]);
        execvp(command[0], command);
    }
    if (pid <= 0) {
        perror(command[0]);
        _exit(127);
    }
    close(ends[1]);
    return (Tested){.pid = pid, .status = -1, .output = ends[0], .test_began = clock_now()};
}

/* Passes on what it prints within a moment. False if that is nothing. */
static bool relay(Tested *tested)
{
    char block[4096];
    struct pollfd watched = {.fd = tested->output, .events = POLLIN};
    if (poll(&watched, 1, 10) <= 0)
        return false;
    const ssize_t length = read(tested->output, block, sizeof block);
    if (length <= 0) {
        tested->output = -1;
        return false;
    }
    for (const char *at = block; at < block + length; at++) {
        if (tested->column < sizeof tested->line)
            tested->line[tested->column++] = *at;
        if (*at != '\n')
            continue;
        if (strncmp(tested->line, "ok ", 3) == 0 || strncmp(tested->line, "not ok ", 7) == 0) {
            tested->tests++;
            tested->test_began = clock_now();
        }
        tested->column = 0;
    }
    fwrite(block, 1, (size_t)length, stdout);
    fflush(stdout);
    return true;
}

/* Collects those that have ended, and says whether any child is left. */
static bool collect(Tested *tested)
{
    int raw = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &raw, WNOHANG)) > 0) {
        if (ended == tested->pid)
            tested->status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
    }
    return ended == 0;
}

/* Its group, and the orphans that we have adopted. */
static void signal_all(const Tested *tested, int number)
{
    kill(-tested->pid, number);
#ifdef PLATFORM_LINUX
    size_t count = 0;
    HostChild *children = host_children(getpid(), 0, &count);
    for (size_t i = 0; i < count; i++) {
        if (getpgid(children[i].pid) != tested->pid)
            kill(children[i].pid, number);
    }
#endif
}

/* SIGINT has bats run its teardowns, and a postmaster remove its shared memory. */
static void end_all(Tested *tested, int64_t grace)
{
    const int64_t began = clock_now();
    signal_all(tested, SIGINT);
    signal_all(tested, SIGCONT);
    while (collect(tested) && clock_now() - began < 2 * grace) {
        if (clock_now() - began > grace)
            signal_all(tested, SIGKILL);
        relay(tested);
    }
    kill(-tested->pid, SIGKILL);
    while (clock_now() - began < 3 * grace && relay(tested))
        continue;
}

int main(int argc, char **argv)
{
    const int64_t seconds = argc > 2 ? number_int_or(argv[1], 0) : 0;
    if (seconds <= 0) {
        fputs("usage: time_limit SECONDS COMMAND...\n", stderr);
        return 2;
    }
#ifdef PLATFORM_LINUX
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    Tested tested = start(argv + 2);
    interrupt_install();
    bool overdue = false;
    while (collect(&tested) && tested.status < 0 && !overdue && !interrupt_pending()) {
        relay(&tested);
        overdue = interrupt_is_overdue(tested.test_began, seconds * NS_PER_S);
    }
    const int64_t running = tested.tests + 1;
    end_all(&tested, number_min(seconds, 10) * NS_PER_S / 2);
    if (overdue)
        printf("\nnot ok - test %s of %s took longer than %s s\n", number_int(running).text,
               argv[argc - 1], argv[1]);
    return overdue ? 124 : interrupt_pending() ? 130 : tested.status;
}
