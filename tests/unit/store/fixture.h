/* A small run in a scratch folder, and ways to look at it and to damage it. */
#ifndef PARTBENCH_TESTS_FIXTURE_H
#define PARTBENCH_TESTS_FIXTURE_H

#include <math.h>
#include <string.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/mem.h"
#include "store/journal.h"
#include "store/record.h"

/* The test's state is the path of a new, empty folder. */
int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

extern const Cell fixture_cells[2];
extern const char *const fixture_files[5];

Sample fixture_sample(int32_t round, int64_t transactions);
/* Writes rounds 1 and 2 of both builds in the first cell, with evidence and outcomes. */
void fixture_write(const char *folder);
MUST_CHECK bool fixture_add_round(Journal *journal, int32_t round, Error *err);
/* Everything in the folder's Record, as the caller's text. */
char *fixture_dump(const char *folder);

char *fixture_load(const char *folder, const char *name);
void fixture_save(const char *folder, const char *name, const char *bytes, size_t length);
/* Replaces every `from`, of which there must be one. */
void fixture_edit(const char *folder, const char *name, const char *from, const char *to);
/* As a user does who means to change the file. */
void fixture_drop_checks(const char *folder, const char *name);
void assert_holds(const char *text, const char *part);

#endif
