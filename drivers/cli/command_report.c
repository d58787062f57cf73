/* The commands that read saved runs: report, diff and summary. */
#include <math.h>

#include "base/mem.h"
#include "cli/commands.h"
#include "report/overview.h"

typedef struct {
    char *format;
    char *shape;
    char *out;
    double fail_if_slower;
    bool no_plots;
} ReportChoices;

#define FIELD(name) .field = offsetof(ReportChoices, name)

static const Option options[] = {
    {"format", "FORMAT",
     "Of standard output: `text`, the default, `markdown`, [`csv`](formats.md#summarycsv) or "
     "[`json`](formats.md#json).",
     OPTION_TEXT, FIELD(format), .choices = FORMAT_NAMES, .traits = TRAIT_LAST_WINS},
    {"shape", "SHAPE", "[Of the tables](report.md#shapes): {choices}.", OPTION_TEXT, FIELD(shape),
     .choices = SHAPE_NAMES, .traits = TRAIT_LAST_WINS},
    {"out", "DIR",
     "Where the files go. Default: the run's own folder, and for shards, nowhere. Another run's "
     "folder is refused.",
     OPTION_TEXT, FIELD(out), .traits = TRAIT_LAST_WINS},
    {"fail-if-slower", "PERCENT",
     "[Exits with 1](statistics.md#the-gate) if an arm is surely more than that much slower than "
     "its baseline. Without it, slow or failed arms do not change the exit status, even if the run "
     "itself had this option.",
     OPTION_REAL, FIELD(fail_if_slower), .most = 99},
    {"no-plots", NULL, "Leaves out the plots.", OPTION_FLAG, FIELD(no_plots)},
};

const OptionTable report_options = {
    .command = "report",
    .usage = "[OPTION]... DIR...",
    .summary = "tables, plots and a page from saved runs",
    .description = "Makes the [tables, plots and page](report.md) again from a saved run, or from "
                   "the shards of one. It needs no server.",
    .options = options,
    .count = COUNT_OF(options),
};

static const Option options_of_diff[] = {
    {"format", "FORMAT", "`text`, the default, `markdown` or `csv`.", OPTION_TEXT, FIELD(format),
     .choices = "text markdown csv", .traits = TRAIT_LAST_WINS},
};

const OptionTable diff_options = {
    .command = "diff",
    .usage = "[OPTION]... DIR DIR",
    .summary = "what differs between two runs",
    .description = "Says [what differs between two runs](report.md#comparing-two-runs): builds, "
                   "settings, host, and the cells that moved.",
    .options = options_of_diff,
    .count = COUNT_OF(options_of_diff),
};

const OptionTable summary_options = {
    .command = "summary",
    .usage = "DIR...",
    .summary = "the ratios of several runs in one table",
    .description = "Prints the ratios of several saved runs in one table, beside the published "
                   "ones. It is the summary that [`make threads`](experiments.md) ends with.",
};

ReportFormat command_format(const char *name)
{
    if (name == NULL || str_equal(name, "text"))
        return FORMAT_TEXT;
    if (str_equal(name, "json"))
        return FORMAT_JSON;
    return str_equal(name, "csv") ? FORMAT_CSV : FORMAT_MARKDOWN;
}

ExitStatus command_print_report(const ReportRequest *request, ExitStatus on_error)
{
    Text output = {0};
    ReportTotals totals = {0};
    Error err;
    const bool ok = report_make(request, &output, &totals, &err);
    /* A gate must not pass for want of the cells that would have failed it. */
    const bool incomplete =
        (totals.missing > 0 || totals.unjudged > 0) && !isnan(request->fail_if_slower);
    const ExitStatus status =
        exit_with_output(&output, totals.slower > 0                 ? EXIT_TOO_SLOW
                                  : totals.failed > 0 || incomplete ? EXIT_CELL_FAILED
                                                                    : EXIT_DONE);
    return ok ? status : exit_with_error(&err, err.kind == ERROR_SYSTEM ? EXIT_STOPPED : on_error);
}

ExitStatus command_report(const Choices *choices)
{
    const List *folders = &choices->operands;
    ReportChoices chosen = {.fail_if_slower = NAN};
    Error err;
    ExitStatus status = EXIT_DONE;
    if (option_apply(choices, &chosen, &err) &&
        (folders->count > 0 || FAIL_HINT(&err, ERROR_INPUT, "Write partbench report DIR.",
                                         "report needs a run's folder"))) {
        const ReportRequest request = {
            .folders = folders,
            .out = chosen.out == NULL && folders->count == 1 ? folders->items[0] : chosen.out,
            .format = command_format(chosen.format),
            .shape = chosen.shape,
            .fail_if_slower = chosen.fail_if_slower,
            .skip_plots = chosen.no_plots};
        status = command_print_report(&request, EXIT_BAD_INPUT);
        /* Reporting a failed cell is no failure, unless a gate depends on it. */
        if (status == EXIT_CELL_FAILED && isnan(chosen.fail_if_slower))
            status = EXIT_DONE;
    } else {
        status = exit_with_error(&err, EXIT_BAD_INPUT);
    }
    return status;
}

ExitStatus command_diff(const Choices *choices)
{
    const List *folders = &choices->operands;
    ReportChoices chosen = {0};
    Text output = {0};
    Error err;
    const bool ok = option_apply(choices, &chosen, &err) &&
                    (folders->count == 2 ||
                     FAIL_HINT(&err, ERROR_INPUT, "Write partbench diff DIR DIR.",
                               "diff needs two runs' folders, not %zu", folders->count)) &&
                    report_diff(folders->items[0], folders->items[1], command_format(chosen.format),
                                &output, &err);
    const ExitStatus status = exit_with_output(&output, EXIT_DONE);
    return ok ? status : exit_with_error(&err, EXIT_BAD_INPUT);
}

ExitStatus command_summary(const Choices *choices)
{
    Text output = {0};
    Error err;
    const bool ok = (choices->operands.count > 0 ||
                     FAIL_HINT(&err, ERROR_INPUT, "Write partbench summary DIR...",
                               "summary needs the folders of some runs")) &&
                    overview_add(&choices->operands, &output, &err);
    return ok ? exit_with_output(&output, EXIT_DONE) : exit_with_error(&err, EXIT_BAD_INPUT);
}
