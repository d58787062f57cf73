#include "cli/resume_args.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/cache.h"
#include "server/uri.h"

/* The path, with links and ".." resolved in as much of it as exists. */
static char *resolved(const char *folder)
{
    char *path = path_absolute(folder);
    char real[PATH_MAX];
    for (size_t length = strlen(path); length > 0; length--) {
        if (path[length] != '/' && path[length] != '\0')
            continue;
        char *start = str_copy_bytes(path, length);
        const bool exists = realpath(start, real) != NULL;
        if (exists)
            return str_format("%s%s", real, path + length);
    }
    return path;
}

/* The folder need not exist yet, and "x", "x/", "./x" and "../here/x" are one folder. */
static char *resume_args_path(const char *folder)
{
    char *absolute = resolved(folder);
    List steps = {0};
    list_add_split(&steps, absolute, "/");
    uint64_t digest = DIGEST_START;
    for (size_t i = 0; i < steps.count; i++)
        digest = str_equal(steps.items[i], ".") ? digest : digest_string(digest, steps.items[i]);
    char *root = cache_root();
    return str_format("%s/unfinished-%s", root, digest_label(digest).text);
}

/* False only if another process has the lock. A file system may have no locks at all. */
static bool keep_locked(const char *path)
{
    static int lock = -1;
    if (lock >= 0)
        close(lock);
    lock = open(path, O_RDONLY | O_CLOEXEC);
    return lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool claim(const char *path, const char *folder, Error *err)
{
    return keep_locked(path) ||
           FAIL_HINT(err, ERROR_INPUT, "Wait for it to end, or use another folder.",
                     "another partbench is writing to \"%s\"", folder);
}

bool resume_args_save(const char *folder, const List *arguments, Error *err)
{
    Text content = {0};
    for (size_t i = 0; i < arguments->count; i++) {
        char *argument = uri_without_password(arguments->items[i]);
        text_add_bytes(&content, argument, strlen(argument) + 1);
    }
    char *root = cache_root();
    char *path = resume_args_path(folder);
    /* Writing replaces the file, so the new one is locked again. */
    const bool ok = file_make_folders(root, err) && claim(path, folder, err) &&
                    file_write_private(path, text_string(&content), content.length, err) &&
                    claim(path, folder, err);
    if (!ok && err->hint[0] == '\0')
        error_hint(err, "PARTBENCH_CACHE moves the cache.");
    return ok;
}

void resume_args_remove(const char *folder)
{
    char *path = resume_args_path(folder);
    unlink(path);
}

static const char *manifest_argument(const Record *record, size_t index)
{
    return facts_get(&record->manifest, KIND_ARGUMENT, "", number_int((int64_t)index + 1).text);
}

/* Another run may have used the folder's name before. Only values are ever scrubbed. */
static bool belongs_to(const List *arguments, const Record *record)
{
    for (size_t i = 0; i < arguments->count; i++) {
        const char *saved = manifest_argument(record, i);
        if (saved == NULL ||
            (str_starts_with(arguments->items[i], "--") && !str_equal(saved, arguments->items[i])))
            return false;
    }
    return manifest_argument(record, arguments->count) == NULL;
}

bool resume_args_read(const char *folder, const Record *record, List *arguments)
{
    Error ignored;
    Text content = {0};
    char *path = resume_args_path(folder);
    const bool found = file_read(path, 16 * MEGABYTE, &content, &ignored);
    for (size_t at = 0; found && at < content.length; at += strlen(content.data + at) + 1)
        list_add(arguments, content.data + at);
    if (record == NULL || (found && belongs_to(arguments, record)))
        return found;
    *arguments = (List){0};
    for (size_t i = 0; manifest_argument(record, i) != NULL; i++)
        list_add(arguments, manifest_argument(record, i));
    return true;
}
