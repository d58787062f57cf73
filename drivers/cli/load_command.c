#include "cli/load_command.h"

#include "base/host.h"
#include "base/mem.h"
#include "base/progress.h"
#include "cli/load_log.h"
#include "cli/load_progress.h"
#include "cli/load_summary.h"
#include "load/client_set.h"
#include "plan/workload.h"
#include "server/conn.h"

#define PROGRESS_CHECK_INTERVAL (10 * NS_PER_MS)

/* Either may be NULL. */
typedef struct {
    LoadLog *log;
    LoadProgress *progress;
} Observers;

static void observe(void *context, const TransactionEnd *end)
{
    const Observers *observers = context;
    if (observers->log != NULL)
        load_log_add(observers->log, end);
    if (observers->progress != NULL)
        load_progress_add(observers->progress, end);
}

static bool report_progress(void *progress, Error *err)
{
    (void)err;
    load_progress_report(progress);
    return true;
}

static bool run_phase(const LoadRun *run, const Workload *workload, ClientSet *client_set,
                      PhaseTotals *totals, bool *started, Error *err)
{
    Observers observers = {.log = run->logged ? load_log_open(run, err) : NULL};
    if (run->logged && observers.log == NULL)
        return false;
    *started = true;
    observers.progress = run->progress_seconds > 0 ? load_progress_new(run) : NULL;
    const Monitor monitor = {report_progress, observers.progress, PROGRESS_CHECK_INTERVAL};
    const Phase phase = {.kind = PHASE_PLAIN,
                         .count = run->transactions,
                         .length = run->transactions > 0 ? 0 : clock_from_seconds(run->seconds),
                         .rate = run->rate,
                         .script_rates = workload->rates,
                         .latency_limit = clock_from_seconds(run->latency_limit_ms / 1000),
                         .observer = observe,
                         .observer_context = &observers};
    const bool ok =
        client_set_run(client_set, &phase, observers.progress ? &monitor : NULL, totals, err);
    if (ok && observers.progress != NULL)
        load_progress_report(observers.progress);
    load_progress_free(observers.progress);
    Error later;
    return (observers.log == NULL || load_log_close(observers.log, ok ? err : &later)) && ok;
}

static bool drive(const LoadRun *run, const Workload *workload, const Program *program,
                  LoadResult *result, bool *started, Error *err)
{
    const ClientSetOptions options = {.program = program,
                                      .endpoint = &run->endpoint,
                                      .clients = run->clients,
                                      .threads = run->threads,
                                      .seed = run->seed,
                                      .timeout = CONN_PATIENT,
                                      .connect_each = run->connect_each,
                                      .max_tries = run->max_tries > 0 ? run->max_tries : INT64_MAX,
                                      .continue_on_error = run->continue_on_error,
                                      .single_phase = true};
    host_raise_file_limit();
    ThreadPool *pool = thread_pool_new(run->threads, &(Cpus){0}, err);
    const int64_t began = clock_now();
    ClientSet *client_set = pool != NULL ? client_set_new(pool, &options, err) : NULL;
    result->connecting = clock_now() - began;
    const bool ok =
        client_set != NULL && run_phase(run, workload, client_set, &result->totals, started, err);
    if (ok)
        client_set_add_latencies(client_set, &result->latencies.transaction,
                                 result->latencies.statements);
    if (ok && client_set_first_failure(client_set) != NULL)
        progress_warn("some transactions failed, one of them with: %s",
                      client_set_first_failure(client_set));
    client_set_free(client_set);
    thread_pool_free(pool);
    return ok;
}

static Program *compile(const LoadRun *run, const Workload *workload, const Pairs *defines,
                        Error *err)
{
    ProgramOptions options = {.defines = defines};
    if (protocol_parse(run->protocol, &options.protocol))
        return program_new(workload->scripts, workload->script_count, &options, err);
    error_set(err, ERROR_INPUT, "there is no protocol \"%s\"", run->protocol);
    return NULL;
}

/* As in pgbench, -D goes before the tables' own scale, and that before -s. */
static bool find_scale(const LoadRun *run, const Workload *workload, LoadTables *tables,
                       Pairs *defines, Error *err)
{
    tables->scale = number_max(run->scale, 1);
    if (run->builtin != NULL) {
        /* A script with a mistake must not cost the history. */
        Program *trial = compile(run, workload, &run->defines, err);
        if (trial == NULL)
            return false;
        if (!load_tables_prepare(&run->endpoint, !run->no_vacuum, tables, err))
            return false;
    }
    if (run->scale > 0 && run->scale != tables->scale)
        progress_warn("-s is not used, since pgbench_branches shows a scale of %s",
                      number_int(tables->scale).text);
    pairs_set(defines, "scale", number_int(tables->scale).text);
    pairs_set_all(defines, &run->defines);
    return true;
}

static bool run_program(const LoadRun *run, const Workload *workload, const Program *program,
                        LoadResult *result, Text *output, bool *started, Error *err)
{
    const List *warnings = program_warnings(program);
    for (size_t i = 0; i < warnings->count; i++)
        progress_warn("%s", warnings->items[i]);
    result->title = workload->script_count > 1 ? "multiple scripts"
                    : run->builtin != NULL     ? run->builtin
                                               : workload->scripts[0].name;
    result->latencies.statement_count = program_statement_count(program);
    result->latencies.statements = mem_alloc(program_statement_count(program), sizeof(Histogram));
    const bool ok = drive(run, workload, program, result, started, err);
    if (ok)
        load_summary_add(run, program, result, output);
    return ok;
}

bool load_command_run(const LoadRun *run, Text *output, bool *started, Error *err)
{
    Workload workload;
    Pairs defines = {0};
    Program *program = NULL;
    LoadResult *result = mem_alloc(1, sizeof *result);
    *started = false;
    if (workload_load_scripts(&workload, "load", &run->scripts, err) &&
        find_scale(run, &workload, &result->tables, &defines, err))
        program = compile(run, &workload, &defines, err);
    result->scale = pairs_get(&defines, "scale");
    return program != NULL && run_program(run, &workload, program, result, output, started, err);
}
