/* What a report opens with: what changed, by how much and why, and what is ruled out. */
#include "report/sections.h"

#include <math.h>

#include "analysis/choice.h"
#include "analysis/ratios.h"
#include "base/mem.h"
#include "report/cause.h"
#include "report/findings.h"
#include "report/labels.h"
#include "report/work_text.h"
#include "report/patch_coverage.h"
#include "analysis/action_figures.h"
#include "store/manifest_read.h"

#define MOST_CHANGES 3
#define MOST_GATED 10
#define CLEAR_FACTOR 1.1   /* an interval that is all this far from 1 looks decided */
#define USELESS_FACTOR 2.0 /* an interval that reaches this far from 1 tells nothing */

void section_title(Document *document, const Analysis *analysis)
{
    const char *experiment = analysis_fact(analysis, FACT_EXPERIMENT);
    Text title = {0};
    text_addf(&title, "partbench: %s%s", experiment, experiment[0] != '\0' ? ", " : "");
    for (size_t i = 1; i < analysis->builds->count; i++)
        text_addf(&title, "%s%s", analysis->builds->items[i],
                  i + 1 < analysis->builds->count ? ", " : " against ");
    text_add(&title, label_build(analysis, 0));
    for (Axis axis = AXIS_PARTS, said = 0; axis < AXIS_LIMIT; axis++) {
        if (analysis->builds->count == 1 && experiment[0] == '\0' &&
            (analysis->axes.main & AXES_OF(axis)) != 0)
            text_addf(&title, "%s %s", said++ == 0 ? ", across" : " and",
                      axis < AXIS_SETTINGS ? axis_name(axis) : analysis_axis_name(analysis, axis));
    }
    document_add_owned(document, BLOCK_TITLE, text_take(&title));
    document_add_owned(document, BLOCK_PARAGRAPH, str_copy(analysis_fact(analysis, FACT_TITLE)));
}

/* The ratios of one build against the baseline, or of all builds along another axis. */
typedef struct {
    const Ratio *any;
    size_t verdicts[VERDICT_SLOWER + 1];
    size_t dropped;
    size_t failed;
    size_t failed_baseline; /* arms that ran well themselves */
    size_t unmeasured;      /* both sides ran well, but one lacks the figure */
    size_t unbounded;       /* of those that are no change, the ones that rule nothing out */
    size_t clear;           /* of those that are undecided, the ones whose interval is far from 1 */
    Interval rest;          /* that holds the others' intervals, with above 1 better */
} VerdictCounts;

static VerdictCounts count_verdicts(const Analysis *analysis, Metric metric, Axis axis,
                                    size_t build)
{
    VerdictCounts counts = {.rest = {NAN, NAN}};
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (ratio->metric != metric || ratio->axis != axis || ratio->repeated ||
            (axis == AXIS_BUILD && ratio->build != build) ||
            ratio_arm(ratio)->figures.result->status == STATUS_SKIPPED ||
            ratio_baseline_arm(ratio)->figures.result->status == STATUS_SKIPPED)
            continue;
        counts.any = ratio;
        counts.dropped += choice_dropped(ratio_arm(ratio));
        if (!isnan(ratio->estimate.value))
            counts.verdicts[ratio->verdict]++;
        else if (!ratio_arm(ratio)->figures.ok)
            counts.failed++;
        else if (!ratio_baseline_arm(ratio)->figures.ok)
            counts.failed_baseline++;
        else
            counts.unmeasured++;
        if (isnan(ratio->estimate.value) || ratio_is_a_change(ratio))
            continue;
        const Interval gain = ratio_gain_interval(ratio);
        counts.clear += ratio->verdict == VERDICT_UNDECIDED && ratio->withheld == NULL &&
                        ratio->paired && (gain.low > CLEAR_FACTOR || gain.high < 1 / CLEAR_FACTOR);
        if (isnan(gain.low) || ratio->withheld != NULL || !ratio->paired)
            counts.unbounded++;
        else
            counts.rest =
                (Interval){fmin(counts.rest.low, gain.low), fmax(counts.rest.high, gain.high)};
    }
    return counts;
}

/* Rounded up, so that it claims no more than the interval does. */
static Label label_bound(double share)
{
    const double unit = share < 0.005 ? 0.0001 : share < 0.1 ? 0.001 : 0.01;
    return number_real(100 * unit * ceil(fmax(share, unit) / unit));
}

static void add_ruled_out(Text *out, const VerdictCounts *counts)
{
    const size_t *verdicts = counts->verdicts;
    const size_t without_ratio = counts->failed + counts->failed_baseline + counts->unmeasured;
    const bool others = verdicts[VERDICT_FASTER] + verdicts[VERDICT_SLOWER] + without_ratio > 0;
    const bool several = verdicts[VERDICT_SAME] + verdicts[VERDICT_UNDECIDED] > 1;
    if (isnan(counts->rest.low) || counts->unbounded > 0)
        return;
    const Interval rest = counts->rest;
    const bool cost = metric_is_a_cost(counts->any->metric);
    text_addf(out, " %s interval%s", others ? "For the rest, the" : "The", several ? "s" : "");
    if (rest.low < 1 / USELESS_FACTOR || rest.high > USELESS_FACTOR)
        text_addf(out, " %s too wide to rule much out; measure for longer.",
                  several ? "are" : "is");
    else
        text_addf(out, " rule%s out a %s of more than %s%% and a %s of more than %s%%.",
                  several ? "" : "s", cost ? "rise" : "loss",
                  label_bound(cost ? 1 / rest.low - 1 : 1 - rest.low).text, cost ? "fall" : "gain",
                  label_bound(cost ? 1 - 1 / rest.high : rest.high - 1).text);
}

