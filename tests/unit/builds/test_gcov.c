#include "../common/sandbox.h"

#include "base/text.h"
#include "builds/gcov.h"

static const char listing[] = "0.gcda:cannot open data file, assuming not executed\n"
                              "        -:    0:Source:../lib/own.h\n"
                              "function inlined called 1 returned 100% blocks executed 100%\n"
                              "        1:    3:static int inlined(void) { return 0; }\n"
                              "        -:    0:Source:../lib/own.c\n"
                              "        -:    1:#define LIMIT 16\n"
                              "function first called 5 returned 100% blocks executed 80%\n"
                              "        5:    2:int first(int x) {\n"
                              "5000000000*:    3:    x = x ? sum(x,\n"
                              "call    0 returned 100%\n"
                              "        -:    4:                2) : 0;\n"
                              "        -:    5:    /* a comment */\n"
                              "    #####:    6:    return x; }\n"
                              "        -:    7:\n"
                              "function second called 0 returned 0% blocks executed 0%\n"
                              "    #####:    8:void second(void) {\n"
                              "    #####:    9:    for (;;) { work();\n"
                              "        -:   10:    }\n"
                              "        -:   11:}\n"
                              "        -:   12:int table[] = {\n"
                              "        -:   13:};\n";

static void only_the_files_own_executable_lines_are_read(void **state)
{
    (void)state;
    const GcovLines lines = gcov_parse(listing, "own.c");
    assert_int_equal(lines.count, 5);
    assert_int_equal(lines.items[1].number, 3);
    assert_int_equal(lines.items[1].count, INT64_C(5000000000));
    assert_string_equal(lines.items[1].function, "first");
    assert_string_equal(lines.items[1].text, "    x = x ? sum(x,");
    assert_int_equal(lines.items[2].count, 0);
    assert_string_equal(lines.items[3].function, "second");
}

static void each_kind_of_hunk_marks_its_lines(void **state)
{
    (void)state;
    static const struct {
        const char *hunk;
        const char *marked;
        int32_t unmarked;
    } cases[] = {
        {"@@ -0,0 +2,5 @@\n+a\n+b\n+c\n+/* d */\n+e\n", "236", 0},
        {"@@ -4 +4 @@\n-1) : 0;\n+2) : 0;\n", "3", 0},
        {"@@ -6,2 +5,0 @@\n-*x = 1;\n-\n", "36", 0},
        {"@@ -5 +5 @@\n-\tx++;\n+\t/* a comment */\n", "36", 0},
        {"@@ -5,3 +5 @@\n-\t/*\n-\t * old\n-\t */\n+\t/* a comment */\n", "", 0},
        {"@@ -1 +1 @@\n-#define LIMIT 8\n+#define LIMIT 16\n", "", 1},
        {"@@ -8,2 +7,0 @@\n-void gone(void)\n-{}\n", "", 2},
        {"@@ -10 +9,0 @@\n-\t\tpfree(x);\n", "9", 0},
        {"@@ -13 +12,0 @@\n-\t1,\n", "", 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        GcovLines lines = gcov_parse(listing, "own.c");
        const char *diff = str_format("--- old\n+++ new\n%s", cases[i].hunk);
        assert_int_equal(gcov_mark_changes(&lines, diff), cases[i].unmarked);
        Text marked = {0};
        for (size_t line = 0; line < lines.count; line++) {
            if (lines.items[line].changed)
                text_addf(&marked, "%d", lines.items[line].number);
        }
        assert_string_equal(text_string(&marked), cases[i].marked);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_files_own_executable_lines_are_read),
        cmocka_unit_test(each_kind_of_hunk_marks_its_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
