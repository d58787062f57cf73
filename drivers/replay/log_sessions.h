/* Follows each session of a log, and puts its statements together into transactions. */
#ifndef PARTBENCH_REPLAY_LOG_SESSIONS_H
#define PARTBENCH_REPLAY_LOG_SESSIONS_H

#include "replay/log_sample.h"

/* A log that leaves no transaction to run is an ERROR_INPUT that says why. */
MUST_CHECK LogSample *log_sessions_read(const char *path, List *warnings, Error *err);

#endif
