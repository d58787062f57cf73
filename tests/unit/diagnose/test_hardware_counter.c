/* A counter of another process, tried with the event that every Linux machine has. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/platform.h"
#include "base/tree.h"
#include "diagnose/hardware_counter.h"

#ifdef PLATFORM_LINUX
#include <linux/capability.h>
#include <sys/syscall.h>
#endif

#define WORK_NS 20000000

/* By its own CPU clock, so a busy machine changes nothing. */
static void work(void)
{
    struct timespec used = {0};
    while (used.tv_sec == 0 && used.tv_nsec < WORK_NS)
        clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
}

/* Like a backend, it leaves some work to a process that it starts. */
static void run_child(int gate)
{
    char byte = 0;
    if (read(gate, &byte, 1) != 0)
        _exit(1);
    const pid_t worker = fork();
    work();
    _exit(worker < 0 || (worker > 0 && waitpid(worker, NULL, 0) != worker));
}

static void a_child_is_counted_with_what_it_starts(void **state)
{
    (void)state;
    int gate[2];
    assert_int_equal(pipe(gate), 0);
    const pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        close(gate[1]);
        run_child(gate[0]);
    }
    const int counter = hardware_counter_open(child, COUNTER_TASK_CLOCK, NULL);
    close(gate[0]);
    close(gate[1]);
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    if (counter < 0)
        skip();
    const int64_t count = hardware_counter_read(counter);
    assert_true(count > WORK_NS * 3 / 2);
    assert_int_equal(hardware_counter_read(counter), count);
    close(counter);
}

static void a_failed_read_is_no_count(void **state)
{
    (void)state;
    assert_int_equal(hardware_counter_read(-1), -1);
}

/* Leaves root only what it needs to start a server, as in a container. */
static bool drop_capabilities(void)
{
#ifdef PLATFORM_LINUX
    const uint32_t kept = 1U << CAP_SETUID | 1U << CAP_SETGID | 1U << CAP_KILL;
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {{.effective = kept, .permitted = kept}};
    return geteuid() == 0 && syscall(SYS_capset, &header, sets) == 0;
#else
    return false;
#endif
}

static void root_without_capabilities_counts_another_users_process(void **state)
{
    (void)state;
    const int own = drop_capabilities() ? hardware_counter_open(0, COUNTER_TASK_CLOCK, NULL) : -1;
    if (own < 0)
        skip();
    close(own);
    const Account nobody = {65534, 65534};
    List argv = {0};
    list_add_each(&argv, "sleep", "60", NULL);
    Error err;
    const pid_t child = process_start(&(Command){.argv = &argv, .account = &nobody}, &err);
    assert_true(child > 0);
    /* Linux lets its owner watch it only once its exec is complete. */
    int counter = -1;
    for (int32_t tries = 0; counter < 0 && tries < 500; tries++) {
        clock_sleep(10 * NS_PER_MS);
        counter = hardware_counter_open(child, COUNTER_TASK_CLOCK, &nobody);
    }
    const int refused = hardware_counter_open(child, COUNTER_TASK_CLOCK, NULL);
    process_end(child);
    assert_int_equal(refused, -1);
    assert_true(counter >= 0);
    assert_int_equal(getuid(), 0);
    close(counter);
}

static int32_t kinds_among(const char *files)
{
    char folder[] = "/tmp/partbench-units.XXXXXX";
    assert_non_null(mkdtemp(folder));
    List names = {0};
    list_add_split(&names, files, " ");
    for (size_t i = 0; i < names.count; i++) {
        Error err;
        const char *path = path_join(folder, names.items[i]);
        assert_true(file_make_folders(path_folder(path), &err) &&
                    file_write_string(path, "0\n", &err));
    }
    const int32_t kinds = hardware_counter_core_kinds(folder);
    tree_remove(folder);
    return kinds;
}

static void two_kinds_of_core_are_told_from_one(void **state)
{
    (void)state;
    assert_int_equal(kinds_among("cpu_core/cpus cpu_atom/cpus software/type"), 2);
    assert_int_equal(kinds_among("armv8_cortex_a53/cpus armv8_cortex_a72/cpus"), 2);
    assert_int_equal(kinds_among("armv8_pmuv3_0/cpus arm_cmn_0/cpumask software/type"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_is_counted_with_what_it_starts),
        cmocka_unit_test(a_failed_read_is_no_count),
        cmocka_unit_test(two_kinds_of_core_are_told_from_one),
        /* Last, since the capabilities are then gone. */
        cmocka_unit_test(root_without_capabilities_counts_another_users_process),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
