#include "diagnose/round_trip.h"

#include "server/conn.h"

#define TRIPS_TIMED 8

/* The first is not timed, since it wakes a backend that may have been idle for long. */
static bool time_trips(RoundTrips *trips, const Target *target, Error *err)
{
    for (int32_t i = 0; i <= TRIPS_TIMED; i++) {
        const int64_t began = clock_now();
        if (!conn_execute(target->observer, "SELECT", target->timeout, err))
            return false;
        const int64_t took = clock_now() - began;
        if (i == 0)
            continue;
        trips->fastest = trips->timed++ == 0 ? took : number_min(trips->fastest, took);
        trips->total += took;
    }
    return true;
}

/* Nothing, under pgbench or where each transaction connects, as those trips cannot be counted. */
static ClientTrips count_trips(const Target *target)
{
    ClientTrips sum = {0};
    for (int32_t i = 0; i < target_connected_clients(target); i++) {
        const ClientTrips own = client_trips(client_set_client(target->clients, i));
        sum.transactions += own.transactions;
        sum.round_trips += own.round_trips;
    }
    return sum;
}

bool round_trips_open(RoundTrips *trips, const Target *target, Error *err)
{
    *trips = (RoundTrips){.before = count_trips(target)};
    return server_cluster(target->server) != NULL || time_trips(trips, target, err);
}

bool round_trips_close(RoundTrips *trips, const Target *target, Sample *sample, Error *err)
{
    if (server_cluster(target->server) != NULL)
        return true;
    if (!time_trips(trips, target, err))
        return false;
    sample->round_trip_ms = (double)trips->total / (double)trips->timed / NS_PER_MS;
    sample->fastest_round_trip_ms = (double)trips->fastest / NS_PER_MS;
    const ClientTrips after = count_trips(target);
    if (after.transactions > trips->before.transactions)
        sample->round_trips = (double)(after.round_trips - trips->before.round_trips) /
                              (double)(after.transactions - trips->before.transactions);
    return true;
}
