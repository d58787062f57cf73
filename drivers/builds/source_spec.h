/* Takes REPO@REF[+PATCH]... apart. */
#ifndef PARTBENCH_BUILDS_SOURCE_SPEC_H
#define PARTBENCH_BUILDS_SOURCE_SPEC_H

#include "base/list.h"

typedef struct {
    char *repository; /* absolute */
    char *ref;
    char *commit;
    List patches; /* absolute */
} SourceSpec;

/*
 * Paths and refs may hold @ and +, so the text is split where the parts exist. Without @REF it
 * means HEAD. Free the spec either way.
 */
MUST_CHECK bool source_spec_parse(const char *text, SourceSpec *spec, Error *err);
void source_spec_free(SourceSpec *spec);

#endif
