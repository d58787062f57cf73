/* `partbench run` and `partbench review`: from a plan to a report, in a new folder or a saved one.
 */
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "base/progress.h"
#include "cli/resume_args.h"
#include "cli/commands.h"
#include "cli/configure.h"
#include "cli/out_folder.h"
#include "plan/forecast.h"
#include "measure/run.h"
#include "review/search.h"
#include "store/journal.h"
#include "store/manifest_read.h"

/* A run stopped while it built its tables has saved its arguments, and no raw files yet. */
static bool find_saved_run(const char *folder, Record **record, List *arguments, Error *err)
{
    char *manifest = path_join(folder, "manifest.csv");
    const bool unopened = !file_exists(manifest) && resume_args_read(folder, NULL, arguments);
    if (unopened)
        return true;
    *record = record_read(folder, err);
    return *record != NULL && resume_args_read(folder, *record, arguments);
}

/* The report takes these from the manifest, which is written once. */
static bool check_recorded_options(const Choices *typed, const Config *config, const Record *saved,
                                   Error *err)
{
    for (size_t i = 0; i < typed->count; i++) {
        const Option *option = typed->items[i].option;
        if (!(option->traits & TRAIT_FIXED))
            continue;
        const char *before = facts_get(&saved->manifest, KIND_RUN, "", option->fact);
        const char *now = pairs_get(&config->recorded, option->fact);
        if (!str_equal(before != NULL ? before : "", privacy_scrub(now != NULL ? now : "")))
            return FAIL_HINT(err, ERROR_INPUT,
                             "Leave it out. The report takes it from the row of that name in "
                             "manifest.csv, which you may edit.",
                             "--%s cannot change on --resume", option->name);
    }
    return true;
}

static void say_how_to_resume(const Config *config, const char *folder)
{
    Text command = {0};
    text_add_shell_word(&command, folder);
    progress_note("To go on: partbench %s --resume %s", config->review ? "review" : "run",
                  text_string(&command));
}

static ExitStatus report_on(const Config *config, const char *folder, bool stopped)
{
    List folders = {0};
    list_add(&folders, folder);
    const ReportRequest request = {.folders = &folders,
                                   .out = folder,
                                   .format = command_format(config->format),
                                   .shape = config->shape,
                                   .fail_if_slower = config->fail_if_slower,
                                   .skip_plots = config->no_plots || stopped};
    return command_print_report(&request, EXIT_STOPPED);
}

static ExitStatus explain_stop(Error *err, bool opened)
{
    const LackOfSpace *lack = error_lack_of_space(err);
    if (lack != NULL)
        error_hint(err, "%s", lack->hint);
    return exit_with_error(err, opened || lack != NULL ? EXIT_STOPPED : EXIT_BAD_INPUT);
}

/* What --resume found. Both are empty for a new run, and the record for one that has no files. */
typedef struct {
    Record *record;
    List arguments;
} SavedRun;

static ExitStatus measure_and_report(const Plan *plan, const char *folder, const SavedRun *earlier)
{
    const Record *saved = earlier->record;
    const Config *config = plan->config;
    Error err;
    if (saved == NULL && config->resume != NULL)
        journal_discard_unopened(folder);
    if (saved == NULL &&
        !(journal_check_new(folder, &err) && resume_args_save(folder, &config->arguments, &err)))
        return explain_stop(&err, false);

    bool opened = false;
    const bool finished =
        (config->review ? search_measure : run_measure)(plan, folder, saved, &opened, &err);
    /* The folder may have been removed meanwhile. */
    const bool measured = opened;
    char *manifest = path_join(folder, "manifest.csv");
    opened = opened && file_exists(manifest);
    ExitStatus status = opened ? report_on(config, folder, !finished) : EXIT_BAD_INPUT;
    if (!finished)
        status = explain_stop(&err, measured);
    if (!finished && status != EXIT_BAD_INPUT && (opened || !measured))
        say_how_to_resume(config, folder);
    else if (finished || config->resume == NULL)
        resume_args_remove(folder);
    else if (saved == NULL && !resume_args_save(folder, &earlier->arguments, &err))
        progress_warn("%s, so the refused options stay with the run", err.message);
    if (finished)
        progress_note("The run is in %s; open report.html there.", folder);
    return status;
}

