#include "server/memory_limit.h"

#include "base/clock.h"
#include "base/host.h"
#include "base/number.h"

/* Below this the kernel is about to kill something, whatever our limit. */
#define LAST_RESERVE (256 * MEGABYTE)
#define RECOUNT_INTERVAL (2 * NS_PER_S)
#define BLIND_RECOUNT_INTERVAL (500 * NS_PER_MS)

/* Counting a server's processes would disturb the timing, so the machine's total goes first. */
static bool is_surely_within(const MemoryLimit *limit, const HostMemory *host, int64_t now)
{
    if (host->private_total < 0)
        return now - limit->counted_at < BLIND_RECOUNT_INTERVAL;
    const int64_t others = now - limit->counted_at < RECOUNT_INTERVAL ? limit->others : 0;
    return host->private_total - others <= limit->bytes && host->available > LAST_RESERVE;
}

/* When the machine runs short, the blame goes to one server. */
static bool is_largest(const MemoryLimit *limit, int64_t used)
{
    for (size_t i = 0; i < limit->pool->count; i++) {
        const Server *other = limit->pool->servers[i];
        if (other != limit->server && server_memory(other) > used)
            return false;
    }
    return true;
}

bool memory_limit_check(MemoryLimit *limit, Error *err)
{
    if (limit->bytes == 0 || server_cluster(limit->server) == NULL)
        return true;
    const HostMemory host = host_memory_now();
    if (is_surely_within(limit, &host, clock_now()))
        return true;
    const int64_t used = server_memory(limit->server);
    limit->counted_at = clock_now();
    limit->others = host.private_total - used;
    if (used > limit->bytes)
        return FAIL_HINT(err, ERROR_MEMORY, "--memory-limit sets the limit.",
                         "the server's processes took %s, past the limit of %s",
                         number_size(used).text, number_size(limit->bytes).text);
    return host.available < 0 || host.available > LAST_RESERVE || used < LAST_RESERVE ||
           !is_largest(limit, used) ||
           FAIL(err, ERROR_MEMORY, "the server's processes took %s, and the machine has %s left",
                number_size(used).text, number_size(host.available).text);
}

int64_t memory_limit_usable(void)
{
    const int64_t available = host_memory_now().available;
    return available > 0 ? number_min(available, host_memory()) : host_memory();
}

/* An idle server keeps its memory while another works, so a cell's builds must fit at once. */
int64_t memory_limit_default(size_t builds)
{
    const int64_t usable = memory_limit_usable();
    return number_min(usable / 2, usable * 2 / 3 / (int64_t)builds);
}
