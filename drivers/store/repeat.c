#include "store/repeat.h"

#include <ctype.h>
#include <math.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "plan/placement.h"

static const char script_head[] =
    "#!/bin/sh\n"
    "# Repeats the run's cells with psql and pgbench, on the server that PGHOST and PGPORT name.\n"
    "# Start that server with one of the .conf files here, then run this once for each build.\n"
    "set -e\n"
    "cd \"$(dirname \"$0\")\"\n"
    "\n"
    "cell() {\n"
    "    setup=$1\n"
    "    shift\n"
    "    createdb partbench_repeat\n"
    "    trap 'dropdb partbench_repeat' EXIT\n"
    "    psql -X -q -v ON_ERROR_STOP=1 -o /dev/null -f \"$setup\" -c 'VACUUM (FREEZE, ANALYZE)' "
    "\\\n"
    "        partbench_repeat\n"
    "    \"$@\" partbench_repeat\n"
    "    trap - EXIT\n"
    "    dropdb partbench_repeat\n"
    "}\n";

char *repeat_file_stem(const char *name)
{
    char *stem = str_format("%.60s", name);
    for (char *at = stem; *at != '\0'; at++)
        *at = isalnum((unsigned char)*at) || (*at == '-' && at > stem) ? *at : '_';
    return stem;
}

/* Numbered, since different names may have one stem. */
static char *file_name(const char *kind, size_t number, const char *name, const char *ending)
{
    char *stem = repeat_file_stem(name);
    char *file = str_format("%s%zu-%s.%s", kind, number, stem, ending);
    free(stem);
    return file;
}

static char *script_name(const Plan *plan, const Workload *workload, size_t script)
{
    size_t number = script + 1;
    for (Workload *const *earlier = plan->arms.workloads; *earlier != workload; earlier++)
        number += (*earlier)->script_count;
    return file_name("script", number, workload->name, "sql");
}

static char *setup_name(const Plan *plan, const DatasetSpec *spec)
{
    size_t index = 0;
    while (plan->arms.specs[index] != spec)
        index++;
    return file_name("setup", index + 1,
                     spec->setup != NULL && spec->base == NULL ? "custom" : spec->description,
                     "sql");
}

/* pgbench has one rate for the mix, which weights in proportion to the scripts' own share out. */
static void add_load_options(const Config *config, const Workload *workload, List *argv)
{
    double rate = fmax(config->rate, 0);
    for (size_t i = 0; workload->rates != NULL && i < workload->script_count; i++)
        rate += workload->rates[i];
    if (rate > 0)
        list_add_each(argv, "-R", number_real(rate).text, NULL);
    if (!isnan(config->latency_limit))
        list_add_each(argv, "-L", number_real(config->latency_limit).text, NULL);
    if (config->connect)
        list_add(argv, "-C");
    if (config->max_tries != 1)
        list_add_owned(argv, str_format("--max-tries=%s", number_int(config->max_tries).text));
    if (config->continue_on_error)
        list_add(argv, "--continue-on-error");
}

static char *action_file_name(const Plan *plan, const Action *action)
{
    size_t index = 0;
    while (index < plan->arms.action_count && plan->arms.actions[index] != action)
        index++;
    return file_name("action", index + 1, action->name, "sql");
}

void repeat_add_pgbench_options(const Plan *plan, const Arm *arm, FoundSizes found, int32_t threads,
                                List *argv)
{
    const Cell *cell = arm->cell;
    list_add_each(argv, "-n", "-r", "-M", cell->protocol, "-c", number_int(cell->clients).text,
                  "-j", number_int(threads).text, NULL);
    add_load_options(plan->config, arm->workload, argv);
    Pairs variables = arm_variables(arm, found);
    for (size_t i = 0; i < variables.count; i++) {
        list_add(argv, "-D");
        list_add_owned(argv,
                       str_format("%s=%s", variables.items[i].name, variables.items[i].value));
    }
    pairs_free(&variables);
    for (size_t i = 0; i < arm->workload->script_count; i++) {
        char *name = script_name(plan, arm->workload, i);
        const int64_t weight = arm->workload->scripts[i].weight;
        list_add(argv, "-f");
        list_add_owned(argv, weight == 1 ? str_copy(name)
                                         : str_format("%s@%s", name, number_int(weight).text));
        free(name);
    }
}

/* Takes over the name and the content. */
static bool save(const char *folder, char *name, char *content, mode_t mode, Error *err)
{
    char *path = path_join(folder, name);
    const bool ok = file_write_string(path, content, err);
    struct stat status;
    if (ok && mode != 0 && stat(path, &status) == 0)
        chmod(path, status.st_mode | mode);
    free(path);
    free(content);
    free(name);
    return ok;
}

static char *scrubbed(Text *text)
{
    char *clean = privacy_scrub(text_string(text));
    text_free(text);
    return clean;
}

