/* How a source tree is configured, compiled and installed. */
#ifndef PARTBENCH_PG_SOURCE_RECIPE_H
#define PARTBENCH_PG_SOURCE_RECIPE_H

#include "pg/build.h"

typedef struct {
    List arguments;  /* configure's, but for the prefix */
    uint64_t digest; /* of those, and of the compiler's version and target */
} Recipe;

/* `options` may be NULL. Free the recipe either way. */
MUST_CHECK bool recipe_prepare(const SourceOptions *options, Recipe *recipe, Error *err);
/* `name` is for progress. A failure gives the tool's own error and the path of `log`. */
MUST_CHECK bool recipe_follow(const Recipe *recipe, const char *name, const char *tree,
                              const char *prefix, const char *log, Error *err);
void recipe_free(Recipe *recipe);

#endif
