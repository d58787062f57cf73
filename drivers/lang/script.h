/* Compiles one script, command by command. */
#ifndef PARTBENCH_LANG_SCRIPT_H
#define PARTBENCH_LANG_SCRIPT_H

#include "lang/compiler.h"

/* Fills in `script`, which belongs to the compiler's program. */
MUST_CHECK bool script_compile(Compiler *compiler, const Source *source, Script *script);

#endif
