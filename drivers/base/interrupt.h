/* SIGINT, SIGTERM and SIGHUP only set a flag, which every wait looks at. */
#ifndef PARTBENCH_BASE_INTERRUPT_H
#define PARTBENCH_BASE_INTERRUPT_H

#include "base/error.h"

/* Also ignores SIGPIPE and SIGXFSZ, so that a failed write is an error and not the end. */
void interrupt_install(void);
bool interrupt_pending(void);
/* False, with ERROR_INTERRUPTED, once a signal has come. */
MUST_CHECK bool interrupt_check(Error *err);

#endif
