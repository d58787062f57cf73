/*
 * Slices charge an arm only for what its server does during its own turns. This tells when a
 * server's background work is too much for that, so that each arm must have the machine to itself.
 */
#ifndef PARTBENCH_MEASURE_BACKGROUND_H
#define PARTBENCH_MEASURE_BACKGROUND_H

#include "server/usage.h"

/* One arm's, summed over its sliced rounds. Starts as {0}. */
typedef struct {
    double cpu;      /* seconds, of all but its clients' backends and their parallel workers */
    double capacity; /* seconds of CPU that its own turns had */
    bool checkpoint;
    bool unmeasured_vacuum; /* autovacuum ran, and its CPU is not known */
    double client_cpu;      /* seconds */
    bool flushes;           /* it wrote WAL, with fsync on */
} Background;

/* `own_server` is false on a running server, whose checkpoints are no arm's doing. */
void background_add(Background *background, const ServerUsage *usage, double capacity,
                    bool own_server);
/* Why slices would misjudge these arms, as a clause, or NULL when they would not. */
const char *background_reason(const Background *arms, size_t count);

/*
 * The untimed seconds that an arm needs before a short autovacuum_naptime has had its effect, or 0.
 * Rounds end too soon to meet it otherwise, and yet whoever sets it means to.
 */
double background_lead(const ServerUsage *usage, int64_t transactions, double naptime);

#endif
