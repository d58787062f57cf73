/* A counter of another process, tried with the event that every Linux machine has. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "diagnose/hardware_counter.h"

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
    const int counter = hardware_counter_open(child, COUNTER_TASK_CLOCK);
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_is_counted_with_what_it_starts),
        cmocka_unit_test(a_failed_read_is_no_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
