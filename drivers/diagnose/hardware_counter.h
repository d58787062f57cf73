/* The CPU's own count of the instructions that a process, and all that it starts, runs. */
#ifndef PARTBENCH_DIAGNOSE_HARDWARE_COUNTER_H
#define PARTBENCH_DIAGNOSE_HARDWARE_COUNTER_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

typedef enum {
    COUNTER_INSTRUCTIONS, /* outside the kernel */
    COUNTER_TASK_CLOCK,   /* ns on a CPU, which even a machine without counters has */
} CounterEvent;

/* A descriptor to close(), or -1. Only children that start after this are counted. */
int hardware_counter_open(pid_t pid, CounterEvent event);
/* The count so far, or -1, as when the counter had to take turns with others. */
int64_t hardware_counter_read(int counter);
/* Whether this machine counts instructions. Most virtual ones do not. */
bool hardware_counter_exists(void);

#endif
