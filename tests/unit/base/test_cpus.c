#include "scratch.h"

#include "base/cpus.h"

static void describe_cpu(int cpu, const char *siblings, const char *kilohertz)
{
    char *path = str_format("cpu%d/topology/thread_siblings_list", cpu);
    scratch_write(path, siblings);
    free(path);
    path = str_format("cpu%d/cpufreq/cpuinfo_max_freq", cpu);
    scratch_write(path, kilohertz);
    free(path);
}

static void assert_best(const char *available, int count, const char *expected)
{
    Cpus cpus;
    assert_true(cpus_parse(available, &cpus));
    const Cpus best = cpus_best(&cpus, count, ".");
    assert_owned_equal(cpus_describe(&best), expected);
}

static void test_whole_fast_cores_are_taken_first(void **state)
{
    (void)state;
    for (int cpu = 0; cpu < 4; cpu++)
        describe_cpu(cpu, cpu < 2 ? "0-1\n" : "2-3\n", "5000000\n");
    describe_cpu(4, "4\n", "3000000\n");
    describe_cpu(5, "5\n", "3000000\n");
    assert_best("0-5", 1, "2");
    assert_best("0-5", 2, "0,2");
    assert_best("0-5", 4, "0,2,4-5");
    assert_best("0-5", 9, "0-5");
    assert_best("1,3", 1, "3");
}

static void test_without_a_topology_the_highest_are_taken(void **state)
{
    (void)state;
    assert_best("0-3,8-11", 5, "3,8-11");
    assert_best("0", 1, "0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_whole_fast_cores_are_taken_first),
        FOLDER_TEST(test_without_a_topology_the_highest_are_taken),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
