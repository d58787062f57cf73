#include "builds/kept_source.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "builds/layouts.h"
#include "builds/shell_words.h"
#include "builds/source_git.h"

#define CHECKSUMS_FILE "checksums"
#define TREE_FOLDER "source"
/* Has a file for each of the server's, with the words of a CompileCommand. */
#define COMMANDS_FOLDER "commands"
#define LARGEST_FILE (256 * MEGABYTE)

char *kept_source_path(const char *entry, const char *path)
{
    return str_format("%s/" TREE_FOLDER "/%s", entry, path);
}

static char *command_path(const char *entry, const char *file)
{
    return str_format("%s/" COMMANDS_FOLDER "/%s", entry, str_replaced(file, "/", "+"));
}

bool kept_source_add_checksums(const char *entry, const char *tree, Error *err)
{
    List argv = {0};
    Text output = {0};
    list_add_each(&argv, "find", ".", "-path", "./.git", "-prune", "-o", "-type", "f", "-exec",
                  "cksum", "{}", "+", NULL);
    return source_run_in(tree, &argv, &output, err) &&
           file_write_string(path_join(entry, CHECKSUMS_FILE), text_string(&output), err);
}

/* The tree may be on another file system. */
static bool link_or_copy(const char *source, const char *target, Error *err)
{
    if (!file_make_folders(path_folder(target), err))
        return false;
    if (linkat(AT_FDCWD, source, AT_FDCWD, target, AT_SYMLINK_FOLLOW) == 0)
        return true;
    Text content = {0};
    const bool ok = file_read(source, LARGEST_FILE, &content, err) &&
                    file_write(target, text_string(&content), content.length, err);
    text_free(&content);
    return ok;
}

bool kept_source_add_files(const char *entry, const char *tree, Error *err)
{
    List argv = {0};
    List paths = {0};
    Text output = {0};
    list_add_each(&argv, "find", ".", "-name", "*.[ch]", NULL);
    bool ok = source_run_in(tree, &argv, &output, err);
    list_add_split(&paths, text_string(&output), "\n");
    for (size_t i = 0; ok && i < paths.count; i++) {
        char *source = path_join(tree, paths.items[i]);
        ok = !file_exists(source) || file_is_folder(source) ||
             link_or_copy(source, kept_source_path(entry, paths.items[i]), err);
    }
    return ok;
}

/* "" for a file that cannot be read. */
static Label content_label(const char *path)
{
    Error ignored;
    uint64_t digest = DIGEST_START;
    return digest_file(&digest, path, &ignored) ? digest_label(digest) : (Label){""};
}

/* The path from the top of the tree, behind any links, or NULL if it leads elsewhere. */
static char *place_in_tree(const char *tree, const char *folder, const char *path)
{
    char top[PATH_MAX];
    char real[PATH_MAX];
    if (realpath(tree, top) == NULL ||
        realpath(path[0] == '/' ? path : path_join(folder, path), real) == NULL ||
        !str_starts_with(real, str_format("%s/", top)))
        return NULL;
    return str_copy(real + strlen(top) + 1);
}

/* `objects` gives a kept object's name by its content, which tells a file's variants apart. */
static bool keep_command(const char *entry, const char *tree, const char *folder, const char *line,
                         const Pairs *objects, Error *err)
{
    List words = {0};
    List command = {0};
    const char *source = NULL;
    const char *output = NULL;
    if (!shell_words_add(&words, line) || !list_has(&words, "-c"))
        return true;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (str_equal(word, "-o") && i + 1 < words.count) {
            output = words.items[++i];
        } else if (str_is_among(word, "-MF -MQ -MT")) {
            i++;
        } else if (!str_starts_with(word, "-M") && !str_equal(path_name(word), "ccache")) {
            list_add(&command, str_replaced(word, tree, path_join(entry, TREE_FOLDER)));
            source = word[0] != '-' && str_ends_with(word, ".c") ? word : source;
        }
    }
    if (source == NULL || output == NULL)
        return true;
    const char *object = pairs_get(objects, content_label(path_join(folder, output)).text);
    const char *file = place_in_tree(tree, folder, source);
    const char *place = place_in_tree(tree, folder, ".");
    if (object == NULL || file == NULL || place == NULL)
        return true;
    List row = {0};
    list_add_each(&row, object, place, source, NULL);
    list_add_all(&row, &command);
    /* The entry is put on disk as a whole, so these hundreds of files need no flush each. */
    char *path = command_path(entry, file);
    FILE *stream = fopen(path, "we");
    if (stream == NULL)
        return FAIL_ERRNO(err, "could not write \"%s\"", path);
    fputs(list_shell_command(&row), stream);
    return file_close_written(stream, path, err) &&
           file_make_folders(kept_source_path(entry, place), err);
}

