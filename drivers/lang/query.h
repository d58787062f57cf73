/* Compiles an SQL command, and fills in its variables when it runs. */
#ifndef PARTBENCH_LANG_QUERY_H
#define PARTBENCH_LANG_QUERY_H

#include "lang/compiler.h"

/* Reads the command at compiler->at, and adds it to the script. */
MUST_CHECK bool query_compile(Compiler *compiler);
/* Adds the text with its variables pasted in. One that is undefined stays as it is written. */
void query_fill(const Template *template, Variable *variables, Text *out);
/* The text for the simple protocol, which is built in `room` if there is anything to paste. */
const char *query_paste(const Query *query, Variable *variables, Text *room);
/* The parameters for the other protocols. */
void query_bind(const Query *query, Variable *variables, const char **params);

#endif
