/* Schemas and workloads speak to partbench in comments, as "--# name: value" lines. */
#ifndef PARTBENCH_BASE_DIRECTIVE_H
#define PARTBENCH_BASE_DIRECTIVE_H

#include "base/list.h"

/* Adds those in `text`. `known` is the allowed names, between spaces; any other is an error. */
MUST_CHECK bool directives_read(const char *file, const char *text, const char *known,
                                Pairs *directives, Error *err);

#endif
