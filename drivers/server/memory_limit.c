#include "server/memory_limit.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/number.h"

/* Below this the kernel is about to kill something, whatever our limit. */
#define LAST_RESERVE (256 * MEGABYTE)
#define RECOUNT_INTERVAL (2 * NS_PER_S)
#define BLIND_RECOUNT_INTERVAL (500 * NS_PER_MS)

/* Counting a server's processes would disturb the timing, so the machine's total goes first. */
static bool is_surely_within(const MemoryLimit *guard, const HostMemory *host, int64_t now)
{
    if (host->private_total < 0)
        return now - guard->counted_at < BLIND_RECOUNT_INTERVAL;
    const int64_t others = now - guard->counted_at < RECOUNT_INTERVAL ? guard->others : 0;
    return host->private_total - others <= guard->fleet->memory_limit &&
           host->available > LAST_RESERVE;
}

/* When the machine runs short, the blame goes to one server. */
static bool is_largest(const MemoryLimit *guard, int64_t used)
{
    for (size_t i = 0; i < guard->fleet->count; i++) {
        const Server *other = guard->fleet->members[i].server;
        if (other != guard->server && server_memory(other) > used)
            return false;
    }
    return true;
}

bool memory_limit_check(void *context, Error *err)
{
    MemoryLimit *guard = context;
    if (guard->fleet->memory_limit == 0 || server_remote(guard->server) != NULL)
        return true;
    const HostMemory host = host_memory_now();
    if (is_surely_within(guard, &host, clock_now()))
        return true;
    const int64_t used = server_memory(guard->server);
    guard->counted_at = clock_now();
    guard->others = host.private_total - used;
    if (used > guard->fleet->memory_limit)
        return FAIL_HINT(err, ERROR_MEMORY, "--memory-limit sets the limit.",
                         "the server's processes took %s, past the limit of %s",
                         number_size(used).text, number_size(guard->fleet->memory_limit).text);
    return host.available < 0 || host.available > LAST_RESERVE || used < LAST_RESERVE ||
           !is_largest(guard, used) ||
           FAIL(err, ERROR_MEMORY, "the server's processes took %s, and the machine has %s left",
                number_size(used).text, number_size(host.available).text);
}
