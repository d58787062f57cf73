/* Options as a user would give them, without the command line. */
#ifndef PARTBENCH_TESTS_PLAN_CHOICES_H
#define PARTBENCH_TESTS_PLAN_CHOICES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "plan/config.h"

/* Replaces the list with the pieces of `items` between its bars. */
void choose(List *list, const char *items);
/* Checks that the user is to blame, and that the message holds `part`. */
void assert_refusal(const Error *err, const char *part);

#endif
