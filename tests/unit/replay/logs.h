/* Logs in each format, made from the same entries. */
#ifndef PARTBENCH_TESTS_LOGS_H
#define PARTBENCH_TESTS_LOGS_H

#include "../common/sandbox.h"
#include "replay/log_sessions.h"

typedef enum { AS_STDERR, AS_CSV, AS_JSON } LogFormat;

extern Error err;
extern List warnings;

/* `detail` may be NULL. An ERROR has it as its statement. */
void log_add(Text *log, LogFormat format, int pid, const char *severity, const char *message,
             const char *detail);
LogSample *log_sample_of(const Text *log);
/* One session's simple statements, up to a NULL. */
LogSample *log_of_statements(const char *first, ...);
/* What one pass of the kind's script sends: each statement, then its parameters in brackets. */
List log_replay(const TransactionKind *kind, int times);

#endif
