#include "dataset/build.h"

#include <math.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/progress.h"

#define MOST_BUILDERS 8

typedef struct Board Board;

typedef struct {
    Board *board;
    BuildState *member;
    const DatasetSpec *spec;
    Dataset *stock;
    double cost; /* 0 when the cache has it, or will have it from an earlier task */
    double share;
} Task;

struct Board {
    RunState *fleet;
    Task *tasks;
    size_t count;
    int64_t began;
    pthread_mutex_t lock; /* guards each task's share, and `stopped` */
    bool stopped;
};

double dataset_seconds(int32_t parts)
{
    const double count = fmax(parts, 0);
    return 0.5 + 1.2e-3 * count + 5e-7 * count * count;
}

int64_t dataset_bytes(int32_t parts)
{
    return 48 * MEGABYTE + number_max(parts, 0) * (INT64_C(56) << 10);
}

static void report_share(void *context, double share)
{
    Task *task = context;
    Board *board = task->board;
    double done = 0;
    double total = 0;
    pthread_mutex_lock(&board->lock);
    task->share = share;
    for (size_t i = 0; i < board->count; i++) {
        done += board->tasks[i].cost * board->tasks[i].share;
        total += board->tasks[i].cost;
    }
    pthread_mutex_unlock(&board->lock);
    const double elapsed = clock_seconds(clock_now() - board->began);
    if (done > 0.01 * total)
        progress_update("building tables: %.0f%%, about %s left", 100 * done / total,
                        number_duration(elapsed * (total - done) / done).text);
}

/* Whether it is the user's or the machine's to put right, rather than one build's. */
static bool ends_the_run(const Error *failure)
{
    return failure->kind == ERROR_INPUT || failure->kind == ERROR_SYSTEM ||
           failure->kind == ERROR_INTERRUPTED;
}

static void do_task(void *context, size_t index)
{
    Board *board = context;
    Task *task = &board->tasks[index];
    pthread_mutex_lock(&board->lock);
    const bool stopped = board->stopped;
    pthread_mutex_unlock(&board->lock);
    if (stopped)
        return;

    const BuildState *member = task->member;
    char *psql = task->spec->setup_path != NULL
                     ? build_find_client(server_build(member->server), "psql")
                     : str_copy("");
    const TablesJob job = {task->spec,   psql, board->fleet->scratch,
                           report_share, task, board->fleet->inputs->setup_patience};
    Error err;
    const bool ok =
        (psql != NULL || FAIL_HINT(&err, ERROR_INPUT, "Install PostgreSQL's client.",
                                   "--setup needs psql, and found none")) &&
        server_stock(member->server, &job, &member->choice->settings, &task->stock->snapshot, &err);
    free(psql);
    if (ok) {
        report_share(task, 1);
        return;
    }
    if (error_is_full_disk(&err))
        err.kind = ERROR_SYSTEM;
    if (err.kind == ERROR_TIMEOUT)
        error_hint(&err, "PARTBENCH_SETUP_TIMEOUT sets the limit, in seconds.");
    if (err.kind != ERROR_INTERRUPTED)
        error_context(&err, "building %s on \"%s\"", task->spec->description, member->choice->name);
    task->stock->failure = mem_alloc(1, sizeof err);
    *task->stock->failure = err;
    pthread_mutex_lock(&board->lock);
    board->stopped = board->stopped || ends_the_run(&err);
    pthread_mutex_unlock(&board->lock);
}

static double cost_of(const RunState *fleet, const BuildState *member, const DatasetSpec *spec)
{
    const Build *build = server_build(member->server);
    const Pairs *settings = &member->choice->settings;
    if (server_remote(member->server) != NULL || !dataset_spec_is_repeatable(spec))
        return dataset_seconds(spec->parts);
    for (const BuildState *earlier = fleet->members; earlier < member; earlier++) {
        if (snapshot_key(server_build(earlier->server), spec, &earlier->choice->settings) ==
            snapshot_key(build, spec, settings))
            return 0;
    }
    return snapshot_seems_cached(build, spec, settings) ? 0 : dataset_seconds(spec->parts);
}

/* The longest first, so that the builders finish together. */
static int compare_tasks(const void *a, const void *b)
{
    const double left = ((const Task *)a)->cost;
    const double right = ((const Task *)b)->cost;
    return (left < right) - (left > right);
}

/* SQL that no build takes is a mistake in the SQL. */
static const Error *find_fatal_failure(const RunState *fleet, size_t spec)
{
    size_t refusals = 0;
    for (size_t i = 0; i < fleet->count; i++) {
        const Error *failure = fleet->members[i].stocks[spec].failure;
        refusals += failure != NULL && failure->kind == ERROR_SQL;
        if (failure != NULL && (ends_the_run(failure) || refusals == fleet->count))
            return failure;
    }
    return NULL;
}

bool dataset_build(RunState *fleet, Error *err)
{
    const Inputs *inputs = fleet->inputs;
    const Cpus cpus = cpus_available();
    int32_t builders = (int32_t)number_min(cpus_count(&cpus), MOST_BUILDERS);
    Board board = {.fleet = fleet, .began = clock_now()};
    size_t uncached = 0;
    for (size_t r = 0; r < inputs->dataset_spec_count; r++) {
        const DatasetSpec *spec = inputs->specs[r];
        if (spec->setup_path != NULL && !dataset_spec_is_repeatable(spec))
            builders = 1; /* it may write a file and read it back */
        for (size_t i = 0; i < fleet->count; i++) {
            BuildState *member = &fleet->members[i];
            if (!member->stocks[r].wanted)
                continue;
            const double cost = cost_of(fleet, member, spec);
            *MEM_PUSH(board.tasks, board.count) =
                (Task){&board, member, spec, &member->stocks[r], cost, 0};
            uncached += cost > 0;
        }
    }
    if (board.count == 0)
        return true;
    if (uncached > 0)
        progress_step("building %zu set%s of tables", uncached, uncached == 1 ? "" : "s");
    qsort(board.tasks, board.count, sizeof *board.tasks, compare_tasks);
    pthread_mutex_init(&board.lock, NULL);
    parallel_run(board.count, builders, do_task, &board);
    pthread_mutex_destroy(&board.lock);
    free(board.tasks);

    for (size_t r = 0; r < inputs->dataset_spec_count; r++) {
        const Error *fatal = find_fatal_failure(fleet, r);
        if (fatal != NULL) {
            *err = *fatal;
            return false;
        }
    }
    progress_step("tables ready after %.1f s", clock_seconds(clock_now() - board.began));
    return cache_trim(err);
}
