#include "plan/inputs.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "server/cluster.h"
#include "server/uri.h"
#include "plan/placement.h"

#define FEWEST_ROWS 100000
#define ROWS_FOR_A_PARTITION 10
/* A list names every key, and building takes time in proportion to keys times partitions. */
#define FEWEST_LISTED_ROWS 2000
/* For a setup file that uses :parts when --parts is not given. */
#define ASSUMED_PARTS 100
#define USUAL_SETUP_SECONDS 7200
#define MOST_SETUP_SECONDS 1000000

void inputs_warn(Inputs *inputs, char *warning)
{
    if (!list_has(&inputs->warnings, warning)) {
        list_add(&inputs->warnings, warning);
        progress_warn("%s", warning);
    }
    free(warning);
}

Pairs inputs_variables(const Inputs *inputs, const Job *job)
{
    Pairs variables = {0};
    /* The same for every partition count of a run, so that only the partitioning differs. */
    const int64_t most_parts = inputs->matrix.most_parts;
    const int64_t rows = str_equal(job->planned->cell.scheme, "list")
                             ? number_max(FEWEST_LISTED_ROWS, most_parts)
                             : number_max(FEWEST_ROWS, ROWS_FOR_A_PARTITION * most_parts);
    if (inputs->config->setup == NULL)
        pairs_set(&variables, "rows", number_int(rows).text);
    pairs_set_all(&variables, &inputs->config->defines);
    if (job->parts != MATRIX_PARTS_UNKNOWN)
        pairs_set(&variables, "parts", number_int(job->parts).text);
    return variables;
}

Program *inputs_program(const Inputs *inputs, const Job *job, Error *err)
{
    Pairs variables = inputs_variables(inputs, job);
    ProgramOptions options = {.defines = &variables,
                              .for_pgbench = config_uses_pgbench(inputs->config)};
    const char *protocol = job->planned->cell.protocol;
    const bool known = protocol_parse(protocol, &options.protocol) ||
                       FAIL(err, ERROR_INPUT, "there is no protocol \"%s\"", protocol);
    Program *program =
        known ? program_new(job->workload->scripts, job->workload->script_count, &options, err)
              : NULL;
    pairs_free(&variables);
    return program;
}

bool inputs_job_is_ours(const Inputs *inputs, const Job *job)
{
    return job->planned->shard == inputs->matrix.shard;
}

static bool load_workloads(Inputs *inputs, Error *err)
{
    const Pairs *chosen = &inputs->matrix.workloads;
    inputs->workloads = mem_alloc(chosen->count, sizeof *inputs->workloads);
    bool ok = true;
    for (size_t i = 0; ok && i < chosen->count; i++) {
        Workload *workload = &inputs->workloads[inputs->workload_count++];
        const Pair *choice = &chosen->items[i];
        ok = choice->value[0] != '\0'
                 ? workload_load(workload, choice->name, choice->value, err)
                 : workload_load_scripts(workload, choice->name, &inputs->config->scripts, err);
    }
    return ok;
}

static DatasetSpec *dataset_spec_from_scheme(const Inputs *inputs, const Job *job, Pairs *variables,
                                             Error *err)
{
    const Cell *cell = &job->planned->cell;
    const bool unlogged = str_equal(cell->storage, "unlogged");
    const char *table = workload_table(job->workload);
    char *path =
        workload_schema_path(job->workload, pairs_get(&inputs->matrix.schemes, cell->scheme), err);
    if (path == NULL)
        return NULL;
    pairs_set(variables, "partitioned", cell->parts > 0 ? "true" : "false");
    pairs_set(variables, "unlogged", unlogged ? "UNLOGGED" : "");
    char *description = str_format("%s%s%s-%d%s", table ? table : "", table ? "-" : "",
                                   cell->parts > 0 ? cell->scheme : "plain", cell->parts,
                                   unlogged ? "-unlogged" : "");
    DatasetSpec *spec = dataset_spec_from_schema(path, description, cell->parts, variables, err);
    free(description);
    free(path);
    return spec;
}

