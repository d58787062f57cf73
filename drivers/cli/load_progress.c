#include "cli/load_progress.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/progress.h"
#include "base/text.h"
#include "load/interval.h"

/* Each thread has its own, so that threads never wait for each other. */
typedef struct {
    pthread_mutex_t lock;
    Interval interval;
} Share;

struct LoadProgress {
    const LoadRun *run;
    Share *shares;
    int64_t began;
    int64_t reported_at;
    int64_t due;
};

LoadProgress *load_progress_new(const LoadRun *run)
{
    LoadProgress *progress = mem_alloc(1, sizeof *progress);
    progress->run = run;
    progress->shares = mem_alloc((size_t)run->threads, sizeof *progress->shares);
    for (int32_t i = 0; i < run->threads; i++)
        pthread_mutex_init(&progress->shares[i].lock, NULL);
    progress->began = progress->reported_at = clock_now();
    progress->due = progress->began + clock_from_seconds(run->progress_seconds);
    return progress;
}

void load_progress_free(LoadProgress *progress)
{
    if (progress == NULL)
        return;
    for (int32_t i = 0; i < progress->run->threads; i++)
        pthread_mutex_destroy(&progress->shares[i].lock);
    mem_free(progress->shares);
    mem_free(progress);
}

void load_progress_add(LoadProgress *progress, const TransactionEnd *end)
{
    Share *share = &progress->shares[end->thread];
    pthread_mutex_lock(&share->lock);
    interval_add(&share->interval, end);
    pthread_mutex_unlock(&share->lock);
}

/* Takes the threads' counts and sums, and leaves out their extremes. */
static Interval collect(LoadProgress *progress)
{
    Interval all = {0};
    for (Share *share = progress->shares; share < progress->shares + progress->run->threads;
         share++) {
        pthread_mutex_lock(&share->lock);
        const Interval own = share->interval;
        share->interval = (Interval){0};
        pthread_mutex_unlock(&share->lock);
        for (size_t i = 0; i < COUNT_OF(all.results); i++)
            all.results[i] += own.results[i];
        all.latency.sum += own.latency.sum;
        all.latency.squares += own.latency.squares;
        all.lag.sum += own.lag.sum;
        all.retried += own.retried;
        all.retries += own.retries;
    }
    return all;
}

void load_progress_report(LoadProgress *progress)
{
    const LoadRun *run = progress->run;
    const int64_t now = clock_now();
    if (now < progress->due)
        return;
    const Interval all = collect(progress);
    const double count = (double)all.results[TRANSACTION_SUCCEEDED];
    const double mean = all.latency.sum / fmax(count, 1);
    const double variance = all.latency.squares / fmax(count, 1) - mean * mean;
    Text line = {0};
    if (run->progress_timestamp)
        text_addf(&line, "progress: %.3f s", clock_seconds(now + clock_epoch_offset()));
    else
        text_addf(&line, "progress: %.1f s", clock_seconds(now - progress->began));
    text_addf(&line, ", %.1f tps, lat %.3f ms stddev %.3f, %" PRId64 " failed",
              count / clock_seconds(now - progress->reported_at), mean / 1000,
              sqrt(fmax(variance, 0)) / 1000,
              all.results[TRANSACTION_DEADLOCK] + all.results[TRANSACTION_SERIALIZATION_FAILURE] +
                  all.results[TRANSACTION_OTHER_FAILURE]);
    if (run->scheduled)
        text_addf(&line, ", lag %.3f ms", all.lag.sum / fmax(count, 1) / 1000);
    if (run->scheduled && run->latency_limit_ms > 0)
        text_addf(&line, ", %" PRId64 " skipped", all.results[TRANSACTION_SKIPPED]);
    if (run->max_tries != 1)
        text_addf(&line, ", %" PRId64 " retried, %" PRId64 " retries", all.retried, all.retries);
    progress_note("%s", text_string(&line));
    text_free(&line);
    progress->reported_at = now;
    while (progress->due <= now)
        progress->due += clock_from_seconds(run->progress_seconds);
}
