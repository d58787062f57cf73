/* Turns in which partbench's own clients run without pause, and whole transactions are timed. */
#ifndef PARTBENCH_MEASURE_SLICES_H
#define PARTBENCH_MEASURE_SLICES_H

#include "measure/turn.h"

/* The arms alternate in short slices. */
extern const TurnOps slices_ops;
/* Each arm has one slice, which lasts its whole turn. */
extern const TurnOps slices_unbroken_ops;

#endif
