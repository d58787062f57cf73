#include "store/repeat.h"

#include <ctype.h>
#include <math.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "plan/placement.h"
#include "server/settings.h"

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

static char *script_name(const Inputs *inputs, const Workload *workload, size_t script)
{
    size_t number = script + 1;
    for (const Workload *earlier = inputs->workloads; earlier < workload; earlier++)
        number += earlier->script_count;
    return file_name("script", number, workload->name, "sql");
}

static char *setup_name(const Inputs *inputs, size_t spec)
{
    const DatasetSpec *made = inputs->specs[spec];
    return file_name("setup", spec + 1, made->setup_path ? "custom" : made->description, "sql");
}

void repeat_add_pgbench_options(const Inputs *inputs, const Job *job, int32_t threads, List *argv)
{
    const Cell *cell = &job->planned->cell;
    list_add_each(argv, "-n", "-r", "-M", cell->protocol, "-c", number_int(cell->clients).text,
                  "-j", number_int(threads).text, NULL);
    Pairs variables = inputs_variables(inputs, job);
    for (size_t i = 0; i < variables.count; i++) {
        list_add(argv, "-D");
        list_add_owned(argv,
                       str_format("%s=%s", variables.items[i].name, variables.items[i].value));
    }
    pairs_free(&variables);
    for (size_t i = 0; i < job->workload->script_count; i++) {
        char *name = script_name(inputs, job->workload, i);
        const int64_t weight = job->workload->scripts[i].weight;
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

static void add_cell_command(const Inputs *inputs, const Job *job, Text *script)
{
    const Cpus cpus = cpus_available();
    const Cell *cell = &job->planned->cell;
    Error ignored;
    Placement placement;
    if (!placement_choose(inputs->config, cell->clients, &cpus, &placement, &ignored))
        placement.threads = 1;
    List argv = {0};
    list_add(&argv, "echo");
    list_add_owned(&argv, cell_describe(cell));
    char *title = list_shell_command(&argv);
    list_free(&argv);

    list_add(&argv, "cell");
    list_add_owned(&argv, setup_name(inputs, job->spec));
    list_add_each(&argv, "pgbench", "-T", number_int((int64_t)ceil(inputs->config->time)).text,
                  NULL);
    repeat_add_pgbench_options(inputs, job, placement.threads, &argv);
    char *command = list_shell_command(&argv);
    text_addf(script, "\n%s\n", title);
    if (cell->settings[0] != '\0')
        text_add(script,
                 "printf 'Give the server the settings above, then press Enter. '\nread -r _\n");
    text_addf(script, "%s\n", command);
    free(command);
    free(title);
    list_free(&argv);
}

static char *commands_for(const Inputs *inputs)
{
    Text script = {0};
    text_add(&script, script_head);
    for (size_t i = 0; i < inputs->matrix.count; i++)
        add_cell_command(inputs, &inputs->jobs[i], &script);
    return scrubbed(&script);
}

static char *settings_of(const BuildState *member)
{
    Text conf = {0};
    for (size_t i = 0; i < member->settings.count; i++) {
        char *value = str_replaced(member->settings.items[i].value, "'", "''");
        text_addf(&conf, "%s = '%s'\n", member->settings.items[i].name, value);
        free(value);
    }
    return scrubbed(&conf);
}

bool repeat_save(const RunState *fleet, const char *run_folder, Error *err)
{
    const Inputs *inputs = fleet->inputs;
    char *folder = path_join(run_folder, "repeat");
    bool ok = file_make_folders(folder, err) &&
              save(folder, str_copy("run.sh"), commands_for(inputs), S_IXUSR, err);
    for (size_t i = 0; ok && i < inputs->dataset_spec_count; i++)
        ok = save(folder, setup_name(inputs, i), dataset_spec_as_psql(inputs->specs[i]), 0, err);
    for (size_t i = 0; ok && i < inputs->workload_count; i++) {
        const Workload *workload = &inputs->workloads[i];
        for (size_t s = 0; ok && s < workload->script_count; s++)
            ok = save(folder, script_name(inputs, workload, s), str_copy(workload->scripts[s].text),
                      0, err);
    }
    for (size_t i = 0; ok && i < fleet->count; i++)
        ok = save(folder, file_name("build", i + 1, fleet->members[i].choice->name, "conf"),
                  settings_of(&fleet->members[i]), 0, err);
    free(folder);
    return ok;
}
