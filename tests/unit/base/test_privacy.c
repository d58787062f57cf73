#include "scratch.h"

#include <unistd.h>

#include "base/privacy.h"

static void assert_scrubbed(const char *text, const char *wanted)
{
    assert_owned_equal(privacy_scrub(text), wanted);
    assert_owned_equal(privacy_scrub(wanted), wanted);
}

static void test_home_paths(void **state)
{
    (void)state;
    setenv("HOME", "/srv/people/quux/", 1);
    assert_scrubbed("-I/srv/people/quux/pg '/srv/people/quux'", "-I~/pg '~'");
    assert_scrubbed("--prefix=/home/ann.b/pg:/Users/Bo/x", "--prefix=~/pg:~/x");
    setenv("HOME", "/root", 1);
    assert_scrubbed("/root/pg /rooted /a/root root", "~/pg /rooted /a/root root");
    setenv("HOME", "/", 1);
    assert_scrubbed("1 / 2", "1 / 2");
}

static void test_uris(void **state)
{
    (void)state;
    assert_scrubbed("a=postgresql://ann:p@ss@db.example:5433/shop b", "a=postgresql://HOST/shop b");
    assert_scrubbed("'postgres://[::1]:1,h2'", "'postgres://HOST'");
    assert_scrubbed("postgresql:///d?host=h&user=ann&password=x&port=1",
                    "postgresql:///d?host=HOST&user=USER&password=***&port=1");
    assert_scrubbed("git:https://ann:token@git.example/pg@v1", "git:https://git.example/pg@v1");
}

static void test_passwords(void **state)
{
    (void)state;
    assert_scrubbed("PGPASSWORD=abc x", "PGPASSWORD=*** x");
    assert_scrubbed("password = 'a \\' b' port=1", "password = *** port=1");
    assert_scrubbed("'password='\\''a b'\\'' port=1'", "'password=*** port=1'");
    assert_scrubbed("ALTER ROLE r PASSWORD 'abc';", "ALTER ROLE r PASSWORD ***;");
    assert_scrubbed("password authentication failed", "password authentication failed");
}

static void test_registered_secrets(void **state)
{
    (void)state;
    privacy_add_secret("db7.example", "HOST");
    privacy_add_secret("/home/ann/scratch.1", "SCRATCH");
    privacy_add_secret("s3cr$t!", "***");
    privacy_add_secret("postgres", "USER");
    privacy_add_secret("", "X");
    privacy_add_secret(NULL, "X");
    assert_scrubbed("postgres at db7.example, s3cr$t! in /home/ann/scratch.1/a",
                    "postgres at HOST, *** in SCRATCH/a");
    privacy_forget();
    assert_scrubbed("db7.example", "db7.example");
}

static void test_this_machine(void **state)
{
    (void)state;
    setenv("SUDO_USER", "zelda", 1);
    assert_scrubbed("zelda, zelda_t, /mnt/zelda", "USER, zelda_t, /mnt/USER");
    char host[256] = {0};
    assert_int_equal(gethostname(host, sizeof host - 1), 0);
    char *text = str_format("me@%s", host);
    if (!str_starts_with(host, "localhost") && !str_equal(host, "partbench"))
        assert_scrubbed(text, "me@HOST");
    mem_free(text);
}

static void test_an_ordinary_user_name_wrecks_nothing(void **state)
{
    (void)state;
    static const char *const names[] = {"g", "t", "on", "hash", "rows", "master", "1000"};
    static const char text[] = "-O2 -g master: Seq Scan on hash t (rows=1000)";
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        setenv("SUDO_USER", names[i], 1);
        assert_scrubbed(text, text);
        char *refusal = str_format("role \"%s\" in /data/%s/pg", names[i], names[i]);
        assert_scrubbed(refusal, "role \"USER\" in /data/USER/pg");
        mem_free(refusal);
    }
}

static void test_harmless_values(void **state)
{
    (void)state;
    static const char *const harmless[] = {"",
                                           "0",
                                           "-1.5",
                                           "1e-05",
                                           "123456789012345",
                                           "64MB",
                                           "5 min",
                                           "7 days",
                                           "on",
                                           "FALSE",
                                           "2024-02-29",
                                           "12:30",
                                           "2024-02-29 12:30:01.5+05:30",
                                           "2024-02-29T12:30:01Z"};
    static const char *const hidden[] = {"4111111111111111",
                                         "hunter2",
                                         "12ab",
                                         "1e12345",
                                         "-",
                                         ".",
                                         "1 ",
                                         "on off",
                                         "1,2",
                                         "10.1.2.3",
                                         "2024-02-29x",
                                         "2024-02-29 ",
                                         "12:30:01.123456789",
                                         "078-05-1120",
                                         "***"};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        assert_string_equal(privacy_value(harmless[i]), harmless[i]);
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        assert_false(privacy_value_is_harmless(hidden[i]));
}

static void test_harmless_settings(void **state)
{
    (void)state;
    static const char *const harmless[][2] = {
        {"plan_cache_mode", "force_generic_plan"},
        {"DateStyle", "ISO, MDY"},
        {"timezone", "Europe/Berlin"},
        {"default_transaction_isolation", "read committed"},
        {"shared_preload_libraries", "pg_stat_statements,auto_explain"},
        {"app.limit", "10"}};
    static const char *const hidden[][2] = {{"app.jwt", "abc"},
                                            {"app.timezone", "abc"},
                                            {"track", "abc"},
                                            {"archive_command", "cp"},
                                            {"primary_conninfo", "host=a"},
                                            {"application_name", "abc"},
                                            {"search_path", "abc"},
                                            {"shared_preload_libraries", "/opt/abc/lib"},
                                            {"patch_mode", "eager"}};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        assert_string_equal(privacy_setting(harmless[i][0], harmless[i][1]), harmless[i][1]);
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        assert_string_equal(privacy_setting(hidden[i][0], hidden[i][1]), "***");
    privacy_add_enum("patch_mode");
    assert_true(privacy_setting_is_harmless("patch_mode", "eager"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_harmless_values),
        cmocka_unit_test(test_harmless_settings),
        cmocka_unit_test(test_home_paths),
        cmocka_unit_test(test_uris),
        cmocka_unit_test(test_passwords),
        cmocka_unit_test(test_registered_secrets),
        cmocka_unit_test(test_this_machine),
        cmocka_unit_test(test_an_ordinary_user_name_wrecks_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
