/* Patches as they come from a mailing list. */
#ifndef PARTBENCH_BUILDS_PATCH_H
#define PARTBENCH_BUILDS_PATCH_H

#include "base/list.h"
#include "base/text.h"

typedef enum {
    PATCH_UNIFIED,      /* diff -u, git diff, or one or more mails of git format-patch */
    PATCH_CONTEXT,      /* diff -c, which the older threads use */
    PATCH_COVER_LETTER, /* a series' mail number 0: a glob takes it in, and it changes nothing */
} PatchFormat;

typedef struct {
    char *name; /* the file's, without its folder */
    char *text; /* unpacked, and without the damage that mail and editors do */
    PatchFormat format;
} Patch;

/* A file with no diff in it is an ERROR_INPUT. */
MUST_CHECK bool patch_read(const char *path, Patch *patch, Error *err);
/*
 * Applies it exactly, never with fuzz, to `tree`, which is the top of a git repository. The tool's
 * output goes to the end of `log`, and the paths that it changed are added to `changed`. A misfit
 * is an ERROR_INPUT that gives the file and the hunk.
 */
MUST_CHECK bool patch_apply(const Patch *patch, const char *tree, const char *log, List *changed,
                            Error *err);

#endif
