#include "measure/run_state.h"

#include <string.h>

#include "base/arena.h"
#include "base/mem.h"
#include "base/privacy.h"
#include "base/progress.h"
#include "preload/confine.h"
#include "server/conn.h"
#include "server/memory_limit.h"
#include "server/settings_usable.h"
#include "server/sizes.h"

void run_state_take_plan(RunState *run, const Plan *plan)
{
    run->plan = plan;
    run->tables = mem_alloc(plan->arms.count, sizeof(const DatasetUse *));
    run->scaled_memory = mem_alloc(plan->arms.count, sizeof *run->scaled_memory);
    run->statuses = mem_alloc(plan->arms.count, sizeof *run->statuses);
    run->cells = mem_alloc(plan->matrix.count, sizeof *run->cells);
    memcpy(run->cells, plan->matrix.cells, plan->matrix.count * sizeof *run->cells);
}

RunState run_state_new(const Plan *plan, const char *folder, const Record *saved)
{
    const size_t builds = plan->builds.count;
    RunState run = {.plan = plan, .folder = folder, .saved = saved};
    run.installations = mem_alloc(builds, sizeof(Installation *));
    run.settings = mem_alloc(builds, sizeof *run.settings);
    run.free_connections = mem_alloc(builds, sizeof *run.free_connections);
    run.datasets.shared = config_shares_tables(plan->config);
    run_state_take_plan(&run, plan);
    run.memory_limit =
        plan->config->memory_limit >= 0 ? plan->config->memory_limit : memory_limit_default(builds);
    list_add_all(&run.warnings, &plan->warnings);
    return run;
}

static bool blame(const RunState *run, size_t build, Error *err)
{
    if (err->kind != ERROR_INTERRUPTED)
        error_context(err, "build \"%s\"", run->plan->builds.items[build].name);
    return false;
}

static bool open_installation(RunState *run, size_t build, Error *err)
{
    const BuildChoice *choice = &run->plan->builds.items[build];
    const SourceOptions options = plan_source_options(run->plan);
    progress_update("getting the build \"%s\" ready", choice->name);
    const Build *baseline = build > 0 ? run->installations[0]->build : NULL;
    run->installations[build] = installation_open(choice->spec, &options, baseline, run->scratch,
                                                  run->plan->config->equalised, err);
    if (run->installations[build] == NULL)
        return blame(run, build, err);
    const char *unbuilt = run->installations[build]->build->unbuilt;
    char *warning = str_format("build \"%s\": %s", choice->name, unbuilt);
    if (unbuilt[0] != '\0')
        run_state_warn(run, warning);
    return true;
}

/* A cell's builds must fit on a running server together. Other arms can go in blocks. */
static bool check_room(RunState *run, size_t build, Error *err)
{
    const Installation *own = run->installations[build];
    const Matrix *matrix = &run->plan->matrix;
    int64_t sharers = 0;
    for (size_t i = 0; i < run->plan->builds.count; i++)
        sharers += installations_share_a_server(own, run->installations[i]);
    return own->remote == NULL ||
           remote_check_room(own->remote, sharers * (matrix->most_clients + SPARE_CONNECTIONS),
                             matrix->most_clients * sizes_usual_relations(matrix->most_parts),
                             &run->free_connections[build], err) ||
           blame(run, build, err);
}

/* The newest build's, as older ones lack parts of the language and cannot count deadlocks. */
static bool find_pgbench(RunState *run, Error *err)
{
    const Build *newest = NULL;
    for (size_t i = 0; i < run->plan->builds.count; i++) {
        const Build *build = run->installations[i]->build;
        if (build->bindir[0] != '\0' && build->major >= (newest != NULL ? newest->major : 15))
            newest = build;
    }
    const char *chosen = run->plan->config->pgbench;
    run->pgbench = chosen != NULL ? str_copy(chosen) : build_find_client(newest, "pgbench");
    for (size_t i = 0; run->pgbench == NULL && i < run->plan->builds.count; i++)
        run->pgbench = build_find_client(run->installations[i]->build, "pgbench");
    if (run->pgbench == NULL)
        return FAIL_HINT(err, ERROR_INPUT, "Name one with --pgbench PATH.", "found no pgbench");
    List argv = {0};
    list_add_each(&argv, run->pgbench, "--version", NULL);
    Text output = {0};
    const bool ok = process_check(&(Command){.argv = &argv}, &output, err);
    const char *version = strstr(text_string(&output), ") ");
    version = version != NULL ? version + 2 : "";
    run->pgbench_version = str_copy_bytes(version, strcspn(version, " \n"));
    return ok;
}