static DatasetSpec *make_recipe(const Inputs *inputs, const Job *job, Error *err)
{
    const char *setup = inputs->config->setup;
    Pairs variables = inputs_variables(inputs, job);
    DatasetSpec *spec = setup != NULL ? dataset_spec_from_setup(setup, job->parts, &variables, err)
                                      : dataset_spec_from_scheme(inputs, job, &variables, err);
    pairs_free(&variables);
    return spec;
}

static bool mentions_parts(const char *text)
{
    return strstr(text, ":parts") != NULL || strstr(text, ":'parts'") != NULL;
}

/* Settles what :parts is for a setup file, which may or may not use it. */
static bool settle_parts(Inputs *inputs, Job *job, const DatasetSpec *spec, Error *err)
{
    const bool used = mentions_parts(spec->setup_text);
    if (job->parts != MATRIX_PARTS_UNKNOWN) {
        return used || inputs->config->parts.count == 1 || !dataset_spec_is_repeatable(spec) ||
               FAIL_HINT(err, ERROR_INPUT, "Write :parts where it has the partition count.",
                         "--parts has several counts, but \"%s\" never uses :parts",
                         spec->setup_path);
    }
    if (used && pairs_get(&inputs->config->defines, "parts") == NULL &&
        strstr(spec->setup_text, "\\set parts") == NULL) {
        job->parts = ASSUMED_PARTS;
        inputs_warn(inputs,
                    str_format("the setup uses :parts and --parts is not given, so it is %d",
                               ASSUMED_PARTS));
    }
    return true;
}

static bool find_recipe(Inputs *inputs, Job *job, Error *err)
{
    DatasetSpec *spec = make_recipe(inputs, job, err);
    if (spec != NULL && spec->setup_path != NULL) {
        const bool ok = settle_parts(inputs, job, spec, err);
        dataset_spec_free(spec);
        spec = ok ? make_recipe(inputs, job, err) : NULL;
    }
    if (spec == NULL)
        return false;
    for (job->spec = 0; job->spec < inputs->dataset_spec_count; job->spec++) {
        if (inputs->specs[job->spec]->digest == spec->digest) {
            dataset_spec_free(spec);
            return true;
        }
    }
    inputs->specs = mem_grow(inputs->specs, inputs->dataset_spec_count, sizeof(DatasetSpec *));
    inputs->specs[inputs->dataset_spec_count++] = spec;
    return true;
}

static bool check_program(Inputs *inputs, Job *job, Error *err)
{
    /* A script may use :parts though the setup does not. It then gets the count that is found. */
    Job trial = *job;
    trial.parts = (int32_t)number_max(job->parts, 0);
    Program *program = inputs_program(inputs, &trial, err);
    if (program == NULL)
        return false;
    const List *warnings = program_warnings(program);
    for (size_t i = 0; i < warnings->count; i++)
        inputs_warn(inputs, str_copy(warnings->items[i]));
    const char *file = job->workload->scripts[0].name;
    const char *key = workload_key_variable(job->workload);
    const bool ok =
        (program_statement_count(program) > 0 ||
         FAIL_HINT(err, ERROR_INPUT, "A benchmark needs a statement to send.",
                   "%s: the script has no SQL", file)) &&
        (key == NULL || program_assigned_variable(program, key) >= 0 ||
         FAIL(err, ERROR_INPUT, "%s: no \\set assigns the key variable \"%s\"", file, key));
    program_free(program);
    return ok;
}

static bool make_jobs(Inputs *inputs, Error *err)
{
    inputs->jobs = mem_alloc(inputs->matrix.count, sizeof *inputs->jobs);
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->matrix.count; i++) {
        Job *job = &inputs->jobs[i];
        MatrixCell *planned = &inputs->matrix.cells[i];
        /* Cells that differ only in clients are neighbours, and share all of this. */
        if (i > 0 && planned->cell.clients > job[-1].planned->cell.clients) {
            *job = job[-1];
            job->planned = planned;
            continue;
        }
        *job =
            (Job){.planned = planned, .workload = inputs->workloads, .parts = planned->cell.parts};
        while (!str_equal(job->workload->name, planned->cell.workload))
            job->workload++;
        ok = find_recipe(inputs, job, err) && check_program(inputs, job, err);
    }
    return ok;
}

