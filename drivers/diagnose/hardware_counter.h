/* The CPU's own count of the instructions that a process, and all that it starts, runs. */
#ifndef PARTBENCH_DIAGNOSE_HARDWARE_COUNTER_H
#define PARTBENCH_DIAGNOSE_HARDWARE_COUNTER_H

#include "base/process.h"

typedef enum {
    COUNTER_INSTRUCTIONS, /* outside the kernel */
    COUNTER_TASK_CLOCK,   /* ns on a CPU, which even a machine without counters has */
} CounterEvent;

/*
 * A descriptor to close(), or -1. Only children that start after this are counted. `owner` runs the
 * process, and is NULL if we do.
 */
int hardware_counter_open(pid_t pid, CounterEvent event, const Account *owner);
/* The count so far, or -1, as when the counter had to take turns with others. */
int64_t hardware_counter_read(int counter);
/* How many kinds of core have a counting unit in the folder `units`. */
int32_t hardware_counter_core_kinds(const char *units);
/* Whether one counter counts instructions on all of this machine's cores. Most VMs have none. */
bool hardware_counter_exists(void);

#endif
