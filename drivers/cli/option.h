/* One table for each subcommand drives its parsing, its checks and its help. */
#ifndef PARTBENCH_CLI_OPTION_H
#define PARTBENCH_CLI_OPTION_H

#include <stddef.h>

#include "base/list.h"
#include "base/text.h"

/* With the type of the field that it fills. */
typedef enum {
    OPTION_HEADING,  /* no option: a line of the help */
    OPTION_FLAG,     /* bool */
    OPTION_TEXT,     /* char *; one of `choices` if there are any */
    OPTION_INTEGER,  /* int64_t, from `least` to `most` */
    OPTION_REAL,     /* double, likewise */
    OPTION_SIZE,     /* int64_t bytes, from `least`; or 0 */
    OPTION_REPEATED, /* List, an item for each use */
    OPTION_NAMES,    /* List, split at commas or spaces; of `choices` if there are any */
    OPTION_COUNTS,   /* List of integers from `least` to `most`, split likewise; 10k is 10000 */
    OPTION_VARIABLE, /* Pairs, from NAME=VALUE */
} OptionKind;

typedef struct {
    const char *name;
    const char *value_name;
    const char *help;
    OptionKind kind;
    char letter;
    size_t field;        /* its offset */
    const char *choices; /* between spaces */
    /* It has no field, and stands for "NAME" with its own value, for "NAME VALUE", or for "". */
    const char *alias;
    double least;
    double most;
} Option;

typedef struct {
    const char *command;
    const char *usage; /* what follows the command, then what it does */
    const Option *options;
    size_t count;
} OptionTable;

typedef struct {
    const Option *option;
    char *value; /* "" for a flag */
} Choice;

/* What was typed, in order. Starts as {0}. */
typedef struct {
    Choice *items;
    size_t count;
    List operands;
    bool has_letters; /* some option was given by its letter */
    bool wants_help;
    bool wants_version;
} Choices;

MUST_CHECK bool option_parse(const OptionTable *table, const List *arguments, Choices *choices,
                             Error *err);
/* The option of that long name. An unknown one is an error that names the nearest. */
MUST_CHECK const Option *option_find(const OptionTable *table, const char *name, Error *err);
/* Checks each value and stores it in `target`, the struct that the table's offsets belong to. */
MUST_CHECK bool option_apply(const Choices *choices, void *target, Error *err);
void option_help(const OptionTable *table, Text *output);

void choices_add(Choices *choices, const Option *option, const char *value);
/* The last value given to an option, or NULL. */
const char *choices_value(const Choices *choices, const char *name);
void choices_free(Choices *choices);

#endif
