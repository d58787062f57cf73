#include "cli/option.h"

#include <getopt.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "server/uri.h"

#define LONGEST_NAME 40

void choices_add(Choices *choices, const Option *option, const char *value)
{
    *MEM_PUSH(choices->items, choices->count) = (Choice){option, str_copy(value), false};
}

void choices_add_named(Choices *choices, const OptionTable *table, const char *name,
                       const char *value)
{
    Error ignored;
    choices_add(choices, option_find(table, name, &ignored), value);
}

bool choices_check_no_operands(const Choices *choices, Error *err)
{
    return choices->operands.count == 0 ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Give a list as one argument, as in --parts 0,100, and each build its own "
                     "--build.",
                     "\"%s\" belongs to no option",
                     uri_without_password(choices->operands.items[0]));
}

const char *choices_value(const Choices *choices, const char *name)
{
    for (size_t i = choices->count; i-- > 0;) {
        if (str_equal(choices->items[i].option->name, name))
            return choices->items[i].value;
    }
    return NULL;
}

bool choices_have_any(const Choices *choices, const char *names)
{
    for (size_t i = 0; i < choices->count; i++) {
        if (option_is_one_of(choices->items[i].option, names))
            return true;
    }
    return false;
}

bool choices_check_repeats(const Choices *choices, Error *err)
{
    for (size_t i = 0; i < choices->count; i++) {
        const Option *option = choices->items[i].option;
        if (option->kind != OPTION_TEXT || (option->traits & TRAIT_LAST_WINS) ||
            str_equal(choices->items[i].value, choices_value(choices, option->name)))
            continue;
        error_set(err, ERROR_INPUT, "--%s is given twice, and a run takes only one", option->name);
        error_hint(err, "Write --%s %s once.", option->name, option->value_name);
        return false;
    }
    return true;
}

char *choice_flag(const Choice *choice)
{
    return choice->by_letter ? str_format("-%c", choice->option->letter)
                             : str_format("--%s", choice->option->name);
}

void choice_add_arguments(const Choice *choice, List *arguments)
{
    list_add(arguments, choice_flag(choice));
    if (choice->option->kind != OPTION_FLAG)
        list_add(arguments, choice->value);
}

bool option_is_one_of(const Option *option, const char *names)
{
    const size_t length = strlen(option->name);
    for (const char *at = names; (at = strstr(at, option->name)) != NULL; at++) {
        if ((at == names || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    }
    return false;
}

static const Option *find_own(const OptionTable *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->options[i].kind != OPTION_HEADING && str_equal(table->options[i].name, name))
            return &table->options[i];
    }
    return NULL;
}

void choices_split(const Choices *choices, const OptionTable *table, Choices *own, Choices *parents)
{
    for (size_t i = 0; i < choices->count; i++) {
        Choices *side = find_own(table, choices->items[i].option->name) != NULL ? own : parents;
        *MEM_PUSH(side->items, side->count) = choices->items[i];
    }
}

const Option *option_at(const OptionTable *table, size_t index)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->options[i].kind != OPTION_HEADING && index-- == 0)
            return &table->options[i];
    }
    for (size_t i = 0; table->parent != NULL && i < table->parent->count; i++) {
        const Option *option = &table->parent->options[i];
        if (option->kind != OPTION_HEADING && find_own(table, option->name) == NULL &&
            (table->taken != NULL ? option_is_one_of(option, table->taken)
                                  : !option_is_one_of(option, table->refused)) &&
            index-- == 0)
            return option;
    }
    return NULL;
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
    const Option *option;
    for (size_t i = 0; (option = option_at(table, i)) != NULL; i++) {
        if (str_equal(option->name, name))
            return option;
        const bool abbreviates = strlen(name) > 3 && strncmp(name, option->name, 4) == 0;
        const int64_t apart = number_min(distance(name, option->name), abbreviates ? 2 : 3);
        if (apart < least) {
            least = apart;
            nearest = option;
        }
    }
    if (table->parent != NULL && find_own(table->parent, name) != NULL) {
        error_set(err, ERROR_INPUT, "--%s does not go with %s", name, table->command);
        return NULL;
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
    const Option *option;
    for (size_t i = 0; (option = option_at(table, i)) != NULL && option->letter != letter; i++)
        continue;
    return option;
}

/* Gives getopt_long()'s table, and adds its string of letters to `letters`. */
static struct option *getopt_table(const OptionTable *table, Text *letters)
{
    text_add(letters, "-:"); /* operands come in their place, and it prints nothing */
    const size_t inherited = table->parent != NULL ? table->parent->count : 0;
    struct option *names = mem_alloc(table->count + inherited + 1, sizeof *names);
    const Option *option;
    for (size_t i = 0; (option = option_at(table, i)) != NULL; i++) {
        const int value = option->kind == OPTION_FLAG ? no_argument : required_argument;
        names[i] = (struct option){.name = option->name, .has_arg = value};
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
        return option_find(table, name, err);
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
    const bool is_flag = option->kind == OPTION_FLAG;
    *MEM_PUSH(choices->items, choices->count) =
        (Choice){option, str_copy(is_flag || refused ? "" : optarg), words[0][1] != '-'};
    if (is_flag)
        return !refused || FAIL(err, ERROR_INPUT, "--%s takes no value", option->name);
    /* A forgotten value must not swallow the next option, but configure's arguments are fine. */
    if (refused || (optarg == words[1] && str_starts_with(optarg, "--") &&
                    option_find(table, optarg + 2, err) != NULL)) {
        error_set(err, ERROR_INPUT, "--%s needs a value", option->name);
        error_hint(err, "Write --%s %s.", option->name, option->value_name);
        return false;
    }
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
    return ok;
}
