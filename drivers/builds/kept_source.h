/*
 * What a build's cache entry keeps of its tree: enough to tell what differs from another build, and
 * to compile any one file of the server again.
 */
#ifndef PARTBENCH_BUILDS_KEPT_SOURCE_H
#define PARTBENCH_BUILDS_KEPT_SOURCE_H

#include "base/list.h"

/* In each call, `entry` is the folder of the build's cache entry. */

/* Keeps a checksum of each file. Call it before anything is generated in the tree. */
MUST_CHECK bool kept_source_add_checksums(const char *entry, const char *tree, Error *err);
/* Keeps the C files and headers, generated ones too. */
MUST_CHECK bool kept_source_add_files(const char *entry, const char *tree, Error *err);
/*
 * Keeps the commands that compiled the objects which relink_keep() kept. `listing` is what
 * `make -n -w` or `ninja -t commands` printed, in the tree's `folder`.
 */
MUST_CHECK bool kept_source_add_commands(const char *entry, const char *tree, const char *folder,
                                         const char *listing, Error *err);

/* Adds, in order, the files that differ or that only one of the two has. */
MUST_CHECK bool kept_source_compare(const char *entry, const char *other, List *paths, Error *err);
/* Where a C file or header of the tree is kept. */
char *kept_source_path(const char *entry, const char *path);

/* How one file of the server was compiled. */
typedef struct {
    const char *file;   /* from the top of the tree */
    const char *object; /* its name among the objects that relink_keep() kept */
    const char *folder; /* to run the command in */
    const char *source; /* the file as the command names it */
    List command;       /* which names no output */
} CompileCommand;

/* False if the file is no part of the server's own program. */
bool kept_source_find_command(const char *entry, const char *file, CompileCommand *command);

#endif
