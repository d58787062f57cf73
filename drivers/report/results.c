/* The tables, and the sentences that follow from them. */
#include "report/sections.h"

#include "report/findings.h"
#include "report/labels.h"
#include "report/work_text.h"
#include "report/scaling.h"

#define PROFILE_ROWS 6

/* Tables with one header, joined under one caption, each under a heading of its own. */
typedef struct {
    Document *document;
    const Analysis *analysis;
    Axes spanned; /* the axes that each table runs along */
    Table table;
} JoinedTable;

static const Axes fixed_axes = AXES_OF(AXIS_FIRST_VARIED) - 1;

/* Adds the caption: `subject`, which may be "", and all that the cells have in common. */
static JoinedTable joined_table_start(Document *document, const Analysis *analysis, Axes spanned,
                                      const char *subject)
{
    char *common = cell_name(analysis->cells, spanned | analysis->varying);
    document_add_owned(
        document, BLOCK_CAPTION,
        str_format("%s%s%s", subject, subject[0] != '\0' && common[0] != '\0' ? ": " : "", common));
    return (JoinedTable){.document = document,
                         .analysis = analysis,
                         .spanned = axes_with_tied(spanned, analysis->tied)};
}

/* A name for a table's cells, by what tells them from the other tables'. May be "". */
static char *joined_table_heading(const Analysis *analysis, const Cell *cell, Axes spanned)
{
    return cell_short_name(cell, spanned | analysis->dependent | (fixed_axes & ~analysis->varying),
                           analysis->varying);
}

static void joined_table_end(JoinedTable *joined)
{
    document_add_table(joined->document, &joined->table);
}

/* `build` is a name for its heading, or NULL. */
static void joined_table_add(JoinedTable *joined, const Cell *cell, const char *build, Table table)
{
    char *name = joined_table_heading(joined->analysis, cell, joined->spanned);
    char *heading = str_format("%s%s%s", build != NULL ? build : "",
                               build != NULL && name[0] != '\0' ? ": " : "", name);
    if (table.row_count > 1 && !table_append(&joined->table, heading, &table)) {
        joined_table_end(joined);
        table_append(&joined->table, heading, &table);
    }
}

static const char *build_name(const Analysis *analysis, size_t build)
{
    return analysis->builds->count > 1 ? analysis->builds->items[build] : NULL;
}

static const char *subject_of(const View *view)
{
    return str_format("%s%s", metric_info(view->metric)->heading, label_pooling(view->metric));
}

static void add_latency_tables(Document *document, const View *view, const Groups *groups)
{
    const Analysis *analysis = view->analysis;
    JoinedTable joined =
        joined_table_start(document, analysis, AXES_OF(view->axis), "Latencies in ms");
    for (const Group *group = groups->items; group < groups->items + groups->count; group++) {
        for (size_t build = 0; build < analysis->builds->count; build++)
            joined_table_add(&joined, group->points[0]->cell, build_name(analysis, build),
                             shape_latency_table(view, group, build));
    }
    joined_table_end(&joined);
}

/* Two shapes have too many columns for a mail, so their ratios get a table of their own. */
static void add_tables(Document *document, const View *view)
{
    const Analysis *analysis = view->analysis;
    bool schemes = false;
    Groups groups = shape_groups(view, &schemes);
    const Group *end = groups.items + groups.count;
    const bool halved = view->shape == SHAPE_LATENCY || view->shape == SHAPE_DEADLOCKS;
    const bool counted = halved && (view->deadlocks || view->metric != METRIC_TPS);
    const bool compared = analysis->builds->count > 1 || analysis_compares(analysis, view->axis);
    if (view->shape == SHAPE_LATENCY && view->metric == analysis->metric)
        add_latency_tables(document, view, &groups);
    List notes = {0};
    JoinedTable joined = {.document = document};
    if (!halved || counted || compared)
        joined = joined_table_start(document, analysis,
                                    AXES_OF(view->axis) | (schemes ? AXES_OF(AXIS_SCHEME) : 0),
                                    subject_of(view));
    for (const Group *group = groups.items; counted && group < end; group++)
        joined_table_add(&joined, group->points[0]->cell, NULL, shape_counts_table(view, group));
    for (const Group *group = groups.items; (!halved || compared) && group < end; group++) {
        joined_table_add(&joined, group->points[0]->cell, NULL,
                         (halved ? shape_ratios_table : shape_tps_table)(view, group, &notes));
        list_add_owned(&notes, group_describe_shards(group, view->axis));
    }
    joined_table_end(&joined);
    List said = {0};
    for (size_t i = 0; i < notes.count; i++) {
        if (list_add_once(&said, notes.items[i]))
            document_add_owned(document, BLOCK_NOTE, str_copy(notes.items[i]));
    }
    if (view->metric == analysis->metric)
        work_text_add_given_up(document, analysis, BLOCK_NOTE);
}

/* Schemes may all stand for one plain table. */
static bool has_two_arms(const Group *group)
{
    return group->points[0]->arms->figures.result !=
           group->points[group->count - 1]->arms->figures.result;
}

