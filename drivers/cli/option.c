#include "cli/option.h"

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

static const Option *find_letter(const OptionTable *table, char letter)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->options[i].letter == letter)
            return &table->options[i];
    }
    return NULL;
}

typedef struct {
    const OptionTable *table;
    const List *arguments;
    size_t next;
    Choices *choices;
} Scan;

/* `attached` is a value in the same argument as the option, or NULL. */
static bool take(Scan *scan, const Option *option, const char *attached, Error *err)
{
    if (option->kind == OPTION_FLAG) {
        choices_add(scan->choices, option, "");
        return attached == NULL || FAIL(err, ERROR_INPUT, "--%s takes no value", option->name);
    }
    const char *value = attached;
    if (value == NULL && scan->next < scan->arguments->count)
        value = scan->arguments->items[scan->next++];
    /* A forgotten value must not swallow the next option, but configure's own arguments are fine.
     */
    Error ignored;
    if (value == NULL || (attached == NULL && str_starts_with(value, "--") &&
                          option_find(scan->table, value + 2, &ignored) != NULL)) {
        error_set(err, ERROR_INPUT, "--%s needs a value", option->name);
        error_hint(err, "Write --%s %s.", option->name, option->value_name);
        return false;
    }
    choices_add(scan->choices, option, value);
    return true;
}

static bool take_long(Scan *scan, const char *argument, Error *err)
{
    const size_t length = strcspn(argument, "=");
    char *name = str_copy_bytes(argument, length);
    const Option *option = option_find(scan->table, name, err);
    free(name);
    return option != NULL &&
           take(scan, option, argument[length] == '=' ? argument + length + 1 : NULL, err);
}

static bool take_letters(Scan *scan, const char *letters, Error *err)
{
    for (; *letters != '\0'; letters++) {
        const Option *option = find_letter(scan->table, *letters);
        if (option == NULL) {
            error_set(err, ERROR_INPUT, "unknown option \"-%c\"", *letters);
            error_hint(err, "`partbench %s --help` lists the options.", scan->table->command);
            return false;
        }
        if (option->kind != OPTION_FLAG)
            return take(scan, option, letters[1] != '\0' ? letters + 1 : NULL, err);
        choices_add(scan->choices, option, "");
    }
    return true;
}

bool option_parse(const OptionTable *table, const List *arguments, Choices *choices, Error *err)
{
    Scan scan = {.table = table, .arguments = arguments, .choices = choices};
    bool ok = true;
    bool only_operands = false;
    while (ok && scan.next < arguments->count) {
        const char *argument = arguments->items[scan.next++];
        if (only_operands || argument[0] != '-' || argument[1] == '\0')
            list_add(&choices->operands, argument);
        else if (str_equal(argument, "--"))
            only_operands = true;
        else if (str_equal(argument, "--help") || str_equal(argument, "-?") ||
                 (str_equal(argument, "-h") && find_letter(table, 'h') == NULL))
            choices->wants_help = true;
        else if (str_equal(argument, "--version") || str_equal(argument, "-V"))
            choices->wants_version = true;
        else
            ok = argument[1] == '-' ? take_long(&scan, argument + 2, err)
                                    : take_letters(&scan, argument + 1, err);
    }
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
