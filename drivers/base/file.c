#include "base/file.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/number.h"

bool file_read(const char *path, int64_t limit, Text *content, Error *err)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FAIL(err, ERROR_INPUT, "could not open \"%s\": %s", path, strerror(errno));
    char block[16384];
    struct stat status;
    int64_t total = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > limit
                        ? status.st_size
                        : 0;
    ssize_t length = 0;
    while (total <= limit && (length = read(fd, block, sizeof block)) > 0) {
        text_add_bytes(content, block, (size_t)length);
        total += length;
    }
    const int code = errno;
    close(fd);
    if (length < 0)
        return FAIL(err, ERROR_INPUT, "could not read \"%s\": %s", path, strerror(code));
    return total <= limit || FAIL(err, ERROR_INPUT, "\"%s\" is larger than the limit of %s", path,
                                  number_size(limit).text);
}

/* Half a character at the end is left out, since a write that was cut short leaves one. */
static bool add_utf16(Text *text, const char *bytes, size_t length)
{
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    size_t room = 2 * length;
    char *utf8 = mem_alloc(room, 1);
    char *end = utf8;
    const bool ok =
        iconv(converter, (char **)&bytes, &length, &end, &room) != (size_t)-1 || errno == EINVAL;
    text_add_bytes(text, utf8, ok ? (size_t)(end - utf8) : 0);
    mem_free(utf8);
    iconv_close(converter);
    return ok;
}

char *file_clean_text(const char *name, const char *bytes, size_t length, Error *err)
{
    Text text = {0};
    bool decoded = true;
    if (length >= 2 && (memcmp(bytes, "\xFF\xFE", 2) == 0 || memcmp(bytes, "\xFE\xFF", 2) == 0)) {
        decoded = add_utf16(&text, bytes, length);
    } else {
        const size_t mark = length >= 3 && memcmp(bytes, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
        text_add_bytes(&text, bytes + mark, length - mark);
    }
    const size_t total = text.length;
    char *clean = text_take(&text);
    if (!decoded || strlen(clean) != total) {
        mem_free(clean);
        error_set(err, ERROR_INPUT, "\"%s\" is not a text file: %s", name,
                  decoded ? "it holds a NUL byte" : "its UTF-16 cannot be decoded");
        error_hint(err, "Save it as UTF-8 text.");
        return NULL;
    }
    size_t kept = 0;
    for (size_t i = 0; i < total; i++) {
        if (clean[i] != '\r')
            clean[kept++] = clean[i];
        else if (clean[i + 1] != '\n')
            clean[kept++] = '\n';
    }
    clean[kept] = '\0';
    return clean;
}

char *file_read_text(const char *path, int64_t limit, Error *err)
{
    Text raw = {0};
    char *clean = file_read(path, limit, &raw, err)
                      ? file_clean_text(path, text_string(&raw), raw.length, err)
                      : NULL;
    text_free(&raw);
    return clean;
}

Text file_head(const char *path, size_t bytes)
{
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    char *head = mem_alloc(bytes + 1, 1);
    const size_t length = stream != NULL ? fread(head, 1, bytes, stream) : 0;
    if (stream != NULL)
        fclose(stream);
    return (Text){head, length, bytes + 1};
}

char *file_tail(const char *path, int32_t lines)
{
    char block[2800];
    ssize_t end = 0;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        const off_t from = number_max(0, lseek(fd, 0, SEEK_END) - (off_t)sizeof block);
        end = number_max(0, pread(fd, block, sizeof block, from));
        close(fd);
    }
    while (end > 0 && block[end - 1] == '\n')
        end--;
    ssize_t start = end;
    while (start > 0 && (block[start - 1] != '\n' || --lines > 0))
        start--;
    return str_copy_bytes(block + start, (size_t)(end - start));
}

bool file_write_all(int fd, const char *bytes, size_t length)
{
    while (length > 0) {
        const ssize_t written = write(fd, bytes, length);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0) {
            bytes += written;
            length -= (size_t)written;
        }
    }
    return true;
}

static bool write_as(mode_t mode, const char *path, const char *bytes, size_t length, Error *err)
{
    char *draft = str_format("%s.%d.tmp", path, (int)getpid());
    const int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, mode);
    bool ok = fd >= 0 && file_write_all(fd, bytes, length);
    ok = fd >= 0 && close(fd) == 0 && ok && rename(draft, path) == 0;
    if (!ok) {
        error_set_errno(err, "could not write \"%s\"", path);
        unlink(draft);
    }
    mem_free(draft);
    return ok;
}

