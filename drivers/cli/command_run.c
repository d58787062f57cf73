#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "base/progress.h"
#include "cli/resume_args.h"
#include "cli/commands.h"
#include "cli/configure.h"
#include "plan/forecast.h"
#include "measure/run.h"
#include "store/journal.h"

/* Makes it at once, so that two runs in the same second get different ones. */
static char *new_default_folder(Error *err)
{
    const time_t now = time(NULL);
    struct tm local;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    if (!file_make_folders("results", err))
        return NULL;
    char *folder = str_format("results/%s", stamp);
    for (int32_t attempt = 2; mkdir(folder, 0777) != 0 && errno == EEXIST; attempt++) {
        free(folder);
        folder = str_format("results/%s-%d", stamp, attempt);
    }
    return folder;
}

/* A run stopped while it built its tables has saved its arguments, and no raw files yet. */
static bool find_saved_run(const char *folder, Record **record, List *arguments, Error *err)
{
    char *manifest = path_join(folder, "manifest.csv");
    const bool unopened = !file_exists(manifest) && resume_args_read(folder, NULL, arguments);
    free(manifest);
    if (unopened)
        return true;
    *record = record_read(folder, err);
    return *record != NULL && resume_args_read(folder, *record, arguments);
}

/* The report takes these from the manifest, which is written once. */
static bool check_recorded_options(const Choices *typed, const Config *config, const Record *saved,
                                   Error *err)
{
    const Label margin = number_real(config->margin);
    const char *const options[][2] = {{"margin", margin.text},
                                      {"title", config->title},
                                      {"thread", config->thread},
                                      {"note", config->note}};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(options); i++) {
        if (choices_value(typed, options[i][0]) == NULL)
            continue;
        const char *before = facts_get(&saved->manifest, "run", "", options[i][0]);
        char *now = privacy_scrub(options[i][1] != NULL ? options[i][1] : "");
        ok = str_equal(before != NULL ? before : "", now) ||
             FAIL_HINT(err, ERROR_INPUT,
                       "Leave it out. The report takes it from the row of that name in "
                       "manifest.csv, which you may edit.",
                       "--%s cannot change on --resume", options[i][0]);
        free(now);
    }
    return ok;
}

static void say_how_to_resume(const char *folder)
{
    Text command = {0};
    text_add_shell_word(&command, folder);
    progress_note("To go on: partbench run --resume %s", text_string(&command));
    text_free(&command);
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
    const ExitStatus status = command_print_report(&request, EXIT_STOPPED);
    list_free(&folders);
    return status;
}

static ExitStatus explain_stop(Error *err, bool opened)
{
    const bool full = error_is_full_disk(err);
    if (full)
        error_hint(err, "The disk is full, or a quota is used up. The run writes to --out, TMPDIR "
                        "and PARTBENCH_CACHE; `partbench cache clear` empties the last.");
    return exit_with_error(err, opened || full ? EXIT_STOPPED : EXIT_BAD_INPUT);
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
    const bool finished = run_measure(plan, folder, saved, &opened, &err);
    /* The folder may have been removed meanwhile. */
    const bool measured = opened;
    char *manifest = path_join(folder, "manifest.csv");
    opened = opened && file_exists(manifest);
    free(manifest);
    ExitStatus status = opened ? report_on(config, folder, !finished) : EXIT_BAD_INPUT;
    if (!finished)
        status = explain_stop(&err, measured);
    if (!finished && status != EXIT_BAD_INPUT && (opened || !measured))
        say_how_to_resume(folder);
    else if (finished || config->resume == NULL)
        resume_args_remove(folder);
    else if (saved == NULL && !resume_args_save(folder, &earlier->arguments, &err))
        progress_warn("%s, so the refused options stay with the run", err.message);
    if (finished)
        progress_note("The run is in %s; open report.html there.", folder);
    return status;
}

/* The shell leaves a ~ alone in --out=~/x. */
static char *named_folder(const char *name)
{
    return name[0] == '~' ? path_absolute(name) : str_copy(name);
}

static ExitStatus start(const Plan *plan, const SavedRun *saved)
{
    const Config *config = plan->config;
    Error err;
    if (config->dry_run) {
        Text output = {0};
        if (forecast_describe(plan, &output, &err))
            return exit_with_output(&output, EXIT_DONE);
        text_free(&output);
        return exit_with_error(&err, EXIT_BAD_INPUT);
    }
    const char *named = config->resume != NULL ? config->resume : config->out;
    const bool had_results = file_exists("results");
    char *folder = named == NULL ? new_default_folder(&err) : named_folder(named);
    if (folder == NULL)
        return exit_with_error(&err, EXIT_BAD_INPUT);
    const ExitStatus status = measure_and_report(plan, folder, saved);
    if (named == NULL && status == EXIT_BAD_INPUT && rmdir(folder) == 0 && !had_results)
        rmdir("results");
    free(folder);
    return status;
}

static bool make_plan(Plan *plan, Config *config, const Record *saved, Error *err)
{
    config->format_1 = saved != NULL && saved->version == 1;
    const bool ok = plan_make(plan, config, err);
    for (size_t i = 0; i < plan->warnings.count; i++)
        progress_warn("%s", plan->warnings.items[i]);
    return ok;
}

ExitStatus command_run(const Choices *choices)
{
    const char *typed = choices_value(choices, "resume");
    char *resume = typed != NULL ? named_folder(typed) : NULL;
    SavedRun saved = {0};
    Config config = config_defaults();
    Plan plan = {0};
    Error err;
    const bool ok =
        (resume == NULL || find_saved_run(resume, &saved.record, &saved.arguments, &err)) &&
        configure_run(choices, &saved.arguments, &config, &err) &&
        (saved.record == NULL || check_recorded_options(choices, &config, saved.record, &err)) &&
        make_plan(&plan, &config, saved.record, &err);
    const ExitStatus status = ok ? start(&plan, &saved) : exit_with_error(&err, EXIT_BAD_INPUT);
    plan_free(&plan);
    config_free(&config);
    list_free(&saved.arguments);
    free(resume);
    record_free(saved.record);
    return status;
}
