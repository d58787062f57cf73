#include "builds/change.h"

#include <string.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/cpus.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/tree.h"
#include "builds/build_install.h"
#include "builds/gcov.h"
#include "builds/kept_source.h"
#include "builds/layouts.h"
#include "builds/relink.h"
#include "builds/source_git.h"
#include "builds/unbuilt.h"

#define KIND "traced"
#define RUNTIME "scripts/trace_runtime.c"
/* Each takes up to a second to compile, and is read again after each workload. */
#define MOST_FILES 40

typedef struct TracedFile {
    CompileCommand compile;
    char *diff;
} TracedFile;

static char *diff_of(const char *old, const char *new, Error *err)
{
    List argv = {0};
    Text output = {0};
    int32_t status = 0;
    const Pairs env = source_environment();
    /* Lines that were only indented anew do what they did. */
    list_add_each(&argv, "diff", "-a", "-b", "-U0", file_exists(old) ? old : "/dev/null", new,
                  NULL);
    const bool ok = process_run(&(Command){.argv = &argv, .env = &env}, &output, &status, err) &&
                    (status <= 1 || FAIL(err, ERROR_SYSTEM, "diff failed on \"%s\"", new));
    return ok ? text_take(&output) : NULL;
}

/* NULL if it can be traced. */
static const char *obstacle(const char *entry, const char *path, CompileCommand *compile)
{
    if (!str_ends_with(path, ".c") && !str_ends_with(path, ".h"))
        return "not C";
    if (!file_exists(kept_source_path(entry, path)))
        return "removed";
    if (str_ends_with(path, ".h"))
        return "a header";
    if (!file_is_folder(path_join(entry, LAYOUTS_KEPT_FOLDER)))
        return "the server cannot be linked again";
    return kept_source_find_command(entry, path, compile) ? NULL
                                                          : "no object of the server's own program";
}

static int compare_sizes(const void *a, const void *b)
{
    const TracedFile *left = a;
    const TracedFile *right = b;
    const size_t sizes[] = {strlen(strstr(left->diff, "\n@@")),
                            strlen(strstr(right->diff, "\n@@"))};
    return sizes[0] != sizes[1] ? (sizes[0] < sizes[1]) - (sizes[0] > sizes[1])
                                : strcmp(left->compile.file, right->compile.file);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const TracedFile *)a)->compile.file, ((const TracedFile *)b)->compile.file);
}

static bool choose_files(Change *change, const char *entry, const char *baseline, Error *err)
{
    List paths = {0};
    if (!kept_source_compare(entry, baseline, &paths, err))
        return false;
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        TracedFile file = {0};
        if (unbuilt_is_never_built(path))
            continue;
        const char *reason = obstacle(entry, path, &file.compile);
        if (reason != NULL) {
            pairs_set(&change->untraced, path, reason);
            continue;
        }
        file.diff = diff_of(kept_source_path(baseline, path), kept_source_path(entry, path), err);
        if (file.diff == NULL)
            return false;
        if (strstr(file.diff, "\n@@") != NULL)
            *MEM_PUSH(change->files, change->file_count) = file;
    }
    if (change->file_count > MOST_FILES) {
        qsort(change->files, change->file_count, sizeof *change->files, compare_sizes);
        for (size_t i = MOST_FILES; i < change->file_count; i++)
            pairs_set(&change->untraced, change->files[i].compile.file,
                      str_format("not among the %d files that changed most", MOST_FILES));
        change->file_count = MOST_FILES;
        qsort(change->files, change->file_count, sizeof *change->files, compare_paths);
    }
    return true;
}

