#include "bisect/search.h"

#include <math.h>

#include "analysis/analysis_read.h"
#include "base/file.h"
#include "base/number.h"
#include "base/progress.h"

#define DOUBLINGS 3
#define STEP_LINE "%-12.12s  %9s  %9s  %9s  %s\n"

typedef struct {
    const Search *search;
    Step gap;   /* of the bad end */
    Text steps; /* as in steps.txt */
} Progress;

static bool save(const Search *search, const char *name, const Text *content, Error *err)
{
    return file_write_string(path_join(search->out, name), text_string(content), err);
}

static Label figure(double value)
{
    return isnan(value) ? (Label){"-"} : number_real(value);
}

/* `step` is NULL for a commit without a ratio. */
static bool record(Progress *progress, const char *commit, const Step *step, const char *judged,
                   Error *err)
{
    const Ratio none = {.estimate.value = NAN, .interval = {NAN, NAN}};
    const Ratio *ratio = step != NULL ? &step->ratio : &none;
    text_addf(&progress->steps, STEP_LINE, commit, figure(ratio->estimate.value).text,
              figure(ratio->interval.low).text, figure(ratio->interval.high).text, judged);
    return save(progress->search, "steps.txt", &progress->steps, err);
}

static char *with_withheld(const char *judged, const Step *step)
{
    return step->ratio.withheld != NULL ? str_format("%s, %s", judged, step->ratio.withheld)
                                        : str_copy(judged);
}

static char *folder_of(const Search *search, const char *commit, int32_t doubled)
{
    return str_format("%s/%.12s-%d", search->out, commit, doubled);
}

/* Fills in `step`, or else *failure with why there is none. False if the search must stop. */
static bool take_step(const Search *search, const char *commit, int32_t doubled, Step *step,
                      const char **failure, Error *err)
{
    const double seconds = ldexp(search->seconds, doubled);
    List folders = {0};
    list_add(&folders, folder_of(search, commit, doubled));
    progress_note("measuring %.12s for %g s", commit, seconds);
    const Measured measured =
        search->measure(search->context, commit, seconds, folders.items[0], err);
    *failure = "does not build or start";
    if (measured != MEASURED_RUN)
        return measured == MEASURED_NOTHING;
    const Analysis *analysis = analysis_read(&folders, NAN, NULL, err);
    *failure = analysis != NULL && step_read(analysis, step) ? NULL : "the cell failed";
    return analysis != NULL;
}

/* Bisecting noise would still name a commit, so the two ends must first be shown to differ. */
static bool confirm_gap(Progress *progress, const History *history, Error *err)
{
    Step *gap = &progress->gap;
    const Ratio *ratio = &gap->ratio;
    for (int32_t doubled = 0; doubled <= DOUBLINGS && ratio->verdict != VERDICT_SAME; doubled++) {
        const char *failure;
        if (!take_step(progress->search, history->bad, doubled, gap, &failure, err))
            return false;
        if (failure != NULL)
            return FAIL(err, ERROR_INPUT, "could not compare GOOD with BAD: see above");
        if (ratio_is_a_change(ratio) && step_side(gap, ratio->estimate.value) == SIDE_BAD) {
            const char *judged =
                str_format("bad: %s than %.12s", verdict_name(ratio->verdict), history->good);
            text_addf(&progress->steps, STEP_LINE, "commit", "ratio", "low", "high", "judged");
            return record(progress, history->bad, gap, with_withheld(judged, gap), err);
        }
        if (gap->answers_differ && ratio->verdict != VERDICT_SLOWER) {
            error_set(err, ERROR_INPUT,
                      "GOOD and BAD give different answers, so their speeds cannot be compared");
            error_hint(err, "%s/report.txt shows the difference.",
                       folder_of(progress->search, history->bad, doubled));
            return false;
        }
    }
    return FAIL_HINT(err, ERROR_INPUT,
                     "Find a cell that differs with `make compare`, or give more time.",
                     "GOOD and BAD do not differ clearly in this cell: ratio %s (%s to %s)",
                     figure(ratio->estimate.value).text, figure(ratio->interval.low).text,
                     figure(ratio->interval.high).text);
}

static bool judge(Progress *progress, const char *commit, Side *side, Error *err)
{
    const double gap = progress->gap.ratio.estimate.value;
    Step step;
    *side = SIDE_NONE;
    for (int32_t doubled = 0; doubled <= DOUBLINGS; doubled++) {
        const char *failure;
        if (!take_step(progress->search, commit, doubled, &step, &failure, err))
            return false;
        if (failure != NULL)
            return record(progress, commit, NULL, str_format("skipped: %s", failure), err);
        *side = step_side(&step, gap);
        if (*side != SIDE_NONE)
            return record(progress, commit, &step,
                          with_withheld(*side == SIDE_BAD ? "bad" : "good", &step), err);
        /* More time does not mend an answer. */
        if (step.answers_differ && step_nearer_end(&step, gap) != SIDE_NONE)
            break;
    }
    const char *why = step.ratio.withheld != NULL ? step.ratio.withheld : "undecided";
    return record(progress, commit, &step, str_format("skipped: %s", why), err);
}

static bool save_log(const Search *search, const History *history, Error *err)
{
    Text log = {0};
    return history_log(history, &log, err) && save(search, "bisect.log", &log, err);
}

bool search_run(const Search *search, History *history, Text *result, Error *err)
{
    Progress progress = {.search = search};
    if (!confirm_gap(&progress, history, err) || !save_log(search, history, err))
        return false;
    while (history->next != NULL) {
        Side side;
        progress_note("%zu commits may hold the change", history->suspects.count);
        if (!judge(&progress, history->next, &side, err) || !history_mark(history, side, err) ||
            !save_log(search, history, err)) {
            progress_note("stopped early; %s/bisect.log has the steps so far", search->out);
            return false;
        }
    }
    text_addf(result, "Each ratio is %s.\n%s\n", progress.gap.followed,
              text_string(&progress.steps));
    if (history->suspects.count > 1)
        text_add(result, "Skipped commits hide the change. It is in one of these:\n");
    else
        text_addf(result, "The first commit that is %s:\n",
                  verdict_name(progress.gap.ratio.verdict));
    return history_describe_suspects(history, result, err) &&
           save(search, "result.txt", result, err);
}
