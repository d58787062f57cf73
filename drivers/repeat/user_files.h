/* Copies the user's own files into repeat/, without a dump's rows or anybody's credentials. */
#ifndef PARTBENCH_REPEAT_USER_FILES_H
#define PARTBENCH_REPEAT_USER_FILES_H

#include "repeat/repeat_folder.h"

/* The files of a setup or an action. `first` may name the first one's copy, or be NULL. */
MUST_CHECK bool user_files_save(RepeatFolder *folder, const Setup *setup, const SetupCopy *copy,
                                const char *first, Error *err);
MUST_CHECK bool user_files_save_script(RepeatFolder *folder, const char *name, const char *text,
                                       Error *err);

#endif
