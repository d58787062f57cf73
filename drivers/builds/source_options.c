#include "builds/source_options.h"

#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "builds/shell_words.h"
#include "builds/source_git.h"

/* -g1 and frame pointers give perf names and stacks, for a fraction of -g's time and space. */
#define PROFILING_CFLAGS "-g1 -fno-omit-frame-pointer"
#define C17 201710

static char *default_compiler(void)
{
    const char *chosen = getenv("CC");
    if (chosen != NULL && chosen[0] != '\0')
        return str_copy(chosen);
    char *gcc = path_find_program("gcc");
    return str_copy(gcc != NULL ? "gcc" : "cc");
}

static bool ask(const char *compiler, const char *question, Text *answer, Error *err)
{
    List argv = {0};
    Pairs env = source_environment();
    list_add_split(&argv, compiler, " \t");
    list_add_split(&argv, question, " ");
    const bool ok = process_check(&(Command){.argv = &argv, .env = &env}, answer, err);
    if (!ok && err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "the C compiler \"%s\" does not work", compiler);
        error_hint(err, SOURCE_TOOLS_HINT);
    }
    return ok;
}

/* The flags: `chosen`, and what a compiler with these predefined macros needs. */
static char *complete_flags(const char *chosen, const char *macros)
{
    static const char standard[] = "#define __STDC_VERSION__ ";
    const char *version = strstr(macros, standard);
    Text flags = {0};
    text_add(&flags, chosen);
    /* Commits from before late November 2024 are not valid C23, which is GCC 15's default. */
    if (version != NULL && strtol(version + strlen(standard), NULL, 10) > C17 &&
        strstr(chosen, "-std=") == NULL)
        text_add(&flags, " -std=gnu17");
    /* valgrind 3.19 gives up on clang's DWARF 5. This flag turns no debug information on. */
    if (strstr(macros, "#define __clang__ ") != NULL &&
        strstr(macros, "#define __linux__ ") != NULL)
        text_add(&flags, " -fdebug-default-version=4");
    /*
     * For layouts. On ARM and POWER a file's variables are reached from one anchor, so a section
     * for each would change the code.
     */
    if (strstr(macros, "#define __ELF__ ") != NULL) {
        text_add(&flags, " -ffunction-sections");
        if (strstr(macros, "#define __x86_64__ ") != NULL)
            text_add(&flags, " -fdata-sections");
    }
    return text_take(&flags);
}

static const char *last_value(const List *words, const char *start)
{
    for (size_t i = words->count; i > 0; i--) {
        if (str_starts_with(words->items[i - 1], start))
            return words->items[i - 1] + strlen(start);
    }
    return NULL;
}

static const char *chosen_flags(const List *words, const char *start, const char *cflags)
{
    if (last_value(words, start) != NULL)
        return last_value(words, start);
    if (cflags != NULL)
        return cflags;
    const bool level_given =
        last_value(words, "-Dbuildtype=") != NULL || last_value(words, "-Doptimization=") != NULL;
    return level_given ? PROFILING_CFLAGS : "-O2 " PROFILING_CFLAGS;
}

static bool add_arguments(Compilation *compilation, const List *words, const char *cflags,
                          const char *macros, Error *err)
{
    List *arguments = &compilation->arguments;
    const bool meson = compilation->system == BUILD_SYSTEM_MESON;
    const char *flags_start = meson ? "-Dc_args=" : "CFLAGS=";
    /* Every other library, JIT and assertions are off unless asked for. Later arguments win. */
    if (meson)
        list_add_each(arguments, "-Dbuildtype=plain", "-Dauto_features=disabled", "-Dlibdir=lib",
                      NULL);
    else
        list_add_each(arguments, "--without-readline", "--without-zlib", "--without-icu", NULL);
    char *flags = complete_flags(chosen_flags(words, flags_start, cflags), macros);
    list_add_owned(arguments, str_format("%s%s", flags_start, flags));
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (str_starts_with(word, "--prefix") || str_starts_with(word, "--exec-prefix") ||
            str_starts_with(word, "-Dprefix"))
            return FAIL_HINT(err, ERROR_INPUT,
                             "Builds go into the cache; PARTBENCH_CACHE moves it.",
                             "--configure cannot take %s", word);
        if (!str_starts_with(word, "CC=") && !str_starts_with(word, flags_start))
            list_add(arguments, word);
    }
    return true;
}

bool compilation_prepare(const SourceOptions *options, bool has_configure, Compilation *compilation,
                         Error *err)
{
    const SourceOptions chosen = options != NULL ? *options : (SourceOptions){0};
    List words = {0};
    Text identity = {0};
    Text macros = {0};
    bool ok =
        chosen.configure == NULL || shell_words_add(&words, chosen.configure) ||
        FAIL(err, ERROR_INPUT, "a quote is not closed in --configure \"%s\"", chosen.configure);
    const char *compiler = last_value(&words, "CC=");
    *compilation = (Compilation){
        .system = has_configure && last_value(&words, "-D") == NULL ? BUILD_SYSTEM_MAKE
                                                                    : BUILD_SYSTEM_MESON,
        .compiler = compiler != NULL ? str_copy(compiler) : default_compiler(),
    };
    ok = ok && ask(compilation->compiler, "--version", &identity, err) &&
         ask(compilation->compiler, "-dumpmachine", &identity, err) &&
         ask(compilation->compiler, "-dM -E -x c /dev/null", &macros, err) &&
         add_arguments(compilation, &words, chosen.cflags, text_string(&macros), err);
    compilation->compiler_digest =
        digest_string(digest_string(DIGEST_START, compilation->compiler), text_string(&identity));
    compilation->digest = compilation->compiler_digest;
    for (size_t i = 0; i < compilation->arguments.count; i++)
        compilation->digest = digest_string(compilation->digest, compilation->arguments.items[i]);
    return ok;
}
