/*
 * The driver's threads. The same threads serve every build in turn, so that no build has a luckier
 * driver than another.
 */
#ifndef PARTBENCH_LOAD_CREW_H
#define PARTBENCH_LOAD_CREW_H

#include "base/cpus.h"
#include "load/squad.h"

typedef struct Crew Crew;

/* Thread i keeps to cpus_pick(cpus, i). An empty set leaves them where the system puts them. */
MUST_CHECK Crew *crew_new(int32_t threads, const Cpus *cpus, Error *err);
void crew_free(Crew *crew);
int32_t crew_size(const Crew *crew);
/* What squad_new() needs for a squad of that thread. */
int crew_alarm(const Crew *crew, int32_t thread);

/* Called on the waiting thread while work lasts. False fails that party with the error. */
typedef struct {
    bool (*look)(void *context, Error *err);
    void *context;
    int64_t interval;
} Watch;

/* One server's part in a relay. */
typedef struct {
    Squad *const *squads; /* one for each thread */
    int32_t clients;
    Watch watch;
    ShiftTotals totals; /* of all its turns; starts at zero */
} Party;

/* Each turn is the index of the party that then works one shift. */
typedef struct {
    const Shift *shift;
    const size_t *turns;
    size_t turn_count;
} Relay;

/*
 * The threads go from one turn to the next by themselves, since waking an idle CPU can take longer
 * than a slice. The first party to fail is put in *culprit, and ends the relay for all, since its
 * server may go on working through the others' turns. No squad is of any use after that.
 */
MUST_CHECK bool crew_work(Crew *crew, Party *parties, size_t party_count, const Relay *relay,
                          size_t *culprit, Error *err);

#endif