/* Only the gcov that came with a compiler reads its files. */
static bool find_gcov(Change *change, Error *err)
{
    const char *compiler = change->files[0].compile.command.items[0];
    List argv = {0};
    Text version = {0};
    Text program = {0};
    list_add_each(&argv, compiler, "--version", NULL);
    if (!source_run_in("/", &argv, &version, err))
        return false;
    if (strstr(text_string(&version), "clang") != NULL) {
        str_assign(&argv.items[1], "-print-prog-name=llvm-cov");
        if (!source_run_in("/", &argv, &program, err))
            return false;
        list_add_each(&change->gcov, str_trimmed(text_string(&program)), "gcov", NULL);
    } else {
        const char *name = path_name(compiler);
        list_add(&change->gcov,
                 str_format("%.*s%s", (int)(name - compiler), compiler,
                            strstr(name, "gcc") ? str_replaced(name, "gcc", "gcov") : "gcov"));
    }
    const char *gcov = change->gcov.items[0];
    return (strchr(gcov, '/') != NULL ? file_is_program(gcov) : path_find_program(gcov) != NULL) ||
           FAIL(err, ERROR_INPUT, "%s is not installed", path_name(gcov));
}

/* A task for each of a change's files, each with a place for its failure. */
typedef struct {
    const Change *change;
    const char *folder;
    Error *failures;
    GcovLines *lines;
} Tasks;

static bool run_tasks(Tasks *tasks, ParallelTask *task, Error *err)
{
    const size_t count = tasks->change->file_count;
    tasks->failures = mem_alloc(count, sizeof *tasks->failures);
    parallel_run(count, cpus_usable(), task, tasks);
    for (size_t i = 0; i < count; i++) {
        if (tasks->failures[i].kind != ERROR_NONE) {
            *err = tasks->failures[i];
            return false;
        }
    }
    return true;
}

static char *numbered(const char *folder, size_t index, const char *ending)
{
    return str_format("%s/%zu.%s", folder, index, ending);
}

/* Without optimisation, each line keeps a count of its own. */
static void compile_one(void *context, size_t index)
{
    const Tasks *tasks = context;
    const CompileCommand *compile = &tasks->change->files[index].compile;
    List argv = {0};
    list_add_all(&argv, &compile->command);
    list_add_each(&argv, "-O0", "-w", "--coverage", "-o", numbered(tasks->folder, index, "o"),
                  NULL);
    if (!source_run_in(compile->folder, &argv, NULL, &tasks->failures[index]))
        error_context(&tasks->failures[index], "could not compile %s with --coverage",
                      compile->file);
}

static bool link_traced(const Change *change, const Build *build, Error *err)
{
    const char *folder = cache_folder(change->entry);
    char *prefix = path_join(folder, INSTALL_FOLDER);
    Pairs replacements = {0};
    List more = {0};
    for (size_t i = 0; i < change->file_count; i++)
        pairs_set(&replacements, change->files[i].compile.object, numbered(folder, i, "o"));
    List compile = {0};
    char *runtime = path_join(folder, "runtime.o");
    list_add_each(&compile, change->files[0].compile.command.items[0], "-fPIC", "-w", "-c",
                  assets_path(RUNTIME), "-o", runtime, NULL);
    list_add_each(&more, runtime, "--coverage", "-pthread", NULL);
    progress_step("compiling the changed files of %s, to see which lines run", build->source);
    return run_tasks(&(Tasks){.change = change, .folder = folder}, compile_one, err) &&
           source_run_in(folder, &compile, NULL, err) &&
           tree_share(path_folder(build->bindir), prefix, err) &&
           relink_with(path_join(cache_folder(build->entry), LAYOUTS_KEPT_FOLDER), &replacements,
                       &more, path_join(prefix, "bin/" CHANGE_PROGRAM), err);
}

/* gcov wants a file's counts beside the compiler's notes on it. Without counts, all are 0. */
static void read_one(void *context, size_t index)
{
    const Tasks *tasks = context;
    const CompileCommand *compile = &tasks->change->files[index].compile;
    Error *failure = &tasks->failures[index];
    char *notes = numbered(tasks->folder, index, "gcno");
    if (!file_exists(notes)) {
        if (!file_exists(numbered(tasks->folder, index, "gcda")))
            return;
        if (symlink(numbered(cache_folder(tasks->change->entry), index, "gcno"), notes) != 0) {
            error_set_errno(failure, "could not create \"%s\"", notes);
            return;
        }
    }
    List argv = {0};
    Text output = {0};
    list_add_all(&argv, &tasks->change->gcov);
    list_add_each(&argv, "-t", "-b", notes, NULL);
    if (source_run_in(compile->folder, &argv, &output, failure))
        tasks->lines[index] = gcov_parse(text_string(&output), compile->source);
}

