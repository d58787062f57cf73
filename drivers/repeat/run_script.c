#include "repeat/run_script.h"

#include <math.h>
#include <sys/stat.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "plan/placement.h"
#include "repeat/pgbench_options.h"
#include "store/masking.h"

static int32_t threads_for(const Config *config, const Cell *cell)
{
    const Cpus cpus = placement_cpus(config);
    Error ignored;
    Placement placement;
    return placement_choose(config, cell->clients, &cpus, &placement, &ignored) ? placement.threads
                                                                                : 1;
}

static void add_driver(RepeatFolder *folder, const Plan *plan, const Arm *arm, List *argv)
{
    Error ignored; /* the plan has made this program once already */
    const Program *program =
        arm_program(arm, (FoundSizes){0}, config_uses_pgbench(plan->config), &ignored);
    if (program == NULL || !program_copies_in(program)) {
        list_add(argv, "pgbench");
        return;
    }
    repeat_folder_need(folder, "command -v partbench >/dev/null || lacks",
                       "Put partbench on PATH, since pgbench cannot send COPY FROM STDIN.");
    list_add_each(argv, "partbench", "load", NULL);
}

static char *cell_command(RepeatFolder *folder, const Plan *plan, const Arm *arm, FoundSizes found)
{
    const Pairs all = arm_variables(arm, found);
    Pairs shown = {0};
    Text hidden = {0};
    for (const Pair *one = all.items; one < all.items + all.count; one++) {
        const char *variable = repeat_folder_hide(folder, one->name, one->value);
        if (variable == NULL) {
            pairs_set(&shown, one->name, one->value);
            continue;
        }
        text_add(&hidden, " -D ");
        text_add_shell_word(&hidden, one->name);
        text_addf(&hidden, "=\"$%s\"", variable);
    }
    List scripts = {0};
    for (size_t i = 0; i < arm->workload->script_count; i++)
        list_add_owned(&scripts, repeat_script_name(&plan->arms, arm->workload, i));
    List argv = {0};
    list_add_each(&argv, "cell", repeat_setup_name(&plan->arms, arm->spec), NULL);
    if (plan->config->role != NULL)
        list_add_each(&argv, "env", str_format("PGUSER=%s", plan->config->role), NULL);
    add_driver(folder, plan, arm, &argv);
    list_add_each(&argv, "-T", number_int((int64_t)ceil(plan->config->time)).text, NULL);
    pgbench_options_add(plan->config, arm, &shown, threads_for(plan->config, arm->cell), &scripts,
                        &argv);
    return str_format("%s%s\n", list_shell_command(&argv), text_string(&hidden));
}

static bool builds_run_the_same(const Plan *plan, const Arm *arms)
{
    bool same = true;
    for (size_t i = 1; same && i < plan->builds.count; i++)
        same = arms_run_the_same(&arms[0], &arms[i]);
    return same;
}

static void add_cell(RepeatFolder *folder, const Plan *plan, Cell cell, const Arm *arms,
                     const FoundSizes *sizes, Text *script)
{
    cell.parts = sizes->parts;
    text_add(script, "\nprintf '%s\\n' ");
    text_add_shell_word(script, privacy_scrub(cell_describe(&cell)));
    text_add_char(script, '\n');
    if (arms->varied->settings.count > 0)
        text_add(script,
                 "printf 'Give the server the settings above, then press Enter. '\nread -r _\n");
    if (arms->action != NULL)
        text_addf(script, "echo 'While pgbench runs, start: psql -f %s partbench_repeat'\n",
                  repeat_action_name(&plan->arms, arms->action));
    const bool same = builds_run_the_same(plan, arms);
    for (size_t b = 0; b < (same ? 1 : plan->builds.count); b++) {
        if (!same) {
            text_add(script, "[ \"$build\" != ");
            text_add_shell_word(script, privacy_scrub(arms[b].build->name));
            text_add(script, " ] || ");
        }
        text_add(script, cell_command(folder, plan, &arms[b], sizes[b]));
    }
}

bool run_script_save(RepeatFolder *folder, const Plan *plan, const FoundSizes *found, Error *err)
{
    Cell *shown = mem_alloc(plan->matrix.count, sizeof *shown);
    for (size_t i = 0; i < plan->matrix.count; i++)
        shown[i] = plan->matrix.cells[i];
    masking_cells(shown, plan->matrix.count, NULL);
    Text cells = {0};
    bool same = true;
    for (size_t i = 0; i < plan->arms.count; i += plan->builds.count) {
        same = same && builds_run_the_same(plan, &plan->arms.items[i]);
        add_cell(folder, plan, shown[i / plan->builds.count], &plan->arms.items[i], &found[i],
                 &cells);
    }
    const char *head = file_read_text(assets_path("scripts/shell/repeat.sh"), MEGABYTE, err);
    if (head == NULL)
        return false;
    const char *script = str_format(
        "%s\n%s! \"$missing\" || exit 2\n%s%s", head, text_string(&folder->checks),
        same ? "" : "build=${1:?the builds run different SQL, so give the name of one}\n",
        text_string(&cells));
    const char *path = path_join(folder->path, "run.sh");
    struct stat status;
    return file_write_string(path, script, err) &&
           ((stat(path, &status) == 0 && chmod(path, status.st_mode | S_IXUSR) == 0) ||
            FAIL_ERRNO(err, "could not make \"%s\" executable", path));
}
