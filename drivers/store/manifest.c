#include "store/manifest.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "dataset/sql_mask.h"
#include "base/file.h"
#include "base/host.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/version.h"
#include "plan/placement.h"
#include "store/change_facts.h"
#include "server/uri.h"
#include "store/hidden_inputs.h"

static uint64_t digest_pairs(uint64_t digest, const Pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        digest = digest_string(digest_string(digest, pairs->items[i].name), pairs->items[i].value);
    return digest;
}

static uint64_t digest_axes(uint64_t digest, const Plan *plan)
{
    digest = digest_int(digest_int(digest, (int64_t)plan->axes.all), (int64_t)plan->axes.main);
    return digest_int(digest, config_shares_tables(plan->config));
}

static uint64_t digest_load(uint64_t digest, const Config *config, const Arms *arms)
{
    const double numbers[] = {
        config->rate,         config->latency_limit,     config->every,
        config->connect,      config->continue_on_error, (double)config->max_tries,
        config->steady,       (double)config->layouts,   config_counts_instructions(config),
        config_metric(config)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        digest = digest_string(digest, number_real(numbers[i]).text);
    for (size_t i = 0; i < arms->action_count; i++)
        digest = digest_string(digest, arms->actions[i]->text);
    const char *alongside = arms->alongside.text;
    return digest_pairs(digest_string(digest, alongside != NULL ? alongside : ""),
                        &config->digested);
}

/* Whether the plan asks for nothing that format version 1 lacked, and so left out of its digest. */
static bool fits_format_1(const Plan *plan)
{
    const BuildChoices *builds = &plan->builds;
    for (size_t i = 1; i < builds->count; i++) {
        if (!pairs_equal(&builds->items[i].variables, &builds->items[0].variables))
            return false;
    }
    const Config defaults = config_defaults();
    return digest_load(DIGEST_START, plan->config, &plan->arms) ==
           digest_load(DIGEST_START, &defaults, &(Arms){0});
}

/*
 * The options that decide what is measured. Limits and the look of the report may change. What
 * format version 1 had goes in as it did then, so that such a run can be resumed.
 */
static uint64_t digest_options(const Plan *plan, bool with_variables)
{
    const Config *config = plan->config;
    const bool as_format_1 = config->format_1 && fits_format_1(plan);
    char *method = str_format("%g %g %g %d %s", config->time, config->precision, config->slice_ms,
                              config_uses_pgbench(config), number_int(config->rounds).text);
    uint64_t digest = digest_int(digest_string(DIGEST_START, method), config->seed);
    for (size_t i = 0; with_variables && i < (as_format_1 ? 1 : plan->builds.count); i++)
        digest = digest_pairs(digest, &plan->builds.items[i].variables);
    for (size_t i = 0; i < plan->builds.count; i++)
        digest = digest_pairs(digest_string(digest, plan->builds.items[i].name),
                              &plan->builds.items[i].settings);
    for (size_t i = 0; i < plan->matrix.count; i++) {
        Cell cell = plan->matrix.cells[i];
        cell.parts = plan_finds_parts(plan) ? 0 : cell.parts;
        digest = digest_int(digest_int(digest, (int64_t)cell_digest(&cell)),
                            plan_shard_of(plan, plan->comparisons.of_cell[i]));
    }
    return as_format_1 ? digest : digest_load(digest_axes(digest, plan), config, &plan->arms);
}

/* With a letter first, so that no spreadsheet takes one for a number. */
static void add_digest(Pairs *digests, const char *name, uint64_t digest)
{
    char *text = str_format("d%s", digest_label(digest).text);
    pairs_set(digests, name, text);
}

/* "insert", or "patched:insert" for one build's own scripts. */
static char *workload_label(const Workload *workload)
{
    return workload->build != NULL ? str_format("%s:%s", workload->build, workload->name)
                                   : str_copy(workload->name);
}

/* Format version 1 knew nothing of the files that a setup includes. */
static uint64_t digest_tables(const Config *config, const DatasetSpec *spec)
{
    const char *text = config->format_1 && spec->setup != NULL ? spec->setup->files[0]->text : NULL;
    return text != NULL ? digest_pairs(digest_string(DIGEST_START, text), &spec->variables)
                        : spec->digest;
}

Pairs manifest_input_digests(const Plan *plan)
{
    const Arms *arms = &plan->arms;
    Pairs digests = {0};
    for (size_t i = 0; i < arms->workload_count; i++) {
        char *label = workload_label(arms->workloads[i]);
        char *name = str_format("script \"%s\"", label);
        add_digest(&digests, name, arms->workloads[i]->digest);
    }
    add_digest(&digests, "matrix or method", digest_options(plan, true));
    uint64_t tables = DIGEST_START;
    for (size_t i = 0; i < arms->spec_count; i++)
        tables = digest_int(tables, (int64_t)digest_tables(plan->config, arms->specs[i]));
    add_digest(&digests, "setup or schema", tables);
    return digests;
}

static void set_text(Facts *facts, const char *kind, const char *item, const char *name,
                     const char *value)
{
    if (value != NULL && value[0] != '\0')
        facts_set(facts, kind, item, name, value);
}

static void set_owned(Facts *facts, const char *kind, const char *name, char *value)
{
    set_text(facts, kind, "", name, value);
}

static void add_command(Facts *facts, const Config *config)
{
    List command = {0};
    list_add_each(&command, "partbench", config->review ? "review" : "run", NULL);
    for (size_t i = 0; i < config->arguments.count; i++) {
        char *argument = uri_without_password(config->arguments.items[i]);
        facts_set(facts, KIND_ARGUMENT, "", number_int((int64_t)i + 1).text, argument);
        list_add_owned(&command, argument);
    }
    set_owned(facts, KIND_RUN, FACT_COMMAND, list_shell_command(&command));
}

void manifest_add_cpus(Facts *facts, const Plan *plan)
{
    const Cpus cpus = placement_cpus(plan->config);
    List places = {0};
    List seen = {0};
    int32_t most_threads = 0;
    /* Clients change fastest, so the first cells have every count. */
    for (int32_t clients = 0, i = 0; clients < plan->matrix.most_clients; i++) {
        clients = plan->matrix.cells[i].clients;
        Error ignored;
        Placement placement;
        if (!placement_choose(plan->config, clients, &cpus, &placement, &ignored))
            continue;
        most_threads = placement.threads > most_threads ? placement.threads : most_threads;
        char *place = placement_describe(&placement);
        if (!list_has(&seen, place)) {
            list_add_owned(&places, seen.count == 0
                                        ? str_copy(place)
                                        : str_format("from %d clients %s", clients, place));
            list_add(&seen, place);
        }
    }
    facts_set(facts, KIND_RUN, "", FACT_THREADS, number_int(most_threads).text);
    set_owned(facts, KIND_RUN, FACT_PLACEMENT, list_join(&places, "; "));
    set_owned(facts, KIND_HOST, FACT_CPU, host_cpu_model(HOST_CPUINFO));
    facts_set(facts, KIND_HOST, "", FACT_CORES, number_int(cpus_usable()).text);
}

static void add_run(Facts *facts, const ManifestSource *source)
{
    const Config *config = source->plan->config;
    const time_t now = time(NULL);
    struct tm utc;
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    const uint64_t id =
        digest_int(digest_int(digest_int(DIGEST_START, now), getpid()), clock_now());
    set_owned(facts, KIND_RUN, FACT_ID, str_format("r%s", digest_label(id).text));
    add_command(facts, config);
    const Label seed = number_int(config->seed);
    const Label memory = number_int(source->memory_limit);
    const char *const texts[][2] = {
        {FACT_PARTBENCH_VERSION, version_number()},
        {FACT_PARTBENCH_COMMIT, version_commit()},
        {FACT_STARTED, started},
        {FACT_SEED, seed.text},
        {FACT_DRIVER, config_uses_pgbench(config) ? "pgbench" : "libpq"},
        {FACT_PGBENCH_VERSION, source->pgbench_version},
        {FACT_MEMORY_LIMIT, memory.text},
        {FACT_METRIC, metric_name(config_metric(config))},
        {FACT_ALONGSIDE, source->plan->arms.alongside.name},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        set_text(facts, KIND_RUN, "", texts[i][0], texts[i][1]);
    facts_set_pairs(facts, KIND_RUN, "", &config->recorded);
}

static void add_statements(Facts *facts, const Plan *plan, const Workload *workload)
{
    const Arm *arm = plan->arms.items;
    while (arm->workload != workload)
        arm++;
    Error ignored; /* the plan has made this program once already */
    Program *program =
        arm_program(arm, (FoundSizes){0}, config_uses_pgbench(plan->config), &ignored);
    char *label = workload_label(workload);
    for (size_t i = 0; program != NULL && i < program_statement_count(program); i++)
        facts_set(facts, KIND_STATEMENT, label, number_int((int64_t)i + 1).text,
                  program_statement(program, i)->source);
    for (size_t i = 0; i < workload->script_count; i++) {
        const Label number = number_int((int64_t)i + 1);
        char *stem = path_stem(workload->scripts[i].name);
        facts_set(facts, KIND_SCRIPT, label, number.text, stem);
        if (workload->rates != NULL)
            facts_set_real(facts, KIND_RATE, label, number.text, workload->rates[i]);
    }
}

static void add_inputs(Facts *facts, const Plan *plan)
{
    const Plan *masked = hidden_inputs_left_out(plan);
    Pairs digests = manifest_input_digests(masked);
    facts_set(facts, KIND_RUN, "", FACT_MASKED, "yes");
    facts_set_pairs(facts, KIND_INPUT, "", &digests);
    set_owned(facts, KIND_RUN, FACT_INPUTS,
              str_format("d%s", digest_label(digest_pairs(DIGEST_START, &digests)).text));
    set_owned(facts, KIND_RUN, FACT_METHOD_DIGEST,
              str_format("d%s", digest_label(digest_options(masked, false)).text));
    for (size_t i = 0; i < plan->arms.workload_count; i++)
        add_statements(facts, plan, plan->arms.workloads[i]);
}

/* Each under the name that --compare was given for it, if any. */
static void add_axes(Facts *facts, const Plan *plan)
{
    const Cell *cell = plan->matrix.cells;
    const List *typed = &plan->config->compares;
    for (Axis axis = 0; axis < axis_count(cell); axis++) {
        char *name = axis_option_name(cell, axis);
        for (size_t i = 0; i < typed->count; i++) {
            if (axis_find(cell, typed->items[i]) == axis)
                str_assign(&name, typed->items[i]);
        }
        if (plan->axes.all & AXES_OF(axis))
            facts_set(facts, KIND_AXIS, name, FACT_ROLE,
                      plan->axes.main & AXES_OF(axis) ? "main" : "other");
        if (axis == plan->axes.of_tables)
            facts_set(facts, KIND_RUN, "", FACT_TABLES_ALONG, name);
    }
    if (plan->matrix.designs.tied)
        facts_set(facts, KIND_RUN, "", FACT_DESIGNS, "listed");
    if (plan_chooses_design(plan))
        facts_set(facts, KIND_RUN, "", FACT_CHOOSES, "yes");
    if (plan_finds_parts(plan))
        facts_set(facts, KIND_RUN, "", FACT_PARTS, "found");
}

static void add_build(Facts *facts, const BuildChoice *choice, const BuildFacts *found)
{
    const Build *build = found->build;
    const Label layouts = number_int(build->layout_count);
    char *spec = uri_without_password(choice->spec != NULL ? choice->spec : "");
    const char *const texts[][2] = {
        {FACT_VERSION, build->version},
        {FACT_SPEC, spec},
        {FACT_SERVER, found->running ? "running" : "own"},
        {FACT_FINGERPRINT, build->fingerprint},
        {FACT_SOURCE, build->source},
        {FACT_CONFIGURE, build->configure},
        {FACT_CC, build->cc},
        {FACT_COMPILER, found->compiler},
        {FACT_ACTION, choice->actions.count == 1 ? path_name(choice->actions.items[0]) : NULL},
        {FACT_CFLAGS, build->cflags},
        {FACT_ASSERTIONS, found->assertions ? "on" : "off"},
        {FACT_OPTIMISED, build->optimised},
        {FACT_TABLES_FROM, found->tables_from},
        {FACT_LAYOUTS, build->layout_count > 1 ? layouts.text : NULL},
        {FACT_ROWS, found->rows_copied ? "copied" : NULL},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        set_text(facts, KIND_BUILD, choice->name, texts[i][0], texts[i][1]);
    change_facts_add(facts, choice->name, build->change);
    facts_set_pairs(facts, KIND_SETTING, choice->name, &found->settings);
    for (size_t i = 0; i < found->absent.count; i++)
        facts_set(facts, KIND_ABSENT, choice->name, found->absent.items[i], "yes");
    facts_set_pairs(facts, KIND_VARIABLE, choice->name, &choice->variables);
    for (size_t i = 0; i < choice->setups.count; i++)
        facts_set(facts, KIND_SETUP, choice->name, number_int((int64_t)i + 1).text,
                  path_name(choice->setups.items[i]));
}

/* The names of a build's own files do not tell whether another build's hold the same. */
static void add_file_digests(Facts *facts, const Plan *plan, size_t build)
{
    const Arm *first = &plan->arms.items[build];
    Pairs digests = {0};
    if (first->spec != NULL && first->spec->setup != NULL)
        add_digest(&digests, FACT_SETUP_DIGEST, first->spec->setup->public_digest);
    if (first->action != NULL) {
        uint64_t digest = DIGEST_START;
        for (size_t i = build; i < plan->arms.count; i += plan->builds.count) {
            const Action *action = plan->arms.items[i].action;
            digest = digest_string(digest, action != NULL ? sql_mask_file(action->text) : "");
        }
        add_digest(&digests, FACT_ACTION_DIGEST, digest);
    }
    facts_set_pairs(facts, KIND_BUILD, first->build->name, &digests);
}

/* The user's own comments and constants stay out. */
static void add_probes(Facts *facts, const ProbeFiles *probes)
{
    if (probes->count > 0)
        facts_set(facts, KIND_REVIEW, "", FACT_COUNT, number_int((int64_t)probes->count).text);
    for (const ProbeFile *probe = probes->items; probe < probes->items + probes->count; probe++) {
        set_text(facts, KIND_PROBE, probe->name, FACT_FILE, probe->shipped ? NULL : probe->path);
        set_text(facts, KIND_PROBE, probe->name, FACT_ABOUT, probe->shipped ? probe->about : NULL);
        set_text(facts, KIND_PROBE, probe->name, FACT_TEXT, probe->shipped ? probe->body : NULL);
    }
}

static void add_log(Facts *facts, const char *path, const LogSample *log)
{
    facts_set(facts, KIND_LOG, "", FACT_FILE, path_name(path));
    facts_set(facts, KIND_LOG, "", FACT_SCRIPTS, number_int((int64_t)log->count).text);
    set_text(facts, KIND_LOG, "", FACT_FAILURE, log->first_failure);
    for (Omission omission = 0; omission < OMISSION_COUNT; omission++) {
        if (log->statements[omission] > 0)
            facts_set(facts, KIND_LOG, omission_name(omission), FACT_COUNT,
                      number_int(log->statements[omission]).text);
    }
    for (size_t i = 0; i < log->count; i++)
        facts_set(facts, KIND_LOG, number_int((int64_t)i + 1).text, FACT_TRANSACTIONS,
                  number_int(log->kinds[i].count).text);
}

Facts manifest_make(const ManifestSource *source)
{
    const Plan *plan = source->plan;
    Facts facts = {0};
    add_run(&facts, source);
    add_axes(&facts, plan);
    manifest_add_cpus(&facts, plan);
    facts_set(&facts, KIND_HOST, "", FACT_MEMORY, number_int(host_memory()).text);
    set_owned(&facts, KIND_HOST, FACT_KERNEL, host_kernel());
    for (size_t i = 0; i < plan->builds.count; i++) {
        add_build(&facts, &plan->builds.items[i], &source->builds[i]);
        add_file_digests(&facts, plan, i);
    }
    add_inputs(&facts, plan);
    add_probes(&facts, &plan->matrix.probes);
    if (plan->survey.log != NULL)
        add_log(&facts, plan->config->workload_from, plan->survey.log);
    for (size_t i = 0; i < source->warnings->count; i++)
        facts_set(&facts, KIND_WARNING, "", number_int((int64_t)i + 1).text,
                  source->warnings->items[i]);
    return facts;
}
