#include "measure/run_files.h"

#include <string.h>

#include "base/mem.h"
#include "measure/arm_settings.h"
#include "measure/production.h"
#include "store/hidden_inputs.h"
#include "store/manifest.h"
#include "repeat/repeat.h"

/* One build's settings over all of its cells. */
typedef struct {
    Pairs common;  /* those that are the same in each. evidence.csv has the rest */
    Pairs largest; /* those of the cell that needs most room, which serve any */
    Pairs stored;  /* by its setups, for a database or a role, in each */
    ShownSettings shown;
    bool has_cells;
} OverallSettings;

/* Takes over `more`. */
static void keep_common(Pairs *common, const Pairs *more, bool first)
{
    Pairs kept = {0};
    for (const Pair *one = more->items; one < more->items + more->count; one++) {
        const char *before = pairs_get(common, one->name);
        if (first || (before != NULL && str_equal(before, one->value)))
            pairs_set(&kept, one->name, one->value);
    }
    *common = kept;
}

static void survey_build(const RunState *run, size_t build, OverallSettings *overall,
                         BuildFacts *facts)
{
    const Plan *plan = run->plan;
    int64_t most = -1;
    for (size_t i = build; i < plan->arms.count; i += plan->builds.count) {
        const Arm *arm = &plan->arms.items[i];
        const DatasetUse *tables = run->tables[i];
        if (tables == NULL)
            continue;
        if (tables->maker != tables)
            facts->tables_from = tables->maker->build;
        facts->rows_copied = facts->rows_copied || tables->maker->rows_copied;
        const CellNeeds needs = arm_needs(run, arm);
        Pairs all = arm_server_settings(run, arm);
        Pairs unvaried = {0};
        for (size_t s = 0; s < all.count; s++) {
            if (pairs_get(&arm->varied->settings, all.items[s].name) == NULL)
                pairs_set(&unvaried, all.items[s].name, all.items[s].value);
        }
        const bool first = most < 0;
        if (sizes_expected_memory(&needs) > most) {
            most = sizes_expected_memory(&needs);
            overall->largest = unvaried;
        }
        keep_common(&overall->common, &unvaried, first);
        Pairs stored = dataset_stored_settings(dataset_in_use(tables), TABLES_DATABASE_SETTING);
        keep_common(&overall->stored, &stored, first);
    }
    overall->has_cells = most >= 0; /* a shard may have none */
    const Pairs *usable = &run->settings[build].usable;
    for (const Pair *one = usable->items; one < usable->items + usable->count; one++) {
        if (pairs_get(&plan->matrix.varied[0].settings, one->name) == NULL &&
            !production_sets(plan->config, one->name))
            pairs_set(&overall->common, one->name, one->value);
    }
}

/* Those that are not the build's default, that differ among builds, or that the user chose. */
static Pairs settings_to_record(const RunState *run, const OverallSettings *overall, size_t build)
{
    const BuildChoices *builds = &run->plan->builds;
    const Pairs *shown = &overall[build].shown.values;
    Pairs recorded = {0};
    /* The server of a shard without cells ran on its defaults, which the other shards' did not. */
    if (!overall[build].has_cells)
        return recorded;
    /* First as typed, for those of extensions, which the server may not list. */
    for (size_t i = 0; i < overall[build].common.count; i++) {
        const Pair *given = &overall[build].common.items[i];
        if (pairs_get(shown, given->name) == NULL)
            pairs_set(&recorded, given->name, given->value);
    }
    for (const Pair *own = shown->items; own < shown->items + shown->count; own++) {
        bool notable = false;
        bool chosen = false;
        for (size_t other = 0; other < builds->count; other++) {
            const char *theirs = pairs_get(&overall[other].shown.values, own->name);
            chosen = chosen || pairs_get(&builds->items[other].settings, own->name) != NULL;
            notable = notable || list_has(&overall[other].shown.modified, own->name) ||
                      (theirs != NULL && !str_equal(theirs, own->value));
        }
        const bool varied = pairs_get(&run->plan->matrix.varied[0].settings, own->name) != NULL;
        const bool by_cell = varied || (pairs_get(&overall[build].largest, own->name) != NULL &&
                                        pairs_get(&overall[build].common, own->name) == NULL);
        if ((chosen && !varied) ||
            (notable && !by_cell && !setting_is_local_detail(own->name, own->value)))
            pairs_set(&recorded, own->name, own->value);
    }
    pairs_set_all(&recorded, &overall[build].stored);
    return recorded;
}

static void add_left_out(const RunState *run, size_t build, Facts *manifest)
{
    List names = {0};
    list_add_all(&names, &run->plan->builds.items[build].left_out);
    list_add_all(&names, &run->settings[build].refused);
    char *joined = list_join(&names, ", ");
    if (names.count > 0)
        facts_set(manifest, KIND_LEFT_OUT, run->plan->builds.items[build].name, FACT_SETTINGS,
                  joined);
}

