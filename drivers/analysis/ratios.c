#include "analysis/ratios.h"

#include <math.h>

#include "base/mem.h"
#include "store/pairing.h"

/* Twice what it usually costs a backend to meet a partition, in seconds. */
#define FIRST_MEETING 2e-4

static Estimate *estimates_of(Ratio *const *ratios, size_t count)
{
    Estimate *estimates = mem_alloc(count, sizeof *estimates);
    for (size_t i = 0; i < count; i++)
        estimates[i] = ratios[i]->estimate;
    return estimates;
}

void ratios_judge(Ratio *const *ratios, size_t count, Sampling sampling, double margin)
{
    Estimate *estimates = estimates_of(ratios, count);
    Verdict *verdicts = mem_alloc(count, sizeof *verdicts);
    verdict_judge(estimates, count, sampling, margin, verdicts);
    for (size_t i = 0; i < count; i++) {
        ratios[i]->interval = estimate_interval(&ratios[i]->estimate, VERDICT_ALPHA, sampling);
        ratios[i]->verdict = verdicts[i];
    }
    free(verdicts);
    free(estimates);
}

static void add_ratio(Analysis *analysis, Ratio ratio)
{
    const Figures *own = &ratio_arm(&ratio)->figures;
    const Figures *baseline = &ratio_baseline_arm(&ratio)->figures;
    /* Two schemes may stand for one plain table. */
    if (own->result == baseline->result || ratio.point->record != ratio.baseline->record)
        return;
    ratio.paired = own->result->comparison == baseline->result->comparison;
    ratio.gated = (analysis->axes.main & AXES_OF(ratio.axis)) != 0;
    ratio.estimate = ratio.paired && own->ok && baseline->ok
                         ? pairing_ratio(baseline->result, own->result, ratio.metric)
                         : figures_quotient(&baseline->rate, &own->rate);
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
                                               AXES_OF(axis) | analysis->dependent);
    }
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        for (Axis axis = AXIS_BUILD; axis < AXIS_LIMIT; axis++) {
            const CellAnalysis *baseline =
                baselines[axis] != NULL ? &analysis->points[baselines[axis][i / builds]] : point;
            if (axis == AXIS_BUILD || baselines[axis] != NULL)
                add_ratio(analysis, (Ratio){.point = point,
                                            .build = i % builds,
                                            .axis = axis,
                                            .baseline = baseline,
                                            .metric = METRIC_TPS});
        }
    }
    const Ratio *next = analysis->ratios;
    for (size_t i = 0; next != NULL && i < analysis->point_count * builds; i++) {
        ArmAnalysis *arm = &analysis->points[i / builds].arms[i % builds];
        arm->ratios = next;
        next += arm->ratio_count;
    }
    for (Axis axis = 0; axis < AXIS_LIMIT; axis++)
        free(baselines[axis]);
}

/* All are one family. Format version 1 had one for each axis, and keeps its verdicts. */
static void judge_all(Analysis *analysis)
{
    const bool by_axis = analysis->records[0]->version == 1;
    Ratio **family = mem_alloc(analysis->ratio_count, sizeof(Ratio *));
    for (Axis axis = 0; axis < (by_axis ? AXIS_LIMIT : 1); axis++) {
        size_t count = 0;
        for (size_t i = 0; i < analysis->ratio_count; i++) {
            if (!by_axis || analysis->ratios[i].axis == axis)
                family[count++] = &analysis->ratios[i];
        }
        ratios_judge(family, count, analysis->sampling, analysis->margin);
    }
    free(family);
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

/* The warning that keeps a ratio from its verdict, or WARNING_COUNT. */
static Warning cause_to_withhold(const Ratio *ratio)
{
    const ArmAnalysis *own = ratio_arm(ratio);
    const ArmAnalysis *baseline = ratio_baseline_arm(ratio);
    if (own->warnings.has[WARNING_ANSWERS] && ratio->axis == AXIS_BUILD)
        return WARNING_ANSWERS;
    if (own->warnings.has[WARNING_PAUSED] || baseline->warnings.has[WARNING_PAUSED])
        return WARNING_PAUSED;
    /* Being colder than the other side could have made all of the difference. */
    const double colder =
        cold_share(own, ratio->point->cell) - cold_share(baseline, ratio->baseline->cell);
    const bool explained =
        ratio->verdict == VERDICT_SLOWER
            ? -log(ratio->estimate.value) < colder
            : ratio->verdict == VERDICT_FASTER && log(ratio->estimate.value) < -colder;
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

static void apply_gate(Analysis *analysis)
{
    Ratio **gated = mem_alloc(analysis->ratio_count, sizeof(Ratio *));
    size_t count = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        if (analysis->ratios[i].gated)
            gated[count++] = &analysis->ratios[i];
        else /* A wrong answer passes no gate, whichever axis it judges. */
            analysis->unjudged += cause_to_withhold(&analysis->ratios[i]) == WARNING_ANSWERS;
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
    free(marks);
    free(estimates);
    free(gated);
}

void ratios_find(Analysis *analysis)
{
    add_ratios(analysis);
    judge_all(analysis);
    withhold_verdicts(analysis);
    apply_gate(analysis);
}
