#include "measure/pgbench.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "measure/prewarm.h"
#include "measure/warmup.h"
#include "repeat/pgbench_options.h"
#include "server/conn.h"

static double figure_after(const List *lines, const char *label)
{
    /* Before 14 there are two tps lines, and the second leaves out connecting, as later ones do. */
    for (size_t i = lines->count; i-- > 0;) {
        if (str_starts_with(lines->items[i], label))
            return strtod(lines->items[i] + strlen(label), NULL);
    }
    return 0;
}

static bool check_for_aborts(const List *lines, const char *output, Error *err)
{
    for (size_t i = 0; i < lines->count; i++) {
        const char *line = lines->items[i];
        if ((str_starts_with(line, "client ") || str_starts_with(line, "pgbench:")) &&
            strstr(line, "aborted") != NULL) {
            const bool lost = strstr(output, "backend died") || strstr(output, "server closed");
            return FAIL(err, lost ? ERROR_CRASH : ERROR_SQL, "%s", line);
        }
    }
    return true;
}

/* A line of -r is a mean, from 15 on a count of failures, and the start of the command. */
static bool read_statement_line(const char *line, double *milliseconds)
{
    const char *figure = line + strspn(line, " ");
    char *end = NULL;
    *milliseconds = strtod(figure, &end);
    if (end - figure < 5 || end[-4] != '.' || end - line < 11 || !str_starts_with(end, "  "))
        return false;
    return end[strspn(end, " 0123456789")] != '\\';
}

static void read_statements(const List *lines, int64_t transactions, Latencies *latencies)
{
    double *means = NULL;
    size_t count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        double mean = 0;
        if (read_statement_line(lines->items[i], &mean))
            *MEM_PUSH(means, count) = mean;
    }
    /* pgbench does not say how often each ran, so the count only weights the rounds. */
    for (size_t i = 0; count == latencies->statement_count && i < count; i++) {
        latencies->statements[i].count = transactions;
        latencies->statements[i].sum = (int64_t)(means[i] * 1e6 * (double)transactions);
    }
}

bool pgbench_output_read(const char *output, Sample *sample, Latencies *latencies, Error *err)
{
    List lines = {0};
    list_add_split(&lines, output, "\n");
    const double transactions = figure_after(&lines, "number of transactions actually processed: ");
    const double tps = figure_after(&lines, "tps = ");
    bool ok = check_for_aborts(&lines, output, err);
    if (ok && (transactions <= 0 || tps <= 0)) {
        ok = FAIL(err, ERROR_SQL, "pgbench finished no transaction");
        error_detail(err, "%s", output);
    }
    if (ok) {
        sample->transactions = sample->loaded_transactions = (int64_t)transactions;
        sample->seconds = sample->loaded_seconds = transactions / tps;
        sample->deadlocks = (int64_t)figure_after(&lines, "number of deadlock failures: ");
        sample->serialization_failures =
            (int64_t)figure_after(&lines, "number of serialization failures: ");
        read_statements(&lines, sample->transactions, latencies);
    }
    return ok;
}

bool pgbench_output_read_log(const char *path, Histogram *latencies, Error *err)
{
    FILE *file = fopen(path, "r");
    if (file == NULL)
        return FAIL_ERRNO(err, "could not open pgbench's log");
    /* The client, its transaction's number, then microseconds or the name of a failure. */
    char line[256];
    while (fgets(line, sizeof line, file) != NULL) {
        const char *first = strchr(line, ' ');
        const char *second = first != NULL ? strchr(first + 1, ' ') : NULL;
        if (second != NULL && second[1] >= '0' && second[1] <= '9')
            histogram_add(latencies, strtoll(second + 1, NULL, 10) * NS_PER_US);
    }
    fclose(file);
    return true;
}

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
    }
    return ok;
}

/* Adds their names, which are relative to the folder. */
static bool write_scripts(const Workload *workload, const char *folder, List *names, Error *err)
{
    bool ok = file_make_folders(folder, err);
    for (size_t i = 0; ok && i < workload->script_count; i++) {
        list_add_owned(names,
                       str_format("script%zu-%s.sql", i + 1, path_plain_name(workload->name)));
        ok = file_write_string(path_join(folder, names->items[i]), workload->scripts[i].text, err);
    }
    return ok;
}

/* In `work`, which gets its scripts, its logs and its output. */
static pid_t start(const ArmRound *arm, int64_t seconds, const char *work, const char *output,
                   Error *err)
{
    const RoundSetup *setup = &arm->setup;
    List scripts = {0};
    if (!write_scripts(arm->target.arm->workload, work, &scripts, err))
        return -1;
    List argv = {0};
    list_add_each(&argv, setup->pgbench, "-T", number_int(seconds).text, "--log", NULL);
    list_add_owned(&argv, str_format("--log-prefix=%s/log", work));
    list_add_owned(&argv, str_format("--random-seed=%u", (uint32_t)setup->seed));
    if (strtol(setup->pgbench_version, NULL, 10) >= 15)
        list_add(&argv, "--failures-detailed");
    const Pairs variables = arm_variables(arm->target.arm, arm->state->found);
    pgbench_options_add(setup->config, arm->target.arm, &variables, arm->sample.threads, &scripts,
                        &argv);
    Pairs env = {0};
    pairs_set(&env, "LC_ALL", "C");
    list_add_owned(&argv, conn_string_for_child(server_client_endpoint(arm->target.server), &env));
    return process_start(&(Command){.argv = &argv, .env = &env, .folder = work, .log = output},
                         err);
}

static bool take_one(ArmRound *arm, double seconds, Error *err)
{
    const int64_t whole = (int64_t)fmax(1, round(seconds));
    char *work = scratch_new_path(arm->setup.scratch, "pgbench");
    char *output_path = path_join(work, "output");
    const pid_t pid = start(arm, whole, work, output_path, err);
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
    return ok;
}

static bool run_untimed(ArmRound *arm, double seconds, Error *err)
{
    const Sample before = arm->sample;
    const bool ok = take_one(arm, seconds, err);
    arm->sample = before;
    arm->latencies.transaction = (Histogram){0};
    for (size_t i = 0; i < arm->latencies.statement_count; i++)
        arm->latencies.statements[i] = (Histogram){0};
    return ok;
}

static bool take(ArmRound *const *arms, size_t count, double seconds, size_t *culprit, Error *err)
{
    return turn_take_each(take_one, arms, count, seconds, culprit, err);
}

/* pgbench makes its own connections, and they start cold. */
static bool skip_warm_up(ArmRound *arm, Error *err)
{
    (void)arm;
    (void)err;
    return true;
}

static bool only_prewarm(ArmRound *arm, Error *err)
{
    return prewarm_after(skip_warm_up, arm, err);
}

static bool close_sample(ArmRound *arm, Error *err)
{
    const bool ok = arm_round_close_sample(arm, err);
    /* Its backends may still be on their way out, and so be counted twice or not at all. */
    arm->sample.server_cpu_seconds = NAN;
    return ok;
}

static bool connect_probes(ArmRound *arm, Error *err)
{
    if (!arm->target.options.connect_each)
        warmup_note_coverage(arm, 0);
    return turn_connect_stand_ins(arm, err);
}

const TurnOps pgbench_ops = {
    .sharing = &turn_servers_alone,
    .alone = &pgbench_ops,
    .warm_up = only_prewarm,
    .run_untimed = run_untimed,
    .take = take,
    .close_sample = close_sample,
    .connect_probes = connect_probes,
};
