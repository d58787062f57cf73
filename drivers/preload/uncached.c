/*
 * A library that is preloaded into a server, and does for it what debug_io_direct=data does from
 * release 16. The kernel is told to read no block ahead, and to forget each once it has been read
 * or written. It is compiled alone, and uses nothing else of partbench.
 */
#include "preload/uncached.h"

#ifdef __linux__
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define MOST_FILES (1 << 20)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */
/* Makes uncached_NAME() take the place of libc's NAME(), which is then LIBC(NAME). */
#define REPLACE(type, name, parameters)                                                            \
    type uncached_##name parameters __asm__(#name);                                                \
    static void *_Atomic next_##name;                                                              \
    type uncached_##name parameters
#define LIBC(name) ((__typeof__(&uncached_##name))find_next(&next_##name, #name))

#define REPLACE_OPEN(name)                                                                         \
    REPLACE(int, name, (const char *path, int flags, ...))                                         \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const int mode = va_arg(rest, int);                                                        \
        va_end(rest);                                                                              \
        return note_open(LIBC(name)(path, flags, mode), path);                                     \
    }

/* `start` is where in the file the call begins, and is worked out only for a relation. */
#define REPLACE_TRANSFER(name, parameters, arguments, start, writes)                               \
    REPLACE(ssize_t, name, parameters)                                                             \
    {                                                                                              \
        if (!is_relation(fd))                                                                      \
            return LIBC(name) arguments;                                                           \
        const off_t from = (start);                                                                \
        const ssize_t done = LIBC(name) arguments;                                                 \
        forget(fd, from, done, writes);                                                            \
        return done;                                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

static bool relations[MOST_FILES]; /* by descriptor */

static void *find_next(void *_Atomic *next, const char *name)
{
    if (*next == NULL)
        *next = dlsym(RTLD_NEXT, name);
    return *next;
}

static bool is_relation(int fd)
{
    return fd >= 0 && fd < MOST_FILES && relations[fd];
}

/* A relation's file is base/DATABASE/NUMBER, and a temporary file's name starts with a letter. */
static int note_open(int fd, const char *path)
{
    if (fd < 0 || fd >= MOST_FILES)
        return fd;
    const char *name = strrchr(path, '/');
    relations[fd] =
        strncmp(path, "base/", strlen("base/")) == 0 && name[1] >= '0' && name[1] <= '9';
    if (relations[fd])
        posix_fadvise(fd, 0, 0, POSIX_FADV_RANDOM);
    return fd;
}

/* The kernel keeps a block that is not yet on the disk. */
static void forget(int fd, off_t start, ssize_t length, bool written)
{
    const int saved = errno;
    if (length > 0 && written)
        sync_file_range(fd, start, length,
                        SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE |
                            SYNC_FILE_RANGE_WAIT_AFTER);
    if (length > 0)
        posix_fadvise(fd, start, length, POSIX_FADV_DONTNEED);
    errno = saved;
}

REPLACE_OPEN(open)
REPLACE_OPEN(open64)

REPLACE(int, close, (int fd))
{
    if (is_relation(fd))
        relations[fd] = false;
    return LIBC(close)(fd);
}

/* Releases before 12 seek first, and those from 17 may take several blocks at once. */
REPLACE_TRANSFER(read, (int fd, void *to, size_t size), (fd, to, size), lseek(fd, 0, SEEK_CUR),
                 false)
REPLACE_TRANSFER(write, (int fd, const void *bytes, size_t size), (fd, bytes, size),
                 lseek(fd, 0, SEEK_CUR), true)
REPLACE_TRANSFER(pread, (int fd, void *to, size_t size, off_t at), (fd, to, size, at), at, false)
REPLACE_TRANSFER(pread64, (int fd, void *to, size_t size, int64_t at), (fd, to, size, at), at,
                 false)
REPLACE_TRANSFER(pwrite, (int fd, const void *bytes, size_t size, off_t at), (fd, bytes, size, at),
                 at, true)
REPLACE_TRANSFER(pwrite64, (int fd, const void *bytes, size_t size, int64_t at),
                 (fd, bytes, size, at), at, true)
REPLACE_TRANSFER(preadv, (int fd, const struct iovec *to, int count, off_t at), (fd, to, count, at),
                 at, false)
REPLACE_TRANSFER(pwritev, (int fd, const struct iovec *bytes, int count, off_t at),
                 (fd, bytes, count, at), at, true)
#endif
