/*
 * Usage: take_turns ORDER ARM..., where ORDER is a digit for each turn, and an ARM is
 * CLIENTS,THREADS,PHASE,SCRIPT. Runs the arms on a pool of two threads against the server that the
 * environment names, and prints their totals as CSV. TAKE_TURNS_TIMEOUT is in seconds.
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "load/client_set.h"

enum { MOST_ARMS = 4, MOST_TURNS = 64 };

static atomic_bool held_open = true;
static atomic_int observed;

static void release_after_100(void *context, const TransactionEnd *end)
{
    (void)context;
    if (end->scheduled <= end->started && end->started < end->ended && ++observed == 100)
        held_open = false;
}

static Phase phase_named(const char *name)
{
    if (strcmp(name, "rated") == 0 || strcmp(name, "overtime") == 0)
        return (Phase){.kind = PHASE_PLAIN,
                       .length = 100 * NS_PER_MS,
                       .rate = 2000,
                       .overtime = strcmp(name, "overtime") == 0 ? 60 * NS_PER_S : 0};
    if (strcmp(name, "held") == 0)
        return (Phase){.kind = PHASE_PLAIN,
                       .length = NS_PER_MS,
                       .rate = 1000,
                       .held_open = &held_open,
                       .observer = release_after_100};
    if (strcmp(name, "plain") == 0)
        return (Phase){.kind = PHASE_PLAIN, .count = 2};
    return (Phase){.kind = PHASE_SLICE,
                   .lead = strcmp(name, "no-lead") == 0 ? 0 : NS_PER_MS / 2,
                   .length = 8 * NS_PER_MS,
                   .traced = strcmp(name, "traced") == 0};
}

static bool open_arm(ThreadPool *pool, char *argument, ArmLoad *arm, Program **program, Error *err)
{
    ClientSetOptions options = {.endpoint = &(Pairs){0}, .timeout = 60 * NS_PER_S};
    if (getenv("TAKE_TURNS_TIMEOUT") != NULL)
        options.timeout = number_int_or(getenv("TAKE_TURNS_TIMEOUT"), 0) * NS_PER_S;
    options.clients = (int32_t)number_int_or(strsep(&argument, ","), 0);
    options.threads = (int32_t)number_int_or(strsep(&argument, ","), 0);
    const char *phase = strsep(&argument, ",");
    arm->phase = phase_named(phase);
    options.connect_each = strcmp(phase, "connect") == 0;
    *program = program_new(&(ScriptSource){"script", argument, 1}, 1, &(ProgramOptions){0}, err);
    options.program = *program;
    arm->clients = *program != NULL ? client_set_new(pool, &options, err) : NULL;
    return arm->clients != NULL;
}

/* How many timed transactions ran the script's last statement. */
static int64_t timed_runs_of_last(const ArmLoad *arm, const Program *program)
{
    const size_t count = program_statement_count(program);
    Histogram *histograms = mem_alloc(count + 1, sizeof *histograms);
    client_set_add_latencies(arm->clients, &histograms[count], histograms);
    return (int64_t)histograms[count - 1].count;
}

static void print_arm(size_t index, const ArmLoad *arm, const Program *program, int64_t elapsed)
{
    const PhaseTotals *totals = &arm->totals;
    int64_t trace_transactions = 0;
    int64_t trace_busy = 0;
    for (size_t i = 0; i < PHASE_TRACE_POINTS; i++) {
        trace_transactions += totals->trace[i].transactions;
        trace_busy += totals->trace[i].busy;
    }
    const int64_t fields[] = {totals->transactions,
                              totals->busy,
                              trace_transactions,
                              trace_busy,
                              totals->succeeded,
                              totals->longest,
                              totals->wall,
                              elapsed,
                              timed_runs_of_last(arm, program),
                              totals->unstarted,
                              totals->open,
                              PQstatus(client_connection(client_set_client(arm->clients, 0))) ==
                                  CONNECTION_OK};
    printf("%zu", index);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        printf(",%" PRId64, fields[i]);
    putchar('\n');
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 2 + MOST_ARMS || strlen(argv[1]) > MOST_TURNS)
        return EXIT_FAILURE;
    const size_t arm_count = (size_t)argc - 2;
    const size_t turn_count = strlen(argv[1]);
    size_t order[MOST_TURNS];
    for (size_t i = 0; i < turn_count; i++)
        order[i] = (size_t)(argv[1][i] - '0');

    Error err;
    ArmLoad arms[MOST_ARMS] = {0};
    Program *programs[MOST_ARMS] = {0};
    size_t culprit = 0;
    ThreadPool *pool = thread_pool_new(2, &(Cpus){0}, &err);
    bool ok = pool != NULL;
    for (size_t i = 0; ok && i < arm_count; i++)
        ok = open_arm(pool, argv[2 + i], &arms[i], &programs[i], &err);
    const int64_t began = clock_now();
    ok = ok && client_sets_take_turns(arms, arm_count, order, turn_count, &culprit, &err);
    const int64_t elapsed = clock_now() - began;

    if (ok)
        puts("arm,transactions,busy,trace_transactions,trace_busy,succeeded,longest,wall,elapsed,"
             "timed_runs_of_last,unstarted,open,connected");
    else
        fprintf(stderr, "arm %zu: %s\n%s\n", culprit, err.message, err.hint);
    for (size_t i = 0; i < arm_count; i++) {
        if (ok)
            print_arm(i, &arms[i], programs[i], elapsed);
        client_set_free(arms[i].clients);
    }
    thread_pool_free(pool);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