static char *describe_verdicts(const Analysis *analysis, Metric metric, Axis axis, size_t build)
{
    static const Verdict order[] = {VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME,
                                    VERDICT_UNDECIDED};
    const VerdictCounts counts = count_verdicts(analysis, metric, axis, build);
    Text out = {0};
    /* The choice has said it, and a design that was dropped is not one that is undecided. */
    if (counts.any == NULL || (axis == AXIS_PARTS && counts.dropped > 0))
        return text_take(&out);
    char *baseline = label_baseline(counts.any);
    if (axis == AXIS_BUILD)
        text_addf(&out, "%s against %s", analysis->builds->items[build],
                  analysis->builds->items[0]);
    else
        text_addf(&out, "Against %s", baseline);
    if (analysis->shown != 1U << METRIC_TPS)
        text_addf(&out, ", by %s", metric_phrase(metric));
    for (size_t i = 0; i < COUNT_OF(order); i++)
        text_addf(&out, "%s %zu %s", i > 0 ? "," : ":", counts.verdicts[order[i]],
                  verdict_name(order[i]));
    if (counts.failed > 0)
        text_addf(&out, ", %zu failed", counts.failed);
    if (counts.failed_baseline > 0)
        text_addf(&out, ", %zu with a failed baseline", counts.failed_baseline);
    if (counts.unmeasured > 0)
        text_addf(&out, ", %zu with no ratio", counts.unmeasured);
    text_add_char(&out, '.');
    if (axis != AXIS_BUILD || !patch_coverage_is_nil(analysis, build))
        add_ruled_out(&out, &counts);
    if (counts.clear > 0)
        text_addf(&out,
                  " %zu undecided interval%s far from 1, but from too few rounds to pass the "
                  "correction for many ratios.",
                  counts.clear, counts.clear > 1 ? "s are" : " is");
    return text_take(&out);
}

static void add_gate(Document *document, const Analysis *analysis)
{
    const Label allowed = number_real(analysis->gate);
    size_t gated = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++)
        gated += analysis->ratios[i].gated && !analysis->ratios[i].repeated;
    const size_t missing =
        analysis->missing.count * (analysis->builds->count > 1 ? analysis->builds->count - 1 : 1);
    if (analysis->too_slow == 0 && analysis->unjudged + missing > 0)
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            str_format(
                "Gate not passed: it could not judge %zu of the %zu comparison%s, for want "
                "of an interval or a verdict. No other is confidently more than %s%% slower.",
                analysis->unjudged + missing, gated + missing, plural((double)(gated + missing)),
                allowed.text));
    else if (analysis->too_slow == 0 && analysis->lacks_rows)
        document_add(document, BLOCK_PARAGRAPH,
                     "Gate not passed: some of what was measured is missing from the raw files.");
    else
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            analysis->too_slow == 0
                ? str_format("Gate: no cell is confidently more than %s%% slower.", allowed.text)
                : str_format("Gate failed. Confidently more than %s%% slower:", allowed.text));
    for (size_t i = 0, shown = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (!ratio->too_slow || ratio->repeated)
            continue;
        if (shown++ == MOST_GATED) {
            document_add(document, BLOCK_ITEM, "and more, which the tables have");
            break;
        }
        char *name = ratio_describe(analysis, ratio);
        document_add_owned(document, BLOCK_ITEM,
                           str_format("%s: %s (%s)", name, label_estimate(ratio).text,
                                      label_interval(ratio).text));
    }
    if (analysis->builds->count > 1 && (analysis->axes.main & AXES_OF(AXIS_BUILD)) == 0)
        document_add(
            document, BLOCK_PARAGRAPH,
            "The gate did not judge one build's speed against another's, because --compare "
            "does not name build.");
}

static char *describe_change(const Analysis *analysis, const Ratio *ratio, bool with_evidence)
{
    Text out = {0};
    char *name = ratio_describe(analysis, ratio);
    char *cause = cause_describe(ratio);
    char *evidence = with_evidence ? findings_of_change(ratio) : str_copy("");
    text_addf(&out, "%s: %s %s (%s), %s.", name, metric_phrase(ratio->metric),
              label_estimate(ratio).text, label_interval(ratio).text,
              ratio->estimate.value < 1 ? label_change(ratio).text : verdict_name(ratio->verdict));
    const char *given_up = work_text_given_up(ratio);
    if (given_up[0] != '\0')
        text_addf(&out, " It gives up %s.", given_up);
    if (ratio->may_be_layout)
        text_add(&out,
                 " That is small enough to be code layout alone, which these builds cannot vary.");
    text_addf(&out, "%s%s", cause, evidence);
    return text_take(&out);
}

