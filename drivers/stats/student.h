/* Student's t distribution, for any number of degrees of freedom above zero. */
#ifndef PARTBENCH_STATS_STUDENT_H
#define PARTBENCH_STATS_STUDENT_H

/* The chance of a value above `t`. Small tails keep their relative accuracy. */
double student_tail(double t, double freedom);
/* The value that is exceeded with chance `tail`. NAN unless 0 < tail < 1. */
double student_critical(double tail, double freedom);

#endif
