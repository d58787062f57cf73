#include "scratch.h"

#include <sched.h>

#include "base/cpus.h"
#include "base/platform.h"

#ifdef PLATFORM_LINUX
#include <sys/syscall.h>
#include <unistd.h>
#endif

static void describe_cpu(int cpu, const char *siblings, const char *kilohertz)
{
    char *path = str_format("cpu%d/topology/thread_siblings_list", cpu);
    scratch_write(path, siblings);
    mem_free(path);
    path = str_format("cpu%d/cpufreq/cpuinfo_max_freq", cpu);
    scratch_write(path, kilohertz);
    mem_free(path);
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

static void test_the_lowest_quota_of_version_2_counts(void **state)
{
    (void)state;
    assert_int_equal(cpus_quota_under("."), -1);
    assert_int_equal(cpus_throttled_under("."), -1);
    scratch_write("proc/self/cgroup", "0::/a/b\n");
    scratch_write("sys/fs/cgroup/a/b/cpu.max", "max 100000\n");
    scratch_write("sys/fs/cgroup/a/b/cpu.stat", "usage_usec 9\n");
    assert_int_equal(cpus_quota_under("."), -1);
    assert_int_equal(cpus_throttled_under("."), -1);
    scratch_write("sys/fs/cgroup/a/b/cpu.max", "400000 100000\n");
    assert_int_equal(cpus_quota_under("."), 4);
    scratch_write("sys/fs/cgroup/a/cpu.max", "105000 50000\n");
    scratch_write("sys/fs/cgroup/cpu.max", "800000 100000\n");
    assert_int_equal(cpus_quota_under("."), 3);
    scratch_write("sys/fs/cgroup/a/b/cpu.stat", "nr_throttled 2\nthrottled_usec 5\n");
    scratch_write("sys/fs/cgroup/a/cpu.stat", "throttled_usec 7\n");
    assert_int_equal(cpus_throttled_under("."), 12000);
}

static void test_a_container_sees_version_1_at_the_root(void **state)
{
    (void)state;
    scratch_write("sys/fs/cgroup/cpu/other/cpu.cfs_quota_us", "1000\n");
    scratch_write("sys/fs/cgroup/cpu/other/cpu.cfs_period_us", "100000\n");
    scratch_write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    scratch_write("sys/fs/cgroup/cpu/cpu.stat", "nr_periods 3\nthrottled_time 42\n");
    static const char *const groups[] = {"5:cpuset:/other\n4:cpu,cpuacct:/docker/x\n0::/\n",
                                         "4:cpu:/\n"};
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        scratch_write("proc/self/cgroup", groups[i]);
        scratch_write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
        assert_int_equal(cpus_quota_under("."), -1);
        scratch_write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n");
        assert_int_equal(cpus_quota_under("."), 2);
        assert_int_equal(cpus_throttled_under("."), 42);
    }
    const Cpus available = cpus_available();
    assert_in_range(cpus_usable(), 1, cpus_count(&available));
}

static void test_a_thread_can_wait_its_turn(void **state)
{
    (void)state;
#ifdef PLATFORM_LINUX
    cpus_wait_turns(0);
    assert_int_equal(syscall(SYS_sched_getscheduler, 0), SCHED_BATCH);
#else
    skip();
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_whole_fast_cores_are_taken_first),
        FOLDER_TEST(test_without_a_topology_the_highest_are_taken),
        FOLDER_TEST(test_the_lowest_quota_of_version_2_counts),
        FOLDER_TEST(test_a_container_sees_version_1_at_the_root),
        cmocka_unit_test(test_a_thread_can_wait_its_turn),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
