#include "measure/arm_settings.h"

#include "base/mem.h"
#include "base/number.h"
#include "measure/production.h"

#define LOCKS "max_locks_per_transaction"

static const Dataset *dataset_of(const RunState *run, const Arm *arm)
{
    return dataset_in_use(run->tables[run_state_index(run, arm)]);
}

/* What the setup stored, with the user's choices over it. */
static Pairs asked_for(const RunState *run, const Arm *arm)
{
    Pairs settings = dataset_stored_settings(dataset_of(run, arm), TABLES_SYSTEM_SETTING);
    Pairs chosen = run_state_chosen_settings(run, arm);
    pairs_set_all(&settings, &chosen);
    return settings;
}

/* Over all of the cell's builds, so that they get the same sizes. */
CellNeeds arm_needs(const RunState *run, const Arm *arm)
{
    const Cell *cell = &run->cells[arm->cell_index];
    CellNeeds needs = {.clients = cell->clients,
                       .parts = cell->parts,
                       .builds = (int64_t)run->plan->builds.count,
                       .locks_each = INT32_MAX};
    for (size_t build = 0; build < run->plan->builds.count; build++) {
        const Arm *other = arm - arm->build_index + build;
        const BuildSettings *own = &run->settings[build];
        needs.relations =
            number_max(needs.relations, dataset_count(dataset_of(run, other), "relations"));
        needs.bytes = number_max(needs.bytes, dataset_count(dataset_of(run, other), "bytes"));
        if (!run->plan->config->equalised)
            needs.largest_table = number_max(
                needs.largest_table, dataset_count(dataset_of(run, other), "largest_table"));
        Pairs asked = asked_for(run, other);
        needs.buffers_chosen =
            number_max(needs.buffers_chosen, sizes_of_buffers(pairs_get(&asked, "shared_buffers")));
        const char *locks = pairs_get(&asked, LOCKS);
        needs.locks_chosen = needs.locks_chosen || locks != NULL || pairs_get(&own->kept, LOCKS);
        needs.prepared_chosen =
            needs.prepared_chosen || pairs_get(&asked, "max_prepared_transactions");
        locks = locks != NULL ? locks : pairs_get(&own->base, LOCKS);
        locks = locks != NULL ? locks : pairs_get(&own->defaults.values, LOCKS);
        needs.locks_each = number_min(needs.locks_each, number_int_or(locks, INT32_MAX));
    }
    return needs;
}

/* A resumed run keeps the sizes in its manifest, since this host may suggest others by now. */
static Pairs sizes_of(const RunState *run, const Arm *arm)
{
    static const char *const names[] = {"max_connections", "max_prepared_transactions", LOCKS,
                                        "max_files_per_process", "shared_buffers"};
    if (run->installations[arm->build_index]->remote != NULL)
        return (Pairs){0};
    const CellNeeds needs = arm_needs(run, arm);
    Pairs sizes = sizes_for_cell(&needs);
    /* A review's manifest was written before its larger tables were. */
    const bool keeps = run->saved != NULL && !run->plan->config->review;
    for (size_t i = 0; keeps && i < COUNT_OF(names); i++) {
        const char *kept =
            facts_get(&run->saved->manifest, KIND_SETTING, arm->build->name, names[i]);
        if (kept != NULL && (run->saved->version == 1 || pairs_get(&sizes, names[i]) != NULL))
            pairs_set(&sizes, names[i], kept);
    }
    return sizes;
}

Pairs arm_server_settings(const RunState *run, const Arm *arm)
{
    const BuildSettings *own = &run->settings[arm->build_index];
    Pairs sizes = sizes_of(run, arm);
    Pairs asked = asked_for(run, arm);
    Pairs settings = {0};
    pairs_set_all(&settings, &own->base);
    for (size_t i = 0; i < sizes.count; i++) {
        if (pairs_get(&own->kept, sizes.items[i].name) == NULL)
            pairs_set(&settings, sizes.items[i].name, sizes.items[i].value);
    }
    pairs_set_all(&settings, &asked);
    production_add_settings(run, arm, &settings);
    return settings;
}

Pairs arm_cell_settings(const RunState *run, const Arm *arm)
{
    const Pairs *base = &run->settings[arm->build_index].base;
    Pairs all = arm_server_settings(run, arm);
    Pairs chosen = run_state_chosen_settings(run, arm);
    Pairs stored = dataset_stored_settings(dataset_of(run, arm), TABLES_DATABASE_SETTING);
    Pairs own = {0};
    for (const Pair *one = all.items; one < all.items + all.count; one++) {
        const char *usual = pairs_get(base, one->name);
        const char *given = pairs_get(&chosen, one->name);
        if ((given == NULL || !str_equal(given, one->value)) &&
            (usual == NULL || !str_equal(usual, one->value)))
            pairs_set(&own, one->name, one->value);
    }
    pairs_set_all(&own, &stored);
    return own;
}

void arm_warn_of_ring(RunState *run, const Arm *arm)
{
    const Pairs settings = arm_server_settings(run, arm);
    const char *buffers = pairs_get(&settings, "shared_buffers");
    if (buffers == NULL)
        buffers = pairs_get(&run->settings[arm->build_index].defaults.values, "shared_buffers");
    const int64_t bytes = sizes_of_buffers(buffers);
    if (run->plan->config->production != NULL || bytes == 0 ||
        dataset_count(dataset_of(run, arm), "largest_table") <= bytes / 4)
        return;
    run_state_warn(run,
                   str_format("%s has a table of over a quarter of shared_buffers (%s). A full "
                              "scan reads that through a small ring of buffers, which it does "
                              "not for smaller tables or partitions",
                              arm->spec->description, buffers));
}

bool arm_check_stored_settings(const RunState *run, const Arm *arm, Error *err)
{
    Pairs stored = dataset_stored_settings(dataset_of(run, arm), TABLES_DATABASE_SETTING);
    Pairs chosen = run_state_chosen_settings(run, arm);
    bool ok = true;
    for (size_t i = 0; ok && i < stored.count; i++)
        ok = pairs_get(&chosen, stored.items[i].name) == NULL ||
             (list_has(&arm->build->from_files, stored.items[i].name) &&
              pairs_get(&arm->varied->settings, stored.items[i].name) == NULL) ||
             FAIL_HINT(
                 err, ERROR_INPUT, "The server would take the setup's value. Keep one of the two.",
                 "%s stores \"%s\" for its database or role, and --set or --vary gives it too",
                 arm->spec->description, stored.items[i].name);
    return ok;
}
