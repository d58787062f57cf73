/*
 * The settings that servers start with. From the weakest to the strongest they are: a build's own
 * defaults, its base settings, the cell's sizes, a setup's ALTER SYSTEM, and the user's choices.
 */
#ifndef PARTBENCH_SERVER_SETTINGS_H
#define PARTBENCH_SERVER_SETTINGS_H

#include "server/server.h"

/* What a server made of its settings. */
typedef struct {
    Pairs values;  /* of every setting that can be changed, as SHOW gives them */
    List modified; /* the names of those that are not at their built-in default */
    bool assertions;
    bool has_jit;   /* a library to compile with */
    char *compiler; /* as version() tells it, such as "gcc 12.2.0"; or NULL */
} ShownSettings;

/* Starts a server without tables, and reads back. A refusal is an ERROR_INPUT with a hint. */
MUST_CHECK bool settings_try(Server *server, const Pairs *settings, ShownSettings *shown,
                             Error *err);

/* One build's share in settings_make_equal(). All but the first five start as {0}. */
typedef struct {
    Server *server;
    const Pairs *chosen;    /* by --config and --set */
    const List *optional;   /* those of them that a running server may keep its own value of */
    const List *from_files; /* those that any server may go without */
    bool configured;        /* by a postgresql.conf, which leaves the rest at their defaults */
    Pairs usable;           /* those of `chosen` that it is given */
    List refused;
    Pairs lowered; /* those of `usable` that were too large for this machine */
    ShownSettings defaults;
    Pairs base; /* scripts/server.conf */
    Pairs kept; /* its own defaults that hold whatever the cell's sizes */
} BuildSettings;

/*
 * Gives the builds the same base settings, but for defaults in which they differ. A running server
 * gets none. If any build is `configured`, all keep all their defaults, as they would on the user's
 * machine. On failure, *culprit is the build.
 */
MUST_CHECK bool settings_make_equal(BuildSettings *builds, size_t count, size_t *culprit,
                                    Error *err);

/* Whether a setting says where a server is or whom it talks to, and nothing of its speed. */
bool setting_is_local_detail(const char *name, const char *value);

#endif
