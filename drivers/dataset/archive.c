#include "dataset/archive.h"

#include <string.h>

#include "base/file.h"
#include "base/process.h"
#include "builds/build.h"

#define TAR_MAGIC_AT 257

bool archive_is_one(const char *path)
{
    const Text head = file_head(path, TAR_MAGIC_AT + strlen("ustar"));
    const char *start = text_string(&head);
    return file_exists(path_join(path, "toc.dat")) || str_starts_with(start, "PGDMP") ||
           (head.length > TAR_MAGIC_AT && str_starts_with(start + TAR_MAGIC_AT, "ustar") &&
            str_equal(start, "toc.dat"));
}

bool archive_find_restorer(const char *path, const List *others, List *command, Error *err)
{
    List programs = {0};
    const char *own = build_find_client(NULL, "pg_restore");
    if (own != NULL)
        list_add(&programs, own);
    list_add_all(&programs, others);
    if (programs.count == 0)
        return FAIL_HINT(err, ERROR_INPUT, "Install PostgreSQL's client programs.",
                         "\"%s\" is an archive of pg_dump, and there is no pg_restore", path);

    for (size_t i = 0; i < programs.count; i++) {
        List argv = {0};
        list_add_each(&argv, programs.items[i], "--list", path_absolute(path), NULL);
        if (process_check(&(Command){.argv = &argv}, NULL, err)) {
            /* The database's own locale and settings come with it. */
            list_add_each(command, programs.items[i], "--create", "-f", "-", NULL);
            return true;
        }
    }
    if (err->kind == ERROR_INTERRUPTED)
        return false;
    const char *complaint = str_copy(err->detail);
    error_set(err, ERROR_INPUT, "pg_restore cannot read the archive \"%s\"", path);
    error_detail(err, "%s", complaint);
    error_hint(
        err, "%s",
        strstr(complaint, "unsupported version") != NULL
            ? "A newer pg_dump made it. Give --build that release, as in --build release:18, "
              "or put its pg_restore on PATH."
            : "Dump it or copy it again.");
    return false;
}
