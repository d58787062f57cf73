#include "plan/plan.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "plan/placement.h"
#include "replay/log_sessions.h"
#include "server/cluster.h"
#include "server/uri.h"
#include "plan/schedule.h"
#include "plan/load_check.h"

#define USUAL_SETUP_SECONDS 7200
#define MOST_SETUP_SECONDS 1000000

int32_t plan_shard_of(const Plan *plan, size_t comparison)
{
    return (int32_t)(comparison % (size_t)plan->shard_count) + 1;
}

bool plan_finds_parts(const Plan *plan)
{
    return plan->matrix.most_parts == CELL_PARTS_UNKNOWN;
}

SourceOptions plan_source_options(const Plan *plan)
{
    const Config *config = plan->config;
    const int64_t usual = config->format_1 ? 1
                          : config->review ? SCHEDULE_MOST_REVIEW_ROUNDS
                                           : SCHEDULE_MOST_ROUNDS;
    return (SourceOptions){
        .configure = config->configure,
        .cflags = config->cflags,
        .layouts = (int32_t)number_min(config->layouts > 0 ? config->layouts : usual,
                                       config->rounds > 0 ? config->rounds : INT32_MAX)};
}

static bool check_choices(const Plan *plan, const BuildChoice *build, Error *err)
{
    const Varied *varied = &plan->matrix.varied[0];
    const Pairs *const both[] = {&build->settings, &varied->settings};
    for (size_t list = 0; list < COUNT_OF(both); list++) {
        for (size_t i = 0; i < both[list]->count; i++) {
            const char *name = both[list]->items[i].name;
            if (cluster_owns_setting(name))
                return FAIL_HINT(err, ERROR_INPUT, "Leave it out.",
                                 "partbench must choose the setting \"%s\" itself", name);
            if (plan->config->production != NULL && str_equal(name, "shared_buffers") &&
                (list > 0 || !list_has(&build->from_files, name)))
                return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                                 "--production chooses shared_buffers itself");
            if (list == 0 && pairs_get(&varied->settings, name) != NULL &&
                !list_has(&build->from_files, name))
                return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                                 "both --set and --vary give \"%s\"", name);
        }
    }
    for (size_t i = 0; i < varied->variables.count; i++) {
        const char *name = varied->variables.items[i].name;
        if (pairs_get(&build->variables, name) != NULL)
            return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                             "both --define and --vary give \":%s\"", name);
    }
    return true;
}

static bool check_running_server(const Plan *plan, const BuildChoice *build, Error *err)
{
    bool ok = uri_check(build->spec, err) &&
              (!metric_info(config_metric(plan->config))->needs_own_server ||
               FAIL_HINT(err, ERROR_INPUT, "Give the build as a path, or compare another --metric.",
                         "the CPU that a running server uses cannot be read, nor can its memory"));
    ok = ok && (plan->config->production == NULL ||
                FAIL_HINT(err, ERROR_INPUT, "Give the build as a path, or as release:N.",
                          "--production cannot scale a running server's memory"));
    const DatasetSpec *checked = NULL;
    for (const Arm *arm = plan->arms.items; ok && arm < plan->arms.items + plan->arms.count;
         arm++) {
        if (arm->build != build || arm->spec == checked)
            continue;
        checked = arm->spec;
        ok = dataset_spec_check_for_running_server(checked, err);
    }
    return ok;
}

static bool check_build(const Plan *plan, const BuildChoice *build, Error *err)
{
    const bool ok = build->spec != NULL && uri_names_server(build->spec)
                        ? check_running_server(plan, build, err)
                        : build_check_spec(build->spec, err);
    if (!ok && build->spec != NULL)
        error_context(err, "build \"%s\"", build->name);
    return ok && check_choices(plan, build, err);
}

static bool read_setup_patience(Plan *plan, Error *err)
{
    const char *chosen = getenv("PARTBENCH_SETUP_TIMEOUT");
    double seconds = USUAL_SETUP_SECONDS;
    if (chosen != NULL && chosen[0] != '\0' &&
        !(number_parse_real(chosen, &seconds) && seconds >= 1 && seconds <= MOST_SETUP_SECONDS)) {
        error_set(err, ERROR_INPUT, "PARTBENCH_SETUP_TIMEOUT cannot be \"%.100s\"", chosen);
        error_hint(err, "Give a number of seconds from 1 to %d.", MOST_SETUP_SECONDS);
        return false;
    }
    plan->setup_patience = clock_from_seconds(seconds);
    return true;
}

static bool read_shard(Plan *plan, Error *err)
{
    const char *choice = plan->config->shard != NULL ? plan->config->shard : "1/1";
    List numbers = {0};
    list_add_split(&numbers, choice, "/");
    const int64_t shard = numbers.count == 2 ? number_int_or(numbers.items[0], 0) : 0;
    const int64_t count = numbers.count == 2 ? number_int_or(numbers.items[1], 0) : 0;
    plan->shard = (int32_t)shard;
    plan->shard_count = (int32_t)count;
    return (shard >= 1 && shard <= count && count <= CONFIG_MAX_CELLS) ||
           FAIL_HINT(err, ERROR_INPUT, "Write I/N, with I from 1 to N, such as 1/4.",
                     "--shard cannot take \"%s\"", choice);
}

