/* Text in a CSV field: on one line, in valid UTF-8, and safe from a spreadsheet. See csv.h. */
#ifndef PARTBENCH_STORE_ESCAPE_H
#define PARTBENCH_STORE_ESCAPE_H

#include "base/text.h"

/* `verbatim` also shields text that a spreadsheet would change into a number or a date. */
void escape_add(Text *out, const char *text, bool verbatim);
/* Undoes escape_add() in place. Gives whether the text had been shielded. */
bool escape_undo(char *field);

#endif
