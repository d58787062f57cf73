/* How many threads drive a cell's clients, and which CPUs they and the backends keep to. */
#ifndef PARTBENCH_PLAN_PLACEMENT_H
#define PARTBENCH_PLAN_PLACEMENT_H

#include "base/cpus.h"
#include "plan/config.h"

/* An empty set leaves the choice to the system. */
typedef struct {
    int32_t threads;
    Cpus driver;
    Cpus server;
    bool paired; /* each backend shares its thread's CPU */
} Placement;

/* The CPUs to place work on: those that we may use, or as many of them as a quota pays for. */
Cpus placement_cpus(const Config *config);
/* `available` is what placement_cpus() gives. Fails only for a --pin that cannot be followed. */
MUST_CHECK bool placement_choose(const Config *config, int32_t clients, const Cpus *available,
                                 Placement *placement, Error *err);
/* Where the backend of one of that thread's clients runs. */
Cpus placement_for_backend(const Placement *placement, int32_t thread);
/* Such as "driver on CPU 0, backends on CPU 1-3". */
char *placement_describe(const Placement *placement);

#endif
