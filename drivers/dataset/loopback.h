/* Foreign servers that lead back to the private server that holds them. */
#ifndef PARTBENCH_DATASET_LOOPBACK_H
#define PARTBENCH_DATASET_LOOPBACK_H

#include "server/conn.h"

/*
 * Each copy of a dataset is served from a socket folder of its own. So the folder that a setup
 * saw is taken out of its foreign servers, and they go by PGHOST, which names the copy's own. So is
 * localhost on the server's own port, which stands for the machine's server, unless that is
 * `allowed`.
 */
MUST_CHECK bool loopback_drop_hosts(PGconn *conn, const List *allowed, int64_t patience,
                                    Error *err);

#endif
