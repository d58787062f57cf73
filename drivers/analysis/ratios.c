#include "analysis/ratios.h"

#include <math.h>

#include "base/mem.h"
#include "analysis/network.h"
#include "analysis/pairing.h"
#include "store/manifest_read.h"
#include "analysis/work.h"

/* Twice what it usually costs a backend to meet a partition, in seconds. */
#define FIRST_MEETING 2e-4
/* Programs that differ only in where their code lies have been seen to differ by this much. */
#define LAYOUT_EFFECT 0.03
/* A search picks the probe that a layout suits least, or best, out of hundreds. */
#define SEARCHED_LAYOUT_EFFECT 0.06

static Estimate *estimates_of(Ratio *const *ratios, size_t count)
{
    Estimate *estimates = mem_alloc(count, sizeof *estimates);
    for (size_t i = 0; i < count; i++)
        estimates[i] = ratio_gain(ratios[i]);
    return estimates;
}

double ratios_margin(const Analysis *analysis, Metric metric)
{
    const double own = metric_info(metric)->margin;
    if (own == metric_info(analysis->metric)->margin)
        return analysis->margin;
    return own > 0 ? own / 100 : VERDICT_DEFAULT_MARGIN;
}

void ratios_judge(Ratio *const *ratios, size_t count, const Analysis *analysis, Sampling sampling)
{
    Estimate *estimates = estimates_of(ratios, count);
    Verdict *verdicts = mem_alloc(count, sizeof *verdicts);
    for (Metric metric = 0; metric < metric_count(); metric++) {
        verdict_judge(estimates, count, sampling, ratios_margin(analysis, metric), verdicts);
        for (size_t i = 0; i < count; i++)
            ratios[i]->verdict = ratios[i]->metric == metric ? verdicts[i] : ratios[i]->verdict;
    }
    for (size_t i = 0; i < count; i++)
        ratios[i]->interval = estimate_interval(&ratios[i]->estimate, VERDICT_ALPHA, sampling);
}

static void add_ratio(Analysis *analysis, Ratio ratio)
{
    const Figures *own = &ratio_arm(&ratio)->figures;
    const Figures *baseline = &ratio_baseline_arm(&ratio)->figures;
    /* Two schemes may stand for one plain table. */
    if (own->result == baseline->result || ratio.point->record != ratio.baseline->record)
        return;
    ratio.repeated =
        ratio.axis != AXIS_SCHEME && record_find(ratio.point->record, ratio.point->cell)->borrowed;
    ratio.paired = own->result->comparison == baseline->result->comparison;
    ratio.gated =
        ratio.metric == analysis->metric && (analysis->axes.main & AXES_OF(ratio.axis)) != 0;
    ratio.estimate =
        ratio.paired && own->ok && baseline->ok
            ? pairing_ratio(baseline->result, own->result, ratio.metric)
            : figures_quotient(&baseline->metrics[ratio.metric], &own->metrics[ratio.metric]);
    *MEM_PUSH(analysis->ratios, analysis->ratio_count) = ratio;
    analysis->points[ratio.point - analysis->points].arms[ratio.build].ratio_count++;
}

static void add_ratios(Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    size_t *baselines[AXIS_LIMIT] = {0}; /* along each axis, for each cell */
    for (Axis axis = AXIS_PARTS; axis < AXIS_LIMIT; axis++) {
        if (analysis_compares(analysis, axis))
            baselines[axis] = axis_first_cells(analysis->cells, analysis->point_count,
                                               axes_with_tied(AXES_OF(axis), analysis->tied) |
                                                   analysis->dependent);
    }
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        for (Axis axis = AXIS_BUILD; axis < AXIS_LIMIT; axis++) {
            const CellAnalysis *baseline =
                baselines[axis] != NULL ? &analysis->points[baselines[axis][i / builds]] : point;
            for (Metric metric = 0; metric < metric_count(); metric++) {
                if ((axis == AXIS_BUILD || baselines[axis] != NULL) &&
                    (metric == METRIC_TPS || analysis_shows(analysis, metric)))
                    add_ratio(analysis, (Ratio){.point = point,
                                                .build = i % builds,
                                                .axis = axis,
                                                .baseline = baseline,
                                                .metric = metric});
            }
        }
    }
    const Ratio *next = analysis->ratios;
    for (size_t i = 0; next != NULL && i < analysis->point_count * builds; i++) {
        ArmAnalysis *arm = &analysis->points[i / builds].arms[i % builds];
        arm->ratios = next;
        next += arm->ratio_count;
    }
}

/* All that are shown are one family. Format version 1 had one for each axis, and keeps those. */
static int32_t family_of(const Analysis *analysis, const Ratio *ratio)
{
    return analysis->records[0]->version == 1 ? ratio->axis
                                              : !analysis_shows(analysis, ratio->metric);
}

