#include "cli/shard_jobs.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "base/tree.h"
#include "cli/exit.h"

#define MOST_LOG_BYTES (64 * MEGABYTE)
#define STATUS_NONE (-1)

/* The columns of parallel's --joblog. */
enum { JOB_NUMBER = 0, JOB_EXIT = 6, JOB_SIGNAL = 7 };

typedef struct {
    bool received;
    bool damaged;
    int32_t status;
} Shard;

typedef struct {
    const ShardJobs *jobs;
    char *scratch; /* parallel's `jobs` and `log`, and each shard's I.tar and I.tar.err */
    Shard *shards; /* from 1 */
    long relayed;  /* bytes of `log` */
} Spread;

bool shard_jobs_check_parallel(Error *err)
{
    List argv = {0};
    Text said = {0};
    list_add_each(&argv, "parallel", "--version", NULL);
    if (process_check(&(Command){.argv = &argv}, &said, err) &&
        strstr(text_string(&said), "GNU parallel") != NULL)
        return true;
    return interrupt_check(err) && FAIL_HINT(err, ERROR_INPUT, "`make deps shards` installs it.",
                                             "GNU parallel is not installed");
}

/*
 * What each host runs, with the shard's number as $1. Its folder comes back as a tar file on
 * standard output, so that a host needs no rsync. An unfinished folder stays on the host. It is
 * named first, as a cut connection carries no more.
 */
static char *job_script(const ShardJobs *jobs)
{
    const bool from_home = str_starts_with(jobs->program, "~/");
    Text program = {0};
    text_add(&program, from_home ? "\"$HOME\"/" : "");
    text_add_shell_word(&program, jobs->program + (from_home ? 2 : 0));
    return str_format("shard=$1/%s\n"
                      "folder=$(mktemp -d) || exit 2\n"
                      "trap 'rmdir \"$folder\" 2>/dev/null' EXIT\n"
                      "trap 'exit 130' HUP INT TERM\n"
                      "printf 'shard %%s works in %%s on %%s\\n' \"$shard\" \"$folder/run\" "
                      "\"$(uname -n)\" >&2\n"
                      "%s run --shard \"$shard\" --out \"$folder/run\" --no-plots %s >/dev/null\n"
                      "status=$?\n"
                      "test ! -d \"$folder/run\" || tar -cf - -C \"$folder/run\" . || exit 4\n"
                      "case $status in 0 | 3) rm -rf \"$folder\" ;; esac\n"
                      "exit $status",
                      number_int(jobs->count).text, text_string(&program),
                      list_shell_command(jobs->arguments));
}

static pid_t start_parallel(const Spread *spread, Error *err)
{
    const ShardJobs *jobs = spread->jobs;
    List argv = {0};
    /* It prints each tar file too. A host takes one job at a time, as two would disturb each other.
     */
    list_add_each(&argv, "sh", "-c", "exec \"$@\" >/dev/null", "sh", "parallel", "--jobs", "1",
                  NULL);
    for (size_t i = 0; i < jobs->logins->count; i++)
        list_add_each(&argv, "--sshlogin", jobs->logins->items[i], NULL);
    /* The script travels in a variable, where parallel does not replace the {} of an option. */
    list_add_each(&argv, "--env", "PARTBENCH_SHARD_JOB", "--joblog",
                  path_join(spread->scratch, "jobs"), "--results",
                  path_join(spread->scratch, "{}.tar"), "sh -c \"$PARTBENCH_SHARD_JOB\" sh {}",
                  ":::", NULL);
    for (int64_t shard = 1; shard <= jobs->count; shard++)
        list_add(&argv, number_int(shard).text);
    Pairs env = {0};
    pairs_set(&env, "PARTBENCH_SHARD_JOB", job_script(jobs));
    return process_start(
        &(Command){.argv = &argv, .env = &env, .log = path_join(spread->scratch, "log")}, err);
}

/* Its messages pass through a file, so that a closed terminal cannot end it. */
static void relay_messages(Spread *spread)
{
    FILE *log = fopen(path_join(spread->scratch, "log"), "r");
    if (log == NULL)
        return;
    char block[4096];
    size_t length = 0;
    while (fseek(log, spread->relayed, SEEK_SET) == 0 &&
           (length = fread(block, 1, sizeof block, log)) > 0) {
        fwrite(block, 1, length, stderr);
        spread->relayed += (long)length;
    }
    fclose(log);
}

static char *folder_of(const ShardJobs *jobs, int64_t shard)
{
    return str_format("%s/shard-%s", jobs->out, number_int(shard).text);
}