static bool choose_axes(Plan *plan, Error *err)
{
    const Config *config = plan->config;
    if (config->review) {
        plan->axes = (ComparedAxes){
            .all = AXES_OF(AXIS_BUILD), .main = AXES_OF(AXIS_BUILD), .of_tables = AXIS_PARTS};
        return plan->builds.count == 2 ||
               FAIL_HINT(err, ERROR_INPUT, "Give --build twice. The first is the baseline.",
                         "a review compares two builds, not %zu", config->builds.count);
    }
    const AxisRequest request = {.cells = plan->matrix.cells,
                                 .cell_count = plan->matrix.count,
                                 .build_count = plan->builds.count,
                                 .tied = plan->matrix.designs.tied,
                                 .shape = config->shape,
                                 .names = &config->compares};
    if (!axes_choose(&request, &plan->axes, err))
        return false;
    if (config->format_1)
        plan->axes.main = plan->axes.all &= AXES_OF(AXIS_BUILD);
    return true;
}

/* Schemes that share their plain table have no ratio there. */
static bool has_gated_ratio(const Plan *plan)
{
    size_t measured = 0;
    for (size_t i = 0; i < plan->matrix.count; i++)
        measured += plan->comparisons.measured_as[i] == i;
    return plan->axes.main == AXES_OF(AXIS_SCHEME)
               ? measured > plan->matrix.count / plan->matrix.schemes.count
               : plan->axes.main != 0;
}

static bool check_gate(const Plan *plan, Error *err)
{
    if (!has_gated_ratio(plan))
        return FAIL_HINT(err, ERROR_INPUT,
                         "Give two builds, or name an axis with --compare. The first is the "
                         "baseline.",
                         "--fail-if-slower has nothing to compare");
    if (plan->config->steady && schedule_rounds(plan->config, true, 0) == 1 &&
        plan->config->rounds == 0)
        return FAIL_HINT(err, ERROR_INPUT, "Give more --time, or --rounds.",
                         "--fail-if-slower needs an interval, and one steady round gives none");
    return plan->config->rounds != 1 ||
           FAIL_HINT(err, ERROR_INPUT, "Give more rounds, or leave out --rounds.",
                     "--fail-if-slower needs an interval, and --rounds 1 gives none");
}

static bool read_log(Plan *plan, Error *err)
{
    const char *path = plan->config->workload_from;
    return path == NULL ||
           (plan->survey.log = log_sessions_read(path, &plan->warnings, err)) != NULL;
}

static bool make_arms(Plan *plan, Error *err)
{
    const Config *config = plan->config;
    bool ok = matrix_make(&plan->matrix, config, &plan->builds, &plan->survey, err) &&
              choose_axes(plan, err) &&
              arms_make(&plan->arms, &plan->matrix, &plan->builds, config, &plan->survey,
                        plan->axes.all, &plan->warnings, err);
    for (size_t i = 0; ok && i < plan->builds.count; i++)
        ok = check_build(plan, &plan->builds.items[i], err);
    if (!ok || !load_check(config, &plan->arms, err))
        return false;
    plan->comparisons =
        comparisons_make(&plan->matrix, &plan->arms, plan->axes.all, !config->format_1);
    return isnan(config->fail_if_slower) || check_gate(plan, err);
}

bool plan_make(Plan *plan, const Config *config, Error *err)
{
    *plan = (Plan){.config = config};
    const Cpus cpus = placement_cpus(config);
    Placement placement;
    int64_t cache_cap = 0;
    return cache_size_cap(&cache_cap, err) && read_setup_patience(plan, err) &&
           read_shard(plan, err) && load_check_options(config, err) &&
           (config->production == NULL || config_production(config, &(ProductionSizes){0}, err)) &&
           build_choices_make(&plan->builds, config, err) &&
           placement_choose(config, 1, &cpus, &placement, err) && read_log(plan, err) &&
           make_arms(plan, err);
}

/* A run that began before there were surveys has its cells already. */
bool plan_needs_survey(const Plan *plan)
{
    return plan->survey.arms == NULL && !plan->config->equalised &&
           (plan->survey.log != NULL || plan->matrix.designs.count > 0);
}

bool plan_make_again(Plan *plan, const Plan *first, const Survey *survey, Error *err)
{
    *plan = *first;
    plan->survey = *survey;
    plan->survey.arms = &first->arms;
    plan->warnings = (List){0};
    return make_arms(plan, err);
}

bool plan_chooses_design(const Plan *plan)
{
    const Config *config = plan->config;
    return plan->survey.arms != NULL && designs_have_rivals(&plan->matrix.designs) &&
           plan->builds.count == 1 && plan->matrix.workloads.count == 1 &&
           config->actions.count == 0 && config->rounds != 1 &&
           (plan->axes.all & AXES_OF(AXIS_PARTS)) != 0 &&
           metric_info(config_metric(config))->pooling != POOLED_BATCHES;
}
