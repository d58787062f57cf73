/* What the network adds to the transactions of a running server. */
#ifndef PARTBENCH_DIAGNOSE_ROUND_TRIP_H
#define PARTBENCH_DIAGNOSE_ROUND_TRIP_H

#include "diagnose/target.h"
#include "stats/sample.h"

/* Starts as {0}. Times are in ns. */
typedef struct {
    int64_t timed;
    int64_t total;
    int64_t fastest;
    ClientTrips before; /* the clients' counts when timing began */
} RoundTrips;

/* Call these on either side of the timed part. They do nothing to a cluster of our own. */
MUST_CHECK bool round_trips_open(RoundTrips *trips, const Target *target, Error *err);
/* Fills in the sample's round trips. */
MUST_CHECK bool round_trips_close(RoundTrips *trips, const Target *target, Sample *sample,
                                  Error *err);

#endif
