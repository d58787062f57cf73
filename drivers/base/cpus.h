/* Sets of CPUs, and keeping a thread or process on them. */
#ifndef PARTBENCH_BASE_CPUS_H
#define PARTBENCH_BASE_CPUS_H

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

#define CPUS_MAX 1024

/* Starts as {0}, which is empty. */
typedef struct {
    uint64_t words[CPUS_MAX / 64];
} Cpus;

/* Those that this process may use. */
Cpus cpus_available(void);
bool cpus_has(const Cpus *cpus, int32_t cpu);
void cpus_add(Cpus *cpus, int32_t cpu);
int32_t cpus_count(const Cpus *cpus);
/* A set of just one: the index-th of `cpus`, going round again past its end. */
Cpus cpus_pick(const Cpus *cpus, int32_t index);
#define CPUS_TOPOLOGY "/sys/devices/system/cpu"
/* The best `count` of them: one on each core before its second, and then the faster first. */
Cpus cpus_best(const Cpus *cpus, int32_t count, const char *topology);
/* From a list such as "0,2-5". */
MUST_CHECK bool cpus_parse(const char *list, Cpus *cpus);
/* The string, in that form. */
char *cpus_describe(const Cpus *cpus);

/* How many this process can keep busy: those available, capped by its cgroup's CPU quota. */
int32_t cpus_usable(void);
/* Nanoseconds for which a quota has held back our cgroup and those above it so far, or -1. */
int64_t cpus_throttled(void);
/* The same two, from the proc/ and sys/ under `root`. The quota is rounded up, and -1 is none. */
int64_t cpus_quota_under(const char *root);
int64_t cpus_throttled_under(const char *root);

bool cpus_can_pin(void);
/* 0 is the calling thread. An empty set, or a process that has gone, changes nothing. */
MUST_CHECK bool cpus_pin(pid_t pid, const Cpus *cpus, Error *err);
/*
 * Asks that it wait its turn when it wakes. Otherwise one pair among many on a CPU can hand the CPU
 * back and forth while the rest starve, and throughput depends on how often that happens.
 */
void cpus_wait_turns(pid_t pid);

#endif