/* Before any table is built, so that a mistyped setting costs no time. */
static bool try_each_variation(const RunState *run, size_t build, Error *err)
{
    const Plan *plan = run->plan;
    uint64_t *tried = NULL;
    size_t tried_count = 0;
    bool ok = true;
    for (size_t i = build; ok && i < plan->arms.count; i += plan->builds.count) {
        const uint64_t digest = dataset_settings_digest(&plan->arms.items[i].varied->settings);
        size_t earlier = 0;
        while (earlier < tried_count && tried[earlier] != digest)
            earlier++;
        if (earlier < tried_count)
            continue;
        *MEM_PUSH(tried, tried_count) = digest;
        Pairs chosen = run_state_chosen_settings(run, &plan->arms.items[i]);
        Pairs settings = {0};
        pairs_set_all(&settings, &run->settings[build].base);
        pairs_set_all(&settings, &chosen);
        ShownSettings shown = {0};
        ok = chosen.count == 0 || settings_try(run->settings[build].server, &settings, &shown, err);
    }
    return ok || blame(run, build, err);
}

static bool find_usable_settings(RunState *run, size_t build, Error *err)
{
    const bool ok = settings_find_usable(&run->settings[build], err);
    char *warning =
        settings_describe_refused(&run->settings[build], run->plan->builds.items[build].name);
    if (ok && warning != NULL)
        run_state_warn(run, warning);
    const Pairs *lowered = &run->settings[build].lowered;
    for (const Pair *one = lowered->items; one < lowered->items + lowered->count; one++) {
        const bool buffers = str_equal(one->name, "shared_buffers");
        if (!buffers || run->plan->config->production == NULL)
            run_state_warn(run, str_format("--config is for a larger machine, so %s is %s here%s",
                                           one->name, one->value,
                                           buffers ? ". --production keeps its proportions" : ""));
    }
    return ok;
}

/* A run whose manifest shows that defaults were replaced goes on with the values that it had. */
static void restore_replaced_defaults(RunState *run, size_t build)
{
    const Facts *manifest = &run->saved->manifest;
    BuildSettings *own = &run->settings[build];
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if (str_equal(fact->kind, KIND_SETTING) && server_cluster(own->server) != NULL &&
            str_equal(fact->item, run->plan->builds.items[build].name) &&
            (str_equal(fact->name, "jit") ||
             facts_get(manifest, KIND_DEFAULT, fact->item, fact->name) != NULL))
            pairs_set(&own->base, fact->name, fact->value);
    }
}

static void warn_of_unequal_jit(RunState *run)
{
    const BuildChoices *builds = &run->plan->builds;
    const char *having = NULL;
    for (size_t i = 0; i < builds->count; i++) {
        const char *chosen = pairs_get(&run->settings[i].usable, "jit");
        if (run->settings[i].defaults.has_jit && (chosen == NULL || !str_equal(chosen, "off")))
            having = builds->items[i].name;
    }
    for (size_t i = 0; having != NULL && i < builds->count; i++) {
        if (!run->settings[i].defaults.has_jit)
            run_state_warn(run, str_format("build \"%s\" has no JIT to start, and \"%s\" has. "
                                           "--set jit=off makes them alike",
                                           builds->items[i].name, having));
    }
}

static bool settle_settings(RunState *run, Error *err)
{
    const BuildChoices *builds = &run->plan->builds;
    ServerRequest *requests = mem_alloc(builds->count, sizeof *requests);
    for (size_t i = 0; i < builds->count; i++)
        requests[i].installation = run->installations[i];
    bool ok = server_pool_assign(&run->servers, requests, builds->count, err);
    for (size_t i = 0; i < builds->count; i++)
        run->settings[i] = (BuildSettings){.server = requests[i].server,
                                           .chosen = &builds->items[i].settings,
                                           .optional = &builds->items[i].optional,
                                           .from_files = &builds->items[i].from_files,
                                           .configured = builds->items[i].config_files.count > 0};
    size_t culprit = 0;
    ok = ok && (settings_make_equal(run->settings, builds->count, &culprit, err) ||
                blame(run, culprit, err));
    const bool equalised = run->plan->config->equalised;
    for (size_t i = 0; ok && i < builds->count; i++) {
        if (equalised)
            restore_replaced_defaults(run, i);
        ok = find_usable_settings(run, i, err) && try_each_variation(run, i, err);
    }
    if (ok && !equalised)
        warn_of_unequal_jit(run);
    return ok;
}

