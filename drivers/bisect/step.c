#include "bisect/step.h"

#include <math.h>

#include "analysis/ratios.h"
#include "base/text.h"

enum { GOOD, CANDIDATE };

/* A build's ratio in the run's own metric: over the other build, or else between the cells. */
static const Ratio *find_ratio(const Analysis *analysis, size_t build, bool of_builds)
{
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (ratio->metric == analysis->metric && ratio->build == build &&
            (ratio->axis == AXIS_BUILD) == of_builds && !isnan(ratio->estimate.value))
            return ratio;
    }
    return NULL;
}

static bool is_whole(const Analysis *analysis)
{
    for (size_t i = 0; i < analysis->point_count; i++) {
        if (!analysis->points[i].arms[GOOD].figures.ok ||
            !analysis->points[i].arms[CANDIDATE].figures.ok)
            return false;
    }
    return analysis->missing.count == 0;
}

/* The two ratios come from four different arms, so their errors are independent. */
static void divide_by(Step *step, const Ratio *good, const Analysis *analysis)
{
    Ratio *ratio = &step->ratio;
    ratio->estimate = figures_quotient(&good->estimate, &ratio->estimate);
    ratios_judge(&ratio, 1, analysis, analysis->sampling);
    if (step->answers_differ)
        ratio->withheld = warning_name(WARNING_ANSWERS);
    else if (ratio->withheld == NULL)
        ratio->withheld = good->withheld;
    if (ratio->withheld != NULL)
        ratio->verdict = VERDICT_UNDECIDED;
}

bool step_read(const Analysis *analysis, Step *step)
{
    const bool of_builds = analysis->point_count == 1;
    const Ratio *own = find_ratio(analysis, CANDIDATE, of_builds);
    const Ratio *good = of_builds ? own : find_ratio(analysis, GOOD, false);
    if (own == NULL || good == NULL || !is_whole(analysis))
        return false;
    *step = (Step){.ratio = *own};
    for (size_t i = 0; i < analysis->point_count; i++)
        step->answers_differ |= analysis->points[i].arms[CANDIDATE].warnings.has[WARNING_ANSWERS];
    const char *metric = metric_name(analysis->metric);
    if (of_builds) {
        step->followed = str_format("a commit's %s over GOOD's", metric);
    } else {
        step->followed = str_format("a commit's %s ratio along %s, over the same ratio at GOOD",
                                    metric, analysis_axis_name(analysis, own->axis));
        divide_by(step, good, analysis);
    }
    return true;
}

Side step_nearer_end(const Step *step, double gap)
{
    const bool above = step->ratio.interval.low > sqrt(gap);
    if (!above && !(step->ratio.interval.high < sqrt(gap)))
        return SIDE_NONE;
    return above == (gap > 1) ? SIDE_BAD : SIDE_GOOD;
}

Side step_side(const Step *step, double gap)
{
    const Ratio *ratio = &step->ratio;
    const Side end = step_nearer_end(step, gap);
    if (ratio->withheld == NULL)
        return end;
    /* A wrong answer may come sooner, but a build that is wrong and slow is slow all the same. */
    if (step->answers_differ) {
        const bool slower = (ratio->estimate.value > sqrt(gap)) == metric_is_a_cost(ratio->metric);
        return ratio->axis == AXIS_BUILD && slower ? end : SIDE_NONE;
    }
    if (str_equal(ratio->withheld, warning_name(WARNING_PAUSED)))
        return SIDE_NONE;
    /* A cold arm may account for a difference from GOOD. */
    return end == SIDE_GOOD ? end : SIDE_NONE;
}
