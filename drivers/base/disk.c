#include "base/disk.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/platform.h"

#ifdef PLATFORM_LINUX
#include <linux/magic.h>
#include <sys/vfs.h>
#endif

/* Above this, one flush of the whole file system is cheaper than one for each file. */
#define MANY_FILES 100

int64_t disk_free_bytes(const char *path)
{
    char *place = path_absolute(path);
    while (!file_exists(place) && !str_equal(place, "/") && !str_equal(place, ".")) {
        char *parent = path_folder(place);
        mem_free(place);
        place = parent;
    }
    struct statvfs status;
    const bool known = statvfs(place, &status) == 0;
    mem_free(place);
    return known ? (int64_t)status.f_bavail * (int64_t)status.f_frsize : -1;
}

static bool sync_one(const char *path, int (*flush)(int), Error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    /* EINVAL and EBADF: some file systems cannot flush a folder. */
    const bool ok = (fd >= 0 && (flush(fd) == 0 || errno == EINVAL || errno == EBADF)) ||
                    FAIL_ERRNO(err, "could not write \"%s\" to disk", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

static bool sync_each(const char *path, int (*flush)(int), Error *err)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return FAIL_ERRNO(err, "could not look at \"%s\"", path);
    if (!S_ISDIR(status.st_mode))
        return !S_ISREG(status.st_mode) || sync_one(path, flush, err);
    List names = {0};
    bool ok = file_list(path, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        char *child = path_join(path, names.items[i]);
        ok = interrupt_check(err) && sync_each(child, flush, err);
        mem_free(child);
    }
    list_free(&names);
    return ok && sync_one(path, flush, err);
}

bool disk_sync_tree(const char *path, int64_t files, Error *err)
{
    if (files > MANY_FILES) {
#ifdef PLATFORM_LINUX
        return sync_one(path, syncfs, err);
#else
        sync(); /* promises nothing, but leaves each fsync little to do */
#endif
    }
    return sync_each(path, fsync, err);
}

static int evict(int fd)
{
#ifdef POSIX_FADV_DONTNEED
    posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED);
#endif
    return fd < 0 ? -1 : 0;
}

bool disk_evict_tree(const char *path, Error *err)
{
    return disk_sync_tree(path, INT64_MAX, err) && sync_each(path, evict, err);
}

bool disk_is_memory(const char *path)
{
#ifdef PLATFORM_LINUX
    struct statfs status;
    return statfs(path, &status) == 0 &&
           (status.f_type == TMPFS_MAGIC || (uint32_t)status.f_type == RAMFS_MAGIC);
#else
    (void)path;
    return false;
#endif
}
