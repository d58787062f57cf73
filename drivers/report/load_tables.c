/* Each script under its rate, and each action with what it did to the load. */
#include "report/sections.h"

#include <math.h>

#include "analysis/action_figures.h"
#include "base/mem.h"
#include "report/labels.h"
#include "report/work_text.h"
#include "report/text_width.h"
#include "store/manifest_read.h"
#include "plan/action.h"

#define LONGEST_STATEMENT 60
#define MOST_WAITS 6

typedef struct {
    const CellAnalysis *point;
    size_t build;
    bool gave_up;           /* its action did, which ranks it last */
    double figure;          /* that it is ranked by, where less is better */
    const char *wrong_rows; /* what keeps it out of the ranking, or NULL */
} RankedArm;

static Table start_table(const char *headings)
{
    Table table = {0};
    List names = {0};
    list_add_split(&names, headings, ",");
    table_row(&table, "%s", names.items[0]);
    for (size_t i = 1; i < names.count; i++)
        table_add(&table, TONE_PLAIN, names.items[i]);
    return table;
}

static void add_script_row(Table *table, const char *name, const char *rate,
                           const Histogram *latencies, double max_ms, double seconds)
{
    static const double shares[] = {0.5, 0.99, 0.999};
    table_row(table, "%s", name);
    table_add(table, TONE_PLAIN, rate != NULL && rate[0] != '\0' ? rate : "-");
    table_add(table, TONE_PLAIN, label_figure((double)latencies->count / seconds).text);
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        const double ms = histogram_percentile_ms(latencies, shares[i]);
        table_add(table, TONE_PLAIN, label_ms(ms > max_ms ? max_ms : ms).text);
    }
    table_add(table, TONE_PLAIN, label_ms(latencies->count > 0 ? max_ms : NAN).text);
}

static Table script_table(const Analysis *analysis, const CellAnalysis *point, size_t build)
{
    const Figures *figures = &point->arms[build].figures;
    const char *workload = point->cell->workload;
    const char *name = analysis->builds->items[build];
    const double seconds = figures->of[FIGURE_SECONDS];
    Table table = start_table("script,rate,tps,p50,p99,p99.9,max");
    const bool mixed =
        manifest_workload_fact(analysis->manifest, KIND_SCRIPT, workload, name, 1) != NULL;
    const char *script = NULL;
    for (size_t i = 0; mixed && (script = manifest_workload_fact(analysis->manifest, KIND_SCRIPT,
                                                                 workload, name, i)) != NULL;
         i++) {
        Histogram latencies = {0};
        action_add_script_latencies(figures, i, &latencies);
        if (latencies.count > 0)
            add_script_row(&table, script,
                           manifest_workload_fact(analysis->manifest, KIND_RATE, workload, name, i),
                           &latencies, (double)histogram_max(&latencies) / 1e6, seconds);
    }
    if (table.row_count == 1 || *analysis_fact(analysis, FACT_RATE) != '\0')
        add_script_row(&table, mixed ? "all" : workload,
                       number_real(manifest_planned_rate(analysis->manifest, workload, name)).text,
                       &figures->latencies->transaction, figures->of[FIGURE_MAX_MS], seconds);
    return table;
}

static void add_scripts(Document *document, const Analysis *analysis, const RankedArm *arms,
                        size_t count)
{
    Table table = {0};
    for (const RankedArm *arm = arms; arm < arms + count; arm++) {
        if (manifest_planned_rate(analysis->manifest, arm->point->cell->workload,
                                  analysis->builds->items[arm->build]) == 0 ||
            arm->point->arms[arm->build].figures.latencies == NULL)
            continue;
        char *name = arm_describe(analysis, arm->point, arm->build);
        Table own = script_table(analysis, arm->point, arm->build);
        table_append(&table, count > 1 ? name : "", &own);
    }
    if (table.row_count > 1)
        document_add(document, BLOCK_CAPTION,
                     "Each script over all rounds, with latency from its scheduled start");
    document_add_table(document, &table);
}

