/* Progress and warnings, on standard error. Any thread may call these. */
#ifndef PARTBENCH_BASE_PROGRESS_H
#define PARTBENCH_BASE_PROGRESS_H

#include "base/error.h"

/* A new step. On a terminal it replaces the progress line; elsewhere it is a plain line. */
void progress_step(const char *format, ...) PRINTF_LIKE(1, 2);
/* News within a step. Away from a terminal, it is printed only after ten silent seconds. */
void progress_update(const char *format, ...) PRINTF_LIKE(1, 2);
/* A line that stays. */
void progress_note(const char *format, ...) PRINTF_LIKE(1, 2);
/* A line that stays, after "warning: ". */
void progress_warn(const char *format, ...) PRINTF_LIKE(1, 2);
/* Removes the progress line, before other output. */
void progress_clear(void);

#endif
