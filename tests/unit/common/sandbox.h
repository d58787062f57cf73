/* A folder for one test, which is its working directory and holds its cache. */
#ifndef PARTBENCH_TESTS_SANDBOX_H
#define PARTBENCH_TESTS_SANDBOX_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define SANDBOX_TEST(test) cmocka_unit_test_setup_teardown(test, sandbox_enter, sandbox_leave)

int sandbox_enter(void **state);
/* Also puts PATH back. */
int sandbox_leave(void **state);
/* Writes an executable file, with the folders above it. */
void sandbox_write(const char *path, const char *content);
void sandbox_shell(const char *script);
void sandbox_assert_has(const char *text, const char *part);

#endif
