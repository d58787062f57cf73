#include "scratch.h"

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

static void test_a_child_is_fed_through_a_pipe(void **state)
{
    const char *folder = *state;
    List argv = shell("cat > fed");
    Error err;
    int fd = -1;
    int32_t status = -1;
    const pid_t pid = process_start_fed(&(Command){.argv = &argv, .folder = folder}, &fd, &err);
    assert_true(pid > 0 && file_write_all(fd, "abc", 3));
    assert_false(process_wait(pid, 0, &status));
    close(fd);
    assert_true(process_wait(pid, 600 * NS_PER_S, &status));
    assert_int_equal(status, 0);
    assert_file_holds("fed", "abc");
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_a_child_gets_its_arguments_folder_and_environment),
        FOLDER_TEST(test_a_failure_shows_the_end_of_the_log),
        FOLDER_TEST(test_a_child_is_fed_through_a_pipe),
        cmocka_unit_test(test_a_child_is_ended_and_collected),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
