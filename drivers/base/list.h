/* Lists of strings and of named values. Both start as {0} and own copies of what they are given. */
#ifndef PARTBENCH_BASE_LIST_H
#define PARTBENCH_BASE_LIST_H

#include <stddef.h>

#include "base/error.h"

/* Once it has an item, items[count] is NULL, so that it can serve as an argv. */
typedef struct {
    char **items;
    size_t count;
} List;

void list_add(List *list, const char *item);
/* Adds a string that was allocated, and takes it over. */
void list_add_owned(List *list, char *item);
/* Adds each argument up to a NULL. */
void list_add_each(List *list, ...) __attribute__((sentinel));
void list_add_all(List *list, const List *more);
/* Adds the pieces of `string` between any of the `separators`, leaving out empty ones. */
void list_add_split(List *list, const char *string, const char *separators);
/* Adds it unless it is there, and gives whether it did. */
bool list_add_once(List *list, const char *item);
bool lists_equal(const List *a, const List *b);
bool list_has(const List *list, const char *item);
void list_sort(List *list);
char *list_join(const List *list, const char *separator);
/* The items as one shell command. */
char *list_shell_command(const List *list);
void list_free(List *list);

typedef struct {
    char *name;
    char *value;
} Pair;

/* Keeps the order in which names were first set. Look-up is linear. */
typedef struct {
    Pair *items;
    size_t count;
} Pairs;

void pairs_set(Pairs *pairs, const char *name, const char *value);
void pairs_set_all(Pairs *pairs, const Pairs *more);
/* NULL when the name is not set. */
const char *pairs_get(const Pairs *pairs, const char *name);
void pairs_free(Pairs *pairs);
bool pairs_equal(const Pairs *a, const Pairs *b); /* in any order */

#endif
