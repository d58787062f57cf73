/* Tells whether a change to some files can have reached what was compiled or installed. */
#ifndef PARTBENCH_BUILDS_UNBUILT_H
#define PARTBENCH_BUILDS_UNBUILT_H

#include "base/list.h"

/*
 * The short list of the `changed` paths if none of them went into the build, else NULL. A
 * file counts as built unless it is known not to be. `tree` has been compiled, by meson in its
 * folder `meson_folder`, or in place if that is NULL.
 */
char *unbuilt_files(const List *changed, const char *tree, const char *meson_folder);
/* Whether it is of the manual, the tests or the like. */
bool unbuilt_is_never_built(const char *path);

#endif
