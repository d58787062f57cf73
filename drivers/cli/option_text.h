/* Writes the option tables out: as help, as Markdown, as a manual page, and for make. */
#ifndef PARTBENCH_CLI_OPTION_TEXT_H
#define PARTBENCH_CLI_OPTION_TEXT_H

#include "cli/option.h"

/* What --help prints. */
void option_text_help(const OptionTable *table, Text *output);

/*
 * Adds `document` with its generated parts written anew, from tables that end with NULL. Such a
 * part lies between a line that holds "`make docs` writes: FORM" and one that holds "`make docs`
 * ends". An unknown form, or a part without an end, is an error.
 */
MUST_CHECK bool option_text_refresh(const OptionTable *const *tables, const char *document,
                                    Text *output, Error *err);

#endif
