#include "scratch.h"

#include <unistd.h>

#include "base/tree.h"

int scratch_setup(void **state)
{
    const char *parent = getenv("TMPDIR");
    char *pattern = path_join(parent != NULL ? parent : "/tmp", "partbench-test-XXXXXX");
    char *folder = mkdtemp(pattern) != NULL ? realpath(pattern, NULL) : NULL;
    mem_free(pattern);
    *state = folder;
    return folder != NULL ? chdir(folder) : -1;
}

int scratch_teardown(void **state)
{
    const bool gone = chdir("/") == 0 && tree_remove(*state);
    free(*state);
    return gone ? 0 : -1;
}

void scratch_write(const char *path, const char *content)
{
    Error err;
    char *folder = path_folder(path);
    assert_true(file_make_folders(folder, &err) && file_write_string(path, content, &err));
    mem_free(folder);
}

void assert_file_holds(const char *path, const char *content)
{
    Error err;
    assert_owned_equal(file_read_text(path, INT32_MAX, &err), content);
}

void assert_owned_equal(char *owned, const char *wanted)
{
    assert_non_null(owned);
    assert_string_equal(owned, wanted);
    mem_free(owned);
}
