/* Compiles the backslash commands. */
#ifndef PARTBENCH_LANG_META_H
#define PARTBENCH_LANG_META_H

#include "lang/compiler.h"

/* Reads the command at compiler->at. It adds an instruction, or marks the last one to store. */
MUST_CHECK bool meta_compile(Compiler *compiler);

#endif
