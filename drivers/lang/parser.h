/* Parses expressions, by precedence climbing. */
#ifndef PARTBENCH_LANG_PARSER_H
#define PARTBENCH_LANG_PARSER_H

#include "lang/compiler.h"

/* Reads from compiler->at to the end of the line. */
MUST_CHECK bool parser_read_expression(Compiler *compiler, int32_t *root);
/* Reads the name of the variable that a backslash command sets. */
MUST_CHECK bool parser_read_target(Compiler *compiler, const char *command, int32_t *slot);

#endif
