/* Reads a server's log as a stream of entries: csvlog, jsonlog or stderr, compressed or not. */
#ifndef PARTBENCH_REPLAY_LOG_READER_H
#define PARTBENCH_REPLAY_LOG_READER_H

#include "base/list.h"
#include "replay/log_entry.h"

typedef bool LogVisitor(void *context, const LogEntry *entry, Error *err);

/*
 * A log that is cut at either end gets a warning, and its whole entries are read. Damage between
 * them is an ERROR_INPUT that names the line.
 */
MUST_CHECK bool log_read(const char *path, LogVisitor *visit, void *context, List *warnings,
                         Error *err);

#endif
