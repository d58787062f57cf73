#include "../common/sandbox.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "cli/preset.h"

static bool read_preset(const char *text, Choices *choices, Error *err)
{
    char path[] = "/tmp/partbench-test.XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    assert_true(file_write_string(path, text, err));
    const bool ok = preset_read(path, choices, err);
    unlink(path);
    return ok;
}

static void quotes_and_comments_go_only_where_they_cannot_be_text(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"parts = \"0, 10\"", "parts", "0, 10"},
        {"--parts 0, 10 # two", "parts", "0, 10"},
        {"protocol = simple # why", "protocol", "simple"},
        {"script = 'my #1.sql' # why", "script", "/tmp/my #1.sql"},
        {"script = my #1.sql", "script", "/tmp/my #1.sql"},
        {"define = tag=a #1", "define", "tag=a #1"},
        {"title = Ann's patch #2", "title", "Ann's patch #2"},
        {"title = 'Tis slow", "title", "'Tis slow"},
        {"note = \"No change\"", "note", "\"No change\""},
        {"configure = 'CFLAGS=-O2 -g'", "configure", "'CFLAGS=-O2 -g'"},
        {"--unlogged", "unlogged", ""},
        {"unlogged = 'on' # why", "unlogged", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        Choices choices = {0};
        assert_true(read_preset(cases[i][0], &choices, &err));
        assert_string_equal(choices_value(&choices, cases[i][1]), cases[i][2]);
    }
}

static void a_bad_value_is_blamed_on_its_line(void **state)
{
    (void)state;
    static const char *const cases[] = {"\nparts = \"0, 10", "\nparts = '0' 10", "\nunlogged = ''",
                                        "\npart = 1"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Error err;
        Choices choices = {0};
        assert_false(read_preset(cases[i], &choices, &err));
        assert_non_null(strstr(err.message, ":2: "));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_and_comments_go_only_where_they_cannot_be_text),
        cmocka_unit_test(a_bad_value_is_blamed_on_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
