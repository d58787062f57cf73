#include "cli/load_summary.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"

#define STATEMENT_WIDTH 50

static void add_setting_lines(const LoadRun *run, const LoadResult *result, Text *output)
{
    text_addf(output, "transaction type: %s\nscaling factor: %s\n", result->title, result->scale);
    if (result->tables.method != NULL)
        text_addf(output, "partition method: %s\npartitions: %s\n", result->tables.method,
                  number_int(result->tables.partitions).text);
    text_addf(output, "query mode: %s\n", run->protocol);
    text_addf(output, "number of clients: %d\nnumber of threads: %d\n", run->clients, run->threads);
    if (run->max_tries > 0)
        text_addf(output, "maximum number of tries: %s\n", number_int(run->max_tries).text);
    if (run->transactions > 0)
        text_addf(output, "number of transactions per client: %s\n",
                  number_int(run->transactions).text);
    else
        text_addf(output, "duration: %g s\n", run->seconds);
}

static void add_share(Text *output, const char *label, int64_t part, int64_t whole)
{
    text_addf(output, "%s: %s (%.3f%%)\n", label, number_int(part).text,
              100.0 * (double)part / (double)number_max(whole, 1));
}

static void add_count_lines(const LoadRun *run, const PhaseTotals *totals, Text *output)
{
    const int64_t attempts = totals->ended + totals->skipped;
    const int64_t failures =
        totals->deadlocks + totals->serialization_failures + totals->other_failures;
    text_addf(output, "number of transactions actually processed: %s",
              number_int(totals->transactions).text);
    if (run->transactions > 0)
        text_addf(output, "/%s", number_int(run->transactions * run->clients).text);
    text_add_char(output, '\n');
    add_share(output, "number of failed transactions", failures, attempts);
    if (failures > 0 || run->failures_detailed) {
        add_share(output, "number of serialization failures", totals->serialization_failures,
                  attempts);
        add_share(output, "number of deadlock failures", totals->deadlocks, attempts);
        if (run->continue_on_error)
            add_share(output, "number of other failures", totals->other_failures, attempts);
    }
    if (run->max_tries != 1) {
        add_share(output, "number of transactions retried", totals->retried, attempts);
        text_addf(output, "total number of retries: %s\n", number_int(totals->retries).text);
    }
    if (totals->unstarted > 0)
        add_share(output, "number of transactions due but never started", totals->unstarted,
                  attempts + totals->unstarted);
    if (run->scheduled && run->latency_limit_ms > 0)
        add_share(output, "number of transactions skipped", totals->skipped, attempts);
    if (run->latency_limit_ms > 0)
        text_addf(output,
                  "number of transactions above the %.1f ms latency limit: %s/%s (%.3f%%)\n",
                  run->latency_limit_ms, number_int(totals->late).text,
                  number_int(totals->transactions).text,
                  100.0 * (double)totals->late / (double)number_max(totals->transactions, 1));
}

static void add_time_lines(const LoadRun *run, const LoadResult *result, Text *output)
{
    static const double percentiles[] = {50, 95, 99, 99.9};
    const PhaseTotals *totals = &result->totals;
    const Histogram *latency = &result->latencies.transaction;
    if (totals->transactions > 0) {
        text_addf(output, "latency average = %.3f ms\n", histogram_mean_ms(latency));
        for (size_t i = 0; i < COUNT_OF(percentiles); i++)
            text_addf(output, "latency p%g = %.3f ms\n", percentiles[i],
                      fmin(histogram_percentile_ms(latency, percentiles[i] / 100),
                           (double)histogram_max(latency) / 1e6));
        text_addf(output, "latency max = %.3f ms\n", (double)histogram_max(latency) / 1e6);
    }
    if (run->scheduled)
        text_addf(output, "rate limit schedule lag: avg %.3f (max %.3f) ms\n",
                  (double)totals->lag / 1e6 / (double)number_max(totals->ended, 1),
                  (double)totals->lag_max / 1e6);
    const double tps = (double)totals->transactions / clock_seconds(number_max(totals->wall, 1));
    if (run->connect_each) {
        text_addf(output, "average connection time = %.3f ms\n",
                  (double)totals->connecting / 1e6 / (double)number_max(totals->ended, 1));
        text_addf(output, "tps = %f (including reconnection times)\n", tps);
    } else {
        text_addf(output, "initial connection time = %.3f ms\n", (double)result->connecting / 1e6);
        text_addf(output, "tps = %f (without initial connection time)\n", tps);
    }
}

static void add_statement_lines(const Program *program, const Latencies *latencies, Text *output)
{
    text_add(output, "statement latencies in milliseconds (mean, p50, p99):\n");
    for (size_t i = 0; i < latencies->statement_count; i++) {
        const Histogram *histogram = &latencies->statements[i];
        const char *source = program_statement(program, i)->source;
        if (histogram->count > 0)
            text_addf(output, "   %11.3f %9.3f %9.3f", histogram_mean_ms(histogram),
                      histogram_percentile_ms(histogram, 0.5),
                      histogram_percentile_ms(histogram, 0.99));
        else
            text_addf(output, "   %11s %9s %9s", "-", "-", "-");
        text_addf(output, "  %.*s\n",
                  (int)number_min((int64_t)strcspn(source, "\n"), STATEMENT_WIDTH), source);
    }
}

void load_summary_add(const LoadRun *run, const Program *program, const LoadResult *result,
                      Text *output)
{
    add_setting_lines(run, result, output);
    add_count_lines(run, &result->totals, output);
    add_time_lines(run, result, output);
    if (run->per_statement)
        add_statement_lines(program, &result->latencies, output);
}
