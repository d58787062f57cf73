/* Runs `partbench load`, and words its summary as pgbench does. */
#include "cli/load_command.h"

#include <math.h>
#include <string.h>

#include "base/host.h"
#include "base/mem.h"
#include "base/progress.h"
#include "load/client_set.h"
#include "server/conn.h"
#include "plan/workload.h"
#include "store/sample.h"

#define STATEMENT_WIDTH 50

typedef struct {
    PhaseTotals totals;
    Latencies latencies;
    int64_t connecting;
} LoadResult;

static void add_setting_lines(const LoadRun *run, const Workload *workload, Text *output)
{
    const char *scale = pairs_get(&run->defines, "scale");
    text_addf(output, "transaction type: %s\n",
              workload->script_count == 1 ? workload->scripts[0].name : "multiple scripts");
    text_addf(output, "scaling factor: %s\nquery mode: %s\n", scale ? scale : "1", run->protocol);
    text_addf(output, "number of clients: %d\nnumber of threads: %d\n", run->clients, run->threads);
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
    const int64_t failures = totals->deadlocks + totals->serialization_failures;
    text_addf(output, "number of transactions actually processed: %s",
              number_int(totals->transactions).text);
    if (run->transactions > 0)
        text_addf(output, "/%s", number_int(run->transactions * run->clients).text);
    text_add_char(output, '\n');
    add_share(output, "number of failed transactions", failures, attempts);
    if (failures > 0) {
        add_share(output, "number of serialization failures", totals->serialization_failures,
                  attempts);
        add_share(output, "number of deadlock failures", totals->deadlocks, attempts);
    }
    if (run->rate > 0 && run->latency_limit_ms > 0)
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
                      histogram_percentile_ms(latency, percentiles[i] / 100));
    }
    if (run->rate > 0)
        text_addf(output, "rate limit schedule lag: avg %.3f (max %.3f) ms\n",
                  (double)totals->lag / 1e6 / (double)number_max(totals->ended, 1),
                  (double)totals->lag_max / 1e6);
    /* Under a schedule the last transaction may come well before the end of the time. */
    const double seconds =
        fmax(clock_seconds(totals->wall), run->transactions > 0 ? 0 : run->seconds);
    text_addf(output, "initial connection time = %.3f ms\n", (double)result->connecting / 1e6);
    text_addf(output, "tps = %f (without initial connection time)\n",
              (double)totals->transactions / seconds);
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

static bool drive(const LoadRun *run, const Program *program, LoadResult *result, bool *started,
                  Error *err)
{
    const ClientSetOptions options = {.program = program,
                                      .endpoint = &run->endpoint,
                                      .clients = run->clients,
                                      .threads = run->threads,
                                      .seed = run->seed,
                                      .timeout = CONN_PATIENT};
    const Phase phase = {.kind = PHASE_PLAIN,
                         .count = run->transactions,
                         .length = run->transactions > 0 ? 0 : clock_from_seconds(run->seconds),
                         .rate = run->rate,
                         .latency_limit = clock_from_seconds(run->latency_limit_ms / 1000)};
    host_raise_file_limit();
    ThreadPool *pool = thread_pool_new(run->threads, &(Cpus){0}, err);
    const int64_t began = clock_now();
    ClientSet *client_set = pool != NULL ? client_set_new(pool, &options, err) : NULL;
    result->connecting = clock_now() - began;
    *started = client_set != NULL;
    const bool ok =
        client_set != NULL && client_set_run(client_set, &phase, NULL, &result->totals, err);
    if (ok)
        client_set_add_latencies(client_set, &result->latencies.transaction,
                                 result->latencies.statements);
    client_set_free(client_set);
    thread_pool_free(pool);
    return ok;
}

static bool run_program(const LoadRun *run, const Workload *workload, const Program *program,
                        Text *output, bool *started, Error *err)
{
    const List *warnings = program_warnings(program);
    for (size_t i = 0; i < warnings->count; i++)
        progress_warn("%s", warnings->items[i]);
    LoadResult *result = mem_alloc(1, sizeof *result);
    result->latencies.statement_count = program_statement_count(program);
    result->latencies.statements = mem_alloc(program_statement_count(program), sizeof(Histogram));
    const bool ok = drive(run, program, result, started, err);
    if (ok) {
        add_setting_lines(run, workload, output);
        add_count_lines(run, &result->totals, output);
        add_time_lines(run, result, output);
        if (run->per_statement)
            add_statement_lines(program, &result->latencies, output);
    }
    free(result->latencies.statements);
    free(result);
    return ok;
}

bool load_command_run(const LoadRun *run, Text *output, bool *started, Error *err)
{
    Workload workload;
    ProgramOptions options = {.defines = &run->defines};
    Program *program = NULL;
    *started = false;
    if (workload_load_scripts(&workload, "load", &run->scripts, err) &&
        (protocol_parse(run->protocol, &options.protocol) ||
         FAIL(err, ERROR_INPUT, "there is no protocol \"%s\"", run->protocol)))
        program = program_new(workload.scripts, workload.script_count, &options, err);
    const bool ok = program != NULL && run_program(run, &workload, program, output, started, err);
    if (program != NULL)
        program_free(program);
    workload_free(&workload);
    return ok;
}
