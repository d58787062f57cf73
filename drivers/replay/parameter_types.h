/* Guesses the types of a log's bound values from their text. */
#ifndef PARTBENCH_REPLAY_PARAMETER_TYPES_H
#define PARTBENCH_REPLAY_PARAMETER_TYPES_H

#include "replay/log_sample.h"

/* A text of digits may be meant as text, so times are tried alone first. */
typedef enum { GUESS_TIMES, GUESS_ALL } TypeGuess;

/* The kind's script, with a cast after each parameter whose values all have the look of a type. */
char *parameter_types_guess(const TransactionKind *kind, TypeGuess guess);

#endif
