/* mk/version.mk gives these to this file alone, so that a new commit compiles nothing else. */
#include "base/version.h"

const char *version_number(void)
{
    return PARTBENCH_VERSION;
}

const char *version_commit(void)
{
    return PARTBENCH_COMMIT;
}
