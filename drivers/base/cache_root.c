/* Where the cache is. */
#include "base/cache_root.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

char *cache_root(void)
{
    if (variable("PARTBENCH_CACHE") != NULL)
        return path_absolute(variable("PARTBENCH_CACHE"));
    if (geteuid() == 0)
        return str_copy("/var/cache/partbench");
    const char *shared = variable("XDG_CACHE_HOME");
    if (shared != NULL && shared[0] == '/')
        return path_join(shared, "partbench");
    return path_absolute(variable("HOME") != NULL ? "~/.cache/partbench" : ".cache/partbench");
}
