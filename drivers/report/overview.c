#include "report/overview.h"

#include <math.h>

#include "analysis/analysis_read.h"
#include "base/file.h"
#include "base/mem.h"
#include "report/labels.h"
#include "report/published.h"
#include "report/text_width.h"

enum { COLUMN_NAME, COLUMN_RATIO, COLUMN_INTERVAL, COLUMN_VERDICT, COLUMN_PUBLISHED, COLUMNS };

typedef struct {
    const char *whole; /* a line that is not cut into columns, or NULL */
    const char *columns[COLUMNS];
} Line;

typedef struct {
    Line *lines;
    size_t count;
    size_t verdicts[VERDICT_SLOWER + 1];
    size_t unmeasured;
    List credits;
} Overview;

static void add_row(Overview *overview, const char *name, const char *verdict)
{
    *MEM_PUSH(overview->lines, overview->count) = (Line){.columns = {name, "", "", verdict, ""}};
}

static void add_line(Overview *overview, const char *text)
{
    MEM_PUSH(overview->lines, overview->count)->whole = text;
}

static char *figure(double value)
{
    if (value < 0.1)
        return str_format("%.2g", value);
    return str_format("%.*f", value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2, value);
}

/* By what varies within its run, and by its partitions unless the clients vary. */
static List arm_name(const Analysis *analysis, const Cell *cell, size_t build)
{
    const char *parts = cell->parts == 0
                            ? "plain table"
                            : str_format("%d partition%s", cell->parts, plural(cell->parts));
    const struct {
        bool shown;
        const char *text;
    } words[] = {
        {analysis_varies(analysis, AXIS_WORKLOAD), cell->workload},
        {analysis_varies(analysis, AXIS_SCHEME), cell->scheme},
        {analysis_varies(analysis, AXIS_PARTS) || !analysis_varies(analysis, AXIS_CLIENTS), parts},
        {analysis_varies(analysis, AXIS_CLIENTS),
         str_format("%d client%s", cell->clients, plural(cell->clients))},
        {analysis_varies(analysis, AXIS_PROTOCOL), cell->protocol},
        {analysis_varies(analysis, AXIS_STORAGE), cell->storage},
        {cell->settings[0] != '\0', cell->settings},
        {analysis->builds->count > 2, analysis->builds->items[build]},
    };
    List name = {0};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (words[i].shown)
            list_add(&name, words[i].text);
    }
    return name;
}

/* "2.50 [1], 3.00 [2]" */
static char *published_ratios(Overview *overview, const Published *published, const Cell *cell)
{
    List ratios = {0};
    for (size_t series = 0; series < published_series_count(published); series++) {
        const double ratio = published_ratio(published, series, cell);
        if (isnan(ratio))
            continue;
        const char *credit = published_credit(published, series);
        list_add_once(&overview->credits, credit);
        size_t mark = 0;
        while (!str_equal(overview->credits.items[mark], credit))
            mark++;
        list_add(&ratios, str_format("%s [%zu]", figure(ratio), mark + 1));
    }
    return list_join(&ratios, ", ");
}

/* A count gets a line of its own, because the last column holds only what others measured. */
static void add_deadlocks(Overview *overview, const ArmAnalysis *arm, const ArmAnalysis *baseline)
{
    const char *line = str_format("    deadlocks: %.0f", arm->figures.of[FIGURE_DEADLOCKS]);
    if (baseline != NULL)
        line = str_format("%s, against %.0f", line, baseline->figures.of[FIGURE_DEADLOCKS]);
    add_line(overview, line);
}

static void add_ratio(Overview *overview, const Analysis *analysis, const Published *published,
                      const Ratio *ratio)
{
    List name = arm_name(analysis, ratio->point->cell, ratio->build);
    if (ratio->axis != AXIS_BUILD)
        list_add(&name, str_format("against %s %s", analysis_axis_name(analysis, ratio->axis),
                                   ratio_baseline_value(analysis, ratio)));
    const char *verdict = verdict_name(ratio->verdict);
    overview->verdicts[ratio->verdict]++;
    add_row(overview, list_join(&name, ", "),
            ratio->withheld != NULL ? str_format("%s (%s)", verdict, ratio->withheld) : verdict);
    const char **columns = overview->lines[overview->count - 1].columns;
    columns[COLUMN_RATIO] = figure(ratio->estimate.value);
    if (!isnan(ratio->interval.high))
        columns[COLUMN_INTERVAL] =
            str_format("%s to %s", figure(ratio->interval.low), figure(ratio->interval.high));
    if (ratio->axis == AXIS_BUILD && ratio->metric == METRIC_TPS)
        columns[COLUMN_PUBLISHED] = published_ratios(overview, published, ratio->point->cell);
}