/* For each of the files, or NULL. */
static GcovLines *read_lines(const Change *change, const char *folder, Error *err)
{
    Tasks tasks = {change, folder, .lines = mem_alloc(change->file_count, sizeof(GcovLines))};
    return run_tasks(&tasks, read_one, err) ? tasks.lines : NULL;
}

static bool find_lines(Change *change, Error *err)
{
    GcovLines *all = read_lines(change, cache_folder(change->entry), err);
    for (size_t i = 0; all != NULL && i < change->file_count; i++) {
        const char *file = change->files[i].compile.file;
        const int32_t unmarked = gcov_mark_changes(&all[i], change->files[i].diff);
        if (unmarked > 0)
            pairs_set(&change->untraced, file,
                      str_format("%d line%s with no code of %s own, such as macros", unmarked,
                                 unmarked == 1 ? "" : "s", unmarked == 1 ? "its" : "their"));
        for (const GcovLine *line = all[i].items; line < all[i].items + all[i].count; line++) {
            if (line->changed)
                *MEM_PUSH(change->lines, change->line_count) =
                    (ChangedLine){file, line->number, line->function, line->text};
        }
    }
    return all != NULL;
}

/* A server looks for its files beside itself, so the entry has links to all that was installed. */
static bool trace(Change *change, Build *build, const Build *baseline, Error *err)
{
    uint64_t key = digest_string(digest_string(DIGEST_START, build->bindir), build->fingerprint);
    key = digest_string(key, baseline->fingerprint);
    if (!find_gcov(change, err) || !digest_file(&key, assets_path(RUNTIME), err))
        return false;
    change->entry = build->traced_entry = cache_acquire(KIND, digest_label(key).text, err);
    return change->entry != NULL &&
           (cache_is_ready(change->entry) || link_traced(change, build, err)) &&
           install_move_to(build, change->entry, str_format("%s, traced", build->source), err) &&
           find_lines(change, err);
}

bool change_add(Build *build, const Build *baseline, Error *err)
{
    if (build->source[0] == '\0' || baseline->source[0] == '\0')
        return true;
    Change *change = mem_alloc(1, sizeof *change);
    if (!choose_files(change, cache_folder(build->entry), cache_folder(baseline->entry), err))
        return false;
    Error failure;
    if (change->file_count > 0 && !trace(change, build, baseline, &failure)) {
        if (!interrupt_pending())
            progress_note("the changed lines of %s cannot be traced: %s%s%s", build->source,
                          failure.message, failure.detail[0] != '\0' ? "\n" : "", failure.detail);
        for (size_t i = 0; i < change->file_count; i++)
            pairs_set(&change->untraced, change->files[i].compile.file,
                      failure.kind == ERROR_INPUT ? failure.message
                                                  : "compiling with --coverage failed");
    }
    if (change->file_count > 0 || change->untraced.count > 0)
        build->change = change;
    return interrupt_check(err);
}

bool change_read_counts(const Change *change, const char *folder, int64_t *counts, Error *err)
{
    const GcovLines *all = read_lines(change, folder, err);
    size_t next = 0;
    for (size_t i = 0; all != NULL && i < change->file_count; i++) {
        size_t at = 0;
        for (; next < change->line_count &&
               str_equal(change->lines[next].file, change->files[i].compile.file);
             next++) {
            while (at < all[i].count && all[i].items[at].number < change->lines[next].number)
                at++;
            if (at < all[i].count && all[i].items[at].number == change->lines[next].number)
                counts[next] += all[i].items[at].count;
        }
    }
    return all != NULL;
}
