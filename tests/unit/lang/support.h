/* Runs scripts with no server, and tells what happened as text. */
#ifndef PARTBENCH_TESTS_LANG_SUPPORT_H
#define PARTBENCH_TESTS_LANG_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"
#include "base/text.h"
#include "lang/script_state.h"

/* The script is named s.sql. */
Program *try_compile(const char *script, Protocol protocol, Error *err);
/* Fails the test when the script is refused. */
Program *compile(const char *script, Protocol protocol);
/* Client 0 of a run with seed 5432. */
ScriptState *first_client(const Program *program);

/* Each string below is valid until the next of these calls. */

/* The steps to the end or to "!ERROR", such as "SELECT $1[7]|COPY<rows>|sleep 10|start|end". */
const char *steps(const Program *program, ScriptState *client);
/* The steps of one pass, or "!ERROR" when the script is refused. */
const char *trace(const char *script, Protocol protocol);
/* The warnings, joined by "|". */
const char *warnings(const char *script, Protocol protocol);

/* `head`, then `count` times `piece`, then `tail`. The caller's. */
char *repeated(const char *head, const char *piece, size_t count, const char *tail);

#endif
