#include "base/lines.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"

#define READ_BYTES 16384

List lines_decompressor(const char *path)
{
    static const char *const programs[][2] = {{"\x1F\x8B", "gzip"},
                                              {"\x28\xB5\x2F\xFD", "zstd"},
                                              {"\x04\x22\x4D\x18", "lz4"},
                                              {"\xFD\x37zXZ", "xz"},
                                              {"BZh9", "bzip2"}};
    const Text head = file_head(path, 8);
    List command = {0};
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        if (str_starts_with(text_string(&head), programs[i][0]))
            list_add_each(&command, programs[i][1], "-dc", NULL);
    }
    return command;
}

bool lines_open(Lines *lines, const char *path, const List *unpacker, Error *err)
{
    List argv = {0};
    list_add_all(&argv, unpacker);
    list_add(&argv, path_absolute(path));
    *lines = (Lines){0};
    if (unpacker->count == 0)
        return (lines->file = fopen(path, "rb")) != NULL ||
               FAIL_HINT(err, ERROR_INPUT, "Check its name.", "could not open \"%s\": %s", path,
                         strerror(errno));
    lines->file = process_open(&(Command){.argv = &argv}, &lines->producer, err);
    if (lines->file == NULL) {
        lines->producer.pid = 0;
        error_context(err, "unpacking \"%s\"", path);
    }
    return lines->file != NULL;
}

static void decode(Lines *lines, const char *bytes, size_t length)
{
    text_add_bytes(&lines->raw, bytes, length);
    char utf8[2 * READ_BYTES];
    char *from = lines->raw.data;
    char *to = utf8;
    size_t room = sizeof utf8;
    lines->undecodable =
        (intptr_t)lines->converter == -1 ||
        (iconv(lines->converter, &from, &lines->raw.length, &to, &room) == (size_t)-1 &&
         errno != EINVAL);
    memmove(lines->raw.data, from, lines->raw.length);
    text_add_bytes(&lines->block, utf8, (size_t)(to - utf8));
}

static bool read_block(Lines *lines)
{
    char bytes[READ_BYTES];
    const size_t length = lines->undecodable ? 0 : fread(bytes, 1, sizeof bytes, lines->file);
    const bool first = !lines->begun;
    lines->begun = true;
    lines->taken = 0;
    text_clear(&lines->block);
    if (first && length >= 2 &&
        (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)) {
        lines->form.utf16 = true;
        lines->converter = iconv_open("UTF-8", "UTF-16");
    }
    if (lines->form.utf16)
        decode(lines, bytes, length);
    else
        text_add_bytes(&lines->block, bytes, length);
    if (first) {
        const char *head = text_string(&lines->block);
        const char *end = head + strcspn(head, "\r\n");
        lines->taken = str_starts_with(head, "\xEF\xBB\xBF") ? 3 : 0;
        lines->form.end = end[0] != '\r'   ? LINE_END_LF
                          : end[1] == '\n' ? LINE_END_CRLF
                                           : LINE_END_CR;
    }
    return length > 0;
}

bool lines_next(Lines *lines)
{
    Text *line = &lines->line;
    text_clear(line);
    const char *end = NULL;
    while (end == NULL && (lines->longest == 0 || line->length <= lines->longest) &&
           (lines->taken < lines->block.length || read_block(lines))) {
        const char *start = text_string(&lines->block) + lines->taken;
        const size_t left = lines->block.length - lines->taken;
        end = memchr(start, lines->form.end == LINE_END_CR ? '\r' : '\n', left);
        text_add_bytes(line, start, end != NULL ? (size_t)(end - start) : left);
        lines->taken += end != NULL ? (size_t)(end - start) + 1 : left;
    }
    if (end == NULL)
        return line->length > 0;
    if (lines->form.end == LINE_END_CRLF && line->length > 0 &&
        line->data[line->length - 1] == '\r')
        line->length--;
    text_add_char(line, '\n');
    return true;
}

bool lines_close(Lines *lines, const char *name, Error *err)
{
    bool ok = (lines->file == NULL || !ferror(lines->file) ||
               FAIL_ERRNO(err, "could not read \"%s\"", name)) &&
              (!lines->undecodable ||
               FAIL_HINT(err, ERROR_INPUT, "Save it as UTF-8 text.",
                         "\"%s\" is not a text file: its UTF-16 cannot be decoded", name));
    const char *complaint =
        lines->producer.pid > 0 ? process_close(lines->file, &lines->producer) : NULL;
    if (ok && complaint != NULL) {
        ok = FAIL_HINT(err, ERROR_INPUT, "Copy it again.",
                       "\"%s\" is damaged or cut short, and could not be unpacked", name);
        error_detail(err, "%s", complaint);
    }
    if (lines->file != NULL && lines->producer.pid == 0)
        fclose(lines->file);
    if (lines->form.utf16 && (intptr_t)lines->converter != -1)
        iconv_close(lines->converter);
    text_free(&lines->line);
    text_free(&lines->raw);
    text_free(&lines->block);
    *lines = (Lines){0};
    return ok;
}
