#include "measure/pgbench.h"

#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "server/conn.h"
#include "measure/pgbench_output.h"
#include "store/repeat.h"

static bool supervise(ArmRound *arm, pid_t pid, int64_t seconds, int32_t *status, Error *err)
{
    const int64_t deadline = clock_now() + seconds * NS_PER_S + arm->target.timeout;
    while (!process_wait(pid, 50 * NS_PER_MS, status)) {
        if (!interrupt_check(err) || !arm->target.monitor.check(arm->target.monitor.context, err) ||
            (clock_now() > deadline && !FAIL_HINT(err, ERROR_TIMEOUT, "--timeout sets the limit.",
                                                  "pgbench was still running %g s after its time",
                                                  clock_seconds(arm->target.timeout)))) {
            process_end(pid);
            return false;
        }
    }
    return true;
}

static bool read_logs(ArmRound *arm, const char *folder, Error *err)
{
    List names = {0};
    bool ok = file_list(folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        ok = !str_starts_with(names.items[i], "log.") ||
             pgbench_output_read_log(path, &arm->latencies.transaction, err);
        free(path);
    }
    list_free(&names);
    return ok;
}

static List arguments_for(const ArmRound *arm, int64_t seconds, const char *work, Pairs *env)
{
    const RunState *run = arm->setup.run;
    List argv = {0};
    list_add_each(&argv, run->pgbench, "-T", number_int(seconds).text, "--log", NULL);
    list_add_owned(&argv, str_format("--log-prefix=%s/log", work));
    list_add_owned(&argv, str_format("--random-seed=%u", (uint32_t)arm->setup.seed));
    if (strtol(run->pgbench_version, NULL, 10) >= 15)
        list_add(&argv, "--failures-detailed");
    repeat_add_pgbench_options(run->plan, arm->target.arm, arm->state->found, arm->sample.threads,
                               &argv);
    list_add_owned(&argv, conn_string_for_child(server_endpoint(arm->target.server), env));
    return argv;
}

bool pgbench_measure(ArmRound *arm, double seconds, Error *err)
{
    const int64_t whole = (int64_t)fmax(1, round(seconds));
    char *work = scratch_new_path(arm->setup.run->scratch, "pgbench");
    char *output_path = path_join(work, "output");
    char *scripts = path_join(arm->setup.run->folder, "repeat");
    Pairs env = {0};
    pairs_set(&env, "LC_ALL", "C");
    List argv = arguments_for(arm, whole, work, &env);
    const Command command = {.argv = &argv, .env = &env, .folder = scripts, .log = output_path};

    const pid_t pid = file_make_folders(work, err) ? process_start(&command, err) : -1;
    int32_t status = 0;
    Text output = {0};
    pause_watch_begin_timing(arm->setup.pause, clock_now());
    bool ok = pid > 0 && supervise(arm, pid, whole, &status, err);
    const int64_t ended = clock_now();
    ok = ok && file_read(output_path, 64 * MEGABYTE, &output, err) &&
         pgbench_output_read(text_string(&output), &arm->sample, &arm->latencies, err) &&
         (status == 0 || FAIL(err, ERROR_SQL, "pgbench failed with exit status %d", status)) &&
         read_logs(arm, work, err);
    const Histogram *latency = &arm->latencies.transaction;
    if (ok)
        pause_watch_end_timing(arm->setup.pause, ended, histogram_max(latency),
                               clock_from_seconds(histogram_percentile_ms(latency, 0.5) / 1000));
    arm->committed += arm->sample.transactions;
    arm->sample.slices = 1;
    arm->sample.driver_cpu_seconds = arm->sample.driver_busiest = NAN;

    tree_remove(work);
    text_free(&output);
    list_free(&argv);
    pairs_free(&env);
    free(scripts);
    free(output_path);
    free(work);
    return ok;
}

bool pgbench_run_untimed(ArmRound *arm, double seconds, Error *err)
{
    const Sample before = arm->sample;
    const bool ok = pgbench_measure(arm, seconds, err);
    arm->sample = before;
    arm->latencies.transaction = (Histogram){0};
    for (size_t i = 0; i < arm->latencies.statement_count; i++)
        arm->latencies.statements[i] = (Histogram){0};
    return ok;
}
