#include "sandbox.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/tree.h"

typedef struct {
    char folder[PATH_MAX];
    char origin[PATH_MAX];
    char *path;
} Sandbox;

int sandbox_enter(void **state)
{
    Sandbox *sandbox = mem_alloc(1, sizeof *sandbox);
    char folder[] = "/tmp/partbench-unit.XXXXXX";
    *state = sandbox;
    str_assign(&sandbox->path, getenv("PATH"));
    if (getcwd(sandbox->origin, PATH_MAX) == NULL || mkdtemp(folder) == NULL ||
        realpath(folder, sandbox->folder) == NULL || chdir(folder) != 0)
        return -1;
    unsetenv("PARTBENCH_CACHE_SIZE");
    return setenv("PARTBENCH_CACHE", "cache", 1);
}

int sandbox_leave(void **state)
{
    Sandbox *sandbox = *state;
    const bool ok = chdir(sandbox->origin) == 0 && tree_remove(sandbox->folder) &&
                    setenv("PATH", sandbox->path, 1) == 0;
    return ok ? 0 : -1;
}

void sandbox_write(const char *path, const char *content)
{
    Error err;
    char *folder = path_folder(path);
    assert_true(file_make_folders(folder, &err) && file_write_string(path, content, &err));
    assert_int_equal(chmod(path, 0755), 0);
}

void sandbox_shell(const char *script)
{
    Error err;
    List argv = {0};
    list_add_each(&argv, "/bin/sh", "-ec", script, NULL);
    if (!process_check(&(Command){.argv = &argv}, NULL, &err))
        fail_msg("%s: %s", script, err.detail);
}

void sandbox_assert_has(const char *text, const char *part)
{
    if (strstr(text, part) == NULL)
        fail_msg("\"%s\" lacks \"%s\"", text, part);
}
