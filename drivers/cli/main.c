#include <stdio.h>
#include <string.h>

#include "base/assets.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "cli/commands.h"
#include "server/uri.h"

static const struct {
    const OptionTable *options;
    ExitStatus (*run)(const Choices *choices);
    const char *summary;
} commands[] = {
    {&run_options, command_run, "measure a matrix on one or more builds"},
    {&report_options, command_report, "tables, plots and a page from saved runs"},
    {&diff_options, command_diff, "what differs between two runs"},
    {&load_options, command_load, "one plain run against a running server, as pgbench does"},
    {&cache_options, command_cache, "list or clear the cache of builds and tables"},
};

static ExitStatus print_version(void)
{
    Text output = {0};
    text_add(&output, "partbench " PARTBENCH_VERSION "\n");
    return exit_with_output(&output, EXIT_DONE);
}

static Text general_help(void)
{
    Text help = {0};
    text_add(&help, "partbench benchmarks PostgreSQL's partitioned tables, and compares builds.\n\n"
                    "Usage: partbench COMMAND [OPTION]...\n\n");
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        text_addf(&help, "  %-8s%s\n", commands[i].options->command, commands[i].summary);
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
        free(clean);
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
        option_help(commands[command].options, &help);
        status = exit_with_output(&help, EXIT_DONE);
    } else if (choices.wants_version) {
        status = print_version();
    } else if (parsed && assets_locate(argv0, &err)) {
        status = commands[command].run(&choices);
    } else {
        status = exit_with_error(&err, EXIT_BAD_INPUT);
    }
    choices_free(&choices);
    return status;
}

static ExitStatus without_command(const char *word)
{
    if (str_equal(word, "--version") || str_equal(word, "-V"))
        return print_version();
    Text help = general_help();
    if (str_equal(word, "--help") || str_equal(word, "-h") || str_equal(word, "-?") ||
        str_equal(word, "help"))
        return exit_with_output(&help, EXIT_DONE);
    if (word[0] != '\0')
        fprintf(stderr, "partbench: error: unknown command \"%.60s\"\n\n", word);
    fputs(text_string(&help), stderr);
    text_free(&help);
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
    size_t command = 0;
    while (command < COUNT_OF(commands) && !str_equal(commands[command].options->command, word))
        command++;
    const ExitStatus status = command < COUNT_OF(commands) ? dispatch(command, &arguments, argv[0])
                                                           : without_command(word);
    list_free(&arguments);
    return (int)status;
}