static ExitStatus start(const Plan *plan, const SavedRun *saved)
{
    const Config *config = plan->config;
    Error err;
    if (config->dry_run) {
        Text output = {0};
        if (forecast_describe(plan, &output, &err))
            return exit_with_output(&output, EXIT_DONE);
        return exit_with_error(&err, EXIT_BAD_INPUT);
    }
    const char *named = config->resume != NULL ? config->resume : config->out;
    const bool had_results = file_exists("results");
    char *folder = named == NULL ? out_folder_new(&err) : out_folder_named(named);
    if (folder == NULL)
        return exit_with_error(&err, EXIT_BAD_INPUT);
    const ExitStatus status = measure_and_report(plan, folder, saved);
    if (named == NULL && status == EXIT_BAD_INPUT && rmdir(folder) == 0 && !had_results)
        rmdir("results");
    return status;
}

static bool make_plan(Plan *plan, Config *config, const Record *saved, Error *err)
{
    config->format_1 = saved != NULL && saved->version == 1;
    config->equalised =
        saved != NULL && facts_get(&saved->manifest, KIND_RUN, "", FACT_DEFAULTS) == NULL;
    if (config->equalised && list_has(&config->preset_sets, "jit=off")) {
        /* Such a run has it from its manifest, and its digest is of the other settings. */
        const List all = config->sets;
        config->sets = (List){0};
        for (size_t i = 0, dropped = 0; i < all.count; i++) {
            if (!str_equal(all.items[i], "jit=off") || dropped++ > 0)
                list_add(&config->sets, all.items[i]);
        }
    }
    const bool ok = plan_make(plan, config, err);
    for (size_t i = 0; i < plan->warnings.count; i++)
        progress_warn("%s", plan->warnings.items[i]);
    return ok;
}

/* `run --resume` takes a review too, if the options beside it are a review's. */
static bool configure_as_saved(const Choices *typed, bool review, const SavedRun *saved,
                               Config *config, Error *err)
{
    const bool was_review =
        saved->record != NULL ? manifest_is_of_review(&saved->record->manifest) : review;
    if (!was_review)
        return (!review || FAIL_HINT(err, ERROR_INPUT, "Use partbench run --resume.",
                                     "\"%s\" holds no review", saved->record->folder)) &&
               configure_run(typed, &saved->arguments, config, err);
    Choices own = *typed;
    own.items = NULL;
    own.count = 0;
    for (size_t i = 0; i < typed->count; i++) {
        const Option *option = option_find(&review_options, typed->items[i].option->name, err);
        if (option == NULL)
            return false;
        choices_add(&own, option, typed->items[i].value);
    }
    return configure_review(&own, &saved->arguments, config, err);
}

static ExitStatus measure(const Choices *choices, bool review)
{
    const char *typed = choices_value(choices, "resume");
    char *resume = typed != NULL ? out_folder_named(typed) : NULL;
    SavedRun saved = {0};
    Config config = config_defaults();
    Plan plan = {0};
    Error err;
    const bool ok =
        (resume == NULL || find_saved_run(resume, &saved.record, &saved.arguments, &err)) &&
        configure_as_saved(choices, review, &saved, &config, &err) &&
        (saved.record == NULL || check_recorded_options(choices, &config, saved.record, &err)) &&
        make_plan(&plan, &config, saved.record, &err);
    const char *note = configure_pgbench_note(choices);
    if (ok && note != NULL)
        progress_note("%s", note);
    return ok ? start(&plan, &saved) : exit_with_error(&err, EXIT_BAD_INPUT);
}

ExitStatus command_run(const Choices *choices)
{
    return measure(choices, false);
}

ExitStatus command_review(const Choices *choices)
{
    return measure(choices, true);
}
