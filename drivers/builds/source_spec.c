#include "builds/source_spec.h"

#include <string.h>

#include "base/file.h"
#include "builds/source_git.h"
#include "builds/source_mirror.h"

static char *absolute_part(const char *text, size_t length)
{
    char *part = str_copy_bytes(text, length);
    return path_absolute(part);
}

static bool is_plain_file(const char *path)
{
    return file_exists(path) && !file_is_folder(path);
}

/* The length of the longest start of `text` that ends at a `mark` or the end and passes `test`. */
static size_t longest_path(const char *text, char mark, bool (*test)(const char *))
{
    for (size_t length = strlen(text); length > 0; length--) {
        if (text[length] != mark && text[length] != '\0')
            continue;
        char *path = absolute_part(text, length);
        const bool passed = test(path);
        if (passed)
            return length;
    }
    return 0;
}

/* `text` is empty, or starts with a +. */
static bool split_patches(const char *text, List *patches, Error *err)
{
    while (*text++ == '+') {
        const size_t length = longest_path(text, '+', is_plain_file);
        if (length == 0)
            return FAIL_HINT(err, ERROR_INPUT, "Name each patch file after a + of its own.",
                             "there is no patch file \"%.*s\"", (int)strcspn(text, "+"), text);
        list_add_owned(patches, absolute_part(text, length));
        text += length;
    }
    return true;
}

/* Tries the shortest ref first. Of the failures, the one that got furthest is reported. */
static bool split_ref(const char *text, SourceSpec *spec, Error *err)
{
    for (size_t length = 0;; length++) {
        const bool first = length == 0;
        length += strcspn(text + length, "+");
        char *ref = length > 0 ? str_copy_bytes(text, length) : str_copy("HEAD");
        Error later;
        Error *failure = first ? err : &later;
        char *commit = spec->is_url ? mirror_pin(spec->repository, ref, failure)
                                    : git_commit_of(spec->repository, ref, failure);
        if (commit != NULL && split_patches(text + length, &spec->patches, err)) {
            spec->ref = ref;
            spec->commit = commit;
            return true;
        }
        spec->patches = (List){0};
        if (text[length] == '\0')
            return false;
    }
}

bool source_spec_parse(const char *text, SourceSpec *spec, Error *err)
{
    *spec = (SourceSpec){0};
    size_t length = longest_path(text, '@', file_is_folder);
    spec->is_url = length == 0 && mirror_url_length(text) > 0;
    if (spec->is_url)
        length = mirror_url_length(text);
    if (length == 0 && strstr(text, "://") != NULL) /* not quoted, as it may hold a password */
        return FAIL_HINT(err, ERROR_INPUT, "Write git:SCHEME://HOST/PATH@REF.",
                         "the repository's URL is not valid");
    if (length == 0)
        return FAIL_HINT(err, ERROR_INPUT,
                         "Write git:REPO@REF[+PATCH]..., where REPO is a clone's path or a URL.",
                         "there is no folder \"%.*s\"", (int)strcspn(text, "@"), text);
    spec->repository = spec->is_url ? str_copy_bytes(text, length) : absolute_part(text, length);
    return split_ref(text + length + (text[length] == '@'), spec, err);
}
