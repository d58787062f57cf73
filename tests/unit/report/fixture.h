/* Made-up runs with known answers, written through the journal as a real run's are. */
#ifndef PARTBENCH_TESTS_REPORT_FIXTURE_H
#define PARTBENCH_TESTS_REPORT_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "report/report.h"
#include "store/journal.h"

#define FIXTURE_MOST_ROUNDS 8

/* What one build does in one cell. It starts as four good rounds of 1 s at 1000 tps. */
typedef struct {
    Status status;
    const char *message;
    const char *log;
    size_t rounds;
    Sample samples[FIXTURE_MOST_ROUNDS];
    size_t statements; /* the nth takes n ms, times `pace` */
    double pace;
    Facts evidence;
} FakeArm;

/* Sets each round's count to `tps`, off by 0.1% in a pattern that differs between builds. */
void fake_arm_set_tps(FakeArm *arm, double tps, size_t build);

/* The axes are lists with commas. Left out, they are "insert", "0", "4", "" and "master,patched".
 */
typedef struct {
    const char *builds;
    const char *workloads;
    const char *parts;
    const char *clients;
    const char *settings;
    const char *storage;
    const char *scheme;
    const char *protocol;
    const char *const (*facts)[4]; /* more of the manifest, up to a NULL kind */
    int32_t shard;                 /* with `shards`, the share of the cells that is measured */
    int32_t shards;
    void (*adjust)(const Cell *cell, size_t build, FakeArm *arm);
} FakeRun;

/* For cmocka: a scratch folder for each test. */
int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* Every string that these give lasts until the test ends. */
const char *fixture_keep(char *string);
const char *fixture_path(const char *name);
const char *fixture_read(const char *name);
void fixture_write(const char *name, const FakeRun *run);
/* Asks for text, with no gate, no files and no plots. `names` is a list with commas. */
ReportRequest fixture_request(const char *names);
const char *fixture_report(ReportRequest request, ReportTotals *totals);
/* The message of the ERROR_INPUT that the request must end in. */
const char *fixture_refusal(ReportRequest request);
/* Writes the run "run" and gives its report. */
const char *fixture_write_and_report(const FakeRun *run, ReportFormat format);
/* A field of a CSV, with rows counted from 0. */
const char *fixture_field(const char *csv, size_t row, const char *column);
double fixture_number(const char *csv, size_t row, const char *column);

/* Both take any run of white space for one space, so that folding and padding do not matter. */
void assert_says(const char *text, const char *words);
void assert_silent(const char *text, const char *words);

#endif
