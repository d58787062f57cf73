#include "scratch.h"

static void test_text_is_cleaned(void **state)
{
    (void)state;
    Error err;
    assert_owned_equal(file_clean_text("f", "\xEF\xBB\xBFx\r\ny\rz", 9, &err), "x\ny\nz");
    assert_owned_equal(file_clean_text("f", "\xFF\xFE\xE9\0\r\0\n\0", 8, &err), "\xC3\xA9\n");
    assert_owned_equal(file_clean_text("f", "\xFE\xFF\xD8\x3D\xDE\0", 6, &err), "\xF0\x9F\x98\x80");
    assert_owned_equal(file_clean_text("f", "\xFF\xFEx\0y", 5, &err), "x");
    assert_null(file_clean_text("f", "\xFE\xFF\xDE\0\0x", 6, &err));
    assert_non_null(strstr(err.message, "UTF-16"));
    assert_owned_equal(file_clean_text("f", "", 0, &err), "");
    assert_null(file_clean_text("f", "a\0b", 3, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
}

static void test_write_read_and_list(void **state)
{
    const char *folder = *state;
    Error err;
    scratch_write("d/e/b", "old");
    scratch_write("d/e/b", "1\n2\n3\n\n");
    scratch_write("d/e/a", "");
    assert_owned_equal(file_read_text("d/e/b", 7, &err), "1\n2\n3\n\n");
    assert_null(file_read_text("d/e/b", 6, &err));
    assert_null(file_read_text(folder, 6, &err));
    assert_owned_equal(file_tail("d/e/b", 2), "2\n3");
    assert_owned_equal(file_tail("d/e/b", 9), "1\n2\n3");
    assert_owned_equal(file_tail("absent", 2), "");
    assert_false(file_make_folders("d/e/a/f", &err));

    assert_false(file_write_string("d/e", "over a folder", &err));
    List names = {0};
    assert_true(file_list("d", &names, &err));
    assert_owned_equal(list_join(&names, " "), "e");
    list_free(&names);
    assert_true(file_list("d/e", &names, &err));
    assert_owned_equal(list_join(&names, " "), "a b");
    list_free(&names);
}

static void test_paths(void **state)
{
    const char *folder = *state;
    assert_owned_equal(path_join("/", "a"), "/a");
    assert_owned_equal(path_folder("/a"), "/");
    assert_owned_equal(path_folder("a"), ".");
    assert_string_equal(path_name("a/b"), "b");
    char *inside = path_join(folder, "x");
    assert_owned_equal(path_absolute("./x"), inside);
    setenv("HOME", folder, 1);
    assert_owned_equal(path_absolute("~/x"), inside);
    mem_free(inside);
    char *shell = path_find_program("sh");
    assert_true(shell != NULL && file_is_program(shell));
    mem_free(shell);
    assert_null(path_find_program("partbench-no-such-program"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_is_cleaned),
        FOLDER_TEST(test_write_read_and_list),
        FOLDER_TEST(test_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
