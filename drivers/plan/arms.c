#include "plan/arms.h"

#include <string.h>

#include "base/assets.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"
#include "base/file.h"
#include "builds/build.h"
#include "dataset/archive.h"
#include "dataset/outside.h"
#include "server/uri.h"

#define FEWEST_ROWS 100000
#define ROWS_FOR_A_PARTITION 10
/* A list names every key, and building takes time in proportion to keys times partitions. */
#define FEWEST_LISTED_ROWS 2000
/* For a setup file that uses :parts when --parts is not given. */
#define ASSUMED_PARTS 100

/* What arms are made from. */
typedef struct {
    Arms *arms;
    const Matrix *matrix;
    const BuildChoices *builds;
    const Workload **workloads; /* for each of the matrix's, one for each build */
    const Config *config;
    const Survey *survey;
    Axes compared;
    List *warnings;
} ArmSource;

static bool load_workloads(const ArmSource *source, Error *err)
{
    Arms *arms = source->arms;
    const BuildChoices *builds = source->builds;
    for (size_t i = 0; i < source->matrix->workloads.count * builds->count; i++) {
        const Pair *choice = &source->matrix->workloads.items[i / builds->count];
        const size_t build = i % builds->count;
        const List *scripts = &builds->items[build].scripts;
        const bool named = choice->value[0] != '\0';
        if (build > 0 && (named || lists_equal(scripts, &builds->items[0].scripts))) {
            source->workloads[i] = source->workloads[i - build];
            continue;
        }
        Workload *workload = mem_alloc(1, sizeof *workload);
        arms->workloads = mem_grow(arms->workloads, arms->workload_count, sizeof(Workload *));
        source->workloads[i] = arms->workloads[arms->workload_count++] = workload;
        if (source->survey->log != NULL)
            *workload = workload_from_log(source->survey->log);
        else if (!(named ? workload_load(workload, choice->name, choice->value, err)
                         : workload_load_scripts(workload, choice->name, scripts, err)))
            return false;
        if (source->config->scales.count > 0 && workload_table(workload) == NULL &&
            !workload->shipped)
            pairs_set(&workload->directives, "table", WORKLOAD_PGBENCH_TABLE);
        workload->build = build > 0 ? builds->items[build].name : NULL;
    }
    return true;
}

static Preparation preparation_of(const Config *config, bool ours)
{
    return (Preparation){ours || config->equalised, config->equalised, config->locale,
                         config->role};
}

static DatasetSpec *spec_from_scheme(const ArmSource *source, const Arm *arm, Error *err)
{
    const Cell *cell = arm->cell;
    const bool unlogged = str_equal(cell->storage, "unlogged");
    const char *table = workload_table(arm->workload);
    char *path =
        workload_schema_path(arm->workload, pairs_get(&source->matrix->schemes, cell->scheme), err);
    if (path == NULL)
        return NULL;
    Pairs variables = arm_variables(arm, NO_FOUND_SIZES);
    pairs_set(&variables, "partitioned", cell->parts > 0 ? "true" : "false");
    pairs_set(&variables, "unlogged", unlogged ? "UNLOGGED" : "");
    char *description = str_format("%s%s%s-%d%s", table ? table : "", table ? "-" : "",
                                   cell->parts > 0 ? cell->scheme : "plain", cell->parts,
                                   unlogged ? "-unlogged" : "");
    DatasetSpec *spec = dataset_spec_from_schema(path, description, cell->parts, &variables, err);
    if (spec != NULL)
        spec->preparation = preparation_of(source->config, true);
    /* --tables each is for a patch that changes how tables are made. */
    if (spec != NULL && config_shares_tables(source->config))
        dataset_spec_allow_hiding(spec);
    return spec;
}

static bool uses_parts(const DatasetSpec *text)
{
    return dataset_spec_mentions(text, ":parts") || dataset_spec_mentions(text, ":'parts'");
}

