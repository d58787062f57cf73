/* The summaries are as those versions of pgbench printed them. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/text.h"
#include "measure/pgbench.h"

static const char from_11[] = "transaction type: one.sql\n"
                              "scaling factor: 1\n"
                              "query mode: simple\n"
                              "number of clients: 2\n"
                              "number of threads: 1\n"
                              "number of transactions per client: 10\n"
                              "number of transactions actually processed: 20/20\n"
                              "latency average = 9.052 ms\n"
                              "tps = 220.948520 (including connections establishing)\n"
                              "tps = 251.000370 (excluding connections establishing)\n"
                              "statement latencies in milliseconds:\n"
                              "         0.003  \\set n random(1, 9)\n"
                              "         2.560  SELECT :n;\n"
                              "         3.705  SELECT 1, pg_sleep(0.001);\n";

static const char from_13[] = "transaction type: one.sql\n"
                              "scaling factor: 1\n"
                              "query mode: simple\n"
                              "number of clients: 2\n"
                              "number of threads: 1\n"
                              "number of transactions per client: 10\n"
                              "number of transactions actually processed: 20/20\n"
                              "latency average = 10.092 ms\n"
                              "tps = 198.177394 (including connections establishing)\n"
                              "tps = 276.034381 (excluding connections establishing)\n"
                              "statement latencies in milliseconds:\n"
                              "         0.004  \\set n random(1, 9)\n"
                              "         0.595  SELECT :n;\n"
                              "         3.147  SELECT 1, pg_sleep(0.001);\n";

static const char from_15[] = "pgbench (15.20 (Debian 15.20-0+deb12u1))\n"
                              "transaction type: one.sql\n"
                              "scaling factor: 1\n"
                              "query mode: simple\n"
                              "number of clients: 2\n"
                              "number of threads: 1\n"
                              "maximum number of tries: 1\n"
                              "number of transactions per client: 10\n"
                              "number of transactions actually processed: 20/20\n"
                              "number of failed transactions: 0 (0.000%)\n"
                              "number of serialization failures: 0 (0.000%)\n"
                              "number of deadlock failures: 0 (0.000%)\n"
                              "latency average = 2.487 ms\n"
                              "initial connection time = 10.902 ms\n"
                              "tps = 804.343455 (without initial connection time)\n"
                              "statement latencies in milliseconds and failures:\n"
                              "         0.001           0  \\set n random(1, 9)\n"
                              "         0.183           0  SELECT :n;\n"
                              "         2.293           0  SELECT 1, pg_sleep(0.001);\n";

static const char from_18[] = "pgbench (18.6, server 15.20 (Debian 15.20-0+deb12u1))\n"
                              "transaction type: one.sql\n"
                              "scaling factor: 1\n"
                              "query mode: simple\n"
                              "number of clients: 2\n"
                              "number of threads: 1\n"
                              "maximum number of tries: 1\n"
                              "number of transactions per client: 10\n"
                              "number of transactions actually processed: 20/20\n"
                              "number of failed transactions: 0 (0.000%)\n"
                              "number of serialization failures: 0 (0.000%)\n"
                              "number of deadlock failures: 0 (0.000%)\n"
                              "latency average = 10.866 ms\n"
                              "initial connection time = 36.109 ms\n"
                              "tps = 184.056984 (without initial connection time)\n"
                              "statement latencies in milliseconds and failures:\n"
                              "         0.004           0 \\set n random(1, 9)\n"
                              "         3.132           0 SELECT :n;\n"
                              "         6.008           0 SELECT 1, pg_sleep(0.001);\n";

static const char two_scripts[] =
    "pgbench (18.6, server 15.20 (Debian 15.20-0+deb12u1))\n"
    "transaction type: multiple scripts\n"
    "scaling factor: 1\n"
    "query mode: simple\n"
    "number of clients: 2\n"
    "number of threads: 1\n"
    "maximum number of tries: 1\n"
    "number of transactions per client: 10\n"
    "number of transactions actually processed: 20/20\n"
    "number of failed transactions: 0 (0.000%)\n"
    "number of serialization failures: 0 (0.000%)\n"
    "number of deadlock failures: 0 (0.000%)\n"
    "latency average = 8.244 ms\n"
    "initial connection time = 61.159 ms\n"
    "tps = 242.603622 (without initial connection time)\n"
    "SQL script 1: one.sql\n"
    " - weight: 3 (targets 75.0% of total)\n"
    " - 17 transactions (85.0% of total)\n"
    " - number of transactions actually processed: 17 (tps = 206.213079)\n"
    " - number of failed transactions: 0 (0.000%)\n"
    " - number of serialization failures: 0 (0.000%)\n"
    " - number of deadlock failures: 0 (0.000%)\n"
    " - latency average = 8.505 ms\n"
    " - latency stddev = 5.765 ms\n"
    " - statement latencies in milliseconds and failures:\n"
    "         0.004           0 \\set n random(1, 9)\n"
    "         2.764           0 SELECT :n;\n"
    "         5.738           0 SELECT 1, pg_sleep(0.001);\n"
    "SQL script 2: two.sql\n"
    " - weight: 1 (targets 25.0% of total)\n"
    " - 3 transactions (15.0% of total)\n"
    " - number of transactions actually processed: 3 (tps = 36.390543)\n"
    " - number of failed transactions: 0 (0.000%)\n"
    " - number of serialization failures: 0 (0.000%)\n"
    " - number of deadlock failures: 0 (0.000%)\n"
    " - latency average = 0.253 ms\n"
    " - latency stddev = 0.294 ms\n"
    " - statement latencies in milliseconds and failures:\n"
    "         0.253           0 SELECT 2;\n";

static const char aborted_11[] =
    "setting random seed to 1\n"
    "client 1 aborted in command 1 (SQL) of script 0; ERROR:  division by zero\n"
    "\n"
    "client 0 aborted in command 1 (SQL) of script 0; ERROR:  division by zero\n"
    "\n"
    "transaction type: bad.sql\n"
    "scaling factor: 1\n"
    "query mode: simple\n"
    "number of clients: 2\n"
    "number of threads: 1\n"
    "number of transactions per client: 50\n"
    "number of transactions actually processed: 9/100\n"
    "latency average = 15.054 ms\n"
    "tps = 132.855375 (including connections establishing)\n"
    "tps = 189.772430 (excluding connections establishing)\n"
    "statement latencies in milliseconds:\n"
    "         0.011  \\set n random(0, 9)\n"
    "         2.432  SELECT 1 / :n;\n";

static const char aborted_18[] =
    "pgbench: setting random seed to 1\n"
    "pgbench (18.6, server 15.20 (Debian 15.20-0+deb12u1))\n"
    "pgbench: error: client 0 script 0 aborted in command 1 query 0: ERROR:  division by zero\n"
    "pgbench: error: client 1 script 0 aborted in command 1 query 0: ERROR:  division by zero\n"
    "transaction type: bad.sql\n"
    "scaling factor: 1\n"
    "query mode: simple\n"
    "number of clients: 2\n"
    "number of threads: 1\n"
    "maximum number of tries: 1\n"
    "number of transactions per client: 50\n"
    "number of transactions actually processed: 10/100\n"
    "number of failed transactions: 0 (0.000%)\n"
    "latency average = 1.244 ms\n"
    "initial connection time = 53.486 ms\n"
    "tps = 1607.717042 (without initial connection time)\n"
    "statement latencies in milliseconds and failures:\n"
    "         0.002           0 \\set n random(0, 9)\n"
    "         0.596           0 SELECT 1 / :n;\n"
    "pgbench: error: Run was aborted; the above results are incomplete.\n";

typedef struct {
    Sample sample;
    Histogram statements[3];
    Latencies latencies;
    Error err;
} Reading;

static Reading reading;

static bool read_summary(const char *output, size_t statements)
{
    memset(&reading, 0, sizeof reading);
    reading.latencies.statements = reading.statements;
    reading.latencies.statement_count = statements;
    return pgbench_output_read(output, &reading.sample, &reading.latencies, &reading.err);
}

static void assert_close(double actual, double expected)
{
    if (!(fabs(actual - expected) < 1e-4))
        fail_msg("%f is not %f", actual, expected);
}

static void every_version_gives_tps_without_connecting(void **state)
{
    (void)state;
    static const struct {
        const char *output;
        double tps, first_ms, second_ms;
    } cases[] = {
        {from_11, 251.000370, 2.560, 3.705},
        {from_13, 276.034381, 0.595, 3.147},
        {from_15, 804.343455, 0.183, 2.293},
        {from_18, 184.056984, 3.132, 6.008},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(read_summary(cases[i].output, 2));
        assert_int_equal(reading.sample.transactions, 20);
        assert_close(20 / reading.sample.seconds, cases[i].tps);
        assert_close(histogram_mean_ms(&reading.statements[0]), cases[i].first_ms);
        assert_close(histogram_mean_ms(&reading.statements[1]), cases[i].second_ms);
    }
}

static void a_script_s_figures_are_not_the_totals(void **state)
{
    (void)state;
    assert_true(read_summary(two_scripts, 3));
    assert_int_equal(reading.sample.transactions, 20);
    assert_close(20 / reading.sample.seconds, 242.603622);
    assert_close(histogram_mean_ms(&reading.statements[2]), 0.253);
}

static void statements_that_do_not_line_up_are_left_out(void **state)
{
    (void)state;
    assert_true(read_summary(from_18, 3));
    assert_int_equal(reading.statements[0].count, 0);
}

static void failures_are_counted_by_kind(void **state)
{
    (void)state;
    char *deadlocked = str_replaced(from_18, "deadlock failures: 0", "deadlock failures: 7");
    char *both = str_replaced(deadlocked, "serialization failures: 0", "serialization failures: 2");
    assert_true(read_summary(both, 2));
    assert_int_equal(reading.sample.deadlocks, 7);
    assert_int_equal(reading.sample.serialization_failures, 2);
}

static void a_tps_after_an_abort_is_refused(void **state)
{
    (void)state;
    const char *const outputs[] = {aborted_11, aborted_18};
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        assert_false(read_summary(outputs[i], 1));
        assert_non_null(strstr(reading.err.message, "division by zero"));
        assert_int_equal(reading.sample.transactions, 0);
    }
    assert_false(read_summary("", 1));
    assert_non_null(strstr(reading.err.message, "no transaction"));
}

static void the_log_gives_latencies_of_successes(void **state)
{
    (void)state;
    char path[] = "/tmp/partbench-log.XXXXXX";
    close(mkstemp(path));
    memset(&reading, 0, sizeof reading);
    Histogram *latencies = &reading.latencies.transaction;
    assert_true(file_write_string(path,
                                  "0 1 1000 0 1700000000 1\n"
                                  "1 1 deadlock 0 1700000000 2\n"
                                  "1 2 3000 0 1700000000 3\n",
                                  &reading.err));
    assert_true(pgbench_output_read_log(path, latencies, &reading.err));
    unlink(path);
    assert_int_equal(latencies->count, 2);
    assert_close(histogram_mean_ms(latencies), 2);
    assert_false(pgbench_output_read_log(path, latencies, &reading.err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_version_gives_tps_without_connecting),
        cmocka_unit_test(a_script_s_figures_are_not_the_totals),
        cmocka_unit_test(statements_that_do_not_line_up_are_left_out),
        cmocka_unit_test(failures_are_counted_by_kind),
        cmocka_unit_test(a_tps_after_an_abort_is_refused),
        cmocka_unit_test(the_log_gives_latencies_of_successes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
