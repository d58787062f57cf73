/* Runs git for source builds. Nothing here writes to the user's repository. */
#ifndef PARTBENCH_BUILDS_SOURCE_GIT_H
#define PARTBENCH_BUILDS_SOURCE_GIT_H

#include "base/process.h"

/* Changes to the environment that keep the caller's git, make and compiler settings out. */
Pairs source_environment(void);
/* Runs a command in a folder, with that environment. `output` may be NULL. */
MUST_CHECK bool source_run_in(const char *folder, const List *argv, Text *output, Error *err);
/* Runs git in `folder`, with the arguments up to a NULL. `output` may be NULL. */
MUST_CHECK bool git_run(const char *folder, Text *output, Error *err, ...)
    __attribute__((sentinel));
/* Where a repository keeps its objects and refs. */
MUST_CHECK char *git_folder_of(const char *repository, Error *err);
/* The full name of the commit that `ref` means in `repository`. */
MUST_CHECK char *git_commit_of(const char *repository, const char *ref, Error *err);
bool git_has_file(const char *repository, const char *commit, const char *name);
/* Adds the paths in which a merge differs from its first parent, and none for another commit. */
void git_add_merged_paths(const char *repository, const char *commit, List *paths);
/* Whether tracked files have changes that are not committed. */
bool git_is_dirty(const char *repository);
/* Writes a commit's files into the empty folder `tree`, and makes that a repository of its own. */
MUST_CHECK bool git_export(const char *repository, const char *commit, const char *tree,
                           Error *err);

#endif
