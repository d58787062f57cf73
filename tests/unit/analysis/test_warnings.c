/* The warnings that depend on how a run was loaded. */
#include "fake_run.h"

#include <math.h>

static bool warns(const Analysis *analysis, size_t cell, Warning warning)
{
    return analysis->points[cell].arms[0].warnings.has[warning];
}

static void behind(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, cell->parts == 1 ? 900 : 990, build);
    arm->samples[0].unstarted = cell->parts == 2;
}

static void a_shortfall_or_a_backlog_is_a_rate_not_held(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "rate", "1000"}, {NULL}};
    const Analysis *analysis =
        fixture_analyse(&(FakeRun){.parts = "0,1,2", .facts = facts, .adjust = behind}, NAN);
    for (size_t cell = 0; cell < 3; cell++)
        assert_int_equal(warns(analysis, cell, WARNING_RATE), cell > 0);
}

static void checkpointing(const Cell *cell, size_t build, FakeArm *arm)
{
    (void)build;
    for (size_t i = 0; i < arm->rounds; i++)
        arm->samples[i].checkpoints = cell->parts;
}

static void a_steady_round_needs_a_whole_checkpoint_cycle(void **state)
{
    (void)state;
    static const char *const facts[][4] = {{"run", "", "steady", "yes"}, {NULL}};
    const Analysis *analysis =
        fixture_analyse(&(FakeRun){.parts = "1,2", .facts = facts, .adjust = checkpointing}, NAN);
    assert_true(warns(analysis, 0, WARNING_SHORT_ROUND));
    assert_false(warns(analysis, 1, WARNING_SHORT_ROUND));
    assert_false(warns(analysis, 1, WARNING_CHECKPOINT));
    assert_false(warns(fixture_analyse(&(FakeRun){0}, NAN), 0, WARNING_SHORT_ROUND));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_shortfall_or_a_backlog_is_a_rate_not_held),
        FIXTURE_TEST(a_steady_round_needs_a_whole_checkpoint_cycle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
