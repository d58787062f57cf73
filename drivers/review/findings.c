#include "review/findings.h"

#include <math.h>

#include "analysis/profile_change.h"
#include "base/mem.h"

#define SLOW_LATENCY 0.2 /* at which a few rounds take more than ten seconds */

static const Facts *evidence_of(const Ratio *ratio)
{
    return &ratio_arm(ratio)->figures.result->evidence;
}

static bool is_of_probe(const Ratio *ratio, const Ratio *other)
{
    return str_equal(ratio->point->cell->workload, other->point->cell->workload);
}

static bool is_measured(const Ratio *ratio, Metric metric, bool screened)
{
    return ratio->metric == metric && cell_is_screened(ratio->point->cell) == screened &&
           ratio->estimate.value > 0;
}

double findings_latency(const Ratio *ratio)
{
    return ratio->point->cell->clients * (1 / ratio_arm(ratio)->figures.of[FIGURE_TPS] +
                                          1 / ratio_baseline_arm(ratio)->figures.of[FIGURE_TPS]);
}

/* Of the baseline's transaction, without the time that other programs took from it. */
static double own_seconds(const Ratio *ratio)
{
    const double *of = ratio_baseline_arm(ratio)->figures.of;
    return fmin(ratio->point->cell->clients / of[FIGURE_TPS],
                (of[FIGURE_SERVER_CPU_US] + of[FIGURE_DRIVER_CPU_US]) / 1e6);
}

static Attribution fit(const Findings *findings, Direction direction)
{
    ProbeChange *probes = mem_alloc(findings->screened_count, sizeof *probes);
    for (size_t i = 0; i < findings->screened_count; i++) {
        const Ratio *ratio = findings->screened[i];
        const double added = 1 / ratio->estimate.value - 1;
        const double rate = 1 / own_seconds(ratio);
        probes[i] = (ProbeChange){fmax(direction == DIRECTION_WORSE ? added : -added, 0),
                                  mem_alloc(findings->functions.count, sizeof(double)),
                                  findings_latency(ratio) > SLOW_LATENCY};
        for (size_t f = 0; f < findings->functions.count; f++)
            probes[i].runs[f] = fmax(rate * facts_number(evidence_of(ratio), KIND_CHANGED_FUNCTION,
                                                         findings->functions.items[f], FACT_RUNS),
                                     0);
    }
    return attribution_fit(probes, findings->screened_count, findings->functions.count);
}

Findings findings_of(const Analysis *analysis)
{
    Findings findings = {.analysis = analysis,
                         .screened = mem_alloc(analysis->ratio_count, sizeof(const Ratio *))};
    for (const Ratio *ratio = analysis->ratios; ratio < analysis->ratios + analysis->ratio_count;
         ratio++) {
        if (!is_measured(ratio, METRIC_TPS, true))
            continue;
        findings.screened[findings.screened_count++] = ratio;
        const Facts *evidence = evidence_of(ratio);
        for (size_t i = 0; i < evidence->count; i++) {
            if (str_equal(evidence->items[i].kind, KIND_CHANGED_FUNCTION))
                list_add_once(&findings.functions, evidence->items[i].item);
        }
    }
    findings.fits[DIRECTION_WORSE] = fit(&findings, DIRECTION_WORSE);
    findings.fits[DIRECTION_BETTER] = fit(&findings, DIRECTION_BETTER);
    return findings;
}

static bool goes_further(const Ratio *ratio, const Ratio *other, Direction direction)
{
    const double gap = ratio_gain(ratio).value - ratio_gain(other).value;
    return direction == DIRECTION_WORSE ? gap < 0 : gap > 0;
}

const Ratio **findings_rank(const Findings *findings, Ranking ranking)
{
    const Analysis *analysis = findings->analysis;
    const Verdict wanted = ranking.direction == DIRECTION_WORSE ? VERDICT_SLOWER : VERDICT_FASTER;
    const Ratio **ranked = mem_alloc(analysis->ratio_count + 1, sizeof(const Ratio *));
    for (const Ratio *ratio = analysis->ratios; ratio < analysis->ratios + analysis->ratio_count;
         ratio++) {
        if (!is_measured(ratio, ranking.metric, ranking.screened) ||
            (ranking.plain && ratio->point->cell->parts != 0) ||
            (ranking.changed && ratio->verdict != wanted))
            continue;
        const Ratio **place = ranked;
        while (*place != NULL && !is_of_probe(*place, ratio))
            place++;
        if (*place != NULL && !goes_further(ratio, *place, ranking.direction))
            continue;
        for (; place > ranked && goes_further(ratio, place[-1], ranking.direction); place--)
            *place = place[-1];
        *place = ratio;
    }
    return ranked;
}

