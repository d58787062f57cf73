#include "cli/load_log.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/rng.h"
#include "base/text.h"
#include "load/interval.h"

typedef struct {
    char *path;
    FILE *file;
    int failure; /* the errno of the first write that failed */
    Rng sampling;
    int64_t interval_start; /* seconds since 1970 */
    Interval interval;
} ThreadLog;

struct LoadLog {
    const LoadRun *run;
    ThreadLog *threads;
    int64_t *ended; /* for each client, logged or not */
    int64_t epoch_offset;
};

LoadLog *load_log_open(const LoadRun *run, Error *err)
{
    LoadLog *log = mem_alloc(1, sizeof *log);
    log->run = run;
    log->threads = mem_alloc((size_t)run->threads, sizeof *log->threads);
    log->ended = mem_alloc((size_t)run->clients, sizeof *log->ended);
    log->epoch_offset = clock_epoch_offset();
    const char *prefix = run->log_prefix != NULL ? run->log_prefix : "pgbench_log";
    Rng seeds = rng_seeded(~run->seed);
    for (int32_t i = 0; i < run->threads; i++) {
        ThreadLog *thread = &log->threads[i];
        thread->path = i == 0 ? str_format("%s.%d", prefix, getpid())
                              : str_format("%s.%d.%d", prefix, getpid(), i);
        thread->sampling = rng_seeded(rng_next(&seeds));
        thread->interval_start = (clock_now() + log->epoch_offset) / NS_PER_S;
        thread->file = fopen(thread->path, "w");
        if (thread->file == NULL) {
            thread->failure = errno;
            if (!load_log_close(log, err))
                error_hint(err, "--log-prefix sets where it goes.");
            return NULL;
        }
    }
    return log;
}

static void end_line(ThreadLog *thread)
{
    if ((fputc('\n', thread->file) == EOF || ferror(thread->file)) && thread->failure == 0)
        thread->failure = errno;
}

static void write_moments(FILE *file, const Moments *moments)
{
    fprintf(file, " %.0f %.0f %.0f %.0f", moments->sum, moments->squares, moments->least,
            moments->most);
}

static void write_intervals_until(const LoadLog *log, ThreadLog *thread, int64_t now)
{
    const LoadRun *run = log->run;
    const int64_t second = (now + log->epoch_offset) / NS_PER_S;
    for (; thread->interval_start + run->aggregate_seconds <= second;
         thread->interval_start += run->aggregate_seconds) {
        const int64_t *results = thread->interval.results;
        const bool detailed = run->failures_detailed;
        fprintf(thread->file, "%" PRId64 " %" PRId64, thread->interval_start,
                results[TRANSACTION_SUCCEEDED]);
        write_moments(thread->file, &thread->interval.latency);
        write_moments(thread->file, &thread->interval.lag);
        fprintf(thread->file, " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64 " %" PRId64,
                results[TRANSACTION_SKIPPED], thread->interval.retried, thread->interval.retries,
                detailed ? results[TRANSACTION_SERIALIZATION_FAILURE] : 0,
                detailed ? results[TRANSACTION_DEADLOCK] : 0);
        if (run->continue_on_error) /* this column came with that option, in pgbench 19 */
            fprintf(thread->file, " %" PRId64, detailed ? results[TRANSACTION_OTHER_FAILURE] : 0);
        end_line(thread);
        thread->interval = (Interval){0};
    }
}

static void write_transaction(const LoadLog *log, ThreadLog *thread, const TransactionEnd *end)
{
    static const char *const words[] = {[TRANSACTION_DEADLOCK] = "deadlock",
                                        [TRANSACTION_SERIALIZATION_FAILURE] = "serialization",
                                        [TRANSACTION_OTHER_FAILURE] = "other",
                                        [TRANSACTION_SKIPPED] = "skipped"};
    const LoadRun *run = log->run;
    const bool succeeded = end->result == TRANSACTION_SUCCEEDED;
    const int64_t at = end->ended + log->epoch_offset;
    fprintf(thread->file, "%d %" PRId64 " ", end->client, log->ended[end->client]);
    if (succeeded)
        fprintf(thread->file, "%" PRId64, (end->ended - end->scheduled) / NS_PER_US);
    else
        fputs(run->failures_detailed || end->result == TRANSACTION_SKIPPED ? words[end->result]
                                                                           : "failed",
              thread->file);
    fprintf(thread->file, " %zu %" PRId64 " %" PRId64, end->script, at / NS_PER_S,
            at % NS_PER_S / NS_PER_US);
    if (run->scheduled)
        fprintf(thread->file, " %" PRId64,
                succeeded ? (end->started - end->scheduled) / NS_PER_US : 0);
    if (run->max_tries != 1)
        fprintf(thread->file, " %" PRId64, end->retries);
    end_line(thread);
}

void load_log_add(LoadLog *log, const TransactionEnd *end)
{
    const LoadRun *run = log->run;
    ThreadLog *thread = &log->threads[end->thread];
    log->ended[end->client]++;
    if (run->aggregate_seconds > 0) {
        write_intervals_until(log, thread, end->ended);
        interval_add(&thread->interval, end);
    } else if (run->sampling_rate == 0 || rng_real(&thread->sampling) < run->sampling_rate) {
        write_transaction(log, thread, end);
    }
}

bool load_log_close(LoadLog *log, Error *err)
{
    bool ok = true;
    for (ThreadLog *thread = log->threads; thread < log->threads + log->run->threads; thread++) {
        if (thread->file != NULL && log->run->aggregate_seconds > 0)
            write_intervals_until(log, thread, clock_now());
        if (thread->file != NULL && fclose(thread->file) != 0 && thread->failure == 0)
            thread->failure = errno;
        errno = thread->failure;
        ok = ok && (thread->failure == 0 ||
                    FAIL_ERRNO(err, "could not write the log \"%s\"", thread->path));
        mem_free(thread->path);
    }
    mem_free(log->threads);
    mem_free(log->ended);
    mem_free(log);
    return ok;
}
