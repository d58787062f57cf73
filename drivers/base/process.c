#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/platform.h"

#ifdef PLATFORM_LINUX
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#endif

extern char **environ; /* NOLINT(readability-redundant-declaration): not every libc declares it */

/* Held from pipe() to fork(), so that no other thread's child inherits a pipe's open end. */
static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER;

/* A postmaster gives a stuck backend five seconds before it kills it. */
#define STOP_PATIENCE_SECONDS 8

/*
 * Each line of its input lists the children of that moment as SIGNAL:TARGET, where a negative
 * target is a process group. The input ends when we do.
 */
static const char WATCHER_SCRIPT[] =
    "trap '' HUP INT TERM; exec 2>/dev/null\n"
    "children= tenths=$(($1 * 10))\n"
    "while read -r line; do children=$line; done\n"
    "for child in $children; do kill -${child%:*} ${child#*:}; kill -CONT ${child#*:}; done\n"
    "for child in $children; do\n"
    "    while [ $((tenths -= 1)) -gt 0 ] && kill -0 ${child#*:}; do command -p sleep 0.1; done\n"
    "    kill -KILL -${child##*[:-]}\n"
    "done\n";

typedef struct Child {
    pid_t pid; /* which names its process group too */
    int32_t stop_signal;
    bool collected; /* it stays listed for as long as others are in its group */
    struct Child *next;
} Child;

/* The process that ends our children when we have ended, however that came about. */
static struct {
    pthread_mutex_t lock;
    pid_t pid;
    int input;
    int finished[2]; /* a pipe that nothing is written to. Only we and the watcher hold it open */
    Child *children;
} watcher = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool make_pipe(int ends[2], Error *err)
{
    pthread_mutex_lock(&fork_lock);
    const bool ok = pipe(ends) == 0 || FAIL_ERRNO(err, "could not create a pipe");
    for (size_t i = 0; ok && i < 2; i++)
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    pthread_mutex_unlock(&fork_lock);
    return ok;
}

static List child_environment(const Command *command)
{
    Pairs variables = {0};
    for (char **entry = environ; *entry != NULL; entry++) {
        const char *equals = strchr(*entry, '=');
        if (equals == NULL || (command->without_pg_env && str_starts_with(*entry, "PG")))
            continue;
        char *name = str_copy_bytes(*entry, (size_t)(equals - *entry));
        pairs_set(&variables, name, equals + 1);
        mem_free(name);
    }
    if (command->env != NULL)
        pairs_set_all(&variables, command->env);
    List lines = {0};
    /* The environment lies at the start of the stack, and a server copies it to its heap. */
    if (command->address_seed != 0)
        list_add_owned(
            &lines, str_format("PARTBENCH_PADDING=%0*d", (int)(command->address_seed % 4096), 0));
    for (size_t i = 0; i < variables.count; i++) {
        const Pair *variable = &variables.items[i];
        if (variable->value != NULL)
            list_add_owned(&lines, str_format("%s=%s", variable->name, variable->value));
    }
    if (lines.count == 0)
        list_add(&lines, "LC_ALL=C");
    pairs_free(&variables);
    return lines;
}

typedef struct {
    const Command *command;
    const char *program;
    char **env;
    int input;
    int output;
    int errors;
    pid_t parent; /* 0 for a child that is to outlive us */
} Launch;

#ifdef PLATFORM_LINUX
/*
 * Without randomisation, libraries and shared memory are mapped just below the stack's limit, once
 * that is over 128 MB. Where either step is refused, as in many containers, chance still decides.
 */
static void place_by_seed(uint64_t seed)
{
    struct rlimit stack;
    if (seed == 0 || getrlimit(RLIMIT_STACK, &stack) != 0)
        return;
    stack.rlim_cur = (rlim_t)(128 * MEGABYTE) + 4096 * ((seed >> 12) % 65536);
    if (setrlimit(RLIMIT_STACK, &stack) == 0)
        personality(ADDR_NO_RANDOMIZE);
}
#endif

