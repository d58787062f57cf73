#include "report/scaling.h"

#include <math.h>

#include "report/labels.h"
#include "report/work_text.h"

#define NEAR_BEST 0.9
/* A wait is called a limit once backends spend this much of their time in it. */
#define LIMITING_WAIT 0.3

static double tps_at(const CellAnalysis *point, size_t build)
{
    return point->arms[build].figures.of[FIGURE_TPS];
}

/* The cells that stand out among those that the build finished. */
typedef struct {
    const CellAnalysis *best;
    const CellAnalysis *first_near; /* within 10% of the best */
    const CellAnalysis *last_near;
    const CellAnalysis *last;
} Curve;

static bool find_curve(const Group *group, size_t build, Curve *curve)
{
    const CellAnalysis *best = NULL;
    size_t measured = 0;
    for (size_t i = 0; i < group->count; i++) {
        const double tps = tps_at(group->points[i], build);
        if (tps > 0 && (measured++ == 0 || tps > tps_at(best, build)))
            best = group->points[i];
    }
    if (measured < 2)
        return false;
    *curve = (Curve){best, best, best, best};
    bool near_seen = false;
    for (size_t i = 0; i < group->count; i++) {
        const CellAnalysis *point = group->points[i];
        if (tps_at(point, build) > 0)
            curve->last = point;
        if (tps_at(point, build) >= NEAR_BEST * tps_at(best, build)) {
            curve->first_near = near_seen ? curve->first_near : point;
            curve->last_near = point;
            near_seen = true;
        }
    }
    return true;
}

static void add_limit(Text *out, const CellAnalysis *point, size_t build)
{
    const Figures *figures = &point->arms[build].figures;
    const double host = figures->of[FIGURE_HOST_BUSY];
    const double driver = figures->of[FIGURE_DRIVER_BUSIEST];
    const double wait = figures->of[FIGURE_TOP_WAIT_SHARE];
    const double cores = facts_number(&point->record->manifest, KIND_HOST, "", FACT_CORES);
    if (driver >= WARNING_SATURATION) {
        text_addf(out, " The limit there is the driver: its busiest thread used %s of a CPU.",
                  label_percent(driver).text);
    } else if (figures->of[FIGURE_DRIVER_SHARE] > WARNING_DRIVER_MAJORITY) {
        text_addf(out,
                  " The limit there is the driver: it used %s of the CPU time of driver and "
                  "server together.",
                  label_percent(figures->of[FIGURE_DRIVER_SHARE]).text);
    } else if (host >= WARNING_SATURATION) {
        text_addf(out, " The limit there is CPU: server and driver used %s of %s core%s.",
                  label_percent(fmin(host, 1)).text, label_count(cores).text, plural(cores));
    } else if (wait >= LIMITING_WAIT) {
        text_addf(out, " The limit there is a wait: backends were in %s in %s of the samples.",
                  figures->top_wait, label_percent(wait).text);
    } else {
        text_add(out, " The figures do not show the limit there");
        if (!isnan(host))
            text_addf(out, "; server and driver used %s of %s core%s", label_percent(host).text,
                      label_count(cores).text, plural(cores));
        if (!isnan(driver))
            text_addf(out, "; the busiest driver thread used %s of a CPU",
                      label_percent(driver).text);
        text_add_char(out, '.');
    }
}

static bool all_are_rising(const Analysis *analysis, const Group *group, const CellAnalysis *last)
{
    bool rising = analysis->builds->count > 1;
    for (size_t build = 0; rising && build < analysis->builds->count; build++) {
        Curve curve;
        rising = find_curve(group, build, &curve) && curve.first_near == last && curve.last == last;
    }
    return rising;
}

