/* Reads files of "name = value" lines, in the syntax of postgresql.conf. */
#ifndef PARTBENCH_BASE_CONF_H
#define PARTBENCH_BASE_CONF_H

#include <stdint.h>

#include "base/list.h"

/*
 * The = is optional, and # starts a comment. In single quotes, '' and backslash escapes work.
 * Beyond postgresql.conf, a value may be absent (""), have spaces, or stand in double quotes.
 */
typedef struct {
    const char *file;
    int32_t line;
    const char *name;
    const char *value; /* NULL if its quote is not closed, or more than a comment follows that */
    const char *typed; /* the rest of the line, trimmed, with any quotes and comment */
} ConfEntry;

typedef bool ConfVisitor(const ConfEntry *entry, void *context, Error *err);

/* Visits each entry, which lasts for that call. A visitor's error gets "FILE:LINE: " before it. */
MUST_CHECK bool conf_read(const char *path, ConfVisitor *visit, void *context, Error *err);
/* Adds a file of server settings to `settings`. A name's last value counts. */
MUST_CHECK bool conf_read_settings(const char *path, Pairs *settings, Error *err);

#endif
