/* One message of a server's log, and how a record of csvlog or a line of jsonlog holds it. */
#ifndef PARTBENCH_REPLAY_LOG_ENTRY_H
#define PARTBENCH_REPLAY_LOG_ENTRY_H

#include "base/text.h"

typedef enum {
    FIELD_SESSION,
    FIELD_SEVERITY,
    FIELD_MESSAGE,
    FIELD_DETAIL,
    FIELD_STATEMENT, /* that an error is about */
    FIELD_COUNT,
} LogField;

/* Starts as {0}. A field that the message lacks is empty. */
typedef struct {
    Text fields[FIELD_COUNT];
} LogEntry;

void log_entry_clear(LogEntry *entry);
const char *log_entry_field(const LogEntry *entry, LogField field);
/* Whether a line begins as a record of csvlog does: with a time, and then the next field. */
bool log_entry_starts_csv(const char *line);
/* Each gives false for a text that is not one whole entry. */
MUST_CHECK bool log_entry_from_csv(LogEntry *entry, const char *record);
MUST_CHECK bool log_entry_from_json(LogEntry *entry, const char *line);

#endif
