/* The repeat/ folder as it is being written: its files, and what was kept out of them. */
#ifndef PARTBENCH_REPEAT_REPEAT_FOLDER_H
#define PARTBENCH_REPEAT_REPEAT_FOLDER_H

#include "plan/plan.h"

/* Only `path` is the caller's to fill in. */
typedef struct {
    const char *path;
    List needs;      /* sentences that say what must be put back, or why it cannot be run */
    Text checks;     /* for each of those, a line for run.sh */
    Pairs hidden;    /* for each private NAME=VALUE, the environment variable that gives it */
    Pairs originals; /* for each path, the name to put it back under */
} RepeatFolder;

MUST_CHECK bool repeat_folder_write(const RepeatFolder *folder, const char *name,
                                    const char *content, Error *err);
/* `check` is a function of scripts/shell/repeat.sh with its arguments, all but the sentence. */
void repeat_folder_need(RepeatFolder *folder, const char *check, const char *sentence);
/* The environment variable that is to give a variable's value, or NULL if that is harmless. */
const char *repeat_folder_hide(RepeatFolder *folder, const char *name, const char *value);
/* The name under which the user is to put back the file at `path`. */
const char *repeat_folder_original(RepeatFolder *folder, const char *path);

/* Names are numbered, since different ones may have one stem. */
char *repeat_file_name(const char *kind, size_t number, const char *name, const char *ending);
char *repeat_script_name(const Arms *arms, const Workload *workload, size_t script);
char *repeat_setup_name(const Arms *arms, const DatasetSpec *spec);
char *repeat_action_name(const Arms *arms, const Action *action);

#endif
