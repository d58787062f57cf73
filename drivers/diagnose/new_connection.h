/* The costs that a warm-up hides: what a new connection pays, on a server that is warm. */
#ifndef PARTBENCH_DIAGNOSE_NEW_CONNECTION_H
#define PARTBENCH_DIAGNOSE_NEW_CONNECTION_H

#include "diagnose/target.h"

/*
 * Notes the time of a connection's first transaction, and the most locks in any of its first few.
 * It connects clients of its own. Those that would take much more than `time` seconds are left out.
 */
MUST_CHECK bool new_connection_probe(const Target *target, double time, Error *err);

#endif
