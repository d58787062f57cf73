#include "base/assets.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"

static char root[PATH_MAX];

static bool try_root(const char *folder, const char *relative)
{
    char *candidate = path_join(folder, relative);
    char *landmark = path_join(candidate, "schemas/hash.sql");
    const bool found = file_exists(landmark) && realpath(candidate, root) != NULL;
    mem_free(landmark);
    mem_free(candidate);
    return found;
}

static bool try_beside(const char *program)
{
    static const char *const places[] = {"../share/partbench", "..", "../.."};
    char real[PATH_MAX];
    if (program == NULL || realpath(program, real) == NULL)
        return false;
    char *folder = path_folder(real);
    bool found = false;
    for (size_t i = 0; !found && i < COUNT_OF(places); i++)
        found = try_root(folder, places[i]);
    mem_free(folder);
    return found;
}

bool assets_locate(const char *argv0, Error *err)
{
    static const char hint[] = "Set PARTBENCH_DATA to the folder that holds schemas/, scripts/ "
                               "and plot/, or install again with `make install`.";
    const char *chosen = getenv("PARTBENCH_DATA");
    if (chosen != NULL && chosen[0] != '\0')
        return try_root(chosen, ".") ||
               FAIL_HINT(err, ERROR_INPUT, hint, "no schemas under PARTBENCH_DATA=%s", chosen);
    char *program = strchr(argv0, '/') != NULL ? str_copy(argv0) : path_find_program(argv0);
    const bool found = try_beside(program) || try_beside("/proc/self/exe");
    mem_free(program);
    return found || FAIL_HINT(err, ERROR_INPUT, hint, "could not find partbench's own files");
}

char *assets_path(const char *name)
{
    return path_join(root[0] != '\0' ? root : ".", name);
}
