#include "../common/sandbox.h"

#include "base/mem.h"
#include "base/text.h"
#include "plan/config_file.h"

static Error err;

/* `wanted` is "name=value;" for each setting, then "|" and the names that are left out. */
static void assert_reads(const char *content, const char *wanted)
{
    Pairs settings = {0};
    List left_out = {0};
    sandbox_write("main.conf", content);
    assert_true(config_file_read("main.conf", &settings, &left_out, &err));
    Text got = {0};
    for (size_t i = 0; i < settings.count; i++)
        text_addf(&got, "%s=%s;", settings.items[i].name, settings.items[i].value);
    char *names = list_join(&left_out, " ");
    text_addf(&got, "|%s", names);
    assert_string_equal(text_string(&got), wanted);
}

static void assert_refuses(const char *content, const char *part)
{
    Pairs settings = {0};
    List left_out = {0};
    sandbox_write("main.conf", content);
    assert_false(config_file_read("main.conf", &settings, &left_out, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    sandbox_assert_has(err.message, part);
}

static void lines_are_read_as_the_server_reads_them(void **state)
{
    (void)state;
    assert_reads("Work_Mem 1MB # why\r\nwork_mem='2MB'\n#jit = on\n", "work_mem=2MB;|");
    assert_reads("a.b = 'it''s \\'#\\101'\nc.d = ''", "a.b=it's '#A;c.d=;|");
}

static void includes_count_where_they_stand(void **state)
{
    (void)state;
    sandbox_write("d/2.conf", "b = 2\ninclude 'more.txt'");
    sandbox_write("d/10.conf", "a = 10\nb = 10");
    sandbox_write("d/more.txt", "c = beside");
    sandbox_write("d/.hidden.conf", "x = 1");
    sandbox_write("d/folder.conf/inner.conf", "x = 1");
    assert_reads("a = 0\nINCLUDE_DIR = d\ninclude_if_exists 'absent'\nc = last",
                 "a=10;b=2;c=last;|");
    assert_reads("include_if_exists 'd/2.conf'", "b=2;c=beside;|");
}

static void what_ties_a_server_to_its_machine_is_left_out(void **state)
{
    (void)state;
    assert_reads("port = 1\nport = 2\nssl = on\narchive_mode = on\nx.socket = '/run/x'\n"
                 "search_path = 'a, b'\ntimezone = 'Etc/UTC'\nwal_level = logical",
                 "search_path=a, b;timezone=Etc/UTC;wal_level=logical;"
                 "|port ssl archive_mode x.socket");
}

static void mistakes_are_named_with_their_line(void **state)
{
    (void)state;
    assert_refuses("\nwork_mem = '1MB", "main.conf:2: could not read the setting \"work_mem\"");
    assert_refuses("work_mem # none", "could not read the setting");
    assert_refuses("[section] x", "could not read the setting");
    assert_refuses("include 'absent.conf'", "absent.conf");
    assert_refuses("include_dir 'absent'", "absent");
    assert_refuses("include_dir ''", "names nothing");
    assert_refuses("include 'main.conf'", "main.conf:1: this includes a file that is being read");
    sandbox_write("d/a.conf", "include '../main.conf'");
    assert_refuses("include_dir d", "a.conf:1: this includes a file that is being read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(lines_are_read_as_the_server_reads_them),
        SANDBOX_TEST(includes_count_where_they_stand),
        SANDBOX_TEST(what_ties_a_server_to_its_machine_is_left_out),
        SANDBOX_TEST(mistakes_are_named_with_their_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