/* A plain table that several schemes share was measured once, and counts once. */
static void add_arm(Overview *overview, const Analysis *analysis, const Published *published,
                    const CellAnalysis *point, size_t build)
{
    const ArmAnalysis *arm = &point->arms[build];
    const bool borrowed = record_find(point->record, point->cell)->borrowed;
    const bool counts_deadlocks = str_equal(analysis_fact(analysis, FACT_SHAPE), "deadlocks");
    const List name = arm_name(analysis, point->cell, build);
    const size_t before = overview->count;
    if (!arm->figures.ok && !borrowed) {
        const char *status = status_name(arm->figures.result->status);
        overview->unmeasured++;
        add_row(overview, list_join(&name, ", "),
                analysis->builds->count == 2
                    ? str_format("%s on %s", status, analysis->builds->items[build])
                    : status);
    }
    for (size_t i = 0; i < arm->ratio_count; i++) {
        const Ratio *ratio = &arm->ratios[i];
        if (ratio->metric != analysis->metric || ratio->repeated || isnan(ratio->estimate.value))
            continue;
        add_ratio(overview, analysis, published, ratio);
        if (counts_deadlocks)
            add_deadlocks(overview, arm,
                          ratio->axis == AXIS_BUILD ? ratio_baseline_arm(ratio) : NULL);
    }
    if (counts_deadlocks && !borrowed && overview->count == before &&
        analysis->builds->count == 1) {
        add_row(overview, list_join(&name, ", "), "");
        add_deadlocks(overview, arm, NULL);
    }
}

/* "tps over master's" */
static char *ratios_of(const Analysis *analysis)
{
    return str_format("%s over %s's", metric_name(analysis->metric),
                      analysis->builds->count > 1 ? analysis->builds->items[0] : "the baseline");
}

/* `usual` is what the first run's ratios are. */
static bool add_run(Overview *overview, const Analysis *analysis, const char *usual, Error *err)
{
    const Published *published = published_read(analysis, err);
    if (published == NULL)
        return false;
    List steps = {0};
    list_add_split(&steps, path_absolute(analysis->records[0]->folder), "/");
    const char *heading =
        str_trimmed(str_format("%s: %s", steps.count > 0 ? steps.items[steps.count - 1] : "/",
                               str_replaced(analysis_fact(analysis, FACT_TITLE), "\n", " ")));
    add_line(overview, str_equal(usual, ratios_of(analysis))
                           ? heading
                           : str_format("%s (%s)", heading, ratios_of(analysis)));
    const size_t before = overview->count;
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 0; build < analysis->builds->count; build++)
            add_arm(overview, analysis, published, &analysis->points[i], build);
    }
    for (size_t i = 0; i < analysis->missing.count; i++)
        add_row(overview, analysis->missing.items[i], "unfinished");
    overview->unmeasured += analysis->missing.count;
    if (overview->count == before)
        add_row(overview, "no ratio", "");
    return true;
}

static void add_table(const Overview *overview, Text *output)
{
    size_t widths[COLUMNS] = {0};
    for (const Line *line = overview->lines; line < overview->lines + overview->count; line++) {
        for (size_t i = 0; line->whole == NULL && i < COLUMNS; i++) {
            if (text_width(line->columns[i]) > widths[i])
                widths[i] = text_width(line->columns[i]);
        }
    }
    for (const Line *line = overview->lines; line < overview->lines + overview->count; line++) {
        text_add(output, line->whole != NULL ? line->whole : "");
        for (size_t i = 0; line->whole == NULL && i < COLUMNS; i++) {
            const int room = (int)(widths[i] - text_width(line->columns[i]));
            text_addf(output, "  %*s%s%*s", i == COLUMN_RATIO ? room : 0, "", line->columns[i],
                      i == COLUMN_RATIO ? 0 : room, "");
        }
        while (output->data[output->length - 1] == ' ')
            output->length--;
        text_add_char(output, '\n');
    }
}

bool overview_add(const List *folders, Text *output, Error *err)
{
    Overview overview = {0};
    *MEM_PUSH(overview.lines, overview.count) =
        (Line){.columns = {"", "ratio", "95% interval", "verdict", ""}};
    const char *usual = "";
    for (size_t i = 0; i < folders->count; i++) {
        List one = {0};
        list_add(&one, folders->items[i]);
        const Analysis *analysis = analysis_read(&one, NAN, NULL, err);
        if (analysis == NULL)
            return false;
        usual = i == 0 ? ratios_of(analysis) : usual;
        if (!add_run(&overview, analysis, usual, err))
            return false;
    }
    const size_t *verdicts = overview.verdicts;
    text_addf(output,
              "Summary: %zu faster, %zu slower, %zu the same, %zu undecided, %zu not measured.\n"
              "Each ratio is %s.\n\n",
              verdicts[VERDICT_FASTER], verdicts[VERDICT_SLOWER], verdicts[VERDICT_SAME],
              verdicts[VERDICT_UNDECIDED], overview.unmeasured, usual);
    if (overview.credits.count > 0)
        overview.lines[0].columns[COLUMN_PUBLISHED] = "published";
    add_table(&overview, output);
    if (overview.credits.count > 0)
        text_add(output, "\nPublished ratios are patched over master, on other hardware and other "
                         "commits:\n");
    for (size_t i = 0; i < overview.credits.count; i++)
        text_addf(output, "  [%zu] %s\n", i + 1, overview.credits.items[i]);
    return true;
}
