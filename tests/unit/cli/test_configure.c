#include "../common/sandbox.h"

#include "base/file.h"
#include "cli/commands.h"
#include "cli/configure.h"

static Config configured(const char *command, const List *saved)
{
    List words = {0};
    Choices typed = {0};
    Config config;
    Error err;
    list_add_split(&words, command, " ");
    assert_true(option_parse(&run_options, &words, &typed, &err));
    assert_true(configure_run(&typed, saved, &config, &err));
    return config;
}

static void a_row_says_what_the_manifest_records(void **state)
{
    (void)state;
    const Config config = configured("--slice 20ms --steady --rounds 3 --title T", &(List){0});
    static const char *const facts[][2] = {{"slice_ms", "20"}, {"steady", "yes"}, {"rounds", "3"},
                                           {"title", "T"},     {"time", "1800"},  {"margin", "2"}};
    for (size_t i = 0; i < sizeof facts / sizeof facts[0]; i++)
        assert_string_equal(pairs_get(&config.recorded, facts[i][0]), facts[i][1]);
    assert_null(pairs_get(&config.recorded, "max_tries"));
    assert_null(pairs_get(&config.recorded, "rate"));
    assert_null(pairs_get(&config.recorded, "connect"));
}

static void a_row_says_which_paths_are_saved_as_absolute(void **state)
{
    (void)state;
    const Config config = configured(
        "--workload select,a.sql --during b:c.sql --alongside d --note e.sql --out f", &(List){0});
    assert_string_equal(
        list_join(&config.arguments, " "),
        str_format("--workload select --workload %s --during b:%s --alongside %s --note e.sql",
                   path_absolute("a.sql"), path_absolute("c.sql"), path_absolute("d")));
}

static void a_saved_run_that_repeats_an_option_resumes_with_the_last(void **state)
{
    (void)state;
    List saved = {0};
    list_add_split(&saved, "--title first --title last", " ");
    assert_string_equal(configured("--resume out", &saved).title, "last");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_row_says_what_the_manifest_records),
        SANDBOX_TEST(a_row_says_which_paths_are_saved_as_absolute),
        SANDBOX_TEST(a_saved_run_that_repeats_an_option_resumes_with_the_last),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