/* Runs between fork and exec, so it makes only async-signal-safe calls. Returns on failure. */
static void become(const Launch *launch)
{
    const Command *command = launch->command;
    const Account *account = command->account;
    setpgid(0, 0);
    /* We ignore the first, and a shell has its background jobs ignore the second. */
    signal(SIGPIPE, SIG_DFL);
    signal(SIGQUIT, SIG_DFL);
    if (dup2(launch->input, STDIN_FILENO) < 0 || dup2(launch->output, STDOUT_FILENO) < 0 ||
        dup2(launch->errors, STDERR_FILENO) < 0)
        return;
    if (account != NULL && (setgroups(1, &account->gid) != 0 || setgid(account->gid) != 0 ||
                            setuid(account->uid) != 0))
        return;
    if (command->folder != NULL && chdir(command->folder) != 0)
        return;
#ifdef PLATFORM_LINUX
    /* In case the watcher is killed with us. After setuid(), which would clear it. */
    if (launch->parent != 0) {
        prctl(PR_SET_PDEATHSIG, command->stop_signal != 0 ? command->stop_signal : SIGTERM);
        if (getppid() != launch->parent)
            return;
    }
    place_by_seed(command->address_seed);
#endif
    execve(launch->program, command->argv->items, launch->env);
}

static pid_t fork_and_exec(const Launch *launch, Error *err)
{
    int report[2]; /* closed by a successful exec; carries errno otherwise */
    if (!make_pipe(report, err))
        return -1;
    pthread_mutex_lock(&fork_lock);
    pid_t pid = fork();
    int code = errno;
    if (pid == 0) {
        become(launch);
        code = errno;
        _exit(write(report[1], &code, sizeof code) < 0 ? 126 : 127);
    }
    close(report[1]);
    pthread_mutex_unlock(&fork_lock);
    if (pid > 0 && read(report[0], &code, sizeof code) == (ssize_t)sizeof code) {
        waitpid(pid, NULL, 0);
        pid = -1;
    }
    close(report[0]);
    if (pid < 0)
        error_set(err, ERROR_SYSTEM, "could not run \"%s\": %s", launch->program, strerror(code));
    return pid;
}

/* Descriptors for a child. With -1 the first two follow the command, and errors the output. */
typedef struct {
    int input;
    int output;
    int errors;
} Streams;

static pid_t spawn(const Command *command, Streams streams, pid_t parent, Error *err)
{
    const int input = streams.input;
    const int output = streams.output;
    const char *name = command->argv->items[0];
    char *program = strchr(name, '/') != NULL ? path_absolute(name) : path_find_program(name);
    if (program == NULL) {
        error_set(err, ERROR_SYSTEM, "could not find the program \"%s\" on PATH", name);
        return -1;
    }
    const char *from = command->input != NULL ? command->input : "/dev/null";
    const char *to = command->log != NULL ? command->log : "/dev/null";
    List env = child_environment(command);
    Launch launch = {
        .command = command,
        .program = program,
        .env = env.items,
        .input = input >= 0 ? input : open(from, O_RDONLY | O_CLOEXEC),
        .output = output >= 0 ? output : open(to, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666),
        .parent = parent,
    };
    launch.errors = streams.errors >= 0 ? streams.errors : launch.output;
    pid_t pid = -1;
    if (launch.input < 0 || launch.output < 0)
        error_set_errno(err, "could not open \"%s\"", launch.input < 0 ? from : to);
    else
        pid = fork_and_exec(&launch, err);
    if (input < 0 && launch.input >= 0)
        close(launch.input);
    if (output < 0 && launch.output >= 0)
        close(launch.output);
    list_free(&env);
    mem_free(program);
    return pid;
}

static void await_watcher(void)
{
    int32_t status = 0;
    close(watcher.input);
    watcher.input = -1;
    process_wait(watcher.pid, (STOP_PATIENCE_SECONDS + 2) * NS_PER_S, &status);
}

