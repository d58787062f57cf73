/* Made-up runs with known answers, written through the journal as a real run's are. */
#ifndef PARTBENCH_TESTS_FAKE_RUN_H
#define PARTBENCH_TESTS_FAKE_RUN_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/analysis.h"
#include "store/journal.h"
#include "store/stacks.h"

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
    Stacks profile;
    size_t stretches; /* of each round in series.csv. An action runs in the middle one */
} FakeArm;

/* Sets each round's count to `tps`, off by 0.1% in a pattern that differs between builds. */
void fake_arm_set_tps(FakeArm *arm, double tps, size_t build);
/* Microseconds of server CPU for each transaction. Set the tps first. */
void fake_arm_set_cpu(FakeArm *arm, double us);
/* Four batches, with about that many for each transaction. */
void fake_arm_set_instructions(FakeArm *arm, double count, size_t build);

/* The axes are lists with commas. What is left out has the value in the comment. */
typedef struct {
    const char *builds;    /* master,patched */
    const char *workloads; /* insert */
    const char *parts;     /* 0 */
    const char *clients;   /* 4 */
    const char *settings;
    const char *storage;           /* logged */
    const char *scheme;            /* hash. Several share the first one's plain table */
    const char *own_plain;         /* a scheme that does not share it */
    const char *protocol;          /* prepared */
    const char *compare;           /* --compare. Compared cells are in one comparison */
    bool format_1;                 /* in which each cell is a comparison */
    const char *const (*facts)[4]; /* more of the manifest, up to a NULL kind. "*" is each build */
    int32_t shard;                 /* with `shards`, the share of the cells that is measured */
    int32_t shards;
    void (*adjust)(const Cell *cell, size_t build, FakeArm *arm);
} FakeRun;

/* For cmocka: a scratch folder for each test. */
int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

const char *fixture_path(const char *name);
const char *fixture_read(const char *name);
void fixture_write(const char *name, const FakeRun *run);
/* Writes the run "run" afresh. */
void fixture_rewrite(const FakeRun *run);
/* The same, and gives its analysis, which lasts until the next. `gate` may be NAN. */
const Analysis *fixture_analyse(const FakeRun *run, double gate);

void assert_succeeded(bool ok, const Error *err);
void assert_near(double value, double wanted, double share);

#endif
