/* SIGINT, SIGTERM and SIGHUP only set a flag, which every wait looks at. */
#ifndef PARTBENCH_BASE_INTERRUPT_H
#define PARTBENCH_BASE_INTERRUPT_H

#include <stdint.h>

#include "base/error.h"

/* Also ignores SIGPIPE and SIGXFSZ, so that a failed write is an error and not the end. */
void interrupt_install(void);
bool interrupt_pending(void);
/* False, with ERROR_INTERRUPTED, once a signal has come. */
MUST_CHECK bool interrupt_check(Error *err);
/* How many times we have been continued after a stop, as by Ctrl-Z and fg. */
int32_t interrupt_continuations(void);
/* Whether a wait has lasted too long. It counts from the end of any stop, which is no one's delay.
 */
bool interrupt_is_overdue(int64_t began, int64_t patience);

#endif
