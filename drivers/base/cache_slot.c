#include "base/cache_slot.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/cache.h"

Slot slot_at(const char *kind, const char *key)
{
    char *root = cache_root();
    char *folder = str_format("%s/%s/%s", root, kind, key);
    free(root);
    return (Slot){
        .folder = folder,
        .lock = str_format("%s" SLOT_LOCK_SUFFIX, folder),
        .mark = str_format("%s" SLOT_MARK_SUFFIX, folder),
        .log = str_format("%s" SLOT_LOG_SUFFIX, folder),
        .fd = -1,
    };
}

/* Whoever had the lock before us may have removed its file, and then it guards nothing. */
static bool lock_is_current(const Slot *slot)
{
    struct stat held;
    struct stat named;
    return fstat(slot->fd, &held) == 0 && stat(slot->lock, &named) == 0 &&
           held.st_ino == named.st_ino;
}

/* flock() belongs to an open file, not a process, so it keeps threads apart too. */
SlotOutcome slot_lock(Slot *slot, SlotMode mode, Error *err)
{
    if (slot->fd < 0)
        slot->fd = open(slot->lock, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0644);
    const int operation = mode == SLOT_ALONE ? LOCK_EX : LOCK_SH;
    const bool locked = slot->fd >= 0 && flock(slot->fd, operation | LOCK_NB) == 0;
    const bool failed = !locked && errno != EWOULDBLOCK && errno != EINTR;
    if (locked && lock_is_current(slot))
        return SLOT_LOCKED;
    if (failed) {
        error_set_errno(err, "could not lock \"%s\"", slot->lock);
        error_hint(err, "Set PARTBENCH_CACHE to a local folder that you can write to.");
    }
    slot_unlock(slot);
    return failed ? SLOT_FAILED : SLOT_BUSY;
}

void slot_unlock(Slot *slot)
{
    if (slot->fd < 0)
        return;
    /* Closing alone would leave the lock with a child that another thread has just forked. */
    flock(slot->fd, LOCK_UN);
    close(slot->fd);
    slot->fd = -1;
}

bool slot_empty(const Slot *slot, Error *err)
{
    return (tree_remove(slot->mark) && tree_remove(slot->folder)) ||
           FAIL_ERRNO(err, "could not remove \"%s\"", slot->folder);
}

bool slot_remove(Slot *slot, Error *err)
{
    const bool ok = slot_empty(slot, err);
    if (ok)
        unlink(slot->lock);
    slot_unlock(slot);
    return ok;
}

void slot_free(Slot *slot)
{
    slot_unlock(slot);
    free(slot->folder);
    free(slot->lock);
    free(slot->mark);
    free(slot->log);
}

/*
 * A mark is a row of strings, each with its terminator, so that a fact may hold any text: the
 * format, description, size and digest, each fact's name and value, then a digest of all that.
 */
#define MARK_FORMAT "partbench cache 1"
enum { FIELD_FORMAT, FIELD_DESCRIPTION, FIELD_BYTES, FIELD_DIGEST, FIELD_FACTS };

static void add_field(Text *text, const char *field)
{
    text_add_bytes(text, field, strlen(field) + 1);
}

bool mark_write(const Slot *slot, const Mark *mark, Error *err)
{
    Text text = {0};
    add_field(&text, MARK_FORMAT);
    add_field(&text, mark->description);
    add_field(&text, number_int(mark->bytes).text);
    add_field(&text, digest_label(mark->digest).text);
    for (size_t i = 0; i < mark->facts.count; i++) {
        if (mark->facts.items[i].value == NULL)
            continue;
        add_field(&text, mark->facts.items[i].name);
        add_field(&text, mark->facts.items[i].value);
    }
    add_field(&text, digest_label(digest_bytes(DIGEST_START, text.data, text.length)).text);
    const bool ok = file_write(slot->mark, text.data, text.length, err);
    text_free(&text);
    return ok;
}

bool mark_read(const Slot *slot, Mark *mark)
{
    Error ignored;
    Text text = {0};
    List fields = {0};
    size_t last = 0;
    if (file_read(slot->mark, 16 * MEGABYTE, &text, &ignored)) {
        for (size_t at = 0; at < text.length; at += strlen(text.data + at) + 1) {
            list_add(&fields, text.data + at);
            last = at;
        }
    }
    const Label seal = digest_label(digest_bytes(DIGEST_START, text_string(&text), last));
    const bool whole = fields.count > FIELD_FACTS &&
                       str_equal(fields.items[FIELD_FORMAT], MARK_FORMAT) &&
                       str_equal(fields.items[fields.count - 1], seal.text);
    if (whole) {
        str_assign(&mark->description, fields.items[FIELD_DESCRIPTION]);
        mark->bytes = number_int_or(fields.items[FIELD_BYTES], 0);
        mark->digest = strtoull(fields.items[FIELD_DIGEST], NULL, 16);
        for (size_t i = FIELD_FACTS; i + 2 < fields.count; i += 2)
            pairs_set(&mark->facts, fields.items[i], fields.items[i + 1]);
    }
    list_free(&fields);
    text_free(&text);
    return whole;
}

void mark_free(Mark *mark)
{
    free(mark->description);
    pairs_free(&mark->facts);
    *mark = (Mark){0};
}
