#include "server/sizes.h"

#include "base/host.h"
#include "base/number.h"
#include "base/text.h"

#define USUAL_CONNECTIONS 100
/* An entry takes about 500 bytes of shared memory, and time at every start. */
#define MOST_LOCKS_IN_ALL (INT64_C(4) << 20)
#define BYTES_FOR_A_LOCK 500
#define MOST_LOCK_HOLDERS 20000
#define BYTES_FOR_A_PARTITION (INT64_C(48) << 10)
#define BYTES_FOR_A_SERVER (48 * MEGABYTE)
#define BYTES_FOR_A_BACKEND (3 * MEGABYTE)
#define BACKEND_BYTES_FOR_A_RELATION (INT64_C(6) << 10)

int64_t sizes_of_setting(const char *setting, int64_t unit)
{
    int64_t bytes = number_min(number_int_or(setting, 0), INT32_MAX) * unit;
    return bytes > 0 || (setting != NULL && number_parse_size(setting, &bytes)) ? bytes : 0;
}

int64_t sizes_of_buffers(const char *setting)
{
    return sizes_of_setting(setting, BLOCK_BYTES);
}

int64_t sizes_usual_relations(int64_t parts)
{
    return 2 * number_max(parts, 0) + 16;
}

static int64_t relations_of(const CellNeeds *needs)
{
    return number_max(sizes_usual_relations(needs->parts), needs->relations);
}

static int64_t locks_of(const CellNeeds *needs)
{
    return number_min(needs->clients * relations_of(needs), MOST_LOCKS_IN_ALL);
}

static int64_t most_buffers(const CellNeeds *needs)
{
    return host_memory() / 5 / needs->builds;
}

/* Coarse steps, so that shards and similar runs come to the same sizes. */
static int64_t doubled_up_to(int64_t value, int64_t needed)
{
    while (value < needed)
        value *= 2;
    return value;
}

/*
 * The lock table holds max_locks_per_transaction for each connection and each prepared transaction.
 * From 18 that setting also sizes the fast path, so it is the last to be raised. Room for prepared
 * transactions that never come changes least: unlike connections, no strong lock looks through it.
 */
static void make_room_for_locks(const CellNeeds *needs, Pairs *sizes)
{
    const int64_t locks = locks_of(needs);
    int64_t each = number_max(needs->locks_each, 1);
    if (!needs->locks_chosen && each * MOST_LOCK_HOLDERS < locks) {
        each = doubled_up_to(each, locks / MOST_LOCK_HOLDERS + 1);
        pairs_set(sizes, "max_locks_per_transaction", number_int(each).text);
    }
    const int64_t holders = number_min((locks + each - 1) / each, MOST_LOCK_HOLDERS);
    int64_t connections = number_max(USUAL_CONNECTIONS, needs->clients + 20);
    if (needs->prepared_chosen)
        connections = number_max(connections, holders);
    pairs_set(sizes, "max_connections", number_int(connections).text);
    if (holders > connections)
        pairs_set(sizes, "max_prepared_transactions", number_int(holders - connections).text);
}

Pairs sizes_for_cell(const CellNeeds *needs)
{
    Pairs sizes = {0};
    make_room_for_locks(needs, &sizes);

    /* A backend may open a table's heap, free space map and visibility map, and its index. */
    const int64_t system_files = host_file_limit();
    int64_t files = number_min(2 * relations_of(needs) + 200, host_raise_file_limit() - 100);
    if (system_files > 0)
        files = number_min(files, system_files / 2 / (needs->clients * needs->builds));
    pairs_set(&sizes, "max_files_per_process", number_int(number_max(files, 1000)).text);

    /* A table over a quarter of the buffers is scanned through a ring, and its partitions are not.
     */
    const int64_t data = number_max(number_max(2 * needs->bytes, 5 * needs->largest_table),
                                    BYTES_FOR_A_PARTITION * needs->parts);
    const int64_t buffers = number_min(doubled_up_to(128 * MEGABYTE, data), most_buffers(needs));
    char *megabytes = str_format("%sMB", number_int(number_max(buffers / MEGABYTE, 16)).text);
    pairs_set(&sizes, "shared_buffers", megabytes);
    return sizes;
}

int64_t sizes_most_prewarmed(int64_t builds)
{
    return host_memory() / 2 / builds;
}

int64_t sizes_expected_memory(const CellNeeds *needs)
{
    const int64_t buffers =
        number_max(most_buffers(needs),
                   number_min(needs->buffers_chosen, sizes_most_prewarmed(needs->builds)));
    return BYTES_FOR_A_SERVER + number_min(needs->bytes, buffers) +
           BYTES_FOR_A_LOCK * locks_of(needs) +
           needs->clients *
               (BYTES_FOR_A_BACKEND + BACKEND_BYTES_FOR_A_RELATION * relations_of(needs));
}
