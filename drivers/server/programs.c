#include "server/programs.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/tree.h"

static bool is_inside(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* Keeps the folder's whole path under `stage`, as a server finds its files relative to itself. */
static bool stage_folder(const char *stage, const char *folder, Error *err)
{
    char *copy = str_format("%s%s", stage, folder);
    char *parent = path_folder(copy);
    const bool ok = file_make_folders(parent, err) && tree_share(folder, copy, err);
    while (ok && is_inside(parent, stage)) { /* whatever the umask */
        chmod(parent, 0755);
        *strrchr(parent, '/') = '\0';
    }
    return ok;
}

static char *staged_path(const char *stage, const char *folder)
{
    char real[PATH_MAX];
    return str_format("%s%s", stage, realpath(folder, real) != NULL ? real : folder);
}

static bool stage_build(Programs *tools, const List *folders, Error *err)
{
    char *stage = scratch_new_shared_path(tools->scratch, "build");
    bool ok = true;
    for (size_t i = 0; ok && i < folders->count; i++) {
        bool covered = false;
        for (size_t j = 0; j < i; j++)
            covered = covered || is_inside(folders->items[i], folders->items[j]);
        ok = covered || stage_folder(stage, folders->items[i], err);
    }
    tools->bindir = staged_path(stage, tools->build->bindir);
    char *libdir = staged_path(stage, tools->build->libdir);
    const char *before = getenv("LD_LIBRARY_PATH");
    char *search = str_format("%s%s%s", libdir, before ? ":" : "", before ? before : "");
    pairs_set(&tools->env, "LD_LIBRARY_PATH", search);
    return ok;
}

bool programs_open(Programs *tools, const Build *build, Scratch *scratch, Error *err)
{
    *tools = (Programs){.build = build, .scratch = scratch, .bindir = str_copy(build->bindir)};
    pairs_set(&tools->env, "LC_ALL", "C");
    pairs_set(&tools->env, "LANGUAGE", NULL);
    pairs_set(&tools->env, "TZ", "GMT");

    /* A build that was moved may still name its old libdir, and load from the one beside it. */
    char *beside = path_join(build->bindir, "../lib");
    const char *const folders[] = {build->bindir, beside, build->libdir, build->pkglibdir,
                                   build->sharedir};
    List hidden = {0};
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        char real[PATH_MAX];
        if (realpath(folders[i], real) != NULL && !scratch_can_reach(scratch, real))
            list_add(&hidden, real);
    }
    list_sort(&hidden);
    return scratch_can_reach(scratch, build->bindir) || stage_build(tools, &hidden, err);
}

void programs_close(Programs *tools)
{
    *tools = (Programs){0};
}

Command programs_command(const Programs *tools, const char *program, List *argv)
{
    list_add_owned(argv, path_join(tools->bindir, program));
    return (Command){.argv = argv,
                     .env = &tools->env,
                     .without_pg_env = true,
                     .folder = "/",
                     .account = scratch_account(tools->scratch)};
}