/* Settles what :parts is for a setup, which may or may not use it. */
static bool settle_parts(const ArmSource *source, Arm *arm, const DatasetSpec *text, Error *err)
{
    const bool used = uses_parts(text);
    if (arm->parts != CELL_PARTS_UNKNOWN) {
        return used || arm->design != NULL ||
               source->matrix->cells[0].parts == source->matrix->most_parts ||
               !dataset_spec_is_repeatable(text) ||
               FAIL_HINT(err, ERROR_INPUT, "Write :parts where it has the partition count.",
                         "--parts has several counts, but \"%s\" never uses :parts",
                         text->setups.items[0]);
    }
    if (used && pairs_get(&arm->build->variables, "parts") == NULL &&
        !dataset_spec_mentions(text, "\\set parts")) {
        arm->parts = ASSUMED_PARTS;
        char *warning = str_format("the setup uses :parts and --parts is not given, so it is %d",
                                   ASSUMED_PARTS);
        list_add_once(source->warnings, warning);
    }
    return true;
}

/* A variable that differs between arms and that the setup never reads must not part their tables.
 */
static bool is_only_for_scripts(const ArmSource *source, const Arm *arm, const DatasetSpec *text,
                                const Pair *variable)
{
    bool differs = pairs_get(&arm->varied->variables, variable->name) != NULL ||
                   (arm->action != NULL && str_equal(variable->name, ACTION_VARIABLE));
    const bool defined = pairs_get(&arm->build->variables, variable->name) != NULL;
    for (size_t i = 0; defined && i < source->builds->count; i++) {
        const char *theirs = pairs_get(&source->builds->items[i].variables, variable->name);
        differs = differs || theirs == NULL || !str_equal(theirs, variable->value);
    }
    return differs && !dataset_spec_may_use(text, variable->name);
}

/* Takes over `spec`, and gives the array's own like it. */
static const DatasetSpec *keep_spec(DatasetSpec ***specs, size_t *count, DatasetSpec *spec)
{
    for (size_t i = 0; i < *count; i++) {
        if ((*specs)[i]->digest == spec->digest)
            return (*specs)[i];
    }
    *specs = mem_grow(*specs, *count, sizeof(DatasetSpec *));
    return (*specs)[(*count)++] = spec;
}

/* An archive may need the pg_restore of a build that is newer than the machine's PostgreSQL. */
static DatasetSpec *read_files(const ArmSource *source, const List *paths, Error *err)
{
    bool archived = false;
    for (size_t i = 0; i < paths->count; i++)
        archived = archived || archive_is_one(paths->items[i]);
    List restorers = {0};
    for (size_t i = 0; archived && i < source->builds->count; i++) {
        const char *spec = source->builds->items[i].spec;
        const bool at_hand =
            spec != NULL && !uri_names_server(spec) && !str_starts_with(spec, "git:") &&
            !(source->config->dry_run && build_needs_work(spec, &(SourceOptions){0}));
        Build *build = at_hand ? build_resolve(spec, &(SourceOptions){0}, err) : NULL;
        if (build != NULL)
            list_add(&restorers, path_join(build->bindir, "pg_restore"));
        build_free(build);
    }
    const DatasetSpec read = {.setups = *paths, .setup = setup_read(paths, &restorers, err)};
    return read.setup != NULL ? dataset_spec_with_variables(&read, 0, &(Pairs){0}) : NULL;
}

/* A dump may be large, so builds with the same files share one reading. */
static const DatasetSpec *read_setups(const ArmSource *source, const BuildChoice *build, Error *err)
{
    DatasetSpec **setups = source->arms->setups;
    size_t first = 0;
    while (!lists_equal(&source->builds->items[first].setups, &build->setups))
        first++;
    if (setups[first] == NULL)
        setups[first] = read_files(source, &build->setups, err);
    if (setups[first] == NULL)
        return NULL;
    const bool ours = build->setups.count == 1 &&
                      str_starts_with(build->setups.items[0], assets_path("scripts/experiments/"));
    setups[first]->allowed_outside = source->config->allowed_outside;
    setups[first]->preparation = preparation_of(source->config, ours);
    return setups[first];
}

/* The tables that were built for the survey are known by their spec, and so are used again. */
static DatasetSpec *as_surveyed(const Arms *surveyed, DatasetSpec *spec)
{
    for (size_t i = 0; surveyed != NULL && i < surveyed->base_count + surveyed->spec_count; i++) {
        DatasetSpec *earlier = i < surveyed->base_count ? surveyed->bases[i]
                                                        : surveyed->specs[i - surveyed->base_count];
        if (earlier->digest == spec->digest)
            return earlier;
    }
    return spec;
}

