/* Reads what gcov says of a file, and picks out the lines that a diff changes. */
#ifndef PARTBENCH_BUILDS_GCOV_H
#define PARTBENCH_BUILDS_GCOV_H

#include <stdint.h>

#include "base/list.h"

/* An executable line. */
typedef struct {
    int32_t number;
    int64_t count;
    const char *function;
    const char *text;
    int32_t function_end; /* in a function's last line of code: its closing brace's number */
    bool changed;
} GcovLine;

typedef struct {
    GcovLine *items; /* in order */
    size_t count;
} GcovLines;

/* From the output of `gcov -t -b` or `llvm-cov gcov -t -b`, those of the file of that name. */
GcovLines gcov_parse(const char *output, const char *name);
/*
 * Marks the lines that the output of `diff -U0` adds or changes. A change within a statement marks
 * that statement, and a deletion marks the lines on both sides. Gives how many changed lines of
 * code mark nothing, such as those of macros and declarations. Comments are no code.
 */
int32_t gcov_mark_changes(GcovLines *lines, const char *diff);

#endif
