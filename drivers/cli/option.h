/*
 * One row for each option. From it come the parser, the checks, the help, the manual, completion,
 * presets, the make variable, and what a run records. `make docs` rewrites the files that follow.
 */
#ifndef PARTBENCH_CLI_OPTION_H
#define PARTBENCH_CLI_OPTION_H

#include <stddef.h>
#include <stdint.h>

#include "base/list.h"
#include "base/text.h"

/* With the type of the field that it fills. */
typedef enum {
    OPTION_HEADING,  /* no option: `name` is a heading, and `help` any text under it */
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* char *; one of the choices if there are any */
    OPTION_INTEGER,  /* int64_t, from `least` to `most` */
    OPTION_REAL,     /* double, likewise */
    OPTION_SIZE,     /* int64_t bytes, from `least`; or 0 */
    OPTION_REPEATED, /* List, an item for each use */
    OPTION_NAMES,    /* List, split at commas or spaces; of the choices if there are any */
    OPTION_COUNTS,   /* List of integers from `least` to `most`, split likewise; 10k is 10000 */
    OPTION_VARIABLE, /* Pairs, from NAME=VALUE */
} OptionKind;

/* The part of a value that is a path. It is made absolute, so that a run resumes in any folder. */
typedef enum {
    PATH_NONE,
    PATH_FILE,           /* all of it */
    PATH_FILE_OF_BUILD,  /* the FILE of [BUILD:]FILE */
    PATH_NAME_OR_FILE,   /* all of it, if it has a slash or a dot */
    PATH_NAMES_OR_FILES, /* each such item of a list */
    PATH_BUILD,          /* those in [NAME=]SPEC */
} OptionPath;

typedef enum {
    TRAIT_LAST_WINS = 1 << 0, /* a second text replaces the first, and is no error */
    TRAIT_PROSE = 1 << 1,     /* in a preset, it keeps its quotes and any # */
    TRAIT_NO_PRESET = 1 << 2, /* a preset cannot give it */
    TRAIT_UNSAVED = 1 << 3,   /* it is no part of the arguments that repeat the run */
    TRAIT_FIXED = 1 << 4,     /* the report reads its `fact`, so --resume cannot change it */
    TRAIT_DIGESTED = 1 << 5,  /* it decides what is measured: runs that differ in it do not join */
    TRAIT_PGBENCH = 1 << 6,   /* it brings pgbench's defaults, as any letter or alias does */
    TRAIT_OPEN = 1 << 7,      /* it takes other values than its choices too */
} OptionTrait;

typedef struct {
    const char *name;
    const char *value_name;
    /* Sentences, with Markdown's `code` and [links](page.md). {choices} lists the choices. */
    const char *help;
    OptionKind kind;
    char letter;
    size_t field;                           /* its offset */
    const char *choices;                    /* between spaces */
    const char *(*choice_at)(size_t index); /* or from another table; NULL after the last */
    /* It has no field, and stands for "NAME" with its own value, for "NAME VALUE", or for "". */
    const char *alias;
    double least;
    double most;
    OptionPath path;
    uint32_t traits;
    const char *fact;     /* the manifest records its value under this name */
    const char *variable; /* of make */
    /* What completion offers besides the choices: words, and patterns of the files that we ship. */
    const char *offers;
} Option;

typedef struct OptionTable {
    const char *command;
    const char *usage;       /* what follows the command */
    const char *summary;     /* for the list of commands */
    const char *description; /* as an option's help, with an empty line between paragraphs */
    const char *statuses;    /* the exit statuses, for --help */
    const Option *options;
    size_t count;
    const struct OptionTable *parent; /* whose options it takes too */
    const char *refused;              /* but for these, between spaces */
    const char *taken;                /* or only these */
} OptionTable;

typedef struct {
    const Option *option;
    char *value; /* "" for a flag */
    bool by_letter;
} Choice;

/* What was typed, in order. Starts as {0}. */
typedef struct {
    Choice *items;
    size_t count;
    List operands;
    bool wants_help;
    bool wants_version;
} Choices;

MUST_CHECK bool option_parse(const OptionTable *table, const List *arguments, Choices *choices,
                             Error *err);
/* The option of that long name. An unknown one is an error that names the nearest. */
MUST_CHECK const Option *option_find(const OptionTable *table, const char *name, Error *err);
/* The table's options and then its parent's, without headings. NULL after the last. */
const Option *option_at(const OptionTable *table, size_t index);
/* Whether its name is one of `names`, which stand between spaces. */
bool option_is_one_of(const Option *option, const char *names);

/* Empty if it has none. */
List option_choices(const Option *option);
/* Checks each value and stores it in `target`, the struct that the table's offsets belong to. */
MUST_CHECK bool option_apply(const Choices *choices, void *target, Error *err);
/* The value that `target` holds for it, as text. NULL if there is none. */
char *option_stored(const Option *option, const void *target);

void choices_add(Choices *choices, const Option *option, const char *value);
/* The name must be in the table. */
void choices_add_named(Choices *choices, const OptionTable *table, const char *name,
                       const char *value);
/* Adds each choice to `own` if the option is the table's, and to `parents` if it is inherited. */
void choices_split(const Choices *choices, const OptionTable *table, Choices *own,
                   Choices *parents);
MUST_CHECK bool choices_check_no_operands(const Choices *choices, Error *err);
/* The last value given to an option, or NULL. */
const char *choices_value(const Choices *choices, const char *name);
bool choices_have_any(const Choices *choices, const char *names);
/* Refuses two different texts for an option that can hold only one. */
MUST_CHECK bool choices_check_repeats(const Choices *choices, Error *err);
/* As it was typed: "-c" or "--clients". */
char *choice_flag(const Choice *choice);
/* Adds the words that give this choice again. */
void choice_add_arguments(const Choice *choice, List *arguments);

#endif