static DatasetSpec *spec_from_setups(const ArmSource *source, Arm *arm, Error *err)
{
    const DatasetSpec *text = read_setups(source, arm->build, err);
    if (text == NULL || !settle_parts(source, arm, text, err))
        return NULL;
    const bool without_parts = arm->design != NULL && !uses_parts(text);
    Pairs all = arm_variables(arm, NO_FOUND_SIZES);
    Pairs variables = {0};
    for (const Pair *one = all.items; one < all.items + all.count; one++) {
        if (!is_only_for_scripts(source, arm, text, one) &&
            !(without_parts && str_equal(one->name, "parts")))
            pairs_set(&variables, one->name, one->value);
    }
    DatasetSpec *spec =
        dataset_spec_with_variables(text, without_parts ? 0 : arm->parts, &variables);
    spec = as_surveyed(source->survey->arms, spec);
    if (arm->design == NULL)
        return spec;
    Design design = *arm->design;
    design.unlogged = str_equal(arm->cell->storage, "unlogged");
    return dataset_spec_from_design(
        keep_spec(&source->arms->bases, &source->arms->base_count, spec), &design, err);
}

static bool find_spec(const ArmSource *source, Arm *arm, Error *err)
{
    DatasetSpec *spec = arm->build->setups.count > 0 ? spec_from_setups(source, arm, err)
                                                     : spec_from_scheme(source, arm, err);
    if (spec != NULL)
        arm->spec = keep_spec(&source->arms->specs, &source->arms->spec_count, spec);
    return spec != NULL;
}

static bool check_program(const ArmSource *source, const Arm *arm, Error *err)
{
    /* A script may use :parts though the setup does not. It then gets the count that is found. */
    Program *program = arm_program(arm, (FoundSizes){0}, config_uses_pgbench(source->config), err);
    if (program == NULL)
        return false;
    const List *warnings = program_warnings(program);
    for (size_t i = 0; i < warnings->count; i++)
        list_add_once(source->warnings, warnings->items[i]);
    const char *file = arm->workload->scripts[0].name;
    const char *key = workload_key_variable(arm->workload);
    return (program_statement_count(program) > 0 ||
            FAIL_HINT(err, ERROR_INPUT, "A benchmark needs a statement to send.",
                      "%s: the script has no SQL", file)) &&
           (key == NULL || program_assigned_variable(program, key) >= 0 ||
            FAIL(err, ERROR_INPUT, "%s: no \\set assigns the key variable \"%s\"", file, key));
}

/* The same for all cells that are compared, so that only the partitioning differs. */
static int64_t rows_for(const ArmSource *source, const Cell *cell)
{
    const Matrix *matrix = source->matrix;
    const bool listed = (source->compared & AXES_OF(AXIS_SCHEME)) != 0
                            ? pairs_get(&matrix->schemes, "list") != NULL
                            : str_equal(cell->scheme, "list");
    return listed ? number_max(FEWEST_LISTED_ROWS, matrix->most_parts)
                  : number_max(FEWEST_ROWS, ROWS_FOR_A_PARTITION * (int64_t)matrix->most_parts);
}

/* Schemes stand side by side in the tables, whether or not they are compared. */
static void warn_of_unequal_rows(const ArmSource *source)
{
    int64_t least = INT64_MAX;
    int64_t most = 0;
    for (const Arm *arm = source->arms->items; arm < source->arms->items + source->arms->count;
         arm++) {
        Pairs variables = arm_variables(arm, NO_FOUND_SIZES);
        const char *rows = pairs_get(&variables, "rows");
        if (rows != NULL && str_equal(rows, number_int(arm->rows).text)) {
            least = number_min(least, arm->rows);
            most = number_max(most, arm->rows);
        }
    }
    if (least < most)
        list_add_owned(source->warnings,
                       str_format("list has %s rows and the other schemes %s, so their figures are "
                                  "not comparable. --compare scheme gives them the same rows.",
                                  number_int(least).text, number_int(most).text));
}

static const Action *load_action_once(Arms *arms, const char *path, Error *err)
{
    for (size_t i = 0; i < arms->action_count; i++) {
        if (str_equal(arms->actions[i]->path, path))
            return arms->actions[i];
    }
    Action *action = mem_alloc(1, sizeof *action);
    arms->actions = mem_grow(arms->actions, arms->action_count, sizeof(Action *));
    arms->actions[arms->action_count++] = action;
    return action_load(action, path, err) ? action : NULL;
}

