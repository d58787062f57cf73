#include "scratch.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/tree.h"

static void test_a_copy_is_put_right_again(void **state)
{
    const char *folder = *state;
    scratch_write("source/sub/same_size", "abc");
    scratch_write("source/grown", "d");
    scratch_write("source/lost", "ef");
    Error err;
    TreeImage *image = tree_image_new("source", &err);
    assert_non_null(image);
    assert_true(tree_image_restore(image, "copy", NULL, &err));
    scratch_write("copy/sub/same_size", "xyz");
    scratch_write("copy/grown", "longer");
    scratch_write("copy/new/file", "");
    assert_int_equal(unlink("copy/lost"), 0);
    assert_true(tree_image_restore(image, "copy", NULL, &err));
    tree_image_free(image);
    assert_file_holds("copy/sub/same_size", "abc");
    assert_file_holds("copy/grown", "d");
    assert_file_holds("copy/lost", "ef");
    assert_false(file_exists("copy/new"));
    assert_int_equal(tree_summarise(folder).files, 6);
    assert_null(tree_image_new("absent", &err));
}

static void test_a_copy_of_another_image_is_not_trusted(void **state)
{
    (void)state;
    scratch_write("first/file", "abc");
    scratch_write("second/file", "xyz");
    Error err;
    TreeImage *first = tree_image_new("first", &err);
    TreeImage *second = tree_image_new("second", &err);
    assert_true(tree_image_restore(first, "copy", NULL, &err));
    assert_true(tree_image_restore(second, "copy", NULL, &err));
    assert_file_holds("copy/file", "xyz");
    assert_true(tree_image_restore(first, "copy", NULL, &err));
    assert_file_holds("copy/file", "abc");
    tree_image_free(first);
    tree_image_free(second);
}

static void test_removal_does_not_follow_links(void **state)
{
    const char *folder = *state;
    scratch_write("kept/file", "abc");
    scratch_write("doomed/sub/file", "");
    assert_int_equal(symlink(folder, "doomed/link"), 0);
    assert_true(tree_remove("doomed") && tree_remove("doomed"));
    assert_false(file_exists("doomed"));
    assert_file_holds("kept/file", "abc");
}

static void test_a_summary_notices_change(void **state)
{
    const char *folder = *state;
    scratch_write("a", "12345");
    const TreeSummary before = tree_summarise(folder);
    assert_int_equal(before.bytes, 5);
    assert_int_equal(tree_summarise(folder).digest, before.digest);
    assert_int_equal(rename("a", "b"), 0);
    assert_int_not_equal(tree_summarise(folder).digest, before.digest);
}

static void test_sharing_opens_the_copy_and_not_the_source(void **state)
{
    const char *folder = *state;
    scratch_write("source/private", "abc");
    assert_int_equal(chmod("source/private", 0600), 0);
    Error err;
    assert_true(tree_share("source", "shared", &err) && tree_move("shared", "moved", &err));
    struct stat status;
    assert_true(stat("moved/private", &status) == 0 && (status.st_mode & 0777) == 0644);
    assert_true(stat("source/private", &status) == 0 && (status.st_mode & 0777) == 0600);
    assert_int_equal(tree_summarise(folder).bytes, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_a_copy_is_put_right_again),
        FOLDER_TEST(test_a_copy_of_another_image_is_not_trusted),
        FOLDER_TEST(test_removal_does_not_follow_links),
        FOLDER_TEST(test_a_summary_notices_change),
        FOLDER_TEST(test_sharing_opens_the_copy_and_not_the_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
