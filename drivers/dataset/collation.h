/* Gives the tables' database its locale and encoding: those of --locale, of a dump, or usual ones.
 */
#ifndef PARTBENCH_DATASET_COLLATION_H
#define PARTBENCH_DATASET_COLLATION_H

#include "dataset/spec.h"
#include "server/remote.h"

/* The names of a dataset's facts. */
#define COLLATION_CLAUSE "locale"           /* what followed CREATE DATABASE, unless it is C */
#define COLLATION_LACKING "lacks collation" /* it should be linguistic, and none could be had */

/* Whether a database in the C locale, as initdb leaves ours, will not do. */
bool collation_matters(const DatasetSpec *spec);
/* For a new database on a running server. */
MUST_CHECK bool collation_create_remote(const DatasetSpec *spec, Remote *remote, int32_t major,
                                        const char *name, Pairs *facts, Error *err);
/* In a cluster of our own: creates the databases of the dumps, or the endpoint's afresh. */
MUST_CHECK bool collation_create_own(const DatasetSpec *spec, const Pairs *endpoint, Pairs *facts,
                                     Error *err);

#endif
