/* The settings that make room for one cell. They depend on that cell alone, and on the host. */
#ifndef PARTBENCH_SERVER_SIZES_H
#define PARTBENCH_SERVER_SIZES_H

#include <stdint.h>

#include "base/list.h"

typedef struct {
    int64_t clients;
    int64_t parts;
    int64_t relations;     /* tables and indexes, where they have been counted */
    int64_t bytes;         /* of those */
    int64_t largest_table; /* in bytes, where no scan of it should go through a ring */
    int64_t builds;
    int64_t buffers_chosen; /* the most shared_buffers that the user set, in bytes, or 0 */
    int64_t locks_each;     /* the least max_locks_per_transaction among the builds */
    bool locks_chosen;      /* the user set that */
    bool prepared_chosen;   /* the user set max_prepared_transactions */
} CellNeeds;

/* The bytes in a setting's value, where a bare number counts `unit` bytes each. 0 for NULL. */
int64_t sizes_of_setting(const char *setting, int64_t unit);
/* The same for shared_buffers. */
int64_t sizes_of_buffers(const char *setting);
/* The settings. */
Pairs sizes_for_cell(const CellNeeds *needs);
/* How many relations a transaction may lock if each partition has one index. */
int64_t sizes_usual_relations(int64_t parts);
/* The most of its buffers that are filled before timing, in bytes, whatever their size. */
int64_t sizes_most_prewarmed(int64_t builds);
/* A rough figure for the memory that one server takes in the cell, in bytes. */
int64_t sizes_expected_memory(const CellNeeds *needs);

#endif
