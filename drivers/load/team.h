/* All the clients of one server, shared out among a crew's threads. */
#ifndef PARTBENCH_LOAD_TEAM_H
#define PARTBENCH_LOAD_TEAM_H

#include "load/crew.h"

typedef struct {
    const Program *program;
    const Pairs *endpoint;
    int32_t clients; /* no fewer than the crew has threads */
    uint64_t seed;   /* as pgbench's --random-seed */
    bool rows_required;
    int64_t timeout; /* ns, for a connection or a transaction */
} TeamOptions;

typedef struct Team Team;

/* Connects every client, or none. */
MUST_CHECK Team *team_new(Crew *crew, const TeamOptions *options, Error *err);
void team_free(Team *team);

/*
 * Fails, for good, when any client does, when a transaction passes the timeout, when `watch`
 * (which may be NULL) says so, or on an interrupt. So no figure ever comes from fewer clients.
 */
MUST_CHECK bool team_work(Team *team, const Shift *shift, const Watch *watch, ShiftTotals *totals,
                          Error *err);

/* For crew_work(), when several teams take turns. The party fails as team_work() does. */
void team_join(Team *team, const Watch *watch, Party *party);

Client *team_client(const Team *team, int32_t index);
/* Which of the crew's threads drives that client. */
int32_t team_thread_of(const Team *team, int32_t index);
/* Adds those of all timed transactions so far. */
void team_add_latencies(const Team *team, Histogram *transactions, Histogram *statements);
/* The sum of each client's own timed transactions a second. */
double team_rate(const Team *team);
/* Whether a statement has run and has never found a row. */
bool team_never_found_rows(const Team *team, size_t statement);

#endif