/* A shared plain table was measured once, so it is one member of its family. NULL for any other. */
static const Ratio *original_of(const Analysis *analysis, const Ratio *ratio)
{
    for (size_t i = 0; ratio->repeated && i < analysis->ratio_count; i++) {
        const Ratio *other = &analysis->ratios[i];
        if (!other->repeated && other->axis == ratio->axis && other->metric == ratio->metric &&
            ratio_arm(other)->figures.result == ratio_arm(ratio)->figures.result)
            return other;
    }
    return NULL;
}

static void judge_all(Analysis *analysis)
{
    Ratio **family = mem_alloc(analysis->ratio_count, sizeof(Ratio *));
    for (int32_t number = 0; number < AXIS_LIMIT; number++) {
        size_t count = 0;
        for (size_t i = 0; i < analysis->ratio_count; i++) {
            if (family_of(analysis, &analysis->ratios[i]) == number &&
                original_of(analysis, &analysis->ratios[i]) == NULL)
                family[count++] = &analysis->ratios[i];
        }
        ratios_judge(family, count, analysis, analysis->sampling);
    }
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *original = original_of(analysis, &analysis->ratios[i]);
        if (original != NULL) {
            analysis->ratios[i].interval = original->interval;
            analysis->ratios[i].verdict = original->verdict;
        }
    }
}

/* At most this share of an arm's timed seconds went on partitions that its warm-up had not met. */
static double cold_share(const ArmAnalysis *arm, const Cell *cell)
{
    const double *of = arm->figures.of;
    if (!arm->warnings.has[WARNING_COLD])
        return 0;
    const double meetings = fmin(cell->parts * (1 - of[FIGURE_WARMED]) * of[FIGURE_ROUNDS],
                                 of[FIGURE_TRANSACTIONS] / cell->clients);
    return FIRST_MEETING * meetings / of[FIGURE_SECONDS];
}

/*
 * Meeting a partition takes more instructions than most transactions do. That dilutes a change
 * where both sides are as cold, and can make one where they are not.
 */
static bool was_counted_cold(const Ratio *ratio)
{
    const double own = facts_number(&ratio_arm(ratio)->figures.result->evidence, KIND_INSTRUCTIONS,
                                    "", FACT_COVERED);
    const double baseline = facts_number(&ratio_baseline_arm(ratio)->figures.result->evidence,
                                         KIND_INSTRUCTIONS, "", FACT_COVERED);
    return fmin(own, baseline) < 1 && (own != baseline || !ratio_is_a_change(ratio));
}

static bool is_of_latency(const Ratio *ratio)
{
    return metric_info(ratio->metric)->is_latency;
}

/* Latency is that of the transactions that succeed, so failing the slow ones would improve it. */
static bool may_gain_by_failing(const Ratio *ratio)
{
    const double more = ratio_arm(ratio)->figures.of[FIGURE_FAILED_SHARE] -
                        ratio_baseline_arm(ratio)->figures.of[FIGURE_FAILED_SHARE];
    return is_of_latency(ratio) && fabs(more) >= WARNING_FAILED_SHARE &&
           ratio->verdict != (more > 0 ? VERDICT_SLOWER : VERDICT_FASTER);
}

/* An arm with that warning looks better than it is, so it can only be shown to be the worse one. */
static bool may_gain_by(const Ratio *ratio, Warning warning)
{
    return (ratio_arm(ratio)->warnings.has[warning] && ratio->verdict != VERDICT_SLOWER) ||
           (ratio_baseline_arm(ratio)->warnings.has[warning] && ratio->verdict != VERDICT_FASTER);
}

/* The warning that keeps a ratio from its verdict, or WARNING_COUNT. */
static Warning cause_to_withhold(const Ratio *ratio)
{
    const ArmAnalysis *own = ratio_arm(ratio);
    const ArmAnalysis *baseline = ratio_baseline_arm(ratio);
    if (own->warnings.has[WARNING_ANSWERS] && ratio->axis == AXIS_BUILD)
        return WARNING_ANSWERS;
    if (own->figures.ok && work_answers_differ(own->figures.result, ratio->axis))
        return WARNING_DESIGN_ANSWERS;
    for (Warning warning = WARNING_ACTION_ROWS; warning <= WARNING_COLLATION; warning++) {
        if (own->warnings.has[warning] || baseline->warnings.has[warning])
            return warning;
    }
    if (metric_info(ratio->metric)->pooling == POOLED_BATCHES)
        return was_counted_cold(ratio) ? WARNING_COLD : WARNING_COUNT;
    if (own->warnings.has[WARNING_PAUSED] || baseline->warnings.has[WARNING_PAUSED])
        return WARNING_PAUSED;
    if (network_dilutes(&own->figures, ratio->metric) ||
        network_dilutes(&baseline->figures, ratio->metric))
        return WARNING_NETWORK;
    if (may_gain_by_failing(ratio))
        return WARNING_FAILED_TRANSACTIONS;
    if (is_of_latency(ratio) && may_gain_by(ratio, WARNING_SKIPPED_TRANSACTIONS))
        return WARNING_SKIPPED_TRANSACTIONS;
    if (may_gain_by(ratio, WARNING_ACTION_GAVE_UP))
        return WARNING_ACTION_GAVE_UP;
    /* Being colder than the other side could have made all of the difference. */
    const double colder =
        cold_share(own, ratio->point->cell) - cold_share(baseline, ratio->baseline->cell);
    const double gain = log(ratio_gain(ratio).value);
    const bool explained = ratio->verdict == VERDICT_SLOWER
                               ? -gain < colder
                               : ratio->verdict == VERDICT_FASTER && gain < -colder;
    return explained ? WARNING_COLD : WARNING_COUNT;
}

