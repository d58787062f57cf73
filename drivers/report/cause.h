/* Where in the server a change lies, in words and as a picture. */
#ifndef PARTBENCH_REPORT_CAUSE_H
#define PARTBENCH_REPORT_CAUSE_H

#include "analysis/profile_change.h"
#include "base/number.h"

/* The sentences, each after a space. "" without a change, or without profiles. */
char *cause_describe(const Ratio *ratio);
/* A gain or a loss for each transaction: "+412", "-1.20 us". */
Label cause_label(Metric unit, double change);

#endif