/* The ratios along a compared axis, where the tables run along another or set builds side by side.
 */
static void add_across(Document *document, const View *view)
{
    const Analysis *analysis = view->analysis;
    Groups groups = groups_along(analysis, AXES_OF(view->axis));
    char *own_name = analysis_axis_name(analysis, view->axis);
    char *subject =
        str_format("Across %s", view->axis < AXIS_SETTINGS ? axis_name(view->axis) : own_name);
    JoinedTable joined = joined_table_start(document, analysis, AXES_OF(view->axis), subject);
    for (const Group *group = groups.items; group < groups.items + groups.count; group++) {
        for (size_t build = 0; has_two_arms(group) && build < analysis->builds->count; build++)
            joined_table_add(&joined, group->points[0]->cell, build_name(analysis, build),
                             shape_across_table(view, group, build));
    }
    joined_table_end(&joined);
}

static void add_scaling(Document *document, const Analysis *analysis, Axis axis)
{
    Groups groups = groups_along(analysis, AXES_OF(axis));
    size_t said = 0;
    for (size_t i = 0; i < groups.count * analysis->builds->count; i++) {
        const Group *group = &groups.items[i / analysis->builds->count];
        const size_t build = i % analysis->builds->count;
        char *sentence = (axis == AXIS_CLIENTS ? scaling_with_clients
                                               : scaling_with_partitions)(analysis, group, build);
        char *name = joined_table_heading(analysis, group->points[0]->cell, AXES_OF(axis));
        if (sentence[0] != '\0' && said++ == 0)
            document_add_owned(document, BLOCK_CAPTION, scaling_caption(group, axis));
        if (sentence[0] != '\0')
            document_add_owned(document, BLOCK_ITEM,
                               str_format("%s%s%s", name, name[0] != '\0' ? ": " : "", sentence));
    }
    if (said > 0 && axis == AXIS_CLIENTS &&
        !(analysis_compares(analysis, axis) && analysis->records[0]->version > 1))
        document_add(document, BLOCK_ITEM,
                     "The client counts were measured one after another, so drift of the machine "
                     "may have moved that point. --compare clients has them take turns.");
}

/* What each way of partitioning the user's table wins and loses. */
static void add_designs(Document *document, const View *view)
{
    const Analysis *analysis = view->analysis;
    const Axes spanned = AXES_OF(AXIS_PARTS) | AXES_OF(AXIS_SCHEME) | AXES_OF(AXIS_WORKLOAD);
    Groups groups = groups_along(analysis, spanned);
    char *subject = str_format("Each design's %s over the first's", metric_phrase(view->metric));
    JoinedTable joined = joined_table_start(document, analysis, spanned, subject);
    for (const Group *group = groups.items; group < groups.items + groups.count; group++) {
        for (size_t build = 0; build < analysis->builds->count; build++)
            joined_table_add(&joined, group->points[0]->cell, build_name(analysis, build),
                             shape_designs_table(view, group, build));
    }
    joined_table_end(&joined);
    work_text_add_given_up(document, analysis, BLOCK_NOTE);
}

void section_tables(Document *document, const View *view)
{
    const Analysis *analysis = view->analysis;
    if (analysis->point_count == 0)
        return;
    View own = *view;
    for (size_t i = 1; own.metric != METRIC_NONE;
         own.metric = analysis_shown_metric(analysis, i++)) {
        add_tables(document, &own);
        for (Axis axis = AXIS_PARTS; axis < AXIS_LIMIT; axis++) {
            View across = own;
            across.axis = axis;
            if ((axis != view->axis || analysis->builds->count > 1) &&
                analysis_varies(analysis, axis) && analysis_compares(analysis, axis))
                add_across(document, &across);
        }
    }
    section_design_costs(document, analysis);
    section_load(document, analysis);
    if (analysis_shows(analysis, METRIC_TPS) && analysis_compares(analysis, AXIS_PARTS) &&
        !analysis->tied)
        add_scaling(document, analysis, AXIS_PARTS);
    if (analysis_shows(analysis, METRIC_TPS) && analysis_varies(analysis, AXIS_CLIENTS))
        add_scaling(document, analysis, AXIS_CLIENTS);
    /* With nothing to set it against, a profile that was asked for stands by itself. */
    Table profile =
        analysis->ratio_count == 0
            ? findings_profile(analysis, &analysis->points[analysis->point_count - 1], PROFILE_ROWS)
            : (Table){0};
    document_add_table(document, &profile);
    char *hidden = findings_that_stand_out(analysis);
    document_add_owned(document, BLOCK_PARAGRAPH, hidden);
    if (hidden[0] != '\0')
        document_set_brief(document,
                           "A new connection costs far more than a warm one: see report.html.");
    /* Its rows need every workload to have every design. */
    if (*analysis_fact(analysis, FACT_PARTITION_BY) != '\0' &&
        (!analysis->tied || analysis_varies(analysis, AXIS_WORKLOAD)) &&
        analysis_compares(analysis, AXIS_PARTS) &&
        analysis->missing.count + analysis->elsewhere == 0)
        add_designs(document, view);
}
