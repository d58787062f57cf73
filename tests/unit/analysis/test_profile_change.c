/* Finding the function that a change in cost lies in. */
#include "fake_run.h"

#include <math.h>

#include "analysis/profile_change.h"

/* A needless loop gets `extra` counts, beside 10000 that stay. */
static Stacks stacks_with(int64_t extra, int64_t chance)
{
    Stacks stacks = {0};
    stacks_add(&stacks, "main;plan;palloc", 4000 + chance);
    stacks_add(&stacks, "main;execute;insert;write", 5000 - chance);
    stacks_add(&stacks, "main;execute;insert;route", 1000);
    stacks_add(&stacks, "main;execute;insert;route;needless", extra);
    stacks_combine(&stacks);
    return stacks;
}

static ProfileChange change_with(int64_t extra, int64_t chance, double cost, Metric unit)
{
    Stacks before = stacks_with(0, 0);
    Stacks after = stacks_with(extra, chance);
    const ProfileChange change =
        profile_change_between((Profile){&before, 100}, (Profile){&after, cost}, unit);
    return change;
}

static void a_needless_loop_is_named_with_its_callers(void **state)
{
    (void)state;
    ProfileChange change = change_with(2500, 60, 125, METRIC_SERVER_CPU);
    assert_int_equal(change.count, 1);
    assert_string_equal(change.functions[0].name, "needless");
    assert_string_equal(change.functions[0].caller, "route");
    assert_near(change.functions[0].after - change.functions[0].before, 25, 1e-9);
    assert_string_equal(list_join(&change.path, ";"), "insert;route;needless");
    assert_near(change.path_change / change.total, 1, 1e-9);
}

static void chance_names_nothing(void **state)
{
    (void)state;
    const ProfileChange change = change_with(0, 100, 101, METRIC_SERVER_CPU);
    assert_int_equal(change.count, 0);
    assert_int_equal(change.path.count, 0);
}

static void counts_of_instructions_have_no_chance_in_them(void **state)
{
    (void)state;
    ProfileChange change = change_with(5, 0, 100.05, METRIC_INSTRUCTIONS);
    assert_int_equal(change.count, 1);
    assert_near(change.functions[0].after, 0.05, 1e-6);
}

static void profiled(const Cell *cell, size_t build, FakeArm *arm)
{
    fake_arm_set_tps(arm, build == 0 ? 1000 : cell->parts, build);
    fake_arm_set_cpu(arm, build == 0 ? 100 : 125);
    arm->profile = stacks_with(build == 0 ? 0 : 2500, 0);
}

static void only_a_change_that_the_cost_explains_has_a_cause(void **state)
{
    (void)state;
    const Analysis *analysis =
        fixture_analyse(&(FakeRun){.parts = "800,1000,1200", .adjust = profiled}, NAN);
    for (size_t i = 0; i < 3; i++) {
        ProfileChange change = profile_change_of(&analysis->ratios[i]);
        assert_int_equal(change.count, i == 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(a_needless_loop_is_named_with_its_callers),
        FIXTURE_TEST(chance_names_nothing),
        FIXTURE_TEST(counts_of_instructions_have_no_chance_in_them),
        FIXTURE_TEST(only_a_change_that_the_cost_explains_has_a_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
