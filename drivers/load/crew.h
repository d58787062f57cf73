/*
 * The driver's threads. The same threads serve every build in turn, so that no build has a luckier
 * driver than another.
 */
#ifndef PARTBENCH_LOAD_CREW_H
#define PARTBENCH_LOAD_CREW_H

#include "base/cpus.h"
#include "load/squad.h"

typedef struct Crew Crew;

/* An empty `cpus` leaves the threads where the system puts them. */
MUST_CHECK Crew *crew_new(int32_t threads, const Cpus *cpus, Error *err);
void crew_free(Crew *crew);
int32_t crew_size(const Crew *crew);
/* What squad_new() needs for a squad of that thread. */
int crew_alarm(const Crew *crew, int32_t thread);

/* Called on the waiting thread while a shift lasts. False abandons the shift with that error. */
typedef struct {
    bool (*look)(void *context, Error *err);
    void *context;
    int64_t interval;
} Watch;

/* Gives squads[i] to thread i, and waits for them all. */
MUST_CHECK bool crew_work(Crew *crew, Squad *const *squads, int32_t clients, const Shift *shift,
                          const Watch *watch, ShiftTotals *totals, Error *err);

#endif
