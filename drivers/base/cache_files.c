#include "base/cache_files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/cache_root.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"

CacheFiles cache_files_at(const char *kind, const char *key)
{
    char *root = cache_root();
    char *folder = str_format("%s/%s/%s", root, kind, key);
    return (CacheFiles){
        .folder = folder,
        .lock = str_format("%s" CACHE_LOCK_SUFFIX, folder),
        .stamp = str_format("%s" CACHE_STAMP_SUFFIX, folder),
        .log = str_format("%s" CACHE_LOG_SUFFIX, folder),
        .fd = -1,
    };
}

/* Whoever had the lock before us may have removed its file, and then it guards nothing. */
static bool lock_is_current(const CacheFiles *files)
{
    struct stat held;
    struct stat named;
    return fstat(files->fd, &held) == 0 && stat(files->lock, &named) == 0 &&
           held.st_ino == named.st_ino;
}

/* flock() belongs to an open file, not a process, so it keeps threads apart too. */
LockResult cache_files_lock(CacheFiles *files, LockMode mode, Error *err)
{
    if (files->fd < 0)
        files->fd = open(files->lock, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    const int operation = mode == LOCK_MODE_EXCLUSIVE ? LOCK_EX : LOCK_SH;
    const bool locked = files->fd >= 0 && flock(files->fd, operation | LOCK_NB) == 0;
    const bool failed = !locked && errno != EWOULDBLOCK && errno != EINTR;
    if (locked && lock_is_current(files))
        return LOCK_TAKEN;
    if (failed) {
        error_set_errno(err, "could not lock \"%s\"", files->lock);
        error_hint(err, "Set PARTBENCH_CACHE to a local folder that you can write to.");
    }
    cache_files_unlock(files);
    return failed ? LOCK_FAILED : LOCK_BUSY;
}

void cache_files_unlock(CacheFiles *files)
{
    if (files->fd < 0)
        return;
    /* Closing alone would leave the lock with a child that another thread has just forked. */
    flock(files->fd, LOCK_UN);
    close(files->fd);
    files->fd = -1;
}

bool cache_files_empty(const CacheFiles *files, Error *err)
{
    return (tree_remove(files->stamp) && tree_remove(files->folder)) ||
           FAIL_ERRNO(err, "could not remove \"%s\"", files->folder);
}

bool cache_files_remove(CacheFiles *files, Error *err)
{
    const bool ok = cache_files_empty(files, err);
    if (ok)
        unlink(files->lock);
    cache_files_unlock(files);
    return ok;
}

void cache_files_free(CacheFiles *files)
{
    cache_files_unlock(files);
}

/*
 * A stamp file is a series of NUL-terminated strings, so that a fact may hold any text: the
 * format, description, size and digest, each fact's name and value, then a digest of all that.
 */
#define STAMP_FORMAT "partbench cache 1"
enum { FIELD_FORMAT, FIELD_DESCRIPTION, FIELD_BYTES, FIELD_DIGEST, FIELD_FACTS };

static void add_field(Text *text, const char *field)
{
    text_add_bytes(text, field, strlen(field) + 1);
}

bool cache_stamp_write(const CacheFiles *files, const CacheStamp *stamp, Error *err)
{
    Text text = {0};
    add_field(&text, STAMP_FORMAT);
    add_field(&text, stamp->description);
    add_field(&text, number_int(stamp->bytes).text);
    add_field(&text, digest_label(stamp->digest).text);
    for (size_t i = 0; i < stamp->facts.count; i++) {
        if (stamp->facts.items[i].value == NULL)
            continue;
        add_field(&text, stamp->facts.items[i].name);
        add_field(&text, stamp->facts.items[i].value);
    }
    add_field(&text, digest_label(digest_bytes(DIGEST_START, text.data, text.length)).text);
    return file_write(files->stamp, text.data, text.length, err);
}

bool cache_stamp_read(const CacheFiles *files, CacheStamp *stamp)
{
    Error ignored;
    Text text = {0};
    List fields = {0};
    size_t last = 0;
    if (file_read(files->stamp, 16 * MEGABYTE, &text, &ignored)) {
        for (size_t at = 0; at < text.length; at += strlen(text.data + at) + 1) {
            list_add(&fields, text.data + at);
            last = at;
        }
    }
    const Label checksum = digest_label(digest_bytes(DIGEST_START, text_string(&text), last));
    const bool whole = fields.count > FIELD_FACTS &&
                       str_equal(fields.items[FIELD_FORMAT], STAMP_FORMAT) &&
                       str_equal(fields.items[fields.count - 1], checksum.text);
    if (whole) {
        str_assign(&stamp->description, fields.items[FIELD_DESCRIPTION]);
        stamp->bytes = number_int_or(fields.items[FIELD_BYTES], 0);
        stamp->digest = strtoull(fields.items[FIELD_DIGEST], NULL, 16);
        for (size_t i = FIELD_FACTS; i + 2 < fields.count; i += 2)
            pairs_set(&stamp->facts, fields.items[i], fields.items[i + 1]);
    }
    return whole;
}

void cache_stamp_free(CacheStamp *stamp)
{
    *stamp = (CacheStamp){0};
}
