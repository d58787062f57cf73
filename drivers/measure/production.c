#include "measure/production.h"

#include <math.h>

#include "base/disk.h"
#include "base/host.h"
#include "preload/uncached.h"
#include "server/preload.h"

#define DIRECT_IO "debug_io_direct"
#define FIRST_WITH_DIRECT_IO 16
/* The catalogs, and each partition's first and last blocks, do not shrink with the rows. */
#define LEAST_MEMORY (8 * MEGABYTE)
#define MEMORY_FOR_A_PARTITION (INT64_C(128) << 10)

static double memory_for_a_byte(const Config *config)
{
    ProductionSizes sizes;
    Error checked_already;
    return config_production(config, &sizes, &checked_already)
               ? (double)sizes.memory / (double)sizes.data
               : NAN;
}

/* Where production's memory holds all of its data, any room that holds the tables will do. */
static int64_t scaled(const Config *config, int64_t bytes)
{
    const double share = memory_for_a_byte(config);
    const int64_t memory = (int64_t)((double)bytes * fmin(share, 5));
    return number_max(memory, share >= 1 ? bytes + 2 * LEAST_MEMORY : 0) / BLOCK_BYTES *
           BLOCK_BYTES;
}

bool production_check(const RunState *run, int64_t bytes, int32_t parts, Error *err)
{
    const Config *config = run->plan->config;
    if (config->production == NULL)
        return true;
    const double share = memory_for_a_byte(config);
    const int64_t memory = scaled(config, bytes);
    const int64_t least = number_max(LEAST_MEMORY, MEMORY_FOR_A_PARTITION * parts);
    const int64_t most = host_memory() / 2 / (int64_t)run->plan->builds.count;
    if (memory < least && share < 1) {
        error_set(err, ERROR_INPUT,
                  "the sample is too small to scale: its %s would get %s of memory, and %s %s",
                  number_size(bytes).text, number_size(memory).text,
                  least > LEAST_MEMORY ? str_format("%d partitions need", parts) : "a server needs",
                  number_size(least).text);
        error_hint(err, "Give it at least %s of tables and indexes, which is %.1f times its rows.",
                   number_size((int64_t)ceil((double)least / share)).text,
                   ceil(10 * (double)least / share / fmax((double)bytes, 1)) / 10);
        return false;
    }
    if (memory > most) {
        error_set(err, ERROR_INPUT,
                  "the sample's %s would need %s of memory, which this machine lacks",
                  number_size(bytes).text, number_size(memory).text);
        error_hint(err, "Keep it under %s of tables and indexes.",
                   number_size((int64_t)((double)most / fmin(share, 5))).text);
        return false;
    }
    return !disk_is_memory(scratch_folder(run->scratch)) ||
           FAIL_HINT(err, ERROR_INPUT, "Set TMPDIR to a folder on a disk, such as /var/tmp.",
                     "--production needs a disk, and the servers' folder is in memory");
}

/* Arms that are compared get the same memory, however much room their layouts take. */
static int64_t sample_bytes(const RunState *run, const Arm *arm)
{
    const Comparisons *all = &run->plan->comparisons;
    const Comparison *comparison = &all->items[all->of_cell[arm->cell_index]];
    for (size_t i = 0; i < comparison->arm_count; i++) {
        const Arm *first = comparison->arms[i];
        const DatasetUse *use = run->tables[run_state_index(run, first)];
        if (use != NULL && use->failure == NULL &&
            pairs_equal(&first->varied->variables, &arm->varied->variables) &&
            str_equal(first->cell->workload, arm->cell->workload))
            return dataset_count(dataset_in_use(use->base != NULL ? use->base : use), "bytes");
    }
    return -1;
}

/* All builds are kept from the kernel's cache in one way, so that the way is not what differs. */
static bool choose_way(RunState *run, Error *err)
{
    bool direct = true;
    for (size_t i = 0; i < run->plan->builds.count; i++)
        direct = direct && run->installations[i]->build->major >= FIRST_WITH_DIRECT_IO;
    if (direct || run->uncached_library != NULL)
        return true;
#ifdef __linux__
    run->uncached_library =
        preload_install(run->scratch, "uncached.so", uncached_library, uncached_library_size, err);
    return run->uncached_library != NULL;
#else
    return FAIL(err, ERROR_INPUT, "on this system --production needs PostgreSQL 16 or later");
#endif
}

bool production_scale_memory(RunState *run, Error *err)
{
    const Plan *plan = run->plan;
    for (size_t i = 0; plan->config->production != NULL && i < plan->arms.count; i++) {
        const Arm *arm = &plan->arms.items[i];
        const int64_t bytes = run->tables[i] != NULL ? sample_bytes(run, arm) : -1;
        if (bytes < 0)
            continue;
        if (!production_check(run, bytes, run->cells[arm->cell_index].parts, err) ||
            !choose_way(run, err))
            return false;
        run->scaled_memory[i] = scaled(plan->config, bytes);
    }
    return true;
}

bool production_sets(const Config *config, const char *name)
{
    return config->production != NULL && str_is_among(name, "shared_buffers effective_cache_size");
}

void production_add_settings(const RunState *run, const Arm *arm, Pairs *settings)
{
    const int64_t memory = run->scaled_memory[run_state_index(run, arm)];
    if (memory == 0)
        return;
    const char *size = str_format("%skB", number_int(memory >> 10).text);
    pairs_set(settings, "shared_buffers", size);
    if (pairs_get(&arm->varied->settings, "effective_cache_size") == NULL)
        pairs_set(settings, "effective_cache_size", size);
    if (run->uncached_library == NULL)
        pairs_set(settings, DIRECT_IO, "data");
}

void production_allow_cache(Pairs *settings)
{
    if (pairs_get(settings, DIRECT_IO) != NULL)
        pairs_set(settings, DIRECT_IO, "");
}
