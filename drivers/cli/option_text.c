#include "cli/option_text.h"

#include <string.h>

#include "base/mem.h"

#define HELP_COLUMN 30
#define VARIABLE_COLUMN 25
#define LINE_WIDTH 80
#define PART_START "`make docs` writes: "
#define PART_END "`make docs` ends"

/* The option's help as Markdown. */
static char *help_of(const Option *option)
{
    const List choices = option_choices(option);
    const char *last = option->traits & TRAIT_OPEN ? ", " : " or ";
    Text listed = {0};
    for (size_t i = 0; i < choices.count; i++)
        text_addf(&listed, "%s`%s`",
                  i == 0                  ? ""
                  : i + 1 < choices.count ? ", "
                                          : last,
                  choices.items[i]);
    return str_replaced(option->help, "{choices}", text_string(&listed));
}

/* Markdown without its links, and with code between `open` and `close`. */
static char *without_markup(const char *markdown, const char *open, const char *close)
{
    Text text = {0};
    bool in_code = false;
    for (const char *at = markdown; *at != '\0'; at++) {
        if (*at == '`') {
            in_code = !in_code;
            text_add(&text, in_code ? open : close);
        } else if (!in_code && str_starts_with(at, "](") && strchr(at, ')') != NULL) {
            at = strchr(at, ')');
        } else if (in_code || *at != '[') {
            text_add_char(&text, *at);
        }
    }
    return text_take(&text);
}

static List paragraphs_of(const char *text)
{
    List paragraphs = {0};
    list_add_split(&paragraphs, text != NULL ? text : "", "\n");
    return paragraphs;
}

/* "-c, --clients" */
static char *flags_of(const Option *option)
{
    return option->letter != '\0' ? str_format("-%c, --%s", option->letter, option->name)
                                  : str_format("--%s", option->name);
}

static char *synopsis_of(const Option *option)
{
    return option->value_name != NULL ? str_format("%s %s", flags_of(option), option->value_name)
                                      : flags_of(option);
}

/* Adds `label`, and the text in lines that start at `column`. */
static void add_wrapped(Text *output, const char *label, size_t column, const char *markdown)
{
    List words = {0};
    list_add_split(&words, without_markup(markdown, "", ""), " ");
    text_add(output, label);
    size_t used = strlen(label);
    for (size_t i = 0; i < words.count; i++) {
        const size_t length = strlen(words.items[i]);
        if (i == 0 ? used > 0 && used + 2 > column : used + 1 + length > LINE_WIDTH) {
            text_add_char(output, '\n');
            used = 0;
        }
        const size_t gap = i == 0 || used == 0 ? column - used : 1;
        text_addf(output, "%*s%s", (int)gap, "", words.items[i]);
        used += gap + length;
    }
    text_add_char(output, '\n');
}

static void add_help_paragraphs(Text *output, const char *label, size_t column, const char *text)
{
    const List paragraphs = paragraphs_of(text);
    for (size_t i = 0; i < paragraphs.count; i++) {
        add_wrapped(output, label, column, paragraphs.items[i]);
        text_add_char(output, '\n');
    }
}

void option_text_help(const OptionTable *table, Text *output)
{
    text_addf(output, "Usage: partbench %s %s\n\n", table->command, table->usage);
    add_help_paragraphs(output, "", 0, table->description);
    add_help_paragraphs(output, "", 0, table->statuses);
    for (size_t i = 0; i < table->count; i++) {
        const Option *option = &table->options[i];
        if (option->kind == OPTION_HEADING) {
            text_addf(output, "%s%s:\n", i > 0 ? "\n" : "", option->name);
            add_help_paragraphs(output, "", 2, option->help);
        } else {
            text_add(output, i == 0 ? "Options:\n" : "");
            add_wrapped(output, str_format("  %s", synopsis_of(option)), HELP_COLUMN,
                        help_of(option));
        }
    }
}

static void add_markdown(const OptionTable *table, Text *output)
{
    text_addf(output, "\n## partbench %s\n\n`partbench %s %s`\n\n%s\n", table->command,
              table->command, table->usage, table->description);
    for (size_t i = 0; i < table->count; i++) {
        const Option *option = &table->options[i];
        if (option->kind == OPTION_HEADING) {
            text_addf(output, "\n### %s\n", option->name);
            if (option->help != NULL)
                text_addf(output, "\n%s\n", option->help);
            continue;
        }
        if (i == 0 || option[-1].kind == OPTION_HEADING)
            text_add(output, "\n| Option | Meaning |\n|---|---|\n");
        char *help = help_of(option);
        if (str_ends_with(help, "."))
            help[strlen(help) - 1] = '\0';
        text_addf(output, "| `%s` | %s |\n", str_replaced(synopsis_of(option), "|", "\\|"),
                  str_replaced(help, "|", "\\|"));
    }
}

