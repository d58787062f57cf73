/* `partbench shards`: spreads a run's comparisons over hosts, and merges them. */
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "cli/commands.h"
#include "cli/out_folder.h"
#include "cli/pgbench_flags.h"
#include "cli/shard_jobs.h"
#include "plan/config.h"
#include "server/uri.h"

/* These are about the whole matrix, so they go to the merge. */
#define OF_THE_MERGE "fail-if-slower format no-plots"

typedef struct {
    List hosts;
    int64_t count;
    char *remote, *out;
} ShardsChoices;

#define FIELD(name) .field = offsetof(ShardsChoices, name)

static const Option options[] = {
    {"hosts", "LIST", "Logins, as for parallel's `--sshlogin`. `:` is this machine.",
     OPTION_REPEATED, FIELD(hosts)},
    {"shards", "N",
     "How many parts. Default: one for each host. With more, a host that ends early takes another.",
     OPTION_INTEGER, FIELD(count), .least = 1, .most = 9999},
    {"remote", "PROGRAM",
     "The program on the hosts. Default: `partbench`, on the `PATH` that ssh gives a command.",
     OPTION_TEXT, FIELD(remote), .traits = TRAIT_LAST_WINS},
    {"out", "DIR", "A new or empty folder. Default: `results/DATE-TIME`.", OPTION_TEXT, FIELD(out),
     .traits = TRAIT_LAST_WINS},
};

const OptionTable shards_options = {
    .command = "shards",
    .usage = "--hosts LIST [OPTION]...",
    .summary = "split a run over several hosts, and merge the results",
    .description = "Splits a run's comparisons over [several hosts](shards.md), with GNU parallel, "
                   "and merges the results. It also takes the options of `run`, except `--resume`, "
                   "`--shard` and `--dry-run`. Without `--seed` it draws one.",
    .statuses = "Exit status: as for run, and 3 also if a shard did not finish.",
    .options = options,
    .count = COUNT_OF(options),
    .parent = &run_options,
    .refused = "resume shard dry-run",
};

/* A list of plain names may use spaces. A login that is a whole ssh command has its own. */
static List logins_of(const List *hosts)
{
    List logins = {0};
    for (size_t i = 0; i < hosts->count; i++)
        list_add_split(&logins, hosts->items[i], strstr(hosts->items[i], "ssh ") ? "," : ", ");
    return logins;
}

/* Only the values are checked here, since the files and builds are the hosts'. */
static bool sort_choices(Choices *run, List *arguments, Choices *merge, Error *err)
{
    if (!choices_have_any(run, "seed")) {
        const uint64_t drawn =
            digest_int(digest_int(digest_int(DIGEST_START, time(NULL)), getpid()), clock_now());
        choices_add_named(run, &run_options, "seed",
                          number_int((int64_t)(drawn % 1000000000)).text);
    }
    for (size_t i = 0; i < run->count; i++) {
        const Choice *choice = &run->items[i];
        /* The command crosses ssh's command line, which other users can read. */
        if (!str_equal(uri_without_password(choice->value), choice->value))
            return FAIL_HINT(err, ERROR_INPUT,
                             "Put it in ~/.pgpass, or give it to git's credential helper, on each "
                             "of them.",
                             "a password cannot be sent to the hosts");
        if (option_is_one_of(choice->option, OF_THE_MERGE))
            choices_add_named(merge, &report_options, choice->option->name, choice->value);
        else
            choice_add_arguments(choice, arguments);
    }
    const Choices translated = pgbench_flags_translated(run);
    Config trial = config_defaults();
    return option_apply(&translated, &trial, err);
}

static ExitStatus merge_shards(const ShardJobs *jobs, const ShardResults *results, Choices *merge)
{
    Error err;
    if (results->folders.count == 0) {
        if (interrupt_check(&err)) {
            error_set(&err, ERROR_INPUT, "no shard measured anything");
            error_hint(&err,
                       "Check that ssh reaches each host without a prompt, and that \"%s\" runs "
                       "there.",
                       jobs->program);
        }
        return exit_with_error(&err, EXIT_BAD_INPUT);
    }
    const char *folder = path_join(jobs->out, "merged");
    merge->operands = results->folders;
    choices_add_named(merge, &report_options, "out", folder);
    if (interrupt_pending())
        choices_add_named(merge, &report_options, "no-plots", "");
    const ExitStatus status = command_report(merge);
    if (file_exists(path_join(folder, "report.html")))
        progress_note("The merged run is in %s; open report.html there.", folder);
    if (!interrupt_check(&err))
        return exit_with_error(&err, EXIT_INTERRUPTED);
    return status == EXIT_DONE && !results->all_succeeded ? EXIT_CELL_FAILED : status;
}

ExitStatus command_shards(const Choices *choices)
{
    ShardsChoices chosen = {0};
    Choices own = {0};
    Choices run = {0};
    Choices merge = {0};
    List arguments = {0};
    Error err;
    choices_split(choices, &shards_options, &own, &run);
    if (!choices_check_no_operands(choices, &err) || !option_apply(&own, &chosen, &err) ||
        !sort_choices(&run, &arguments, &merge, &err))
        return exit_with_error(&err, EXIT_BAD_INPUT);
    const List logins = logins_of(&chosen.hosts);
    const bool ready =
        (logins.count > 0 ||
         FAIL_HINT(&err, ERROR_INPUT, "Write --hosts alpha,beta.", "shards needs --hosts")) &&
        shard_jobs_check_parallel(&err);
    const ShardJobs jobs = {.logins = &logins,
                            .count = chosen.count > 0 ? chosen.count : (int64_t)logins.count,
                            .program = chosen.remote != NULL ? chosen.remote : "partbench",
                            .arguments = &arguments,
                            .out = ready ? out_folder_make(chosen.out, &err) : NULL};
    if (jobs.out == NULL)
        return exit_with_error(&err, EXIT_BAD_INPUT);
    progress_note("running %s shard%s, with seed %s", number_int(jobs.count).text,
                  jobs.count == 1 ? "" : "s", choices_value(&run, "seed"));
    ShardResults results;
    return shard_jobs_run(&jobs, &results, &err) ? merge_shards(&jobs, &results, &merge)
                                                 : exit_with_error(&err, EXIT_STOPPED);
}
