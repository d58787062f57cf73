/* The tables, each with its sentences and warnings. */
#include "report/sections.h"

#include <math.h>

#include "base/mem.h"
#include "report/findings.h"
#include "report/labels.h"
#include "report/scaling.h"

#define PROFILE_ROWS 6

static void add_caption(Document *document, const Group *group, Axis axis)
{
    document_add_owned(document, BLOCK_CAPTION, cell_name(group->points[0]->cell, AXES_OF(axis)));
}

/* Adds "master with 100, 1000 partitions", or nothing when the build is free of the warning. */
static void add_places(Text *out, const View *view, const Group *group, size_t build,
                       Warning warning)
{
    List places = {0};
    for (size_t i = 0; i < group->count; i++) {
        if (group->points[i]->arms[build].warnings.has[warning])
            list_add_owned(&places, axis_value(group->points[i]->cell, view->axis));
    }
    if (places.count > 0)
        text_addf(out, "%s%s", out->length > 0 ? "; " : "", view->analysis->builds->items[build]);
    if (places.count > 0 && places.count < group->count) {
        const bool counted = view->axis == AXIS_PARTS || view->axis == AXIS_CLIENTS;
        char *joined = list_join(&places, ", ");
        text_addf(out, " with %s%s%s", joined, counted ? " " : "",
                  counted ? axis_name(view->axis) : "");
        free(joined);
    }
    list_free(&places);
}

/* Adds the figure behind a warning, at its worst, where there is one. */
static void add_figure(Text *out, const View *view, const Group *group, Warning warning)
{
    static const struct {
        Figure figure;
        const char *before;
        const char *after;
    } figures[WARNING_COUNT] = {
        [WARNING_DRIVER] = {FIGURE_DRIVER_BUSIEST, ", at up to ", " of a CPU"},
        [WARNING_DRIVER_SHARE] = {FIGURE_DRIVER_SHARE, ", at up to ",
                                  " of their CPU time together"},
        [WARNING_FAILED_TRANSACTIONS] = {FIGURE_FAILED_SHARE, ": up to ", " failed"},
        [WARNING_COLD] = {FIGURE_WARMED, ", at as few as ", " of them, so timing began cold"},
    };
    double worst = NAN;
    for (size_t i = 0; figures[warning].before != NULL && i < group->count; i++) {
        for (size_t build = 0; build < view->analysis->builds->count; build++) {
            const ArmAnalysis *arm = &group->points[i]->arms[build];
            if (arm->warnings.has[warning])
                worst = (warning == WARNING_COLD ? fmin : fmax)(
                    worst, arm->figures.of[figures[warning].figure]);
        }
    }
    if (!isnan(worst))
        text_addf(out, "%s%s%s", figures[warning].before, label_percent(worst).text,
                  figures[warning].after);
}

static void add_doubts(Document *document, const View *view, const Group *group)
{
    for (Warning warning = 0; warning < WARNING_ASSERTIONS; warning++) {
        Text places = {0};
        for (size_t build = 0; build < view->analysis->builds->count; build++)
            add_places(&places, view, group, build, warning);
        if (places.length > 0) {
            Text sentence = {0};
            text_add(&sentence, warning_clause(warning));
            add_figure(&sentence, view, group, warning);
            text_addf(&sentence, " (%s).", text_string(&places));
            document_add_owned(document, BLOCK_WARNING, text_take(&sentence));
        }
        text_free(&places);
    }
}

static void add_scaling(Document *document, const Analysis *analysis, const Group *group, Axis axis)
{
    const size_t before = document->count;
    for (size_t build = 0; build < analysis->builds->count; build++) {
        if (axis == AXIS_CLIENTS)
            document_add_owned(document, BLOCK_ITEM, scaling_with_clients(analysis, group, build));
        if (axis == AXIS_PARTS && analysis_compares(analysis, axis))
            document_add_owned(document, BLOCK_PARAGRAPH,
                               scaling_with_partitions(analysis, group, build));
    }
    const Ratio *last = arm_ratio(&group->points[group->count - 1]->arms[0], axis, METRIC_TPS);
    if (axis == AXIS_CLIENTS && document->count > before && !last->paired)
        document_add(document, BLOCK_NOTE,
                     "The client counts were measured one after another, so drift of the machine "
                     "may have moved that point. --compare clients has them take turns.");
}

