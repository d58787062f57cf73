/* Whole folder trees. Symbolic links are never followed. */
#ifndef PARTBENCH_BASE_TREE_H
#define PARTBENCH_BASE_TREE_H

#include <stdint.h>

#include "base/process.h"

/* Like rm -rf. Gives whether the path is gone. */
bool tree_remove(const char *path);

typedef struct {
    int64_t files;
    int64_t bytes;
    uint64_t digest; /* of each file's name, size and time of change */
} TreeSummary;

TreeSummary tree_summarise(const char *path);

/* A list of everything under a folder, from which copies are made and put right again. */
typedef struct TreeImage TreeImage;

MUST_CHECK TreeImage *tree_image_new(const char *source, Error *err);
void tree_image_free(TreeImage *image);
/*
 * Makes `copy` the same as the image's source, creating it if need be and writing only the files
 * that this image did not write or that have changed since. What it creates belongs to `owner`,
 * unless that is NULL.
 */
MUST_CHECK bool tree_image_restore(const TreeImage *image, const char *copy, const Account *owner,
                                   Error *err);
/* A new copy that everyone may read, of hard links where the system and the modes allow. */
MUST_CHECK bool tree_share(const char *source, const char *copy, Error *err);
/* Renames a tree, or copies and removes it when it must cross file systems. */
MUST_CHECK bool tree_move(const char *source, const char *target, Error *err);

#endif
