/* Whether the network hides a running server's speed, and whether it can be taken out. */
#ifndef PARTBENCH_ANALYSIS_NETWORK_H
#define PARTBENCH_ANALYSIS_NETWORK_H

#include "analysis/figures.h"

/* Fills in the figures of the round trip, which stay NAN without a network. */
void network_add_figures(Figures *figures);
/* Whether round trips make up a material part of the arm's figure. */
bool network_dilutes(const Figures *figures, Metric metric);
/* Whether the server's share of a transaction stands clear of the round trip's noise. */
bool network_can_be_taken_out(const Figures *figures);

#endif