static void add_latency_tables(Document *document, const View *view, const Group *group)
{
    const List *builds = view->analysis->builds;
    for (size_t build = 0; build < builds->count; build++) {
        document_add_owned(document, BLOCK_PARAGRAPH,
                           str_format("%s, with latencies in ms:", builds->items[build]));
        Table table = shape_latency_table(view, group, build);
        document_add_table(document, &table);
    }
}

/* Two shapes have too many columns for a mail, so their ratios get a table of their own. */
static void add_tables(Document *document, const View *view, const Group *group)
{
    List notes = {0};
    Table table = {0};
    if (view->shape == SHAPE_LATENCY)
        add_latency_tables(document, view, group);
    if (view->shape == SHAPE_DEADLOCKS || (view->shape == SHAPE_LATENCY && view->deadlocks)) {
        table = shape_counts_table(view, group);
        document_add_table(document, &table);
    }
    if (view->shape != SHAPE_LATENCY && view->shape != SHAPE_DEADLOCKS) {
        table = shape_tps_table(view, group, &notes);
        document_add_table(document, &table);
    } else if (view->analysis->builds->count > 1 ||
               (group->count > 1 && analysis_compares(view->analysis, view->axis))) {
        table = shape_ratios_table(view, group, &notes);
        document_add_table(document, &table);
    }
    for (size_t i = 0; i < notes.count; i++)
        document_add(document, BLOCK_NOTE, notes.items[i]);
    list_free(&notes);
    document_add_owned(document, BLOCK_NOTE, group_describe_shards(group, view->axis));
}

static void add_group(Document *document, const View *view, const Group *group)
{
    const Analysis *analysis = view->analysis;
    add_caption(document, group, view->axis);
    add_tables(document, view, group);
    document_add_owned(document, BLOCK_PARAGRAPH, findings_describe(analysis, group, view->axis));
    const CellAnalysis *focus = findings_focus(analysis, group);
    if (focus != NULL) {
        Table table = findings_profile(analysis, focus, PROFILE_ROWS);
        document_add_table(document, &table);
    }
    add_scaling(document, analysis, group, view->axis);
    add_doubts(document, view, group);
}

/* What the tables would have said, had they run along another axis. */
static void add_scaling_section(Document *document, const Analysis *analysis, Axis axis)
{
    Groups groups = groups_along(analysis, AXES_OF(axis));
    document_add_owned(document, BLOCK_HEADING, str_format("Scaling with %s", axis_name(axis)));
    for (size_t i = 0; i < groups.count; i++) {
        add_caption(document, &groups.items[i], axis);
        const size_t before = document->count;
        add_scaling(document, analysis, &groups.items[i], axis);
        if (document->count == before)
            document_add(document, BLOCK_NOTE, "Too few comparable cells to tell.");
    }
    groups_free(&groups);
}

/* The ratios along a compared axis that the tables do not run along. */
static void add_across_section(Document *document, const Analysis *analysis, Axis axis)
{
    Groups groups = groups_along(analysis, AXES_OF(axis));
    char *own_name = analysis_axis_name(analysis, axis);
    document_add_owned(
        document, BLOCK_HEADING,
        str_format("Across %s", axis < AXIS_FIRST_VARIED ? axis_name(axis) : own_name));
    free(own_name);
    for (size_t i = 0; i < groups.count; i++) {
        const Group *group = &groups.items[i];
        char *name = cell_name(group->points[0]->cell, AXES_OF(axis));
        for (size_t build = 0; group->count > 1 && build < analysis->builds->count; build++) {
            document_add_owned(document, BLOCK_CAPTION,
                               str_format("%s: %s", analysis->builds->items[build], name));
            Table table = shape_across_table(group, build, axis);
            document_add_table(document, &table);
        }
        add_scaling(document, analysis, group, axis);
        free(name);
    }
    groups_free(&groups);
}

void section_tables(Document *document, const View *view)
{
    const Analysis *analysis = view->analysis;
    Groups groups = groups_along(analysis, AXES_OF(view->axis));
    for (size_t i = 0; i < groups.count; i++)
        add_group(document, view, &groups.items[i]);
    groups_free(&groups);
    for (Axis axis = AXIS_PARTS; axis < AXIS_LIMIT; axis++) {
        if (axis == view->axis || !analysis_varies(analysis, axis))
            continue;
        if (analysis_compares(analysis, axis))
            add_across_section(document, analysis, axis);
        else if (axis == AXIS_CLIENTS)
            add_scaling_section(document, analysis, axis);
    }
}