char *scaling_with_clients(const Analysis *analysis, const Group *group, size_t build)
{
    const char *name = label_build(analysis, build);
    Curve curve;
    for (size_t i = 0; i < group->count; i++) {
        if (group->points[i]->arms[build].warnings.has[WARNING_NO_WORK])
            return str_copy("");
    }
    if (!find_curve(group, build, &curve))
        return str_copy("");
    if (!group_has_one_host(group))
        return str_format("Where %s levels off is not judged: the client counts come from "
                          "different folders.",
                          name);
    const int32_t clients = curve.first_near->cell->clients;
    const Label tps = label_figure(tps_at(curve.first_near, build));
    if (all_are_rising(analysis, group, curve.last))
        return build > 0 ? str_copy("")
                         : str_format("Every build is still rising at %d clients.", clients);
    if (curve.first_near == curve.last)
        return str_format("%s is still rising at %d clients (%s tps), the most that it finished.",
                          name, clients, tps.text);
    Text out = {0};
    text_addf(&out, "%s levels off at %d client%s (%s tps).", name, clients, plural(clients),
              tps.text);
    add_limit(&out, curve.first_near, build);
    if (curve.last_near != curve.last)
        text_addf(&out, " At %d clients it is down to %s tps.", curve.last->cell->clients,
                  label_figure(tps_at(curve.last, build)).text);
    return text_take(&out);
}

/* A setup may make the same tables whatever :parts is. */
static bool has_its_counts(const Group *group, size_t build)
{
    for (size_t i = 0; i < group->count; i++) {
        const CellAnalysis *point = group->points[i];
        const double found = facts_number(&point->arms[build].figures.result->evidence, KIND_TABLES,
                                          "", FACT_PARTITIONS);
        if (found != point->cell->parts && !isnan(found))
            return false;
    }
    return true;
}

static void add_memory(Text *out, const CellAnalysis *point, size_t build)
{
    const ArmAnalysis *arm = &point->arms[build];
    const double bytes = arm->figures.of[FIGURE_BACKEND_BYTES];
    if (!isnan(bytes) && !arm->warnings.has[WARNING_COLD])
        text_addf(out, ", at %s for each backend", label_bytes(bytes).text);
}

char *scaling_with_partitions(const Analysis *analysis, const Group *group, size_t build)
{
    const CellAnalysis *largest = NULL; /* that surely keeps enough */
    List open = {0};                    /* the larger counts whose intervals span the line */
    List costs = {0};
    List withheld = {0};
    const char *given_up = "";
    bool paired = true;
    for (size_t i = 1; i < group->count; i++) {
        const Ratio *ratio = arm_ratio(&group->points[i]->arms[build], AXIS_PARTS, METRIC_TPS);
        if (isnan(ratio->estimate.value))
            continue;
        if (ratio_is_a_change(ratio))
            list_add_owned(&costs, str_format("%d%s are %s", group->points[i]->cell->parts,
                                              costs.count == 0 ? " partitions" : "",
                                              label_change(ratio).text));
        paired = paired && ratio->paired;
        if (ratio->withheld != NULL) {
            list_add(&withheld, number_int(group->points[i]->cell->parts).text);
        } else if (ratio->interval.low >= NEAR_BEST) {
            largest = group->points[i];
            given_up = work_text_given_up(ratio);
            open = (List){0};
        } else if (!(ratio->interval.high < NEAR_BEST)) {
            list_add(&open, number_int(group->points[i]->cell->parts).text);
        }
    }
    Text out = {0};
    if (!paired || !has_its_counts(group, build) || (costs.count == 0 && largest == NULL))
        return text_take(&out);
    if (analysis->builds->count > 1)
        text_addf(&out, "on %s, ", analysis->builds->items[build]);
    text_add(&out, list_join(&costs, ", "));
    if (largest != NULL) {
        text_addf(&out, "%s%d surely keep 90%%", costs.count > 0 ? "; " : "", largest->cell->parts);
        add_memory(&out, largest, build);
        if (given_up[0] != '\0')
            text_addf(&out, ", but give up %s", given_up);
    }
    if (withheld.count > 0)
        text_addf(&out, "; there is no verdict for %s", list_join(&withheld, " or "));
    if (largest != NULL && open.count > 0)
        text_addf(&out, "; the intervals cannot decide for %s", list_join(&open, " or "));
    text_add_char(&out, '.');
    return text_take(&out);
}

char *scaling_caption(const Group *group, Axis axis)
{
    const int32_t first = group->points[0]->cell->parts;
    if (axis == AXIS_CLIENTS)
        return str_copy("Scaling with clients");
    return first == 0 ? str_copy("What partitions cost, against the plain table")
                      : str_format("What more partitions cost, against %d", first);
}
