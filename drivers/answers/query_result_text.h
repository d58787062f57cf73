/* Puts a result into a few words that show how it differs from another. */
#ifndef PARTBENCH_ANSWERS_QUERY_RESULT_TEXT_H
#define PARTBENCH_ANSWERS_QUERY_RESULT_TEXT_H

#include "base/text.h"
#include "answers/query_result.h"

/* The text, such as "1 row: (0)", "no rows", "UPDATE 0" or "500 rows, with (7, 2)". */
char *query_result_text(const QueryResult *result, const QueryResult *other,
                        const Difference *difference);
/* Adds a value on one line, and no more than its start if it is long. */
void query_result_text_add_value(Text *text, const char *value);

#endif
