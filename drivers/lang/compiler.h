/* What the parts of the compiler share while they turn scripts into a Program. */
#ifndef PARTBENCH_LANG_COMPILER_H
#define PARTBENCH_LANG_COMPILER_H

#include "lang/code.h"
#include "lang/source.h"

/* A place that reads a variable, kept until every script has said what it sets. */
typedef struct {
    int32_t slot;
    const Source *source;
    size_t at;
    const char *outcome; /* if nothing sets it */
} Use;

typedef struct {
    Program *program;
    bool for_pgbench;
    Error *err;
    Use *uses;
    size_t use_count;
    Names prefixes; /* of every \gset and \aset */

    const Source *source; /* these four describe the script in hand */
    Script *script;
    size_t first_query;
    size_t at;
} Compiler;

#define COMPILER_MAX_PREFIX_BYTES 100
#define COMPILE_FAIL(compiler, at, hint, ...)                                                      \
    FAIL_AT((compiler)->source, at, (compiler)->err, hint, __VA_ARGS__)

int32_t compiler_slot(Compiler *compiler, const char *name, size_t length);
/* The pointer is good until the next instruction is added. */
Instruction *compiler_add(Compiler *compiler, Action action, size_t at);
void compiler_note_use(Compiler *compiler, int32_t slot, size_t at, const char *outcome);
/* Warns once of each variable that is read and that nothing can set. */
void compiler_check_uses(const Compiler *compiler);

#endif
