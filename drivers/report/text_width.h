/* Measures, cleans, cuts and folds UTF-8 text for a fixed-width font. */
#ifndef PARTBENCH_REPORT_TEXT_WIDTH_H
#define PARTBENCH_REPORT_TEXT_WIDTH_H

#include "base/list.h"

/* Columns in a fixed-width font: 0 for a combining mark, 2 for a wide character. */
size_t text_width(const char *string);
/*
 * A copy, which is valid UTF-8: a stray byte becomes '?' and a control character a
 * space. With `keep_lines`, line ends and tabs stay.
 */
char *text_clean(const char *string, bool keep_lines);
/* A copy, cut to `width` columns with "..." if it is wider. */
char *text_shortened(const char *string, size_t width);
/* Lines of at most `width` columns, broken at spaces. A longer word has a line to itself. */
List text_folded(const char *string, size_t width);

#endif
