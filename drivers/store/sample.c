#include "store/sample.h"

const char *status_name(Status status)
{
    static const char *const names[] = {
        [STATUS_UNFINISHED] = "unfinished", [STATUS_OK] = "ok",
        [STATUS_TIMEOUT] = "timeout",       [STATUS_OUT_OF_MEMORY] = "out-of-memory",
        [STATUS_CRASHED] = "crashed",       [STATUS_FAILED] = "failed",
        [STATUS_SKIPPED] = "skipped",
    };
    return names[status];
}
