/* A scratch folder for a test, and checks on strings and files. */
#ifndef PARTBENCH_TESTS_SCRATCH_H
#define PARTBENCH_TESTS_SCRATCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/file.h"
#include "base/mem.h"

/* The test runs inside a new, empty folder, whose path is its state. */
int scratch_setup(void **state);
int scratch_teardown(void **state);
#define FOLDER_TEST(test) cmocka_unit_test_setup_teardown(test, scratch_setup, scratch_teardown)

/* Creates the folders above it too. */
void scratch_write(const char *path, const char *content);
void assert_file_holds(const char *path, const char *content);
/* Compares a string that was allocated, and frees it. */
void assert_owned_equal(char *owned, const char *wanted);

#endif