bool file_write(const char *path, const char *bytes, size_t length, Error *err)
{
    return write_as(0666, path, bytes, length, err);
}

bool file_write_private(const char *path, const char *bytes, size_t length, Error *err)
{
    return write_as(0600, path, bytes, length, err);
}

bool file_write_string(const char *path, const char *string, Error *err)
{
    return file_write(path, string, strlen(string), err);
}

bool file_close_written(FILE *stream, const char *path, Error *err)
{
    const bool whole = !ferror(stream);
    return (fclose(stream) == 0 && whole) || FAIL_ERRNO(err, "could not write \"%s\"", path);
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool file_is_program(const char *path)
{
    return access(path, X_OK) == 0 && !file_is_folder(path);
}

bool file_make_folders(const char *path, Error *err)
{
    char *partial = str_copy(path);
    const size_t length = strlen(path);
    bool ok = length > 0 || FAIL(err, ERROR_INPUT, "a folder's name is empty");
    for (size_t i = 1; ok && i <= length; i++) {
        if (path[i] != '/' && path[i] != '\0')
            continue;
        partial[i] = '\0';
        if (!file_is_folder(partial) && mkdir(partial, 0777) != 0) {
            error_set_errno(err, "could not create the folder \"%s\"", partial);
            ok = file_is_folder(partial); /* another process may have just made it */
        }
        partial[i] = path[i];
    }
    mem_free(partial);
    return ok;
}

char *file_make_temporary_folder(const char *stem, Error *err)
{
    const char *chosen = getenv("TMPDIR");
    char *parent = path_absolute(chosen != NULL && chosen[0] != '\0' ? chosen : "/tmp");
    char *folder = mkdtemp(str_format("%s/%s.XXXXXX", parent, stem));
    if (folder == NULL)
        error_set_errno(err, "could not make a folder in \"%s\"", parent);
    return folder;
}

bool file_list(const char *folder, List *names, Error *err)
{
    DIR *dir = opendir(folder);
    if (dir == NULL)
        return FAIL_ERRNO(err, "could not open the folder \"%s\"", folder);
    for (const struct dirent *entry = readdir(dir); entry != NULL; entry = readdir(dir)) {
        if (!str_equal(entry->d_name, ".") && !str_equal(entry->d_name, ".."))
            list_add(names, entry->d_name);
    }
    closedir(dir);
    list_sort(names);
    return true;
}

char *path_join(const char *folder, const char *name)
{
    return str_format("%s%s%s", folder, str_ends_with(folder, "/") ? "" : "/", name);
}

char *path_folder(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash == NULL)
        return str_copy(".");
    return str_copy_bytes(path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash != NULL ? slash + 1 : path;
}

char *path_absolute(const char *path)
{
    const char *home = getenv("HOME");
    if (home != NULL && (str_equal(path, "~") || str_starts_with(path, "~/")))
        return str_format("%s%s", home, path + 1);
    char here[PATH_MAX];
    if (path[0] == '/' || getcwd(here, sizeof here) == NULL)
        return str_copy(path);
    return path_join(here, str_starts_with(path, "./") ? path + 2 : path);
}

char *path_find_program(const char *name)
{
    const char *search = getenv("PATH");
    List folders = {0};
    list_add_split(&folders, search != NULL ? search : "/usr/bin:/bin", ":");
    char *found = NULL;
    for (size_t i = 0; found == NULL && i < folders.count; i++) {
        char *candidate = path_join(folders.items[i], name);
        if (file_is_program(candidate))
            found = path_absolute(candidate);
        mem_free(candidate);
    }
    list_free(&folders);
    return found;
}

char *path_stem(const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return str_copy_bytes(name, dot != NULL && dot > name ? (size_t)(dot - name) : strlen(name));
}

char *path_plain_name(const char *name)
{
    char *stem = str_format("%.60s", name);
    for (char *at = stem; *at != '\0'; at++)
        *at = isalnum((unsigned char)*at) || (*at == '-' && at > stem) ? *at : '_';
    return stem;
}
