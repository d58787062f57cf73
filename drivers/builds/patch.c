#include "builds/patch.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/number.h"
#include "builds/source_git.h"

#define LARGEST_PATCH (256 * MEGABYTE)
#define WORKING_COPY ".git/partbench.patch"

static bool read_unpacked(const char *path, Text *bytes, Error *err)
{
    if (!file_read(path, LARGEST_PATCH, bytes, err))
        return false;
    if (!str_starts_with(text_string(bytes), "\x1F\x8B"))
        return true;
    List argv = {0};
    list_add_each(&argv, "gzip", "-dc", NULL);
    text_clear(bytes);
    Pairs env = source_environment();
    const bool ok =
        process_check(&(Command){.argv = &argv, .env = &env, .input = path}, bytes, err);
    if (!ok && err->kind != ERROR_INTERRUPTED) {
        error_set(err, ERROR_INPUT, "could not unpack \"%s\" with gzip", path);
        error_hint(err, "The file may be cut short: download it again.");
    }
    return ok;
}

static const char *find_line(const char *text, const char *start)
{
    const char *at = strstr(text, start);
    while (at != NULL && at != text && at[-1] != '\n')
        at = strstr(at + 1, start);
    return at;
}

/* When the diff's own lines end in LF, any CR belongs to the files that it changes. */
static bool has_unix_line_ends(const Text *bytes)
{
    const char *text = text_string(bytes);
    const char *header = find_line(text, "+++ ");
    return header != NULL && header[strcspn(header, "\r\n")] == '\n' &&
           strlen(text) == bytes->length && !str_starts_with(text, "\xEF\xBB\xBF");
}

static bool is_cover_letter(const char *text)
{
    const char *subject = find_line(text, "Subject: [");
    const char *slash = subject != NULL ? subject + strcspn(subject, "/]\n") : NULL;
    if (slash == NULL || *slash != '/' || slash[-1] != '0')
        return false;
    while (slash[-1] == '0')
        slash--;
    return slash[-1] == ' ';
}

static bool classify(const char *path, Patch *patch, Error *err)
{
    const char *text = patch->text;
    const bool unified = find_line(text, "+++ ") != NULL && find_line(text, "@@ -") != NULL;
    if (!unified && find_line(text, "***************") != NULL && find_line(text, "--- ") != NULL)
        patch->format = PATCH_CONTEXT;
    else if (unified || find_line(text, "diff --git ") != NULL)
        patch->format = PATCH_UNIFIED;
    else if (is_cover_letter(text))
        patch->format = PATCH_COVER_LETTER;
    else
        return FAIL_HINT(err, ERROR_INPUT, "Give the output of diff, git diff or git format-patch.",
                         "\"%s\" holds no diff", path);
    return true;
}

bool patch_read(const char *path, Patch *patch, Error *err)
{
    *patch = (Patch){.name = str_copy(path_name(path))};
    Text bytes = {0};
    char *text = NULL;
    if (read_unpacked(path, &bytes, err))
        text = has_unix_line_ends(&bytes)
                   ? text_take(&bytes)
                   : file_clean_text(path, text_string(&bytes), bytes.length, err);
    if (text == NULL)
        return false;
    patch->text = str_format("%s%s", text, str_ends_with(text, "\n") ? "" : "\n");
    return classify(path, patch, err);
}

/* Paths start with a/ and b/, or two trees' names, unless the first is a path in the tree. */
static const char *strip_option(const Patch *patch, const char *tree)
{
    const char *name = find_line(patch->text, patch->format == PATCH_CONTEXT ? "--- " : "+++ ");
    if (name == NULL)
        return "-p1";
    name += strlen("+++ ");
    const size_t length = strcspn(name, "/\t\n");
    char *top = str_format("%s/%.*s", tree, (int)length, name);
    const bool in_tree = length > 0 && name[0] != '.' && (name[length] != '/' || file_exists(top));
    return in_tree ? "-p0" : "-p1";
}

typedef enum { APPLY, CHECK_REVERSED } Action;

static bool run_tool(const Patch *patch, const char *tree, Action action, Text *output,
                     int32_t *status, Error *err)
{
    List argv = {0};
    if (patch->format == PATCH_CONTEXT)
        list_add_each(&argv, "patch", "--force", "--fuzz=0", "--input=" WORKING_COPY, NULL);
    else
        list_add_each(&argv, "git", "-c", "core.autocrlf=false", "-c", "apply.ignoreWhitespace=no",
                      "apply", "--verbose", "--whitespace=nowarn", WORKING_COPY, NULL);
    list_add(&argv, strip_option(patch, tree));
    if (action == CHECK_REVERSED)
        list_add_each(&argv, "--reverse", patch->format == PATCH_CONTEXT ? "--dry-run" : "--check",
                      NULL);
    Pairs env = source_environment();
    const Command command = {.argv = &argv, .env = &env, .folder = tree};
    return process_run(&command, output, status, err);
}

static bool add_to_log(const char *log, const Patch *patch, const Text *output, Error *err)
{
    FILE *file = fopen(log, "a");
    if (file != NULL)
        fprintf(file, "== %s\n%s", patch->name, text_string(output));
    return (file != NULL && fclose(file) == 0) || FAIL_ERRNO(err, "could not write \"%s\"", log);
}

static void explain_misfit(const Patch *patch, const char *tree, const char *output,
                           const char *log, Error *err)
{
    static const char failed_at[] = "error: patch failed: ";
    int32_t status = 0;
    const bool applied = run_tool(patch, tree, CHECK_REVERSED, NULL, &status, err) && status == 0;
    const char *place = find_line(output, failed_at);
    const char *first_error = find_line(output, "error: ");
    place = place != NULL ? place + strlen(failed_at) : "";
    error_set(err, ERROR_INPUT, "%s does not apply%s%.*s", patch->name, *place ? " at " : "",
              (int)strcspn(place, "\n"), place);
    char *evidence = str_trimmed(first_error != NULL ? first_error : output);
    error_detail(err, "%s", evidence);
    error_hint(err, "%s The log is %s",
               applied ? "That change is already there: choose an earlier ref."
                       : "Choose the ref that it was written for, and give a series in order.",
               log);
}

/* git prints "Checking patch [OLD => ]NEW...", and patch "patching file NEW". */
static void add_changed(const Patch *patch, const char *output, List *changed)
{
    const bool by_git = patch->format != PATCH_CONTEXT;
    const char *start = by_git ? "Checking patch " : "patching file ";
    List lines = {0};
    list_add_split(&lines, output, "\n");
    for (size_t i = 0; i < lines.count; i++) {
        if (!str_starts_with(lines.items[i], start))
            continue;
        char *path = lines.items[i] + strlen(start);
        if (by_git && str_ends_with(path, "..."))
            path[strlen(path) - strlen("...")] = '\0';
        if (strstr(path, " => ") != NULL)
            path = strstr(path, " => ") + strlen(" => ");
        if (!list_has(changed, path))
            list_add(changed, path);
    }
}

bool patch_apply(const Patch *patch, const char *tree, const char *log, List *changed, Error *err)
{
    if (patch->format == PATCH_COVER_LETTER)
        return true;
    Text output = {0};
    int32_t status = 0;
    char *copy = path_join(tree, WORKING_COPY);
    const bool ran = file_write_string(copy, patch->text, err) &&
                     run_tool(patch, tree, APPLY, &output, &status, err) &&
                     add_to_log(log, patch, &output, err);
    if (ran && status != 0)
        explain_misfit(patch, tree, text_string(&output), log, err);
    add_changed(patch, text_string(&output), changed);
    unlink(copy);
    return ran && status == 0;
}