const Ratio **findings_along_counts(const Findings *findings, const Ratio *ratio)
{
    const Analysis *analysis = findings->analysis;
    const Ratio **along = mem_alloc(analysis->ratio_count + 1, sizeof(const Ratio *));
    size_t count = 0;
    for (const Ratio *other = analysis->ratios; other < analysis->ratios + analysis->ratio_count;
         other++) {
        if (!is_measured(other, ratio->metric, false) || !is_of_probe(other, ratio))
            continue;
        const Ratio **place = &along[count++];
        for (; place > along && place[-1]->point->cell->parts > other->point->cell->parts; place--)
            *place = place[-1];
        *place = other;
    }
    return along;
}

const Ratio *findings_screened_case(const Findings *findings, size_t function)
{
    const size_t probe = attribution_clearest(&findings->fits[DIRECTION_WORSE], function);
    return probe != SIZE_MAX ? findings->screened[probe] : NULL;
}

const Ratio *findings_busiest_case(const Findings *findings, size_t function)
{
    const ProbeChange *probes = findings->fits[DIRECTION_WORSE].probes;
    size_t busiest = 0;
    for (size_t i = 1; i < findings->screened_count; i++) {
        if (probes[i].runs[function] > probes[busiest].runs[function])
            busiest = i;
    }
    const Ratio **worst =
        findings_rank(findings, (Ranking){METRIC_TPS, DIRECTION_WORSE, .screened = true});
    while (!is_of_probe(*worst, findings->screened[busiest]))
        worst++;
    return *worst;
}

/* Only at the screened count, since the functions' shares are not known at the others. */
const Ratio *findings_confirmed_case(const Findings *findings, size_t function)
{
    const Ratio *screened = findings_screened_case(findings, function);
    if (screened == NULL)
        return NULL;
    const Ratio **along = findings_along_counts(findings, screened);
    while (*along != NULL && (*along)->point->cell->parts != screened->point->cell->parts)
        along++;
    return *along != NULL && (*along)->verdict == VERDICT_SLOWER ? *along : NULL;
}

static double distance(const Ratio *a, const Ratio *b)
{
    return fabs(log((a->point->cell->parts + 1.0) / (b->point->cell->parts + 1.0)));
}

/* The same probe's place among the screened, at the nearest count. SIZE_MAX if it has none. */
static size_t nearest_screened(const Findings *findings, const Ratio *ratio)
{
    size_t nearest = SIZE_MAX;
    for (size_t i = 0; i < findings->screened_count; i++) {
        const Ratio *other = findings->screened[i];
        if (is_of_probe(other, ratio) &&
            (nearest == SIZE_MAX ||
             distance(other, ratio) < distance(findings->screened[nearest], ratio)))
            nearest = i;
    }
    return nearest;
}

double findings_profiled_share(const Ratio *ratio, const char *function)
{
    const ProfileChange change = profile_change_of(ratio);
    for (size_t i = 0; i < change.count; i++) {
        const FunctionChange *own = &change.functions[i];
        if (str_equal(own->name, function))
            return fmin(fmax((own->after - own->before) / change.total, 0), 1);
    }
    return 0;
}

/* The changed function whose own code has most of the change in the profiles, or NULL. */
static const char *blamed_by_profile(const Findings *findings, const Ratio *ratio)
{
    for (size_t f = 0; f < findings->functions.count; f++) {
        if (findings_profiled_share(ratio, findings->functions.items[f]) > 0.5)
            return findings->functions.items[f];
    }
    return NULL;
}

Blame findings_blame(const Findings *findings, const Ratio *ratio)
{
    Blame blame = {0};
    const size_t probe = nearest_screened(findings, ratio);
    if (probe == SIZE_MAX)
        return blame;
    const Direction direction = ratio_gain(ratio).value < 1 ? DIRECTION_WORSE : DIRECTION_BETTER;
    Suspects suspects = attribution_suspects(&findings->fits[direction], probe);
    /* The fit is of time, so for memory it tells only which functions run. */
    if (ratio->metric != METRIC_TPS)
        suspects = attribution_runners(&findings->fits[direction], probe);
    const char *profiled = !suspects.settled && ratio->metric == METRIC_TPS
                               ? blamed_by_profile(findings, ratio)
                               : NULL;
    blame.by_profile = profiled != NULL;
    blame.settled = suspects.settled || blame.by_profile;
    if (blame.by_profile)
        list_add(&blame.functions, profiled);
    for (size_t i = 0; !blame.by_profile && i < suspects.count; i++)
        list_add(&blame.functions, findings->functions.items[suspects.functions[i]]);
    return blame;
}

double findings_exponent(const Ratio *smaller, const Ratio *larger, size_t build)
{
    const Metric metric = larger->metric;
    const double growth = log(larger->point->arms[build].figures.metrics[metric].value /
                              smaller->point->arms[build].figures.metrics[metric].value);
    return (metric_is_a_cost(metric) ? growth : -growth) /
           log((double)larger->point->cell->parts / smaller->point->cell->parts);
}
