/* The rules of pipelines. The compiler applies them where it can be sure, and a ScriptState always.
 */
#ifndef PARTBENCH_LANG_PIPELINE_H
#define PARTBENCH_LANG_PIPELINE_H

#include "lang/code.h"

/* Why the instruction cannot run inside a pipeline (or outside one), or NULL when it can. */
const char *pipeline_objection(const Program *program, const Instruction *instruction, bool inside);

#endif
