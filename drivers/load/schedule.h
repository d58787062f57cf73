/* Which script each client of one thread runs next, and when its transactions are due. */
#ifndef PARTBENCH_LOAD_SCHEDULE_H
#define PARTBENCH_LOAD_SCHEDULE_H

#include "base/rng.h"
#include "load/client.h"
#include "load/phase.h"

/* A Poisson schedule: the times at which transactions are due, whatever the server does. */
typedef struct {
    Rng rng;
    double mean_gap; /* ns; 0 when there is no schedule */
    int64_t due;     /* the last time that was given out */
} Poisson;

/* `rate` is for each second, or 0. The generator goes on from where it was. */
void poisson_start(Poisson *schedule, double rate, int64_t now);
int64_t poisson_next(Poisson *schedule);
/* Uses up the times before `end`, and counts them. Past 100000, the rest is their expected number.
 */
int64_t poisson_count_until(Poisson *schedule, int64_t end);

/* The clients that one thread drives. */
typedef struct {
    int32_t first; /* the number of its first among all */
    int32_t count;
    int32_t all; /* of all threads, among which a phase's rate is shared */
} ClientRange;

typedef struct Schedule Schedule;

/* `program` must outlive it. */
Schedule *schedule_new(const Program *program, ClientRange clients, uint64_t seed);
void schedule_free(Schedule *schedule);

/* The calls below follow this phase, which must outlive them. */
void schedule_start(Schedule *schedule, const Phase *phase, int64_t now);
/* `index` counts from the thread's first client. */
size_t schedule_choose_script(const Schedule *schedule, int32_t index, ClientActivity *activity);
/* The times at which that client's transactions are due, or NULL if it runs without pause. */
Poisson *schedule_due_times(Schedule *schedule, int32_t index);
/* Uses up all the times before `end`, and counts them. */
int64_t schedule_count_until(Schedule *schedule, int64_t end);

#endif