static char *roff_escaped(const char *text)
{
    return str_replaced(str_replaced(str_replaced(text, "\\", "\\e"), "-", "\\-"), "~", "\\(ti");
}

static void add_roff_paragraphs(Text *output, const char *markdown)
{
    const List paragraphs = paragraphs_of(markdown);
    for (size_t i = 0; i < paragraphs.count; i++) {
        const char *line = without_markup(roff_escaped(paragraphs.items[i]), "\\fB", "\\fR");
        /* A line that starts with either would be a request. */
        text_addf(output, "%s%s%s\n", i > 0 ? ".PP\n" : "",
                  line[0] == '.' || line[0] == '\'' ? "\\&" : "", line);
    }
}

static void add_roff_synopsis(const OptionTable *table, Text *output)
{
    text_addf(output, "\\fBpartbench %s\\fR %s\n", table->command, roff_escaped(table->usage));
}

static void add_roff(const OptionTable *table, Text *output)
{
    text_add(output, ".SH PARTBENCH ");
    for (const char *at = table->command; *at != '\0'; at++)
        text_add_char(output, (char)(*at - 'a' + 'A'));
    text_add_char(output, '\n');
    add_roff_paragraphs(output, table->description);
    for (size_t i = 0; i < table->count; i++) {
        const Option *option = &table->options[i];
        if (option->kind == OPTION_HEADING) {
            text_addf(output, ".SS %s\n", option->name);
            add_roff_paragraphs(output, option->help);
            continue;
        }
        text_addf(output, ".TP\n\\fB%s\\fR", roff_escaped(flags_of(option)));
        if (option->value_name != NULL)
            text_addf(output, " \\fI%s\\fR", roff_escaped(option->value_name));
        text_add_char(output, '\n');
        add_roff_paragraphs(output, help_of(option));
    }
}

static void add_make_variables(const OptionTable *table, Text *output)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->options[i].variable != NULL)
            text_addf(output, "OPTION_VARIABLES += %s=--%s\n", table->options[i].variable,
                      table->options[i].name);
    }
}

/* With the first sentence of the option's help. */
static void add_make_help(const OptionTable *table, Text *output)
{
    for (size_t i = 0; i < table->count; i++) {
        const Option *option = &table->options[i];
        if (option->variable == NULL)
            continue;
        char *help = help_of(option);
        char *end = strstr(help, ". ");
        if (end != NULL)
            end[1] = '\0';
        add_wrapped(output, str_format("  %s=%s", option->variable, option->value_name),
                    VARIABLE_COLUMN, help);
    }
}

static bool add_part(const OptionTable *const *tables, const char *form, Text *output, Error *err)
{
    static const struct {
        const char *name;
        void (*add)(const OptionTable *table, Text *output);
        const char *after;
    } forms[] = {
        {"markdown", add_markdown, "\n"},      {"roff", add_roff, ""},
        {"synopsis", add_roff_synopsis, ""},   {"variables", add_make_variables, ""},
        {"variables-help", add_make_help, ""},
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (!str_equal(forms[i].name, form))
            continue;
        for (; *tables != NULL; tables++)
            forms[i].add(*tables, output);
        text_add(output, forms[i].after);
        return true;
    }
    return FAIL(err, ERROR_INPUT, "the options have no form \"%s\"", form);
}

bool option_text_refresh(const OptionTable *const *tables, const char *document, Text *output,
                         Error *err)
{
    for (const char *start; (start = strstr(document, PART_START)) != NULL;) {
        const char *form = start + strlen(PART_START);
        const char *body = strchr(form, '\n');
        const char *end = body != NULL ? strstr(body, PART_END) : NULL;
        if (end == NULL)
            return FAIL(err, ERROR_INPUT, "a generated part has no \"" PART_END "\"");
        text_add_bytes(output, document, (size_t)(body + 1 - document));
        if (!add_part(tables, str_copy_bytes(form, strcspn(form, " \n")), output, err))
            return false;
        for (document = end; document[-1] != '\n'; document--)
            continue;
    }
    text_add(output, document);
    return true;
}
