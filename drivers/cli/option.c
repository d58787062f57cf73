#include "cli/option.h"

#include <getopt.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"

#define HELP_COLUMN 30
#define LONGEST_NAME 40

void choices_add(Choices *choices, const Option *option, const char *value)
{
    *MEM_PUSH(choices->items, choices->count) = (Choice){option, str_copy(value)};
}

const char *choices_value(const Choices *choices, const char *name)
{
    for (size_t i = choices->count; i-- > 0;) {
        if (str_equal(choices->items[i].option->name, name))
            return choices->items[i].value;
    }
    return NULL;
}

void choices_free(Choices *choices)
{
    for (size_t i = 0; i < choices->count; i++)
        free(choices->items[i].value);
    free(choices->items);
    list_free(&choices->operands);
    *choices = (Choices){0};
}

/* Levenshtein's distance. `known` is no longer than LONGEST_NAME. */
static int64_t distance(const char *typed, const char *known)
{
    const size_t length = strlen(known);
    int64_t row[LONGEST_NAME + 1];
    for (size_t j = 0; j <= length; j++)
        row[j] = (int64_t)j;
    for (; *typed != '\0'; typed++) {
        int64_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            const int64_t replaced = diagonal + (*typed != known[j - 1]);
            diagonal = row[j];
            row[j] = number_min(replaced, number_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

const Option *option_find(const OptionTable *table, const char *name, Error *err)
{
    const Option *nearest = NULL;
    int64_t least = 3;
    for (const Option *option = table->options; option < table->options + table->count; option++) {
        if (option->kind == OPTION_HEADING)
            continue;
        if (str_equal(option->name, name))
            return option;
        const bool abbreviates = strlen(name) > 3 && strncmp(name, option->name, 4) == 0;
        const int64_t apart = number_min(distance(name, option->name), abbreviates ? 2 : 3);
        if (apart < least) {
            least = apart;
            nearest = option;
        }
    }
    error_set(err, ERROR_INPUT, "unknown option \"--%.60s\"", name);
    if (nearest != NULL)
        error_hint(err, "Did you mean --%s?", nearest->name);
    else
        error_hint(err, "`partbench %s --help` lists the options.", table->command);
    return NULL;
}

static const Option *find_letter(const OptionTable *table, int letter)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->options[i].letter == letter)
            return &table->options[i];
    }
    return NULL;
}

/* Gives getopt_long()'s table, and adds its string of letters to `letters`. */
static struct option *getopt_table(const OptionTable *table, Text *letters)
{
    text_add(letters, "-:"); /* operands come in their place, and it prints nothing */
    struct option *names = mem_alloc(table->count + 1, sizeof *names);
    struct option *next = names;
    for (const Option *option = table->options; option < table->options + table->count; option++) {
        const int value = option->kind == OPTION_FLAG ? no_argument : required_argument;
        if (option->kind != OPTION_HEADING)
            *next++ = (struct option){.name = option->name, .has_arg = value};
        if (option->letter != '\0')
            text_addf(letters, "%c%s", option->letter, value == no_argument ? "" : ":");
    }
    return names;
}

/* A name is looked up again as it was typed, since getopt_long() would take an abbreviation. */
static const Option *find_typed(const OptionTable *table, const char *word, int letter, Error *err)
{
    if (word[1] == '-') {
        char *name = str_copy_bytes(word + 2, strcspn(word + 2, "="));
        const Option *option = option_find(table, name, err);
        free(name);
        return option;
    }
    error_set(err, ERROR_INPUT, "unknown option \"-%c\"", letter);
    error_hint(err, "`partbench %s --help` lists the options.", table->command);
    return find_letter(table, letter);
}

/* Adds the option that getopt_long() has just read from words[0], and answered with `code`. */
static bool take(const OptionTable *table, char **words, int code, Choices *choices, Error *err)
{
    const bool refused = code == '?' || code == ':';
    const Option *option = find_typed(table, words[0], refused ? optopt : code, err);
    if (option == NULL)
        return false;
    choices->has_letters = choices->has_letters || words[0][1] != '-';
    if (option->kind == OPTION_FLAG) {
        choices_add(choices, option, "");
        return !refused || FAIL(err, ERROR_INPUT, "--%s takes no value", option->name);
    }
    /* A forgotten value must not swallow the next option, but configure's arguments are fine. */
    if (refused || (optarg == words[1] && str_starts_with(optarg, "--") &&
                    option_find(table, optarg + 2, err) != NULL)) {
        error_set(err, ERROR_INPUT, "--%s needs a value", option->name);
        error_hint(err, "Write --%s %s.", option->name, option->value_name);
        return false;
    }
    choices_add(choices, option, optarg);
    return true;
}

bool option_parse(const OptionTable *table, const List *arguments, Choices *choices, Error *err)
{
    Text letters = {0};
    struct option *names = getopt_table(table, &letters);
    List argv = {0};
    list_add(&argv, table->command);
    list_add_all(&argv, arguments);
    bool ok = true;
    optind = 0; /* forgets any earlier scan */
    for (char **words = argv.items + 1; ok; words = argv.items + optind) {
        const int code = getopt_long((int)argv.count, argv.items, letters.data, names, NULL);
        if (code == -1)
            break;
        if (code == 1)
            list_add(&choices->operands, optarg);
        else if (str_equal(*words, "--help") || str_equal(*words, "-?") ||
                 (str_equal(*words, "-h") && find_letter(table, 'h') == NULL))
            choices->wants_help = true;
        else if (str_equal(*words, "--version") || str_equal(*words, "-V"))
            choices->wants_version = true;
        else
            ok = take(table, words, code, choices, err);
    }
    for (size_t i = (size_t)optind; ok && i < argv.count; i++) /* those after -- */
        list_add(&choices->operands, argv.items[i]);
    list_free(&argv);
    text_free(&letters);
    free(names);
    return ok;
}

void option_help(const OptionTable *table, Text *output)
{
    text_addf(output, "Usage: partbench %s %s\n", table->command, table->usage);
    for (const Option *option = table->options; option < table->options + table->count; option++) {
        if (option->kind == OPTION_HEADING) {
            text_addf(output, "\n%s:\n", option->help);
            continue;
        }
        const size_t start = output->length;
        text_add(output, "  ");
        if (option->letter != '\0')
            text_addf(output, "-%c, ", option->letter);
        text_addf(output, "--%s%s%s", option->name, option->value_name ? " " : "",
                  option->value_name ? option->value_name : "");
        const int32_t room = HELP_COLUMN - (int32_t)(output->length - start);
        text_addf(output, "%s%*s", room < 2 ? "\n" : "", room < 2 ? HELP_COLUMN : room, "");
        for (const char *at = option->help; *at != '\0'; at++)
            text_addf(output, "%c%*s", *at, *at == '\n' ? HELP_COLUMN : 0, "");
        text_add_char(output, '\n');
    }
}
