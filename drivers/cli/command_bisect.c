/* `partbench bisect`: its options, and the `partbench run` that each step is. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/process.h"
#include "bisect/search.h"
#include "cli/commands.h"
#include "cli/configure.h"
#include "cli/out_folder.h"
#include "cli/pgbench_flags.h"
#include "plan/plan.h"

#define USUAL_SECONDS "5"

typedef struct {
    char *source, *good, *bad, *out;
    Choices run; /* what each step is given */
    History history;
} Bisection;

#define FIELD(name) .field = offsetof(Bisection, name), .traits = TRAIT_LAST_WINS

static const Option options[] = {
    {"src", "REPO", "A git clone or a URL.", OPTION_TEXT, FIELD(source)},
    {"good", "REF", "The older end, also when you look for a speed-up.", OPTION_TEXT, FIELD(good)},
    {"bad", "REF", "The newer end.", OPTION_TEXT, FIELD(bad)},
    {"out", "DIR", "A new or empty folder. Default: `results/DATE-TIME`.", OPTION_TEXT, FIELD(out)},
};

const OptionTable bisect_options = {
    .command = "bisect",
    .usage = "--src REPO --good REF --bad REF [OPTION]...",
    .summary = "find the commit that made PostgreSQL slower or faster",
    .description =
        "[Finds the commit](bisect.md) that changed one cell, or the ratio of two. It also takes "
        "the options of `run`, except `--build`, `--resume`, `--shard` and `--dry-run`. `--time` "
        "is " USUAL_SECONDS " by default, and the cell is `insert` on 1000 hash partitions.",
    .statuses = "Exit status: 0 found, 2 bad input or ends that do not differ, 3 several suspects, "
                "4 stopped by the machine, 130 interrupted.",
    .options = options,
    .count = COUNT_OF(options),
    .parent = &run_options,
    .refused = "build resume shard dry-run",
};

static void add_unless(Choices *run, const char *given, const char *name, const char *value)
{
    if (!choices_have_any(run, given))
        choices_add_named(run, &run_options, name, value);
}

/* `partbench run` would fill in a matrix. pgbench's defaults are one cell already. */
static void choose_one_cell(Choices *run)
{
    if (choices_have_any(run, "experiment"))
        return;
    if (pgbench_flags_first(run) == NULL)
        add_unless(run, "script workload", "workload", "insert");
    if (choices_have_any(run, "setup scale") || !choices_have_any(run, "script workload"))
        return;
    add_unless(run, "scheme partition-method", "scheme", "hash");
    add_unless(run, "parts partitions", "parts", "1000");
}

static Choices step_choices(const Bisection *bisection, const char *commit)
{
    const History *history = &bisection->history;
    Choices step = {0};
    choices_add_named(&step, &run_options, "build",
                      str_format("good=git:%s@%s", history->source, history->good));
    choices_add_named(&step, &run_options, "build",
                      str_format("candidate=git:%s@%s", history->source, commit));
    for (size_t i = 0; i < bisection->run.count; i++)
        *MEM_PUSH(step.items, step.count) = bisection->run.items[i];
    return step;
}

/* A process for each step, so that none inherits another's memory, locks or CPUs. */
static Measured measure(void *context, const char *commit, double seconds, const char *folder,
                        Error *err)
{
    Choices step = step_choices(context, commit);
    choices_add_named(&step, &run_options, "out", folder);
    for (size_t i = 0; i < step.count; i++) {
        const Option *option = step.items[i].option;
        if (option_is_one_of(option, "time"))
            step.items[i].value = str_copy(number_real(fmin(seconds, option->most)).text);
    }
    fflush(NULL);
    const pid_t pid = fork();
    if (pid == 0)
        exit(dup2(STDERR_FILENO, STDOUT_FILENO) < 0 ? EXIT_STOPPED : (int)command_run(&step));
    if (pid < 0) {
        error_set_errno(err, "could not start a step");
        return MEASURED_STOPPED;
    }
    int32_t status = 0;
    for (bool told = false; !process_wait(pid, 100 * NS_PER_MS, &status);)
        told = told || (interrupt_pending() && kill(pid, SIGTERM) == 0);
    if (interrupt_pending() || status == EXIT_INTERRUPTED)
        error_set(err, ERROR_INTERRUPTED, "interrupted");
    else if (status >= EXIT_STOPPED)
        error_set(err, ERROR_SYSTEM, "the run of %.12s ended with status %d", commit, status);
    else
        return status == EXIT_BAD_INPUT ? MEASURED_NOTHING : MEASURED_RUN;
    return MEASURED_STOPPED;
}

/* Makes the first step's plan, so that a mistake shows before anything is compiled. */
static bool check_plan(const Bisection *bisection, double *seconds, Error *err)
{
    const Choices step = step_choices(bisection, bisection->history.bad);
    Config config;
    Plan plan;
    if (!configure_run(&step, &(List){0}, &config, err) || !plan_make(&plan, &config, err))
        return false;
    *seconds = config.time;
    const size_t followed = plan.axes.all == AXES_OF(AXIS_BUILD) ? 1 : 2;
    return plan.matrix.count == followed ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Give one value of each, or two on the one axis that --compare names.",
                     "these options make %zu cells, and a bisection follows one cell, or two that "
                     "are compared",
                     plan.matrix.count);
}

static bool prepare(const Choices *choices, Bisection *bisection, Search *search, Error *err)
{
    Choices own = {0};
    choices_split(choices, &bisect_options, &own, &bisection->run);
    if (!choices_check_no_operands(choices, err) || !option_apply(&own, bisection, err))
        return false;
    if (bisection->source == NULL || bisection->good == NULL || bisection->bad == NULL)
        return FAIL_HINT(err, ERROR_INPUT, "`partbench bisect --help` says what they are.",
                         "bisect needs --src, --good and --bad");
    choose_one_cell(&bisection->run);
    add_unless(&bisection->run, "time", "time", USUAL_SECONDS);
    add_unless(&bisection->run, "no-plots", "no-plots", "");
    if (!history_open(&bisection->history, bisection->source, bisection->good, bisection->bad,
                      err) ||
        !check_plan(bisection, &search->seconds, err))
        return false;
    search->out = out_folder_make(bisection->out, err);
    return search->out != NULL;
}

ExitStatus command_bisect(const Choices *choices)
{
    Bisection bisection = {0};
    Search search = {.measure = measure, .context = &bisection};
    Text result = {0};
    Error err;
    const bool prepared = prepare(choices, &bisection, &search, &err);
    const bool ok = prepared && search_run(&search, &bisection.history, &result, &err);
    history_close(&bisection.history);
    if (!ok)
        return exit_with_error(&err,
                               prepared && err.kind != ERROR_INPUT ? EXIT_STOPPED : EXIT_BAD_INPUT);
    return exit_with_output(&result,
                            bisection.history.suspects.count > 1 ? EXIT_CELL_FAILED : EXIT_DONE);
}