static void withhold_verdicts(Analysis *analysis)
{
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        Ratio *ratio = &analysis->ratios[i];
        const Warning cause = cause_to_withhold(ratio);
        if (cause == WARNING_COUNT)
            continue;
        ratio->withheld = warning_name(cause);
        /* A build that is wrong and slower is slower all the same. */
        if (cause != WARNING_ANSWERS || ratio->verdict != VERDICT_SLOWER)
            ratio->verdict = VERDICT_UNDECIDED;
    }
}

/* Whether the two sides ran other code, and that code had only one layout. */
static bool differ_in_one_layout(const Analysis *analysis, const Ratio *ratio)
{
    const Facts *manifest = &ratio->point->record->manifest;
    const char *const builds[] = {analysis->builds->items[0],
                                  analysis->builds->items[ratio->build]};
    const Facts *own = &ratio_arm(ratio)->figures.result->evidence;
    const Facts *baseline = &ratio_baseline_arm(ratio)->figures.result->evidence;
    return str_known_to_differ(facts_get(own, KIND_MODULES, "", FACT_DIGEST),
                               facts_get(baseline, KIND_MODULES, "", FACT_DIGEST)) ||
           (str_known_to_differ(facts_get(manifest, KIND_BUILD, builds[0], FACT_FINGERPRINT),
                                facts_get(manifest, KIND_BUILD, builds[1], FACT_FINGERPRINT)) &&
            (facts_get(manifest, KIND_BUILD, builds[0], FACT_LAYOUTS) == NULL ||
             facts_get(manifest, KIND_BUILD, builds[1], FACT_LAYOUTS) == NULL));
}

static bool may_be_layout(const Analysis *analysis, const Ratio *ratio)
{
    const MetricUnit unit = metric_info(ratio->metric)->unit;
    return ratio->axis == AXIS_BUILD && unit != UNIT_COUNT && unit != UNIT_BYTES &&
           ratio_is_a_change(ratio) && fabs(log(ratio->estimate.value)) < LAYOUT_EFFECT &&
           differ_in_one_layout(analysis, ratio);
}

static bool is_skipped(const Ratio *ratio)
{
    return ratio_arm(ratio)->figures.result->status == STATUS_SKIPPED;
}

static void apply_gate(Analysis *analysis)
{
    Ratio **gated = mem_alloc(analysis->ratio_count, sizeof(Ratio *));
    size_t count = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        if (original_of(analysis, &analysis->ratios[i]) != NULL)
            continue;
        const Warning cause = cause_to_withhold(&analysis->ratios[i]);
        if (analysis->ratios[i].gated && !is_skipped(&analysis->ratios[i]))
            gated[count++] = &analysis->ratios[i];
        else /* A wrong answer passes no gate, whichever axis it judges. */
            analysis->unjudged += cause == WARNING_ANSWERS || cause == WARNING_DESIGN_ANSWERS;
    }
    Estimate *estimates = estimates_of(gated, count);
    bool *marks = mem_alloc(count, sizeof *marks);
    if (!isnan(analysis->gate))
        verdict_gate(estimates, count, analysis->sampling, analysis->gate / 100, marks);
    for (size_t i = 0; i < count; i++) {
        Ratio *ratio = gated[i];
        ratio->too_slow = marks[i] && (ratio->withheld == NULL || ratio->verdict == VERDICT_SLOWER);
        analysis->too_slow += ratio->too_slow;
        analysis->unjudged +=
            !ratio->too_slow && (isnan(ratio->interval.low) || ratio->withheld != NULL);
    }
}

double ratios_least_finding(const Analysis *analysis, const Ratio *ratio)
{
    return fmax(ratios_margin(analysis, ratio->metric),
                differ_in_one_layout(analysis, ratio) ? SEARCHED_LAYOUT_EFFECT : 0);
}

