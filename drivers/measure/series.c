#include "measure/series.h"

#include <math.h>
#include <sched.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "store/latency_fact.h"

#define CACHE_LINE 128

typedef enum { PERIOD_BEFORE, PERIOD_DURING, PERIOD_AFTER, PERIOD_COUNT } Period;

typedef struct {
    Histogram *scripts;
    Histogram periods[PERIOD_COUNT];
    int64_t delayed;
    int64_t longest_stall;
} Totals;

typedef struct {
    int64_t end;
    Histogram latency;
} Stretch;

/* What one thread has recorded since it was last collected. */
typedef struct {
    Totals totals;
    Stretch *stretches; /* those in which a transaction succeeded, in order */
    size_t count;
    size_t capacity;
    size_t collected;
} Counters;

/* A thread has two sets. It records in one, while the collector sums and clears the other. */
typedef struct {
    _Atomic(Counters *) recording; /* NULL for the moment in which the thread writes to it */
    Counters *spare;
    _Atomic int64_t last_ends[]; /* of a success, for each script */
} Recorder;

struct Series {
    /* The threads read these. */
    int64_t began;
    int64_t stretch;
    Recorder **recorders;
    size_t thread_count;
    size_t script_count;
    _Atomic int64_t action_end; /* 0 before the first, and INT64_MAX while one runs */
    /* For each script, the ns past which a transaction is delayed. Set before `action_end`. */
    int64_t *usual;

    int32_t round;
    Totals totals;
    Stretch present;
    bool action_in_stretch;
    SeriesPoint *ended; /* and not yet taken */
    size_t ended_count;
};

static Counters *new_counters(size_t scripts, int64_t stretch)
{
    Counters *counters = mem_alloc(1, sizeof *counters);
    counters->totals.scripts = mem_alloc(scripts, sizeof(Histogram));
    counters->capacity = (size_t)(SERIES_TAKE_INTERVAL / stretch) + 4;
    counters->stretches = mem_alloc(counters->capacity, sizeof(Stretch));
    return counters;
}

Series *series_new(int32_t round, int32_t threads, size_t scripts, int64_t began, int64_t stretch)
{
    Series *series = mem_alloc(1, sizeof *series);
    series->round = round;
    series->began = began;
    series->stretch = stretch;
    series->present.end = began + stretch;
    series->script_count = scripts;
    series->usual = mem_alloc(scripts, sizeof *series->usual);
    series->totals.scripts = mem_alloc(scripts, sizeof(Histogram));
    series->thread_count = (size_t)threads;
    series->recorders = mem_alloc(series->thread_count, sizeof(Recorder *));
    for (size_t i = 0; i < series->thread_count; i++) {
        /* Padded, so that no two threads write to one cache line. */
        Recorder *recorder =
            mem_alloc(1, sizeof *recorder + scripts * sizeof *recorder->last_ends + CACHE_LINE);
        atomic_init(&recorder->recording, new_counters(scripts, stretch));
        recorder->spare = new_counters(scripts, stretch);
        series->recorders[i] = recorder;
    }
    return series;
}

static Histogram *stretch_at(const Series *series, Counters *counters, int64_t time)
{
    if (counters->count == 0 || time >= counters->stretches[counters->count - 1].end) {
        if (counters->count == counters->capacity) { /* the collector has been held up */
            counters->capacity *= 2;
            counters->stretches =
                mem_resize(counters->stretches, counters->capacity, sizeof(Stretch));
        }
        counters->stretches[counters->count++] =
            (Stretch){.end = time - (time - series->began) % series->stretch + series->stretch};
    }
    return &counters->stretches[counters->count - 1].latency;
}

/* For how long this one was due while none of its script's ended, on any thread. */
static int64_t stall_before(const Series *series, const TransactionEnd *end)
{
    int64_t since = end->scheduled;
    for (size_t i = 0; i < series->thread_count; i++)
        since = number_max(since, atomic_load(&series->recorders[i]->last_ends[end->script]));
    return end->ended - since;
}

void series_observe(void *context, const TransactionEnd *end)
{
    const Series *series = context;
    Recorder *recorder = series->recorders[end->thread];
    Counters *counters = atomic_exchange_explicit(&recorder->recording, NULL, memory_order_acquire);
    Totals *totals = &counters->totals;
    const int64_t latency = end->ended - end->scheduled;
    const int64_t action_end = atomic_load(&series->action_end);
    /* One that was due before the action ended belongs to it, however late it ends. */
    const Period period = action_end == 0                ? PERIOD_BEFORE
                          : end->scheduled <= action_end ? PERIOD_DURING
                                                         : PERIOD_AFTER;
    /* One that then failed or was skipped has no latency, but was delayed all the same. */
    const bool delayed = period == PERIOD_DURING && latency > series->usual[end->script];
    totals->delayed += delayed;
    if (end->result == TRANSACTION_SUCCEEDED) {
        histogram_add(stretch_at(series, counters, end->ended), latency);
        histogram_add(&totals->scripts[end->script], latency);
        histogram_add(&totals->periods[period], latency);
        if (delayed)
            totals->longest_stall = number_max(totals->longest_stall, stall_before(series, end));
        atomic_store_explicit(&recorder->last_ends[end->script], end->ended, memory_order_release);
    }
    atomic_store_explicit(&recorder->recording, counters, memory_order_release);
}

