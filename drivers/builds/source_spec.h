/* Takes REPO@REF[+PATCH]... apart. */
#ifndef PARTBENCH_BUILDS_SOURCE_SPEC_H
#define PARTBENCH_BUILDS_SOURCE_SPEC_H

#include "base/list.h"

typedef struct {
    char *repository; /* an absolute path, or a URL that may hold a password */
    bool is_url;
    char *ref;
    char *commit; /* for a URL, what mirror_pin() gives */
    List patches; /* absolute */
} SourceSpec;

/*
 * Paths and refs may hold @ and +, so the text is split where the parts exist. Without @REF it
 * means HEAD.
 */
MUST_CHECK bool source_spec_parse(const char *text, SourceSpec *spec, Error *err);

#endif