/*
 * A screened ratio has one round, so it was in no family. Fresh samples do not cure a choice that
 * was made for a small but steady difference, so a confirmed one must be clear of such.
 */
static void judge_as_review(Analysis *analysis)
{
    for (Ratio *ratio = analysis->ratios; ratio < analysis->ratios + analysis->ratio_count;
         ratio++) {
        const double least = 1 + ratios_least_finding(analysis, ratio);
        if (cell_is_screened(ratio->point->cell)) {
            ratio->verdict = VERDICT_NONE;
            ratio->gated = false;
        } else if (ratio_is_a_change(ratio) && ratio->interval.low < least &&
                   ratio->interval.high > 1 / least) {
            ratio->verdict = VERDICT_UNDECIDED;
        }
    }
    /* No gate passes for want of the time to confirm what would fail it. */
    const Ratio *unconfirmed = ratios_unconfirmed_worst(analysis);
    analysis->unjudged +=
        unconfirmed != NULL && unconfirmed->estimate.value < 1 - analysis->gate / 100;
}

const Ratio *ratios_unconfirmed_worst(const Analysis *analysis)
{
    const Ratio *worst = NULL;
    const Ratio *end = analysis->ratios + analysis->ratio_count;
    for (const Ratio *ratio = analysis->ratios; ratio < end; ratio++) {
        if (ratio->metric == analysis->metric && cell_is_screened(ratio->point->cell) &&
            ratio->estimate.value < (worst != NULL ? worst->estimate.value : 1))
            worst = ratio;
    }
    for (size_t i = 0; worst != NULL && i < analysis->point_count; i++) {
        const Cell *cell = &analysis->cells[i];
        if (!cell_is_screened(cell) && cell->parts == worst->point->cell->parts &&
            str_equal(cell->workload, worst->point->cell->workload))
            return NULL;
    }
    return worst;
}

/* An arm that is in no paired ratio keeps the warning, since its own figure is the result. */
static bool drift_matters(const Analysis *analysis, const Result *result)
{
    bool compared = false;
    for (const Ratio *ratio = analysis->ratios; ratio < analysis->ratios + analysis->ratio_count;
         ratio++) {
        const Result *own = ratio_arm(ratio)->figures.result;
        const Result *baseline = ratio_baseline_arm(ratio)->figures.result;
        if (ratio->metric != METRIC_TPS || !ratio->paired || isnan(ratio->estimate.value) ||
            (own != result && baseline != result))
            continue;
        if (warnings_drift_can_turn(baseline, own, ratio->estimate.value))
            return true;
        compared = true;
    }
    return !compared;
}

static void drop_harmless_drift(Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    for (size_t i = 0; analysis->ratio_count > 0 && i < analysis->point_count * builds; i++) {
        ArmAnalysis *arm = &analysis->points[i / builds].arms[i % builds];
        if (arm->warnings.has[WARNING_DRIFT])
            arm->warnings.has[WARNING_DRIFT] = drift_matters(analysis, arm->figures.result);
    }
}

void ratios_find(Analysis *analysis)
{
    add_ratios(analysis);
    drop_harmless_drift(analysis);
    judge_all(analysis);
    withhold_verdicts(analysis);
    if (manifest_is_of_review(analysis->manifest))
        judge_as_review(analysis);
    for (size_t i = 0; i < analysis->ratio_count; i++)
        analysis->ratios[i].may_be_layout = may_be_layout(analysis, &analysis->ratios[i]);
    apply_gate(analysis);
}

static bool is_a_slower_build(const Ratio *ratio)
{
    return ratio->axis == AXIS_BUILD && ratio->verdict == VERDICT_SLOWER;
}

static int compare_changes(const void *a, const void *b)
{
    const Ratio *left = *(const Ratio *const *)a;
    const Ratio *right = *(const Ratio *const *)b;
    if (is_a_slower_build(left) != is_a_slower_build(right))
        return is_a_slower_build(left) ? -1 : 1;
    if (left->gated != right->gated)
        return left->gated ? -1 : 1;
    if (left->verdict != right->verdict)
        return left->verdict == VERDICT_SLOWER ? -1 : 1;
    const double gap = fabs(log(right->estimate.value)) - fabs(log(left->estimate.value));
    if (gap != 0)
        return gap < 0 ? -1 : 1;
    return (left > right) - (left < right);
}

const Ratio **ratios_changes(const Analysis *analysis, Metric metric, size_t *count)
{
    const Ratio **changes = mem_alloc(analysis->ratio_count, sizeof(const Ratio *));
    *count = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (ratio->metric == metric && ratio_is_a_change(ratio) && !ratio->repeated)
            changes[(*count)++] = ratio;
    }
    qsort(changes, *count, sizeof(const Ratio *), compare_changes);
    return changes;
}
