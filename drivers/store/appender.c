#include "store/appender.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/file.h"

static bool fail_to_write(const Appender *file, Error *err)
{
    return FAIL_ERRNO(err, "could not write \"%s\"", raw_path(file->run->folder, file->kind));
}

/* A write that fails is taken back. */
static bool write_rows(Appender *file, const char *header, const CsvWriter *rows, Error *err)
{
    Arena *arena = arena_begin();
    Text text = {0};
    text_add(&text, header);
    int64_t last = file->rows;
    const bool ok =
        raw_end_rows(file->run, file->kind, rows, &last, &text, err) &&
        (file_write_all(file->fd, text_string(&text), text.length) || fail_to_write(file, err));
    if (ok) {
        file->size += (int64_t)text.length;
        file->rows = last;
    } else if (ftruncate(file->fd, file->size) != 0) {
        error_detail(err, "Its last line may be incomplete, and will be left out when it is read.");
    }
    arena_end(arena);
    return ok;
}

bool appender_create(Appender *file, const RawFolder *run, int folder_fd, RawKind kind,
                     const CsvWriter *rows, Error *err)
{
    const char *name = raw_name(kind);
    char *draft = str_format("%s.tmp", name);
    const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_NOFOLLOW | O_CLOEXEC;
    Appender created = {run, kind, .fd = openat(folder_fd, draft, flags, 0666)};
    if (created.fd < 0)
        return fail_to_write(&created, err);
    if (write_rows(&created, raw_header(kind, STORE_FORMAT_VERSION), rows, err) &&
        appender_sync(&created, err) &&
        (renameat(folder_fd, draft, folder_fd, name) == 0 || fail_to_write(&created, err))) {
        appender_close(file);
        *file = created;
        return true;
    }
    appender_close(&created);
    unlinkat(folder_fd, draft, 0);
    return false;
}

bool appender_add(Appender *file, const CsvWriter *rows, Error *err)
{
    return write_rows(file, "", rows, err);
}

bool appender_sync(const Appender *file, Error *err)
{
    return fsync(file->fd) == 0 || fail_to_write(file, err);
}

void appender_close(Appender *file)
{
    if (file->run != NULL)
        close(file->fd);
    *file = (Appender){0};
}