/* Those that an option of pgbench's counts. */
static void add_counts(Document *document, const Analysis *analysis, const RankedArm *arms,
                       size_t count)
{
    static const Figure columns[] = {FIGURE_TRANSACTIONS, FIGURE_RETRIES, FIGURE_ERRORS,
                                     FIGURE_LATE,         FIGURE_SKIPPED, FIGURE_UNSTARTED};
    Table table = start_table("arm,done,retries,errors,late,skipped,unstarted");
    for (const RankedArm *arm = arms; arm < arms + count; arm++) {
        const double *of = arm->point->arms[arm->build].figures.of;
        double others = 0;
        for (size_t i = 1; i < COUNT_OF(columns); i++)
            others += of[columns[i]];
        if (!(others > 0))
            continue;
        char *name = arm_describe(analysis, arm->point, arm->build);
        table_row(&table, "%s", name);
        for (size_t i = 0; i < COUNT_OF(columns); i++)
            table_add(&table, TONE_PLAIN, label_count(of[columns[i]]).text);
    }
    document_add_table(document, &table);
}

/* The name for an arm. Where only the action differs, that is its name. */
static char *action_name(const Analysis *analysis, const RankedArm *arm)
{
    const char *file =
        facts_get(analysis->manifest, KIND_BUILD, analysis->builds->items[0], FACT_ACTION);
    if (file != NULL && analysis->point_count * analysis->builds->count == 1)
        return str_copy(file);
    char *name = arm_describe(analysis, arm->point, arm->build);
    return str_replaced(name, ":" ACTION_VARIABLE "=", "");
}

static double deadlocks_of(const Figures *figures)
{
    return action_figures_of(figures).deadlocks + figures->of[FIGURE_DEADLOCKS];
}

static void add_actions(Document *document, const Analysis *analysis, const RankedArm *arms,
                        size_t count)
{
    double deadlocks = 0;
    for (const RankedArm *arm = arms; arm < arms + count; arm++)
        deadlocks += deadlocks_of(&arm->point->arms[arm->build].figures);
    Table table = start_table("action,took,stall,delayed,before,during,after");
    if (deadlocks > 0)
        table_add(&table, TONE_PLAIN, "deadlocks");
    for (const RankedArm *arm = arms; arm < arms + count; arm++) {
        const Figures *figures = &arm->point->arms[arm->build].figures;
        const ActionFigures action = action_figures_of(figures);
        if (action.runs == 0)
            continue;
        char *name = action_name(analysis, arm);
        if (arm->wrong_rows != NULL)
            table_row(&table, "%s (not ranked)", name);
        else if (arm->gave_up)
            table_row(&table, "%s (gave up %s time%s)", name, label_count(action.gave_up).text,
                      plural(action.gave_up));
        else
            table_row(&table, "%s", name);
        const Label entries[] = {label_ms(action.mean_ms),
                                 action.stall_ms > 0 ? label_ms(action.stall_ms) : (Label){"none"},
                                 label_count(action.delayed),
                                 label_ms(action.before_ms),
                                 label_ms(action.during_ms),
                                 label_ms(action.after_ms),
                                 label_count(deadlocks_of(figures))};
        for (size_t i = 0; i + 1 < table.column_count; i++)
            table_add(&table, TONE_PLAIN, entries[i].text);
    }
    const bool any = table.row_count > 1;
    if (any)
        document_add_owned(document, BLOCK_CAPTION,
                           table.row_count > 2 && arms[0].wrong_rows == NULL
                               ? str_format("The actions, ranked by %s, with the best first",
                                            metric_phrase(analysis->metric))
                               : str_format("The action%s", plural((double)table.row_count - 1)));
    document_add_table(document, &table);
    for (const RankedArm *arm = arms; arm < arms + count; arm++) {
        if (arm->wrong_rows != NULL)
            document_add_owned(document, BLOCK_NOTE,
                               str_format("%s %s.", action_name(analysis, arm), arm->wrong_rows));
    }
    if (any)
        document_add_owned(
            document, BLOCK_NOTE,
            str_format(
                "\"took\" and \"delayed\" transactions are for one run of it, and \"stall\" is the "
                "longest. \"before\", \"during\" and \"after\" are p99 latency.%s",
                deadlocks > 0 ? "" : " There was no deadlock."));
}