/* The values of :rows or :scale that partbench chose or found, where the user gave none. */
static void add_size(const RunState *run, size_t build, const char *name, Facts *manifest)
{
    const Plan *plan = run->plan;
    List values = {0};
    for (size_t i = build; i < plan->arms.count; i += plan->builds.count) {
        const Arm *arm = &plan->arms.items[i];
        Pairs variables = arm_variables(arm, run_state_found_sizes(run, arm));
        const char *value = pairs_get(&variables, name);
        if (value != NULL && pairs_get(&arm->build->variables, name) == NULL &&
            pairs_get(&arm->varied->variables, name) == NULL)
            list_add_once(&values, value);
    }
    char *joined = list_join(&values, " or ");
    if (values.count > 0)
        facts_set(manifest, KIND_SIZE, plan->builds.items[build].name, name, joined);
}

static bool create_journal(RunState *run, const OverallSettings *overall, BuildFacts *facts,
                           Error *err)
{
    const Plan *plan = run->plan;
    for (size_t i = 0; i < plan->builds.count; i++) {
        facts[i].build = run->installations[i]->build;
        facts[i].running = run->installations[i]->remote != NULL;
        facts[i].assertions = overall[i].shown.assertions;
        facts[i].compiler = overall[i].shown.compiler;
        facts[i].settings = settings_to_record(run, overall, i);
    }
    for (size_t i = 0; i < plan->builds.count * plan->builds.count; i++) {
        const size_t own = i / plan->builds.count;
        const Pairs *theirs = &facts[i % plan->builds.count].settings;
        for (size_t s = 0; s < theirs->count; s++) {
            const char *name = theirs->items[s].name;
            if (pairs_get(&overall[own].shown.values, name) == NULL &&
                pairs_get(&facts[own].settings, name) == NULL && strchr(name, '.') == NULL)
                list_add_once(&facts[own].absent, name);
        }
    }
    masking_cells(run->cells, plan->matrix.count, NULL);
    PlannedCell *cells = mem_alloc(plan->matrix.count, sizeof *cells);
    for (size_t i = 0; i < plan->matrix.count; i++) {
        const size_t comparison = plan->comparisons.of_cell[i];
        const size_t measured = plan->comparisons.measured_as[i];
        cells[i] =
            (PlannedCell){&run->cells[i], plan_shard_of(plan, comparison), (int32_t)comparison + 1,
                          measured != i ? run->cells[measured].scheme : NULL};
    }
    Facts manifest = manifest_make(
        &(ManifestSource){plan, facts, run->memory_limit, run->pgbench_version, &run->warnings});
    for (size_t i = 0; i < plan->builds.count; i++) {
        add_left_out(run, i, &manifest);
        add_size(run, i, FACT_ROWS, &manifest);
        add_size(run, i, FACT_SCALE, &manifest);
    }
    facts_set(&manifest, KIND_RUN, "", FACT_DEFAULTS, "own");
    List changes = dataset_set_changes(&run->datasets);
    for (size_t i = 0; i < changes.count; i++)
        facts_set(&manifest, KIND_PARTITION_CHANGES, "", number_int((int64_t)i + 1).text,
                  changes.items[i]);
    const Pairs digests = manifest_input_digests(plan);
    if (!hidden_inputs_save(&manifest, &digests, err))
        return false;
    const size_t listed = plan->config->review ? 0 : plan->matrix.count;
    run->journal = journal_create(run->folder, &manifest, cells, listed, err);
    run->warnings_saved = run->warnings.count;
    return run->journal != NULL;
}

/* A resumed run's manifest does not hold them. */
static void hide_given_values(const RunState *run)
{
    Masking *masking = journal_masking(run->journal);
    for (size_t i = 0; i < run->plan->arms.count; i++) {
        const Arm *arm = &run->plan->arms.items[i];
        masking_add_values(masking, "", &arm->build->settings);
        masking_add_values(masking, "", &arm->varied->settings);
        masking_add_values(masking, ":", &arm->build->variables);
        masking_add_values(masking, ":", &arm->varied->variables);
    }
}

static bool save_repeat(const RunState *run, const Pairs *settings, Error *err)
{
    const Arms *arms = &run->plan->arms;
    FoundSizes *found = mem_alloc(arms->count, sizeof *found);
    for (size_t i = 0; i < arms->count; i++)
        found[i] = run_state_found_sizes(run, &arms->items[i]);
    return repeat_save(run->plan, found, settings, &run->datasets, run->folder, err);
}

bool run_files_write(RunState *run, Error *err)
{
    const size_t builds = run->plan->builds.count;
    OverallSettings *overall = mem_alloc(builds, sizeof *overall);
    BuildFacts *facts = mem_alloc(builds, sizeof *facts);
    Pairs *largest = mem_alloc(builds, sizeof *largest);
    for (size_t i = 0; run->saved == NULL && i < run->plan->arms.count; i++) {
        if (run->tables[i] != NULL)
            arm_warn_of_ring(run, &run->plan->arms.items[i]);
    }
    bool ok = true;
    for (size_t i = 0; ok && i < builds; i++) {
        survey_build(run, i, &overall[i], &facts[i]);
        largest[i] = overall[i].largest;
        ok = settings_try(run->settings[i].server, &overall[i].common, &overall[i].shown, err);
        if (!ok && err->kind == ERROR_INPUT)
            error_context(err, "build \"%s\"", run->plan->builds.items[i].name);
    }
    ok = ok && (run->saved != NULL || create_journal(run, overall, facts, err)) &&
         (run->plan->config->review || save_repeat(run, largest, err));
    if (ok)
        hide_given_values(run);
    return ok;
}
