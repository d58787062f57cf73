/* Facts about this machine, and what its processes use. A figure that is not known is -1. */
#ifndef PARTBENCH_BASE_HOST_H
#define PARTBENCH_BASE_HOST_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

#define HOST_CPUINFO "/proc/cpuinfo"
#define HOST_UNKNOWN_CPU "unknown"

/* Neither holds the host's name. */
char *host_cpu_model(const char *cpuinfo);
char *host_kernel(void);

/* In bytes, and no more than a container's limit. */
int64_t host_memory(void);

typedef struct {
    int64_t available;
    int64_t private_total; /* of all processes together, so an upper bound for any of them */
} HostMemory;

/* Cheap enough to call while timing. */
HostMemory host_memory_now(void);

/* Sets our limit on open files, which children inherit, as near `most` as allowed. Gives it. */
int64_t host_set_file_limit(int64_t most);
/* The same, to the most that is of use. A limit above that is lowered. */
int64_t host_raise_file_limit(void);
/* For all processes together. */
int64_t host_file_limit(void);

/* In nanoseconds. */
int64_t host_process_cpu(pid_t pid);
/* The same for all of its children that have ended and been collected, to the system's tick. */
int64_t host_ended_children_cpu(pid_t pid);
/* Resident and not shared, in bytes. */
int64_t host_process_memory(pid_t pid);
/* The most that this has been, or somewhat less if the process has touched shared pages since. */
int64_t host_process_peak_memory(pid_t pid);
/* Makes that start again from the present. Gives whether it could. */
bool host_process_forget_peak(pid_t pid);

typedef struct {
    pid_t pid;
    int64_t memory; /* as host_process_memory() */
} HostChild;

/*
 * The array. Where the system tells only what is resident, each child is taken to have all
 * of the `shared` bytes among that.
 */
HostChild *host_children(pid_t parent, int64_t shared, size_t *count);

#endif
