/* Numbers names from 0, so that a running script finds a variable without searching. */
#ifndef PARTBENCH_LANG_NAMES_H
#define PARTBENCH_LANG_NAMES_H

#include <stdint.h>

#include "base/list.h"

/* Starts as {0}. */
typedef struct {
    List list;        /* by slot */
    int32_t *buckets; /* slot + 1, or 0 when free */
    size_t bucket_count;
} Names;

/* The name's slot, or -1. */
int32_t names_find(const Names *names, const char *name, size_t length);
/* The name's slot, which is new if the name is. */
int32_t names_add(Names *names, const char *name, size_t length);

/* The length of the run of letters, digits and underscores that starts `text`. */
size_t name_span(const char *text);
/* The same, but 0 when it starts with a digit, as no variable's name may. */
size_t name_length(const char *text);
bool name_is_valid(const char *name);
/* Whether `length` bytes are the keyword, in any case. */
bool name_is_keyword(const char *text, size_t length, const char *keyword);

#define NAME_RULE "A name has letters, digits and underscores, and does not start with a digit."

#endif
