#include "scratch.h"

#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/process.h"

static List shell(const char *script)
{
    List argv = {0};
    list_add_each(&argv, "sh", "-c", script, "sh", "a b; $x", NULL);
    return argv;
}

static void test_a_child_gets_its_arguments_folder_and_environment(void **state)
{
    const char *folder = *state;
    scratch_write("sub/file", "here");
    setenv("PGPORT", "1", 1);
    setenv("REMOVED", "1", 1);
    Pairs env = {0};
    pairs_set(&env, "ADDED", folder);
    pairs_set(&env, "REMOVED", NULL);
    List argv = shell("cat file; echo \"|$1|$PGPORT$REMOVED|$ADDED\" >&2; exit 3");
    Text output = {0};
    int32_t status = 0;
    Error err;
    const Command command = {.argv = &argv, .env = &env, .without_pg_env = true, .folder = "sub"};
    assert_true(process_run(&command, &output, &status, &err));
    assert_int_equal(status, 3);
    assert_owned_equal(str_format("here|a b; $x||%s\n", folder), text_string(&output));
    text_free(&output);
    pairs_free(&env);
    list_free(&argv);
}

static void test_a_failure_shows_the_end_of_the_log(void **state)
{
    const char *folder = *state;
    List argv = shell("echo why; exit 2");
    Error err;
    assert_false(
        process_check(&(Command){.argv = &argv, .folder = folder, .log = "log"}, NULL, &err));
    assert_string_equal(err.message, "sh failed with exit status 2");
    assert_string_equal(err.detail, "why");
    str_assign(&argv.items[0], "./absent");
    assert_false(process_check(&(Command){.argv = &argv}, NULL, &err));
    assert_true(str_starts_with(err.message, "could not run"));
    list_free(&argv);
}

static void test_a_child_is_ended_and_collected(void **state)
{
    (void)state;
    List argv = shell("exec sleep 600");
    Error err;
    const pid_t pid = process_start(&(Command){.argv = &argv}, &err);
    assert_true(pid > 0);
    process_end(pid);
    assert_int_equal(kill(pid, 0), -1);
    list_free(&argv);
}

/* The script says when it is ready by making the file "ready". */
static pid_t start_until_ready(const char *script, int32_t stop_signal)
{
    List argv = shell(script);
    Error err;
    const pid_t pid = process_start(&(Command){.argv = &argv, .stop_signal = stop_signal}, &err);
    assert_true(pid > 0);
    while (!file_exists("ready"))
        clock_sleep(NS_PER_MS);
    return pid;
}

static void test_a_grandchild_that_ignores_sigterm_is_ended_too(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const pid_t pid = start_until_ready("(trap '' TERM; : >ready; exec sleep 600) & wait", 0);
    close(ends[1]);
    process_end(pid);
    /* It inherited the pipe, which closes as it ends. */
    assert_int_equal(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, 60000), 1);
    close(ends[0]);
}

static void test_a_stop_signal_goes_to_the_child_alone(void **state)
{
    (void)state;
    process_end(
        start_until_ready("trap ': >go; wait' TERM;"
                          "(: >ready; until [ -e go ]; do sleep 0.01; done; echo ok >end) & wait",
                          SIGTERM));
    assert_file_holds("end", "ok\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_a_child_gets_its_arguments_folder_and_environment),
        FOLDER_TEST(test_a_failure_shows_the_end_of_the_log),
        FOLDER_TEST(test_a_grandchild_that_ignores_sigterm_is_ended_too),
        FOLDER_TEST(test_a_stop_signal_goes_to_the_child_alone),
        cmocka_unit_test(test_a_child_is_ended_and_collected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
