#include "builds/source_compile.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/progress.h"
#include "builds/source_git.h"

/* -g1 and frame pointers give perf names and stacks, for a fraction of -g's time and space. */
#define DEFAULT_CFLAGS "-O2 -g1 -fno-omit-frame-pointer"
#define TOOLS_HINT "`make deps SRC=...` installs what compiling PostgreSQL needs."
#define ERROR_LINES 12

/* Splits as a shell would, so that --configure "CC='ccache gcc'" gives one word. */
static bool add_words(List *words, const char *text, Error *err)
{
    Text word = {0};
    char quote = '\0';
    for (const char *at = text; *at != '\0'; at++) {
        if (*at == '\\' && quote != '\'' && at[1] != '\0')
            text_add_char(&word, *++at);
        else if (*at == quote)
            quote = '\0';
        else if (quote == '\0' && (*at == '\'' || *at == '"'))
            quote = *at;
        else if (quote != '\0' || !isspace((unsigned char)*at))
            text_add_char(&word, *at);
        else if (word.length > 0)
            list_add_owned(words, text_take(&word));
    }
    if (word.length > 0)
        list_add(words, text_string(&word));
    text_free(&word);
    return quote == '\0' ||
           FAIL(err, ERROR_INPUT, "a quote is not closed in --configure \"%s\"", text);
}

static bool is_on_path(const char *name)
{
    char *program = path_find_program(name);
    const bool found = program != NULL;
    free(program);
    return found;
}

static const char *default_compiler(void)
{
    const char *chosen = getenv("CC");
    if (chosen != NULL && chosen[0] != '\0')
        return chosen;
    return is_on_path("gcc") ? "gcc" : "cc";
}

static bool take_in_answer(Compilation *compilation, const char *compiler, const char *question,
                           Error *err)
{
    List argv = {0};
    Text answer = {0};
    Pairs env = source_environment();
    list_add_split(&argv, compiler, " \t");
    list_add(&argv, question);
    const bool ok = process_check(&(Command){.argv = &argv, .env = &env}, &answer, err);
    if (!ok && err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "the C compiler \"%s\" does not work", compiler);
        error_hint(err, TOOLS_HINT);
    }
    compilation->digest = digest_string(compilation->digest, text_string(&answer));
    pairs_free(&env);
    text_free(&answer);
    list_free(&argv);
    return ok;
}

bool compilation_prepare(const SourceOptions *options, Compilation *compilation, Error *err)
{
    const SourceOptions chosen = options != NULL ? *options : (SourceOptions){0};
    *compilation = (Compilation){.digest = DIGEST_START};
    List *arguments = &compilation->arguments;
    /* Every other library, JIT and assertions are off unless asked for. Later arguments win. */
    list_add_each(arguments, "--without-readline", "--without-zlib", "--without-icu", NULL);
    list_add_owned(arguments, str_format("CC=%s", default_compiler()));
    list_add_owned(arguments,
                   str_format("CFLAGS=%s", chosen.cflags != NULL ? chosen.cflags : DEFAULT_CFLAGS));
    if (chosen.configure != NULL && !add_words(arguments, chosen.configure, err))
        return false;
    const char *compiler = "";
    for (size_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        if (str_starts_with(argument, "--prefix") || str_starts_with(argument, "--exec-prefix"))
            return FAIL_HINT(err, ERROR_INPUT,
                             "Builds go into the cache; PARTBENCH_CACHE moves it.",
                             "--configure cannot take %s", argument);
        if (str_starts_with(argument, "CC="))
            compiler = argument + strlen("CC=");
        compilation->digest = digest_string(compilation->digest, argument);
    }
    return take_in_answer(compilation, compiler, "--version", err) &&
           take_in_answer(compilation, compiler, "-dumpmachine", err);
}

/* A parallel make goes on printing after the error, so the end of the log may not show it. */
static void quote_first_error(const char *log, Error *err)
{
    static const char *const signs[] = {"error: ", "undefined reference", "Undefined symbols"};
    Error ignored;
    Text text = {0};
    const char *first = NULL;
    const bool readable = file_read(log, 256 * MEGABYTE, &text, &ignored);
    for (size_t i = 0; readable && i < COUNT_OF(signs); i++) {
        const char *at = strstr(text_string(&text), signs[i]);
        if (at != NULL && (first == NULL || at < first))
            first = at;
    }
    if (first != NULL) {
        while (first > text.data && first[-1] != '\n')
            first--;
        const char *end = first;
        for (int32_t lines = 0; lines < ERROR_LINES && *end != '\0' && end[1] != '\0'; lines++)
            end += 1 + strcspn(end + 1, "\n");
        error_detail(err, "%.*s", (int)(end - first), first);
    }
    text_free(&text);
}

/* Empties `argv`, for the next step. */
static bool run_step(List *argv, const char *tree, const char *log, const char *failure,
                     const char *cure, Error *err)
{
    Pairs env = source_environment();
    const Command command = {
        .argv = argv, .env = &env, .without_pg_env = true, .folder = tree, .log = log};
    const bool ok = process_check(&command, NULL, err);
    if (!ok && err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "%s", failure);
        quote_first_error(log, err);
        error_hint(err, "%sThe log is %s", cure, log);
    }
    pairs_free(&env);
    list_free(argv);
    return ok;
}

bool compilation_run(const Compilation *compilation, const char *name, const char *tree,
                     const char *prefix, const char *log, Error *err)
{
    const char *make = is_on_path("gmake") ? "gmake" : "make";
    List argv = {0};

    progress_step("configuring %s", name);
    list_add_each(&argv, "sh", "./configure", NULL);
    list_add_owned(&argv, str_format("--prefix=%s", prefix));
    list_add_all(&argv, &compilation->arguments);
    if (!run_step(&argv, tree, log, "could not configure", TOOLS_HINT " ", err))
        return false;

    progress_step("compiling %s, which takes a few minutes", name);
    const int64_t jobs = number_max(1, sysconf(_SC_NPROCESSORS_ONLN));
    list_add_each(&argv, make, "-s", "-j", number_int(jobs).text, NULL);
    if (!run_step(&argv, tree, log, "could not compile", "", err))
        return false;

    list_add_each(&argv, make, "-s", "install", NULL);
    return run_step(&argv, tree, log, "could not install", "", err);
}

void compilation_free(Compilation *compilation)
{
    list_free(&compilation->arguments);
}
