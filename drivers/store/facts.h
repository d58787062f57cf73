/* Named values, as manifest.csv and evidence.csv hold them. docs/formats.md lists them all. */
#ifndef PARTBENCH_STORE_FACTS_H
#define PARTBENCH_STORE_FACTS_H

#include <stddef.h>

#include "base/list.h"
#include "store/fact_keys.h"

typedef struct {
    char *kind;
    char *item;
    char *name;
    char *value;
} Fact;

/* Starts as {0}. */
typedef struct {
    Fact *items;
    size_t count;
} Facts;

/* Copies its arguments, and replaces the value of a fact that is already there. */
void facts_set(Facts *facts, const char *kind, const char *item, const char *name,
               const char *value);
void facts_set_real(Facts *facts, const char *kind, const char *item, const char *name,
                    double value);
/* A fact for each pair. */
void facts_set_pairs(Facts *facts, const char *kind, const char *item, const Pairs *pairs);
/* NULL or NAN when the fact is not there. */
const char *facts_get(const Facts *facts, const char *kind, const char *item, const char *name);
double facts_number(const Facts *facts, const char *kind, const char *item, const char *name);
/* For facts that were appended unseen: the last value holds. Gives the first repeat, or SIZE_MAX.
 */
size_t facts_remove_repeats(Facts *facts);

#endif