/* The first few, but with the largest gain among them if there is one. */
static void add_changes(Document *document, const Analysis *analysis, Metric metric)
{
    size_t count = 0;
    const Ratio **changes = ratios_changes(analysis, metric, &count);
    for (size_t i = count; i-- > MOST_CHANGES;) {
        if (changes[i]->verdict == VERDICT_FASTER && changes[i - 1]->verdict == VERDICT_SLOWER &&
            changes[i]->gated)
            changes[MOST_CHANGES - 1] = changes[i];
    }
    if (count > 0 && *analysis_fact(analysis, FACT_CHOOSES) != '\0')
        document_add(document, BLOCK_PARAGRAPH, "The largest changes, over all rounds:");
    for (size_t i = 0; i < count && i < MOST_CHANGES; i++) {
        document_add_owned(
            document, BLOCK_ITEM,
            describe_change(analysis, changes[i], i == 0 && metric == analysis->metric));
        /* The tables have all that a further gain would say. */
        if (i > 0 && changes[i - 1]->verdict == VERDICT_FASTER &&
            *cause_describe(changes[i]) == '\0' && !changes[i]->may_be_layout)
            document_set_brief(document, "");
    }
    size_t small = 0;
    for (size_t i = MOST_CHANGES; i < count; i++)
        small += changes[i]->may_be_layout;
    if (small > 0)
        document_add_owned(document, BLOCK_ITEM,
                           str_format("%zu more of the changes may be code layout alone.", small));
}

/* With nothing to compare, the figure itself is the answer. */
static char *describe_figures(const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    double least = NAN;
    double most = NAN;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const double figure =
            analysis->points[i / builds].arms[i % builds].figures.metrics[analysis->metric].value;
        least = fmin(least, figure);
        most = fmax(most, figure);
    }
    if (isnan(most))
        return str_copy("");
    const MetricInfo *info = metric_info(analysis->metric);
    return str_format(
        "Nothing was compared. The %s is %s%s%s%s.", info->noun != NULL ? info->noun : info->phrase,
        least < most ? label_metric(analysis->metric, least).text : "", least < most ? " to " : "",
        label_metric(analysis->metric, most).text, label_pooling(analysis->metric));
}

/* Whether the rate was held, and the worst that an action did. */
static char *describe_load(const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    ActionFigures worst = {0};
    char *name = NULL;
    size_t held = 0;
    size_t missed = 0;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        const ArmAnalysis *arm = &point->arms[i % builds];
        const ActionFigures action = action_figures_of(&arm->figures);
        if (arm->figures.ok && manifest_planned_rate(analysis->manifest, point->cell->workload,
                                                     analysis->builds->items[i % builds]) > 0)
            *(arm->warnings.has[WARNING_RATE] ? &missed : &held) += 1;
        if (action.runs > 0 && (name == NULL || action.stall_ms > worst.stall_ms)) {
            worst = action;
            name = arm_describe(analysis, point, i % builds);
        }
    }
    Text out = {0};
    const bool several = analysis->point_count * builds > 1;
    if (held > 0 && missed == 0)
        text_add(&out, "The rate was held. ");
    if (name != NULL && worst.stall_ms > 0)
        text_addf(&out,
                  "The longest stall beside an action was %s%s%s%s, where one run of it delayed %s "
                  "transactions.",
                  label_ms(worst.stall_ms).text, several ? " (" : "", several ? name : "",
                  several ? ")" : "", label_count(worst.delayed).text);
    else if (name != NULL)
        text_add(&out, "No transaction was delayed beside an action.");
    return str_trimmed(text_string(&out));
}

void section_verdicts(Document *document, const Analysis *analysis)
{
    Metric metric = analysis->metric;
    for (size_t i = 1; metric != METRIC_NONE; metric = analysis_shown_metric(analysis, i++)) {
        for (size_t build = 1; build < analysis->builds->count; build++)
            document_add_owned(document, BLOCK_PARAGRAPH,
                               describe_verdicts(analysis, metric, AXIS_BUILD, build));
        for (Axis axis = AXIS_PARTS; axis < AXIS_LIMIT; axis++)
            document_add_owned(document, BLOCK_PARAGRAPH,
                               describe_verdicts(analysis, metric, axis, 0));
        add_changes(document, analysis, metric);
    }
    if (*analysis_fact(analysis, FACT_CHOOSES) == '\0')
        work_text_add_given_up(document, analysis, BLOCK_PARAGRAPH);
    if (analysis->ratio_count == 0)
        document_add_owned(document, BLOCK_PARAGRAPH, describe_figures(analysis));
    document_add_owned(document, BLOCK_PARAGRAPH, describe_load(analysis));
    if (analysis->ratio_count > 0 && !isnan(analysis->gate) && analysis->axes.main != 0)
        add_gate(document, analysis);
}
