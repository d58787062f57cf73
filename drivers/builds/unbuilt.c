#include "builds/unbuilt.h"

#include <fnmatch.h>
#include <string.h>

#include "base/file.h"
#include "base/process.h"

#define FILES_NAMED 3

/* Paths are matched with a slash before them, and * matches slashes too. */
#define NEVER_BUILT                                                                                \
    "/doc/* /src/test/* /src/tools/ci/* /src/tools/pgindent/* */sql/* */expected/* */specs/* "     \
    "*/t/* /contrib/*/data/* */README* */.* *.md /COPYRIGHT /HISTORY /configure.ac /configure.in"
#define MESON_FILES "*/meson.build /meson_options.txt /meson.options"
#define MAKE_FILES "/configure */Makefile */GNUmakefile.in *.mk"

static bool matches(const char *patterns, const char *path)
{
    List list = {0};
    list_add_split(&list, patterns, " ");
    char *rooted = str_format("/%s", path);
    bool found = false;
    for (size_t i = 0; !found && i < list.count; i++)
        found = fnmatch(list.items[i], rooted, 0) == 0;
    return found;
}

/* Whether grep finds the text under `place`, in the files that `names` matches, or cannot tell. */
static bool may_hold(const char *tree, const char *place, const char *names, const char *text)
{
    Error ignored;
    List argv = {0};
    int32_t status = 0;
    list_add_each(&argv, "grep", "-rqF", "--include", names, "-e", text, place, NULL);
    const bool ran =
        process_run(&(Command){.argv = &argv, .folder = tree}, NULL, &status, &ignored);
    return !ran || status != 1;
}

static bool has_object(const char *tree, const char *path, const char *meson_folder)
{
    char *sought = meson_folder != NULL
                       ? str_format("/%s\"", path)
                       : str_format("%s/%.*s.o", tree, (int)(strrchr(path, '.') - path), path);
    char *for_server = str_format("%.*s_srv.o", (int)(strlen(sought) - strlen(".o")), sought);
    return meson_folder != NULL ? may_hold(tree, meson_folder, "compile_commands.json", sought)
                                : file_exists(sought) || file_exists(for_server);
}

/* Code for a library that was not asked for, such as LLVM or OpenSSL, leaves no object. */
static bool is_compiled(const char *tree, const char *path, const char *meson_folder)
{
    char *included = str_format("%s\"", path_name(path));
    char *whole = path_join(tree, path);
    return !file_exists(whole) || has_object(tree, path, meson_folder) ||
           may_hold(tree, ".", "*.[chly]", included);
}

bool unbuilt_is_never_built(const char *path)
{
    return matches(NEVER_BUILT, path);
}

static bool is_built(const char *tree, const char *path, const char *meson_folder)
{
    if (unbuilt_is_never_built(path) ||
        matches(meson_folder != NULL ? MAKE_FILES : MESON_FILES, path))
        return false;
    return !matches("*.c *.cpp", path) || is_compiled(tree, path, meson_folder);
}

char *unbuilt_files(const List *changed, const char *tree, const char *meson_folder)
{
    for (size_t i = 0; i < changed->count; i++) {
        if (is_built(tree, changed->items[i], meson_folder))
            return NULL;
    }
    Text names = {0};
    for (size_t i = 0; i < changed->count && i < FILES_NAMED; i++)
        text_addf(&names, "%s%s", i > 0 ? ", " : "", changed->items[i]);
    if (changed->count > FILES_NAMED)
        text_addf(&names, " and %zu more", changed->count - FILES_NAMED);
    return changed->count > 0 ? text_take(&names) : NULL;
}