/* All builds alike. Only a dump or a log is kept from programs and files. */
static bool confine_builds(RunState *run, Error *err)
{
    const Plan *plan = run->plan;
    bool wanted = plan->config->config_files.count > 0;
    bool dump = plan->survey.log != NULL;
    for (size_t i = 0; i < plan->arms.spec_count; i++) {
        wanted = wanted || plan->arms.specs[i]->setup != NULL;
        dump = dump || dataset_spec_may_load_dump(plan->arms.specs[i]);
    }
    List allowed = {0};
    list_add_all(&allowed, &plan->config->allowed_outside);
    if (!dump)
        list_add_each(&allowed, CONFINE_PROGRAMS, CONFINE_FILES, NULL);
    if (wanted && !confinement_open(&run->confinement, run->scratch, &allowed, err))
        return false;
    for (size_t build = 0; wanted && build < plan->builds.count; build++) {
        Installation *own = run->installations[build];
        if (own->remote != NULL || confinement_apply(&run->confinement, &own->programs))
            continue;
        /* A build's arms all have the same setup files. */
        if (!dataset_spec_check_unconfined(plan->arms.items[build].spec, err))
            return blame(run, build, err);
        run_state_warn(run,
                       str_format("build \"%s\" cannot load the library that keeps its servers "
                                  "from reaching outside the run. It may be static, or TMPDIR "
                                  "may be mounted noexec",
                                  plan->builds.items[build].name));
    }
    return true;
}

bool run_state_open_builds(RunState *run, Error *err)
{
    const size_t builds = run->plan->builds.count;
    if (run->scratch != NULL)
        return true;
    run->scratch = scratch_new(err);
    if (run->scratch == NULL)
        return false;
    privacy_add_secret(scratch_folder(run->scratch), "SCRATCH");
    char *cache = cache_root(); /* which is in the flags of every build that was made there */
    privacy_add_secret(cache, "CACHE");

    bool ok = true;
    for (size_t i = 0; ok && i < builds; i++)
        ok = open_installation(run, i, err);
    conn_forget_environment();
    for (size_t i = 0; ok && i < builds; i++)
        ok = check_room(run, i, err);
    return ok && (!config_uses_pgbench(run->plan->config) || find_pgbench(run, err)) &&
           confine_builds(run, err) && settle_settings(run, err);
}

void run_state_close(RunState *run)
{
    server_pool_free(&run->servers);
    dataset_set_free(&run->datasets);
    for (size_t i = 0; i < run->plan->builds.count; i++)
        installation_close(run->installations[i]);
    scratch_free(run->scratch);
    journal_close(run->journal);
    *run = (RunState){0};
}

size_t run_state_index(const RunState *run, const Arm *arm)
{
    return (size_t)(arm - run->plan->arms.items);
}

Pairs run_state_chosen_settings(const RunState *run, const Arm *arm)
{
    Pairs settings = {0};
    pairs_set_all(&settings, &run->settings[arm->build_index].usable);
    pairs_set_all(&settings, &arm->varied->settings);
    return settings;
}

void run_state_warn(RunState *run, const char *warning)
{
    Arena *callers = arena_switch(arena_of_run());
    if (list_add_once(&run->warnings, warning))
        progress_warn("%s", warning);
    arena_switch(callers);
}

void run_state_warn_all(RunState *run, List *warnings)
{
    for (size_t i = 0; i < warnings->count; i++)
        run_state_warn(run, warnings->items[i]);
    *warnings = (List){0};
}

bool run_state_save_warnings(RunState *run, const Arm *arm, Error *err)
{
    const List refusals = confinement_refusals(run->confinement.record);
    List warnings = {0};
    confinement_add_warnings(&refusals, &warnings);
    run_state_warn_all(run, &warnings);
    for (; run->warnings_saved < run->warnings.count; run->warnings_saved++) {
        if (!journal_add_warning(run->journal, &run->cells[arm->cell_index], arm->build->name,
                                 run->warnings.items[run->warnings_saved], err))
            return false;
    }
    return true;
}

/* A default that a build from source keeps may shape its tables, as a setting would. */
void run_state_want_tables(RunState *run, const Arm *arm, const DatasetSpec *spec)
{
    Pairs chosen = run_state_chosen_settings(run, arm);
    Pairs settings = {0};
    if (run->installations[arm->build_index]->build->source[0] != '\0')
        pairs_set_all(&settings, &run->settings[arm->build_index].kept);
    pairs_set_all(&settings, &chosen);
    run->tables[run_state_index(run, arm)] = dataset_set_want(
        &run->datasets, spec, run->installations[arm->build_index], arm->build->name, &settings);
}

bool run_state_build_tables(RunState *run, Error *err)
{
    run->datasets.scratch = run->scratch;
    run->datasets.patience = run->plan->setup_patience;
    List warnings = {0};
    const bool ok = dataset_set_build(&run->datasets, &warnings, err);
    run_state_warn_all(run, &warnings);
    return ok;
}

FoundSizes run_state_found_sizes(const RunState *run, const Arm *arm)
{
    const DatasetUse *tables = run->tables[run_state_index(run, arm)];
    return (FoundSizes){run->cells[arm->cell_index].parts,
                        tables != NULL ? dataset_count(dataset_in_use(tables), "scale") : 0};
}
