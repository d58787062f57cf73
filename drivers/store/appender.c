#include "store/appender.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"

/* Our rows cannot be added to a file with another delimiter, encoding or order of columns. */
static bool check_layout(const char *path, const char *content, RawKind kind, int32_t version,
                         Error *err)
{
    CsvWriter header = {0};
    raw_add_header(&header, kind, version);
    const size_t length = header.text.length - 1;
    const bool ours = strncmp(content, text_string(&header.text), length) == 0 &&
                      strchr("\r\n", content[length]) != NULL;
    text_free(&header.text);
    return ours ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Restore the original file to resume. `partbench report` reads it as it is.",
                     "\"%s\" was saved again by another program, so rows cannot be added to it",
                     path);
}

/* The length of the text before that line, or of all of it for line 0. */
static size_t length_before(const char *content, size_t line)
{
    const char *at = content;
    for (size_t passed = 1; *at != '\0' && passed != line; passed++) {
        at += strcspn(at, "\r\n");
        at += *at == '\r' ? 1 : 0;
        at += *at == '\n' ? 1 : 0;
    }
    return (size_t)(at - content);
}

static bool open_at_end(Appender *file, const char *path, const char *content, size_t torn_line,
                        Error *err)
{
    file->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file->fd < 0)
        return FAIL_ERRNO(err, "could not open \"%s\"", path);
    file->path = str_copy(path);
    file->size = (int64_t)length_before(content, torn_line);
    if (ftruncate(file->fd, file->size) != 0)
        return FAIL_ERRNO(err, "could not write \"%s\"", path);
    if (content[file->size - 1] != '\n')
        csv_end_row(&file->pending);
    return appender_flush(file, err);
}

bool appender_open(Appender *file, const char *folder, RawKind kind, int32_t version, Error *err)
{
    char *path = raw_path(folder, kind);
    List notes = {0};
    Text content = {0};
    RawFile raw;
    const bool ok = raw_open(&raw, folder, kind, version, &notes, err) &&
                    file_read(path, INT64_MAX, &content, err) &&
                    check_layout(path, text_string(&content), kind, version, err) &&
                    open_at_end(file, path, text_string(&content), raw.torn_line, err);
    file->rows = ok && raw.count > 0 ? raw.rows[raw.count - 1].number : 0;
    raw_close(&raw);
    text_free(&content);
    list_free(&notes);
    free(path);
    return ok;
}

void appender_close(Appender *file)
{
    if (file->path != NULL)
        close(file->fd);
    free(file->path);
    text_free(&file->pending.text);
    *file = (Appender){0};
}

void appender_end_row(Appender *file)
{
    raw_end_row(&file->pending, file->rows + ++file->pending_rows);
}

bool appender_flush(Appender *file, Error *err)
{
    Text *text = &file->pending.text;
    const bool ok = file_write_all(file->fd, text_string(text), text->length) ||
                    FAIL_ERRNO(err, "could not write \"%s\"", file->path);
    if (ok) {
        file->size += (int64_t)text->length;
        file->rows += file->pending_rows;
    } else if (ftruncate(file->fd, file->size) != 0) {
        error_detail(err, "Its last line may be incomplete, and will be left out when it is read.");
    }
    text_clear(text);
    file->pending_rows = 0;
    return ok;
}