static bool check_settings(const Inputs *inputs, const BuildChoice *choice, Error *err)
{
    const Pairs *varied = &inputs->matrix.cells[0].settings;
    const Pairs *const both[] = {&choice->settings, varied};
    for (size_t list = 0; list < COUNT_OF(both); list++) {
        for (size_t i = 0; i < both[list]->count; i++) {
            const char *name = both[list]->items[i].name;
            if (cluster_owns_setting(name))
                return FAIL_HINT(err, ERROR_INPUT, "Leave it out.",
                                 "partbench must choose the setting \"%s\" itself", name);
            if (both[list] != varied && pairs_get(varied, name) != NULL)
                return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                                 "both --set and --vary give \"%s\"", name);
        }
    }
    return true;
}

static bool check_entrant(const Inputs *inputs, const BuildChoice *choice, Error *err)
{
    bool ok = true;
    if (choice->spec == NULL || !uri_names_server(choice->spec)) {
        ok = build_check_spec(choice->spec, err);
    } else {
        ok = uri_check(choice->spec, err);
        for (size_t i = 0; ok && i < inputs->dataset_spec_count; i++) {
            const char *effect = dataset_spec_outside_effect(inputs->specs[i]);
            ok = effect == NULL ||
                 FAIL_HINT(err, ERROR_INPUT,
                           "On a running server partbench stays inside its own database. Take that "
                           "out, or give the build as a path.",
                           "%s uses %s", inputs->specs[i]->description, effect);
        }
    }
    if (!ok && choice->spec != NULL)
        error_context(err, "build \"%s\"", choice->name);
    return ok && check_settings(inputs, choice, err);
}

static bool read_setup_patience(Inputs *inputs, Error *err)
{
    const char *chosen = getenv("PARTBENCH_SETUP_TIMEOUT");
    double seconds = USUAL_SETUP_SECONDS;
    if (chosen != NULL && chosen[0] != '\0' &&
        !(number_parse_real(chosen, &seconds) && seconds >= 1 && seconds <= MOST_SETUP_SECONDS)) {
        error_set(err, ERROR_INPUT, "PARTBENCH_SETUP_TIMEOUT cannot be \"%.100s\"", chosen);
        error_hint(err, "Give a number of seconds from 1 to %d.", MOST_SETUP_SECONDS);
        return false;
    }
    inputs->setup_patience = clock_from_seconds(seconds);
    return true;
}

static bool check_gate(const Inputs *inputs, Error *err)
{
    if (inputs->builds.count < 2)
        return FAIL_HINT(err, ERROR_INPUT, "Give two builds; the first is the baseline.",
                         "--fail-if-slower has nothing to compare");
    return inputs->config->rounds != 1 ||
           FAIL_HINT(err, ERROR_INPUT, "Give more rounds, or leave out --rounds.",
                     "--fail-if-slower needs an interval, and --rounds 1 gives none");
}

bool inputs_load(Inputs *inputs, const Config *config, Error *err)
{
    *inputs = (Inputs){.config = config};
    const Cpus cpus = cpus_available();
    Placement placement;
    int64_t cache_cap = 0;
    bool ok = cache_size_cap(&cache_cap, err) && read_setup_patience(inputs, err) &&
              build_choices_make(&inputs->builds, config, err) &&
              matrix_make(&inputs->matrix, config, err) &&
              placement_choose(config, 1, &cpus, &placement, err) && load_workloads(inputs, err) &&
              make_jobs(inputs, err);
    for (size_t i = 0; ok && i < inputs->builds.count; i++)
        ok = check_entrant(inputs, &inputs->builds.items[i], err);
    return ok && (isnan(config->fail_if_slower) || check_gate(inputs, err));
}

void inputs_free(Inputs *inputs)
{
    for (size_t i = 0; i < inputs->workload_count; i++)
        workload_free(&inputs->workloads[i]);
    for (size_t i = 0; i < inputs->dataset_spec_count; i++)
        dataset_spec_free(inputs->specs[i]);
    free(inputs->workloads);
    free(inputs->specs);
    free(inputs->jobs);
    list_free(&inputs->warnings);
    matrix_free(&inputs->matrix);
    build_choices_free(&inputs->builds);
}