static bool find_action(Arms *arms, Arm *arm, Error *err)
{
    const List *paths = &arm->build->actions;
    const char *wanted =
        paths->count > 1 ? pairs_get(&arm->varied->variables, ACTION_VARIABLE) : NULL;
    for (size_t i = 0; arm->action == NULL && i < paths->count; i++) {
        const Action *action = load_action_once(arms, paths->items[i], err);
        if (action == NULL)
            return false;
        if (wanted == NULL || str_equal(wanted, action->name))
            arm->action = action;
    }
    return true;
}

/* The user's own --set wins over a probe's setting, as it does beside `run --probe`. */
static bool make_probe_arm(const ArmSource *source, Arm *arm, const ProbeFile *probe, Error *err)
{
    Varied *varied = mem_alloc(1, sizeof *varied);
    for (size_t i = 0; i < probe->settings.count; i++) {
        const Pair *one = &probe->settings.items[i];
        if (pairs_get(&arm->build->settings, one->name) == NULL ||
            list_has(&arm->build->from_files, one->name))
            pairs_set(&varied->settings, one->name, one->value);
    }
    arm->varied = varied;
    arm->parts = probe->plain ? probe->counts[0] : arm->parts;
    if (arm->build_index > 0) {
        arm->spec = (arm - arm->build_index)->spec;
        return true;
    }
    List setups = {0};
    list_add(&setups, probe->setup);
    const Pairs variables = arm_variables(arm, NO_FOUND_SIZES);
    DatasetSpec *spec = dataset_spec_from_setups(&setups, arm->parts, &variables, err);
    if (spec == NULL)
        return false;
    spec->allowed_outside = source->config->allowed_outside;
    arm->spec = keep_spec(&source->arms->specs, &source->arms->spec_count, spec);
    return check_program(source, arm, err);
}

static bool make_arm(const ArmSource *source, size_t index, Error *err)
{
    const Matrix *matrix = source->matrix;
    const size_t builds = source->builds->count;
    const size_t cell = index / builds;
    size_t workload = 0;
    while (!str_equal(matrix->workloads.items[workload].name, matrix->cells[cell].workload))
        workload++;
    Arm *arm = &source->arms->items[index];
    *arm = (Arm){.cell = &matrix->cells[cell],
                 .varied = &matrix->varied[cell],
                 .build = &source->builds->items[index % builds],
                 .design = designs_find(&matrix->designs, &matrix->cells[cell]),
                 .cell_index = cell,
                 .build_index = index % builds,
                 .workload = source->workloads[workload * builds + index % builds],
                 .parts = matrix->cells[cell].parts};
    const ProbeFile *probe = matrix_probe(matrix, arm->cell);
    if (probe != NULL)
        return make_probe_arm(source, arm, probe, err);
    arm->rows = arm->build->setups.count == 0 ? rows_for(source, arm->cell) : 0;
    if (!find_action(source->arms, arm, err))
        return false;

    /* Cells that differ only in clients are neighbours, and most builds are given the same. */
    const Arm *baseline = arm - arm->build_index;
    const Arm *like = cell > 0 && arm->cell->clients > arm->cell[-1].clients ? arm - builds
                      : arm != baseline && build_choices_run_the_same(arm->build, baseline->build)
                          ? baseline
                          : NULL;
    if (like == NULL)
        return find_spec(source, arm, err) && check_program(source, arm, err);
    arm->spec = like->spec;
    arm->parts = like->parts;
    return true;
}

bool arms_make(Arms *arms, const Matrix *matrix, const BuildChoices *builds, const Config *config,
               const Survey *survey, Axes compared, List *warnings, Error *err)
{
    *arms = (Arms){.count = matrix->count * builds->count};
    arms->items = mem_alloc(arms->count, sizeof *arms->items);
    const Workload **workloads =
        mem_alloc(matrix->workloads.count * builds->count, sizeof(const Workload *));
    arms->setups = survey->arms != NULL ? survey->arms->setups
                                        : mem_alloc(builds->count, sizeof(DatasetSpec *));
    const ArmSource source = {arms, matrix, builds, workloads, config, survey, compared, warnings};
    bool ok = outside_check_items(&config->allowed_outside, err) && load_workloads(&source, err) &&
              (config->alongside == NULL || action_load(&arms->alongside, config->alongside, err));
    for (size_t i = 0; ok && i < arms->count; i++)
        ok = make_arm(&source, i, err);
    if (ok)
        warn_of_unequal_rows(&source);
    return ok;
}