/* Gives the thread its cleared set, and makes the other the spare. Only the collector waits. */
static Counters *swap_counters(Recorder *recorder)
{
    for (;; sched_yield()) {
        Counters *full = atomic_load(&recorder->recording);
        if (full != NULL &&
            atomic_compare_exchange_strong(&recorder->recording, &full, recorder->spare))
            return recorder->spare = full;
    }
}

static void move_histograms(Histogram *into, Histogram *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        histogram_merge(&into[i], &from[i]);
        from[i] = (Histogram){0};
    }
}

static void move_totals(Totals *into, Totals *from, size_t scripts)
{
    move_histograms(into->scripts, from->scripts, scripts);
    move_histograms(into->periods, from->periods, PERIOD_COUNT);
    into->delayed += from->delayed;
    into->longest_stall = number_max(into->longest_stall, from->longest_stall);
    from->delayed = 0;
}

static void end_stretch(Series *series, int64_t at)
{
    const Histogram *present = &series->present.latency;
    const double max_ms = present->count > 0 ? (double)histogram_max(present) / NS_PER_MS : NAN;
    *MEM_PUSH(series->ended, series->ended_count) =
        (SeriesPoint){.round = series->round,
                      .at_s = clock_seconds(at - series->began),
                      .transactions = present->count,
                      .p99_ms = fmin(histogram_percentile_ms(present, 0.99), max_ms),
                      .max_ms = max_ms,
                      .action = series->action_in_stretch,
                      .wal_bytes = NAN,
                      .table_bytes = NAN,
                      .dead_rows = NAN,
                      .checkpoints = NAN,
                      .autovacuums = NAN};
    series->present = (Stretch){.end = at + series->stretch};
    series->action_in_stretch = series->action_end == INT64_MAX;
}

/*
 * Adds what the spare counters hold of the present stretch, or were too late to give to an earlier
 * one. Gives whether any has a later stretch.
 */
static bool fill_present(Series *series)
{
    bool later = false;
    for (size_t i = 0; i < series->thread_count; i++) {
        Counters *counters = series->recorders[i]->spare;
        while (counters->collected < counters->count &&
               counters->stretches[counters->collected].end <= series->present.end)
            histogram_merge(&series->present.latency,
                            &counters->stretches[counters->collected++].latency);
        later = later || counters->collected < counters->count;
    }
    return later;
}

/* Sums what the threads have recorded, and ends the stretches that are over. */
static void collect(Series *series, int64_t now)
{
    for (size_t i = 0; i < series->thread_count; i++) {
        Recorder *recorder = series->recorders[i];
        recorder->spare->count = recorder->spare->collected = 0;
        move_totals(&series->totals, &swap_counters(recorder)->totals, series->script_count);
    }
    while (fill_present(series) || now >= series->present.end)
        end_stretch(series, series->present.end);
}

void series_skip(Series *series, int64_t from, int64_t to)
{
    collect(series, from);
    series->began += to - from;
    series->present.end += to - from;
}

void series_note_action(Series *series, int64_t now, bool running)
{
    collect(series, now);
    for (size_t i = 0; series->action_end == 0 && i < series->script_count; i++) {
        const double p95_ms = histogram_percentile_ms(&series->totals.scripts[i], 0.95);
        series->usual[i] = (int64_t)((2 * fmax(p95_ms, 0) + 1) * NS_PER_MS);
    }
    series->action_end = running ? INT64_MAX : now;
    series->action_in_stretch = true;
}

SeriesPoint *series_take(Series *series, int64_t now, bool last, size_t *count)
{
    collect(series, now);
    const bool just_begun = 2 * (series->present.end - now) > series->stretch;
    if (last)
        end_stretch(series, now);
    SeriesPoint *points = series->ended;
    *count = series->ended_count;
    series->ended = NULL;
    series->ended_count = 0;
    if (last && just_begun && *count > 1) {
        const SeriesPoint *rest = &points[--*count];
        SeriesPoint *before = &points[*count - 1];
        before->at_s = rest->at_s;
        before->transactions += rest->transactions;
        before->p99_ms = isnan(before->p99_ms) ? rest->p99_ms : before->p99_ms;
        before->max_ms = fmax(before->max_ms, rest->max_ms);
    }
    return points;
}

void series_describe(Series *series, Facts *evidence)
{
    static const char *const names[PERIOD_COUNT] = {FACT_BEFORE, FACT_DURING, FACT_AFTER};
    const Label round = number_int(series->round);
    const Totals *totals = &series->totals;
    collect(series, series->began);
    for (size_t i = 0; series->script_count > 1 && i < series->script_count; i++)
        latency_fact_set(evidence, KIND_SCRIPT, round.text, number_int((int64_t)i + 1).text,
                         &totals->scripts[i]);
    if (series->action_end == 0)
        return;
    for (Period period = 0; period < PERIOD_COUNT; period++)
        latency_fact_set(evidence, KIND_ACTION, round.text, names[period],
                         &totals->periods[period]);
    facts_set(evidence, KIND_ACTION, round.text, FACT_DELAYED, number_int(totals->delayed).text);
    facts_set_real(evidence, KIND_ACTION, round.text, FACT_STALL_MS,
                   (double)totals->longest_stall / NS_PER_MS);
}