/* Needs the watcher's lock. */
static bool start_watcher(Error *err)
{
    int ends[2];
    if (!make_pipe(watcher.finished, err) || !make_pipe(ends, err))
        return false;
    List argv = {0};
    list_add_each(&argv, "/bin/sh", "-c", WATCHER_SCRIPT, "watcher",
                  number_int(STOP_PATIENCE_SECONDS).text, NULL);
    watcher.pid = spawn(&(Command){.argv = &argv, .folder = "/"},
                        (Streams){ends[0], watcher.finished[1], -1}, 0, err);
    watcher.input = ends[1];
    close(ends[0]);
    list_free(&argv);
    return watcher.pid > 0 && (atexit(await_watcher) == 0 || FAIL_ERRNO(err, "atexit() failed"));
}

static bool ensure_watcher(Error *err)
{
    pthread_mutex_lock(&watcher.lock);
    const bool ok = watcher.pid > 0 || start_watcher(err);
    pthread_mutex_unlock(&watcher.lock);
    return ok;
}

/* Needs the watcher's lock. */
static void tell_watcher(void)
{
    Text line = {0};
    for (const Child *child = watcher.children; child != NULL; child = child->next) {
        const bool alone = child->stop_signal != 0 && !child->collected;
        text_addf(&line, " %d:%d", alone ? child->stop_signal : SIGTERM,
                  (int)(alone ? child->pid : -child->pid));
    }
    text_add_char(&line, '\n');
    if (watcher.input >= 0 && !file_write_all(watcher.input, line.data, line.length)) {
        /* Someone ended it. We still stop our own children. */
        close(watcher.input);
        watcher.input = -1;
    }
    text_free(&line);
}

/* Notes any child that was just collected, and drops empty groups, whose ids may be used again. */
static void update_children(pid_t collected)
{
    bool changed = false;
    pthread_mutex_lock(&watcher.lock);
    for (Child **link = &watcher.children; *link != NULL;) {
        Child *child = *link;
        if (child->pid == collected)
            changed = child->collected = true;
        if (child->collected && kill(-child->pid, 0) != 0) {
            *link = child->next;
            mem_free(child);
            changed = true;
        } else {
            link = &child->next;
        }
    }
    if (changed)
        tell_watcher();
    pthread_mutex_unlock(&watcher.lock);
}

static int32_t stop_signal_of(pid_t pid)
{
    pthread_mutex_lock(&watcher.lock);
    const Child *child = watcher.children;
    while (child != NULL && child->pid != pid)
        child = child->next;
    const int32_t number = child != NULL && !child->collected ? child->stop_signal : 0;
    pthread_mutex_unlock(&watcher.lock);
    return number;
}

static pid_t start(const Command *command, Streams streams, Error *err)
{
    const pid_t pid = ensure_watcher(err) ? spawn(command, streams, getpid(), err) : -1;
    if (pid < 0)
        return -1;
    Arena *arena = arena_switch(NULL);
    Child *child = mem_alloc(1, sizeof *child);
    arena_switch(arena);
    pthread_mutex_lock(&watcher.lock);
    *child = (Child){.pid = pid, .stop_signal = command->stop_signal, .next = watcher.children};
    watcher.children = child;
    tell_watcher();
    pthread_mutex_unlock(&watcher.lock);
    return pid;
}

pid_t process_start(const Command *command, Error *err)
{
    return start(command, (Streams){-1, -1, -1}, err);
}

pid_t process_start_survivor(const Command *command, Error *err)
{
    return ensure_watcher(err) ? spawn(command, (Streams){watcher.finished[0], -1, -1}, 0, err)
                               : -1;
}

bool process_wait(pid_t pid, int64_t patience, int32_t *status)
{
    const int64_t began = clock_now();
    for (;;) {
        int raw = 0;
        const pid_t ended = waitpid(pid, &raw, WNOHANG);
        const bool gone = ended == pid || (ended < 0 && errno == ECHILD);
        update_children(gone ? pid : 0);
        if (gone) {
            *status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
            return true;
        }
        const int64_t waited = clock_now() - began;
        if (waited >= patience)
            return false;
        clock_sleep(number_min(500 * NS_PER_US + waited / 16, 20 * NS_PER_MS));
    }
}