/* It goes on after a signal, which process_run() would not. */
static bool unpack(const char *archive, const char *folder)
{
    List argv = {0};
    Error err;
    int32_t status = 1;
    list_add_each(&argv, "tar", "-xof", archive, "-C", folder, NULL);
    const pid_t pid =
        file_make_folders(folder, &err) ? process_start(&(Command){.argv = &argv}, &err) : -1;
    if (pid < 0)
        progress_warn("%s", err.message);
    return pid >= 0 && process_wait(pid, INT64_MAX, &status) && status == 0;
}

static void receive(Spread *spread, int64_t number, int32_t status)
{
    Shard *shard = &spread->shards[number];
    if (shard->received)
        return;
    *shard = (Shard){.received = true, .status = status};
    const char *archive = str_format("%s/%s.tar", spread->scratch, number_int(number).text);
    const char *folder = folder_of(spread->jobs, number);
    struct stat file;
    shard->damaged = stat(archive, &file) == 0 && file.st_size > 0 && !unpack(archive, folder);
    if (shard->damaged)
        tree_remove(folder);
}

static List whole_lines(const Spread *spread, const char *name)
{
    Text content = {0};
    List lines = {0};
    Error ignored; /* parallel has not written it yet */
    if (file_read(path_join(spread->scratch, name), MOST_LOG_BYTES, &content, &ignored))
        list_add_split(&lines, text_string(&content), "\n");
    if (lines.count > 0 && !str_ends_with(text_string(&content), "\n"))
        lines.count--;
    return lines;
}

static void receive_ended(Spread *spread)
{
    Arena *arena = arena_begin();
    relay_messages(spread);
    const List lines = whole_lines(spread, "jobs");
    for (size_t i = 0; i < lines.count; i++) {
        List fields = {0};
        list_add_split(&fields, lines.items[i], "\t");
        const int64_t number =
            fields.count > JOB_SIGNAL ? number_int_or(fields.items[JOB_NUMBER], 0) : 0;
        if (number < 1 || number > spread->jobs->count)
            continue;
        const int64_t signal = strtol(fields.items[JOB_SIGNAL], NULL, 10);
        const int64_t code = strtol(fields.items[JOB_EXIT], NULL, 10);
        receive(spread, number, (int32_t)(signal > 0 ? 128 + signal : code));
    }
    arena_end(arena);
}

static void name_unfinished(const Spread *spread, int64_t number)
{
    const Shard *shard = &spread->shards[number];
    const char *name =
        str_format("%s/%s", number_int(number).text, number_int(spread->jobs->count).text);
    progress_warn("shard %s did not finish (%s)", name,
                  shard->damaged                 ? "its archive could not be unpacked"
                  : shard->status == STATUS_NONE ? "no exit status"
                                                 : str_format("exit status %d", shard->status));
    /* A run that was refused, or a program that is not there, made no folder. */
    if (!file_exists(folder_of(spread->jobs, number)) &&
        (shard->status == EXIT_BAD_INPUT || shard->status == 126 || shard->status == 127))
        return;
    const char *start = str_format("shard %s works in ", name);
    const List said = whole_lines(spread, str_format("%s.tar.err", number_int(number).text));
    for (size_t i = 0; i < said.count; i++) {
        if (str_starts_with(said.items[i], start))
            progress_note("what %s measured stays in %s", name, said.items[i] + strlen(start));
    }
}

bool shard_jobs_run(const ShardJobs *jobs, ShardResults *results, Error *err)
{
    Spread spread = {.jobs = jobs,
                     .scratch = file_make_temporary_folder("partbench-shards", err),
                     .shards = mem_alloc((size_t)jobs->count + 1, sizeof(Shard))};
    if (spread.scratch == NULL)
        return false;
    const pid_t pid = start_parallel(&spread, err);
    int32_t status = 0;
    for (bool told = false, ended = pid < 0; !ended; receive_ended(&spread)) {
        told = told || (interrupt_pending() && kill(pid, SIGTERM) == 0);
        ended = process_wait(pid, 200 * NS_PER_MS, &status);
    }
    *results = (ShardResults){.all_succeeded = true};
    bool keep = false;
    for (int64_t number = 1; pid >= 0 && number <= jobs->count; number++) {
        const Shard *shard = &spread.shards[number];
        receive(&spread, number, STATUS_NONE);
        if (file_exists(path_join(folder_of(jobs, number), "samples.csv")))
            list_add(&results->folders, folder_of(jobs, number));
        /* Its host has removed the folder of one that ran to its end. */
        const bool ran = shard->status == EXIT_DONE || shard->status == EXIT_CELL_FAILED;
        if (ran && shard->damaged)
            progress_warn("could not unpack %s/%s.tar into %s", spread.scratch,
                          number_int(number).text, folder_of(jobs, number));
        else if (!ran)
            name_unfinished(&spread, number);
        keep = keep || (ran && shard->damaged);
        results->all_succeeded &= shard->status == EXIT_DONE && !shard->damaged;
    }
    if (!keep)
        tree_remove(spread.scratch);
    return pid >= 0;
}