bool kept_source_add_commands(const char *entry, const char *tree, const char *folder,
                              const char *listing, Error *err)
{
    static const char entering[] = ": Entering directory ";
    char *kept = path_join(entry, LAYOUTS_KEPT_FOLDER);
    List names = {0};
    Pairs objects = {0};
    bool ok =
        file_list(kept, &names, err) && file_make_folders(path_join(entry, COMMANDS_FOLDER), err);
    for (size_t i = 0; i < names.count; i++)
        pairs_set(&objects, content_label(path_join(kept, names.items[i])).text, names.items[i]);
    List lines = {0};
    List folders = {0}; /* make's, with the innermost last */
    list_add(&folders, path_join(tree, folder));
    list_add_split(&lines, listing, "\n");
    for (size_t i = 0; ok && i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *quoted = strstr(line, entering);
        if (quoted != NULL && strlen(quoted) > sizeof entering)
            list_add(&folders, str_copy_bytes(quoted + sizeof entering,
                                              strlen(quoted + sizeof entering) - 1));
        else if (strstr(line, ": Leaving directory ") != NULL && folders.count > 1)
            folders.count--;
        else
            ok = keep_command(entry, tree, folders.items[folders.count - 1], line, &objects, err);
    }
    return ok;
}

bool kept_source_find_command(const char *entry, const char *file, CompileCommand *command)
{
    enum { OBJECT, FOLDER, SOURCE, COMMAND };
    Error absent;
    List row = {0};
    const char *text = file_read_text(command_path(entry, file), MEGABYTE, &absent);
    if (text == NULL || !shell_words_add(&row, text) || row.count <= COMMAND)
        return false;
    *command = (CompileCommand){.file = file,
                                .object = row.items[OBJECT],
                                .folder = kept_source_path(entry, row.items[FOLDER]),
                                .source = row.items[SOURCE]};
    for (size_t i = COMMAND; i < row.count; i++)
        list_add(&command->command, row.items[i]);
    return true;
}

/* Adds "PATH\nCHECKSUM SIZE" for each file. */
static bool add_checksums(List *rows, const char *entry, Error *err)
{
    Text text = {0};
    List lines = {0};
    const bool ok = file_read(path_join(entry, CHECKSUMS_FILE), LARGEST_FILE, &text, err);
    list_add_split(&lines, text_string(&text), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        const char *path = strstr(line, " ./");
        if (path != NULL)
            list_add_owned(rows, str_format("%s\n%.*s", path + 3, (int)(path - line), line));
    }
    return ok;
}

bool kept_source_compare(const char *entry, const char *other, List *paths, Error *err)
{
    List rows = {0};
    const bool ok = add_checksums(&rows, entry, err) && add_checksums(&rows, other, err);
    list_sort(&rows);
    for (size_t i = 0; ok && i < rows.count; i++) {
        const char *row = rows.items[i];
        const char *path = str_copy_bytes(row, strcspn(row, "\n"));
        if (i + 1 < rows.count && str_equal(row, rows.items[i + 1]))
            i++;
        else if (paths->count == 0 || !str_equal(paths->items[paths->count - 1], path))
            list_add(paths, path);
    }
    return ok;
}