static void add_action_bytes(Document *document, const Analysis *analysis, const RankedArm *arms,
                             size_t count)
{
    Table table = start_table("action,WAL,disk space");
    for (const RankedArm *arm = arms; arm < arms + count; arm++) {
        const ActionFigures action = action_figures_of(&arm->point->arms[arm->build].figures);
        if (isnan(action.freed_bytes))
            continue;
        table_row(&table, "%s", action_name(analysis, arm));
        table_add(&table, TONE_PLAIN,
                  isnan(action.wal_bytes) ? "-" : label_bytes(action.wal_bytes).text);
        if (action.freed_bytes == 0)
            table_add(&table, TONE_PLAIN, "frees none");
        else
            table_addf(&table, "%s %s", action.freed_bytes > 0 ? "frees" : "takes",
                       label_bytes(fabs(action.freed_bytes)).text);
    }
    if (table.row_count > 1)
        document_add(document, BLOCK_CAPTION, "One run of each action, with no load");
    document_add_table(document, &table);
}

static const char *wait_fact(const Figures *figures, const char *kind, const char *round,
                             const char *name)
{
    const char *value = facts_get(&figures->result->evidence, kind, round, name);
    return value != NULL ? value : "";
}

static char *one_line(const char *sql)
{
    List words = {0};
    list_add_split(&words, sql, " \t\n");
    char *joined = list_join(&words, " ");
    return text_shortened(joined, LONGEST_STATEMENT);
}

static void add_wait(Text *out, const Figures *figures, const char *kind, const char *waiter)
{
    const char *round = action_longest_wait(figures, kind);
    if (round == NULL)
        return;
    char *statement = one_line(wait_fact(figures, kind, round, FACT_STATEMENT));
    char *holder = one_line(wait_fact(figures, kind, round, FACT_HOLDER_STATEMENT));
    const bool queued = str_equal(wait_fact(figures, kind, round, FACT_HOLDER_WAITS), "yes");
    text_addf(out, " %s \"%s\" waited for %s on %s, %s %s, in \"%s\".", waiter, statement,
              wait_fact(figures, kind, round, FACT_MODE),
              wait_fact(figures, kind, round, FACT_OBJECT),
              queued ? "in the queue behind" : "held by",
              wait_fact(figures, kind, round, FACT_HOLDER), holder);
}

/* The worst arms come first. */
static void add_waits(Document *document, const Analysis *analysis, const RankedArm *arms,
                      size_t count)
{
    for (size_t i = count, said = 0; i-- > 0 && said < MOST_WAITS;) {
        const Figures *figures = &arms[i].point->arms[arms[i].build].figures;
        Text waits = {0};
        add_wait(&waits, figures, KIND_LOAD_WAIT, "The load's");
        add_wait(&waits, figures, KIND_ACTION_WAIT, "The action's");
        char *name = action_name(analysis, &arms[i]);
        if (waits.length > 0 && said++ == 0)
            document_add(document, BLOCK_CAPTION, "The longest waits for a lock");
        if (waits.length > 0)
            document_add_owned(document, BLOCK_ITEM,
                               str_format("%s:%s", name, text_string(&waits)));
    }
}

static int compare_ranked(const void *a, const void *b)
{
    const RankedArm *left = a;
    const RankedArm *right = b;
    if ((left->wrong_rows != NULL) != (right->wrong_rows != NULL))
        return left->wrong_rows != NULL ? 1 : -1;
    if (left->gave_up != right->gave_up)
        return left->gave_up ? 1 : -1;
    if (left->figure != right->figure)
        return left->figure < right->figure ? -1 : 1;
    if (left->point != right->point)
        return left->point < right->point ? -1 : 1;
    return (left->build > right->build) - (left->build < right->build);
}

void section_load(Document *document, const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    RankedArm *arms = mem_alloc(analysis->point_count * builds, sizeof *arms);
    size_t count = 0;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        const Figures *figures = &point->arms[i % builds].figures;
        const double figure = fmax(figures->metrics[analysis->metric].value, 0);
        if (figures->ok && !record_find(point->record, point->cell)->borrowed)
            arms[count++] = (RankedArm){
                point, i % builds, point->arms[i % builds].warnings.has[WARNING_ACTION_GAVE_UP],
                metric_is_a_cost(analysis->metric) ? figure : -figure,
                work_text_wrong_rows(&point->arms[i % builds])};
    }
    add_scripts(document, analysis, arms, count);
    add_counts(document, analysis, arms, count);
    qsort(arms, count, sizeof *arms, compare_ranked);
    add_actions(document, analysis, arms, count);
    add_action_bytes(document, analysis, arms, count);
    add_waits(document, analysis, arms, count);
}