void process_end(pid_t pid)
{
    int32_t status = 0;
    const int32_t stop_signal = stop_signal_of(pid);
    kill(stop_signal != 0 ? pid : -pid, stop_signal != 0 ? stop_signal : SIGTERM);
    kill(-pid, SIGCONT);
    const int64_t deadline =
        clock_now() + (stop_signal != 0 ? STOP_PATIENCE_SECONDS : 1) * NS_PER_S;
    while (!process_wait(pid, 0, &status) || kill(-pid, 0) == 0) {
        if (clock_now() > deadline) {
            kill(-pid, SIGKILL);
            break;
        }
        clock_sleep(2 * NS_PER_MS);
    }
    process_wait(pid, 5 * NS_PER_S, &status);
}

static bool may_go_on(const Command *command, int64_t began, Error *err)
{
    return interrupt_check(err) &&
           (command->patience == 0 || !interrupt_is_overdue(began, command->patience) ||
            FAIL(err, ERROR_TIMEOUT, "%s did not end within %g s",
                 path_name(command->argv->items[0]), clock_seconds(command->patience)));
}

/* Reads until the pipe closes or we must give up. */
static void collect_output(const Command *command, int64_t began, int fd, Text *output)
{
    struct pollfd watched = {.fd = fd, .events = POLLIN};
    Error ignored;
    while (may_go_on(command, began, &ignored)) {
        if (poll(&watched, 1, 100) <= 0)
            continue;
        char block[16384];
        const ssize_t length = read(fd, block, sizeof block);
        if (length <= 0)
            return;
        text_add_bytes(output, block, (size_t)length);
    }
}

bool process_run(const Command *command, Text *output, int32_t *status, Error *err)
{
    const bool capture = output != NULL && command->log == NULL;
    int ends[2] = {-1, -1};
    if (!interrupt_check(err) || (capture && !make_pipe(ends, err)))
        return false;
    const int64_t began = clock_now();
    const pid_t pid = start(command, (Streams){-1, ends[1], -1}, err);
    if (capture) {
        close(ends[1]);
        collect_output(command, began, ends[0], output);
        close(ends[0]);
    }
    if (pid < 0)
        return false;
    while (may_go_on(command, began, err)) {
        if (process_wait(pid, 200 * NS_PER_MS, status))
            return may_go_on(command, began, err);
    }
    process_end(pid);
    return false;
}

bool process_check(const Command *command, Text *output, Error *err)
{
    Text own = {0};
    Text *kept = output != NULL ? output : &own;
    int32_t status = 0;
    bool ok = process_run(command, kept, &status, err);
    if (ok && status != 0) {
        ok = FAIL(err, ERROR_SYSTEM, "%s failed with exit status %d",
                  path_name(command->argv->items[0]), status);
        const size_t skipped = kept->length > 2000 ? kept->length - 2000 : 0;
        char *tail = command->log != NULL ? file_tail(command->log, 15)
                                          : str_trimmed(text_string(kept) + skipped);
        error_detail(err, "%s", tail);
        mem_free(tail);
    }
    text_free(&own);
    return ok;
}

FILE *process_open(const Command *command, Producer *producer, Error *err)
{
    int ends[2];
    *producer = (Producer){.errors = tmpfile()};
    if (producer->errors == NULL) {
        error_set_errno(err, "could not create a temporary file");
        return NULL;
    }
    FILE *output = NULL;
    if (make_pipe(ends, err)) {
        producer->pid = start(command, (Streams){-1, ends[1], fileno(producer->errors)}, err);
        close(ends[1]);
        output = producer->pid > 0 ? fdopen(ends[0], "r") : NULL;
        if (output == NULL)
            close(ends[0]);
    }
    if (output == NULL)
        fclose(producer->errors);
    return output;
}

char *process_close(FILE *output, Producer *producer)
{
    int32_t status = 0;
    if (!feof(output) || !process_wait(producer->pid, 60 * NS_PER_S, &status))
        process_end(producer->pid);
    char said[1000] = {0};
    rewind(producer->errors);
    said[fread(said, 1, sizeof said - 1, producer->errors)] = '\0';
    fclose(producer->errors);
    fclose(output);
    return status != 0 ? str_trimmed(said) : NULL;
}

bool process_act_as(const Account *account, Error *err)
{
    const uid_t user = account != NULL ? account->uid : getuid();
    return user == geteuid() || seteuid(user) == 0 || FAIL_ERRNO(err, "could not change user");
}