/* `build` is NULL when the command serves every build. */
static void add_command(const Plan *plan, const Arm *arm, FoundSizes found, const char *build,
                        Text *script)
{
    const Cell *cell = arm->cell;
    const Cpus cpus = placement_cpus(plan->config);
    Error ignored;
    Placement placement;
    if (!placement_choose(plan->config, cell->clients, &cpus, &placement, &ignored))
        placement.threads = 1;
    List argv = {0};
    list_add(&argv, "cell");
    list_add_owned(&argv, setup_name(plan, arm->spec));
    list_add_each(&argv, "pgbench", "-T", number_int((int64_t)ceil(plan->config->time)).text, NULL);
    repeat_add_pgbench_options(plan, arm, found, placement.threads, &argv);
    char *command = list_shell_command(&argv);
    if (arm->action != NULL) {
        char *action = action_file_name(plan, arm->action);
        text_addf(script, "echo 'While pgbench runs, start: psql -f %s partbench_repeat'\n",
                  action);
        free(action);
    }
    if (build != NULL) {
        text_add(script, "[ \"$build\" != ");
        text_add_shell_word(script, build);
        text_add(script, " ] || ");
    }
    text_addf(script, "%s\n", command);
    free(command);
    list_free(&argv);
}

static bool builds_run_the_same(const Plan *plan, const Arm *arms)
{
    bool same = true;
    for (size_t i = 1; same && i < plan->builds.count; i++)
        same = arms_run_the_same(&arms[0], &arms[i]);
    return same;
}

static char *commands_for(const Plan *plan, const FoundSizes *found)
{
    Text script = {0};
    text_add(&script, script_head);
    bool asked = false;
    for (size_t i = 0; i < plan->matrix.count; i++) {
        const Arm *arms = &plan->arms.items[i * plan->builds.count];
        const bool same = builds_run_the_same(plan, arms);
        if (!same && !asked)
            text_add(&script,
                     "\nbuild=${1:?the builds run different SQL, so give the name of one}\n");
        asked = asked || !same;
        const FoundSizes *sizes = &found[i * plan->builds.count];
        Cell cell = *arms->cell;
        cell.parts = sizes->parts;
        char *title = cell_describe(&cell);
        text_add(&script, "\nprintf '%s\\n' ");
        text_add_shell_word(&script, title);
        text_add_char(&script, '\n');
        free(title);
        if (arms->varied->settings.count > 0)
            text_add(
                &script,
                "printf 'Give the server the settings above, then press Enter. '\nread -r _\n");
        for (size_t b = 0; b < (same ? 1 : plan->builds.count); b++)
            add_command(plan, &arms[b], sizes[b], same ? NULL : arms[b].build->name, &script);
    }
    return scrubbed(&script);
}

static char *settings_of(const Pairs *settings)
{
    Text conf = {0};
    for (size_t i = 0; i < settings->count; i++) {
        text_addf(&conf, "%s = ", settings->items[i].name);
        setup_add_psql_word(&conf, settings->items[i].value); /* the server reads it alike */
        text_add_char(&conf, '\n');
    }
    return scrubbed(&conf);
}

/* NULL for a design that this shard has not built, or that a resumed run had finished with. */
static const char *ddl_of(const DatasetSet *datasets, const DatasetSpec *spec)
{
    for (size_t i = 0; i < datasets->count; i++) {
        const DatasetUse *use = datasets->uses[i];
        if (use->spec == spec && use->built.ddl.length > 0)
            return text_string(&use->built.ddl);
    }
    return NULL;
}

/* The user's own files are saved once, as file1-NAME.sql and so on, for the specs to include. */
static bool save_setup(const Plan *plan, size_t index, const DatasetSet *datasets,
                       const char *folder, Error *err)
{
    const DatasetSpec *spec = plan->arms.specs[index];
    size_t first = 0;
    while (plan->arms.specs[first]->setup != spec->setup)
        first++;
    char *prefix = first == 0 ? str_copy("file") : str_format("setup%zu-file", first + 1);
    const SetupCopy copy = {.folder = folder, .prefix = prefix, .relative = true};
    const char *ddl = ddl_of(datasets, spec);
    char *name = setup_name(plan, spec);
    char *path = path_join(folder, name);
    const bool kept = spec->base != NULL && ddl == NULL && file_exists(path);
    const bool ok =
        (spec->setup == NULL || first < index || setup_copy(spec->setup, &copy, err)) &&
        (kept || save(folder, str_copy(name), dataset_spec_as_psql(spec, &copy, ddl), 0, err));
    free(path);
    free(name);
    free(prefix);
    return ok;
}

bool repeat_save(const Plan *plan, const FoundSizes *found, const Pairs *settings,
                 const DatasetSet *datasets, const char *run_folder, Error *err)
{
    const Arms *arms = &plan->arms;
    char *folder = path_join(run_folder, "repeat");
    bool ok = file_make_folders(folder, err) &&
              save(folder, str_copy("run.sh"), commands_for(plan, found), S_IXUSR, err);
    for (size_t i = 0; ok && i < arms->spec_count; i++)
        ok = save_setup(plan, i, datasets, folder, err);
    for (size_t i = 0; ok && i < arms->workload_count; i++) {
        const Workload *workload = arms->workloads[i];
        for (size_t s = 0; ok && s < workload->script_count; s++)
            ok = save(folder, script_name(plan, workload, s), str_copy(workload->scripts[s].text),
                      0, err);
    }
    for (size_t i = 0; ok && i <= arms->action_count; i++) {
        const Action *action = i < arms->action_count ? arms->actions[i] : &arms->alongside;
        ok = action->text == NULL ||
             save(folder, action_file_name(plan, action), str_copy(action->text), 0, err);
    }
    for (size_t i = 0; ok && i < plan->builds.count; i++)
        ok = save(folder, file_name("build", i + 1, plan->builds.items[i].name, "conf"),
                  settings_of(&settings[i]), 0, err);
    free(folder);
    return ok;
}
