/* Follows a script's branches as it is compiled: links them, and checks pipelines along them. */
#ifndef PARTBENCH_LANG_FLOW_H
#define PARTBENCH_LANG_FLOW_H

#include "lang/compiler.h"

#define FLOW_MAX_DEPTH 1000

/* Where the paths that reach a place may be. After an \if it can be both. */
typedef struct {
    bool outside;
    bool inside;
} Piped;

typedef struct {
    size_t at;     /* of its \if */
    size_t first;  /* the instruction of its \if */
    size_t latest; /* and of its latest branch */
    Piped before;
    Piped after; /* the branches that have ended */
} Block;

/* Starts as {.piped.outside = true}. */
typedef struct {
    Block blocks[FLOW_MAX_DEPTH];
    size_t depth;
    Piped piped;
    size_t pipeline_at;
} Flow;

/* Takes in the script's last instruction, which was written at `at`. */
MUST_CHECK bool flow_follow(Flow *flow, Compiler *compiler, size_t at);

#endif
