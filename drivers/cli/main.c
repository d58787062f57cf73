#include <stdio.h>
#include <string.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/version.h"
#include "cli/commands.h"
#include "cli/completion.h"
#include "cli/option_text.h"
#include "server/uri.h"

static const struct {
    const OptionTable *options;
    ExitStatus (*run)(const Choices *choices);
} commands[] = {
    {&run_options, command_run},         {&review_options, command_review},
    {&report_options, command_report},   {&diff_options, command_diff},
    {&summary_options, command_summary}, {&bisect_options, command_bisect},
    {&shards_options, command_shards},   {&load_options, command_load},
    {&cache_options, command_cache},
};

/* COUNT_OF(commands) for a word that names none. */
static size_t find_command(const char *word)
{
    size_t command = 0;
    while (command < COUNT_OF(commands) && !str_equal(commands[command].options->command, word))
        command++;
    return command;
}

static ExitStatus print_version(void)
{
    Text output = {0};
    text_addf(&output, "partbench %s", version_number());
    if (version_commit()[0] != '\0')
        text_addf(&output, " (commit %s)", version_commit());
    text_add_char(&output, '\n');
    return exit_with_output(&output, EXIT_DONE);
}

static Text general_help(void)
{
    Text help = {0};
    text_add(&help, "partbench benchmarks PostgreSQL's partitioned tables, and compares builds.\n\n"
                    "Usage: partbench COMMAND [OPTION]...\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        text_addf(&help, "  %-9s%s\n", commands[i].options->command, commands[i].options->summary);
    text_add(&help, "\nFor example:\n"
                    "  partbench run --parts 0,100,10k\n"
                    "  partbench run --build master=release:17 --build patched=~/pg/install\n\n"
                    "`partbench COMMAND --help` lists a command's options.\n");
    return help;
}

/* Other users can read our command line, so a URI's password is wiped from it at once. */
static void hide_passwords(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        char *clean = uri_without_password(argv[i]);
        const size_t room = strlen(argv[i]);
        if (strlen(clean) < room) {
            memset(argv[i], 0, room);
            memcpy(argv[i], clean, strlen(clean) + 1);
        }
    }
}

static ExitStatus dispatch(size_t command, const List *arguments, const char *argv0)
{
    Choices choices = {0};
    Error err;
    ExitStatus status = EXIT_DONE;
    const bool parsed = option_parse(commands[command].options, arguments, &choices, &err);
    if (choices.wants_help) {
        Text help = {0};
        option_text_help(commands[command].options, &help);
        status = exit_with_output(&help, EXIT_DONE);
    } else if (choices.wants_version) {
        status = print_version();
    } else if (parsed && choices_check_repeats(&choices, &err) && assets_locate(argv0, &err)) {
        status = commands[command].run(&choices);
    } else {
        status = exit_with_error(&err, EXIT_BAD_INPUT);
    }
    return status;
}

/* `partbench complete [COMMAND [OPTION]]`, for scripts/shell/completion.bash. */
static ExitStatus complete(const List *arguments, const char *argv0)
{
    const size_t command = find_command(arguments->count > 0 ? arguments->items[0] : "");
    List words = {0};
    Error err;
    if (!assets_locate(argv0, &err))
        return exit_with_error(&err, EXIT_BAD_INPUT);
    if (arguments->count == 0) {
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            list_add(&words, commands[i].options->command);
        list_add_each(&words, "--help", "--version", NULL);
    } else if (command < COUNT_OF(commands)) {
        words = completion_words(commands[command].options, arguments->items[1]);
    }
    Text output = {0};
    for (size_t i = 0; i < words.count; i++)
        text_addf(&output, "%s\n", words.items[i]);
    return exit_with_output(&output, EXIT_DONE);
}

/* `partbench describe FILE...`, for `make docs`. */
static ExitStatus describe(const List *files)
{
    const OptionTable *tables[COUNT_OF(commands) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        tables[i] = commands[i].options;
    Error err;
    for (size_t i = 0; i < files->count; i++) {
        const char *old = file_read_text(files->items[i], MEGABYTE, &err);
        Text fresh = {0};
        if (old == NULL || !option_text_refresh(tables, old, &fresh, &err) ||
            !(str_equal(old, text_string(&fresh)) ||
              file_write_string(files->items[i], text_string(&fresh), &err)))
            return exit_with_error(&err, EXIT_BAD_INPUT);
    }
    return EXIT_DONE;
}

static ExitStatus without_command(const char *word, const List *arguments, const char *argv0)
{
    if (str_equal(word, "complete"))
        return complete(arguments, argv0);
    if (str_equal(word, "describe"))
        return describe(arguments);
    if (str_equal(word, "--version") || str_equal(word, "-V"))
        return print_version();
    Text help = general_help();
    if (str_equal(word, "--help") || str_equal(word, "-h") || str_equal(word, "-?") ||
        str_equal(word, "help"))
        return exit_with_output(&help, EXIT_DONE);
    if (word[0] != '\0')
        fprintf(stderr, "partbench: error: unknown command \"%.60s\"\n\n", word);
    fputs(text_string(&help), stderr);
    return EXIT_BAD_INPUT;
}

int main(int argc, char **argv)
{
    interrupt_install();
    List arguments = {0};
    for (int i = 2; i < argc; i++)
        list_add(&arguments, argv[i]);
    hide_passwords(argc, argv);

    const char *word = argc > 1 ? argv[1] : "";
    if (str_equal(word, "help") && argc > 2) {
        word = argv[2];
        list_add(&arguments, "--help");
    }
    const size_t command = find_command(word);
    const ExitStatus status = command < COUNT_OF(commands)
                                  ? dispatch(command, &arguments, argv[0])
                                  : without_command(word, &arguments, argv[0]);
    return (int)status;
}
