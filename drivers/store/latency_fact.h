/* A latency histogram, with its exact maximum, as the value of a fact. */
#ifndef PARTBENCH_STORE_LATENCY_FACT_H
#define PARTBENCH_STORE_LATENCY_FACT_H

#include "stats/histogram.h"
#include "store/facts.h"

/* An empty histogram sets nothing. */
void latency_fact_set(Facts *facts, const char *kind, const char *item, const char *name,
                      const Histogram *histogram);
/* Adds what the fact holds, unless it is damaged. */
void latency_fact_merge(Histogram *into, const Fact *fact);

#endif
