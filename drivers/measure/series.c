#include "measure/series.h"

#include <math.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "store/latency_fact.h"

typedef enum { PERIOD_BEFORE, PERIOD_DURING, PERIOD_AFTER, PERIOD_COUNT } Period;

typedef struct {
    Histogram all;
    int64_t usual; /* ns. During an action, a transaction that takes longer is delayed */
    int64_t last_end;
} ScriptSeries;

struct Series {
    pthread_mutex_t lock;
    int32_t round;
    int64_t began;
    int64_t stretch;
    int64_t stretch_end;
    Histogram present; /* of this stretch */
    bool action_in_stretch;
    SeriesPoint *ended; /* and not yet taken */
    size_t ended_count;

    ScriptSeries *scripts;
    size_t script_count;
    Histogram periods[PERIOD_COUNT];
    int64_t action_end; /* 0 before the first, and INT64_MAX while one runs */
    int64_t delayed;
    int64_t longest_stall;
};

Series *series_new(int32_t round, size_t scripts, int64_t began, int64_t stretch)
{
    Series *series = mem_alloc(1, sizeof *series);
    pthread_mutex_init(&series->lock, NULL);
    series->round = round;
    series->began = began;
    series->stretch = stretch;
    series->stretch_end = began + stretch;
    series->scripts = mem_alloc(scripts, sizeof *series->scripts);
    series->script_count = scripts;
    return series;
}

void series_free(Series *series)
{
    pthread_mutex_destroy(&series->lock);
    free(series->scripts);
    free(series->ended);
    free(series);
}

static void end_stretch_locked(Series *series, int64_t at)
{
    const Histogram *present = &series->present;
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
    series->present = (Histogram){0};
    series->action_in_stretch = series->action_end == INT64_MAX;
    series->stretch_end = at + series->stretch;
}

static void advance_locked(Series *series, int64_t now)
{
    while (now >= series->stretch_end)
        end_stretch_locked(series, series->stretch_end);
}

void series_observe(void *context, const TransactionEnd *end)
{
    Series *series = context;
    ScriptSeries *script = &series->scripts[end->script];
    const int64_t latency = end->ended - end->scheduled;
    pthread_mutex_lock(&series->lock);
    advance_locked(series, end->ended);
    /* One that was due before the action ended belongs to it, however late it ends. */
    const Period period = series->action_end == 0                ? PERIOD_BEFORE
                          : end->scheduled <= series->action_end ? PERIOD_DURING
                                                                 : PERIOD_AFTER;
    /* One that then failed or was skipped has no latency, but was delayed all the same. */
    const bool delayed = period == PERIOD_DURING && latency > script->usual;
    series->delayed += delayed;
    if (end->result == TRANSACTION_SUCCEEDED) {
        histogram_add(&series->present, latency);
        histogram_add(&script->all, latency);
        histogram_add(&series->periods[period], latency);
        if (delayed)
            series->longest_stall = number_max(
                series->longest_stall, end->ended - number_max(script->last_end, end->scheduled));
        script->last_end = end->ended;
    }
    pthread_mutex_unlock(&series->lock);
}

void series_note_action(Series *series, int64_t now, bool running)
{
    pthread_mutex_lock(&series->lock);
    advance_locked(series, now);
    for (size_t i = 0; series->action_end == 0 && i < series->script_count; i++) {
        const double p95_ms = histogram_percentile_ms(&series->scripts[i].all, 0.95);
        series->scripts[i].usual = (int64_t)((2 * fmax(p95_ms, 0) + 1) * NS_PER_MS);
    }
    series->action_end = running ? INT64_MAX : now;
    series->action_in_stretch = true;
    pthread_mutex_unlock(&series->lock);
}

SeriesPoint *series_take(Series *series, int64_t now, bool last, size_t *count)
{
    pthread_mutex_lock(&series->lock);
    advance_locked(series, now);
    const bool just_begun = 2 * (series->stretch_end - now) > series->stretch;
    if (last)
        end_stretch_locked(series, now);
    SeriesPoint *points = series->ended;
    *count = series->ended_count;
    series->ended = NULL;
    series->ended_count = 0;
    pthread_mutex_unlock(&series->lock);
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

void series_describe(const Series *series, Facts *evidence)
{
    static const char *const names[PERIOD_COUNT] = {"before", "during", "after"};
    const Label round = number_int(series->round);
    for (size_t i = 0; series->script_count > 1 && i < series->script_count; i++)
        latency_fact_set(evidence, "script", round.text, number_int((int64_t)i + 1).text,
                         &series->scripts[i].all);
    if (series->action_end == 0)
        return;
    for (Period period = 0; period < PERIOD_COUNT; period++)
        latency_fact_set(evidence, "action", round.text, names[period], &series->periods[period]);
    facts_set(evidence, "action", round.text, "delayed", number_int(series->delayed).text);
    facts_set_real(evidence, "action", round.text, "stall_ms",
                   (double)series->longest_stall / NS_PER_MS);
}
