/* What only the page has room for. */
#include "report/sections.h"

#include <math.h>

#include "base/mem.h"
#include "report/findings.h"
#include "report/labels.h"

#define MOST_CHANGES 12
#define PROFILE_ROWS 15
#define WAITS_SHOWN 3

typedef struct {
    const CellAnalysis *point;
    size_t build;
} Change;

/* Regressions first, since they are what a reviewer looks for; then the larger change. */
static int compare_changes(const void *a, const void *b)
{
    const ArmAnalysis *left = &((const Change *)a)->point->arms[((const Change *)a)->build];
    const ArmAnalysis *right = &((const Change *)b)->point->arms[((const Change *)b)->build];
    if (left->ratio.verdict != right->ratio.verdict)
        return left->ratio.verdict == VERDICT_SLOWER ? -1 : 1;
    const double gap =
        fabs(log(right->ratio.estimate.value)) - fabs(log(left->ratio.estimate.value));
    if (gap != 0)
        return gap < 0 ? -1 : 1;
    const Change *first = a;
    const Change *second = b;
    if (first->point != second->point)
        return first->point < second->point ? -1 : 1;
    return (first->build > second->build) - (first->build < second->build);
}

void section_largest_changes(Document *document, const Analysis *analysis)
{
    static const char *const headings[] = {"build", "ratio", "95% interval", "verdict"};
    Change *changes =
        mem_alloc(analysis->point_count * analysis->builds->count + 1, sizeof *changes);
    size_t count = 0;
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 1; build < analysis->builds->count; build++) {
            const Verdict verdict = analysis->points[i].arms[build].ratio.verdict;
            if (verdict == VERDICT_FASTER || verdict == VERDICT_SLOWER)
                changes[count++] = (Change){&analysis->points[i], build};
        }
    }
    qsort(changes, count, sizeof *changes, compare_changes);
    Table table = {0};
    table_row(&table, "cell");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add(&table, TONE_PLAIN, headings[i]);
    for (size_t i = 0; i < count && i < MOST_CHANGES; i++) {
        const Ratio *ratio = &changes[i].point->arms[changes[i].build].ratio;
        char *cell = cell_short_name(analysis, changes[i].point->cell, 0);
        table_row(&table, "%s", cell);
        free(cell);
        table_add(&table, TONE_PLAIN, analysis->builds->items[changes[i].build]);
        table_add(&table, verdict_tone(ratio->verdict), label_ratio(ratio->estimate.value).text);
        table_add(&table, TONE_MUTED, label_interval(ratio).text);
        table_add(&table, verdict_tone(ratio->verdict), verdict_name(ratio->verdict));
    }
    document_add_table(document, &table);
    if (count > MOST_CHANGES)
        document_add_owned(document, BLOCK_NOTE,
                           str_format("The tables below have %zu more.", count - MOST_CHANGES));
    free(changes);
}

static Label label_us(double us)
{
    return label_ms(us / 1000);
}

static void add_figures(Table *table, const Analysis *analysis, const CellAnalysis *point)
{
    static const struct {
        const char *name;
        Figure figure;
        Label (*label)(double);
    } rows[] = {
        {"transactions", FIGURE_TRANSACTIONS, label_count},
        {"rounds", FIGURE_ROUNDS, label_count},
        {"mean latency", FIGURE_MEAN_MS, label_ms},
        {"p50 latency", FIGURE_P50_MS, label_ms},
        {"p95 latency", FIGURE_P95_MS, label_ms},
        {"p99 latency", FIGURE_P99_MS, label_ms},
        {"relation locks in a transaction", FIGURE_LOCKS, label_count},
        {"fast-path locks among them", FIGURE_FAST_PATH_LOCKS, label_count},
        {"partitions left after pruning", FIGURE_PARTITIONS_SCANNED, label_count},
        {"planning", FIGURE_PLANNING_MS, label_ms},
        {"execution", FIGURE_EXECUTION_MS, label_ms},
        {"server CPU for a transaction", FIGURE_SERVER_CPU_US, label_us},
        {"driver CPU for a transaction", FIGURE_DRIVER_CPU_US, label_us},
        {"WAL for a transaction", FIGURE_WAL_BYTES, label_bytes},
        {"memory of a backend", FIGURE_BACKEND_BYTES, label_bytes},
        {"host's cores in use", FIGURE_HOST_BUSY, label_percent},
        {"busiest driver thread", FIGURE_DRIVER_BUSIEST, label_percent},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        bool known = false;
        for (size_t build = 0; build < analysis->builds->count; build++)
            known = known || !isnan(point->arms[build].figures.of[rows[i].figure]);
        if (known)
            table_row(table, "%s", rows[i].name);
        for (size_t build = 0; known && build < analysis->builds->count; build++)
            table_add(table, TONE_PLAIN,
                      rows[i].label(point->arms[build].figures.of[rows[i].figure]).text);
    }
}

static void add_waits(Table *table, const Analysis *analysis, const CellAnalysis *point)
{
    List events = {0};
    for (size_t build = 0; build < analysis->builds->count; build++) {
        const Fact *waits[WAITS_SHOWN];
        const size_t count =
            figures_leaders(&point->arms[build].figures, "wait", waits, WAITS_SHOWN);
        for (size_t i = 0; i < count; i++) {
            if (!list_has(&events, waits[i]->item))
                list_add(&events, waits[i]->item);
        }
    }
    for (size_t i = 0; i < events.count; i++) {
        table_row(table, "samples in %s", events.items[i]);
        for (size_t build = 0; build < analysis->builds->count; build++) {
            const Figures *figures = &point->arms[build].figures;
            const double share =
                facts_number(&figures->result->evidence, "wait", events.items[i], "share");
            table_add(table, TONE_PLAIN, label_percent(figures->ok ? share : NAN).text);
        }
    }
    list_free(&events);
}

static void add_saved(Document *document, const Analysis *analysis, const CellAnalysis *point,
                      size_t build)
{
    const char *name = analysis->builds->items[build];
    const Facts *evidence = &point->arms[build].figures.result->evidence;
    for (size_t i = 0; i < evidence->count; i++) {
        const Fact *fact = &evidence->items[i];
        if (str_equal(fact->kind, "profile") && str_equal(fact->name, "stacks"))
            document_add_owned(document, BLOCK_NOTE,
                               str_format("Folded stacks of %s: %s", name, fact->value));
        if (!str_equal(fact->kind, "plan") || !str_equal(fact->name, "text"))
            continue;
        const char *kind = facts_get(evidence, "plan", fact->item, "kind");
        const char *sql =
            facts_get(analysis->manifest, "statement", point->cell->workload, fact->item);
        document_add_owned(document, BLOCK_FOLD,
                           str_format("%s: %s plan of statement %s", name,
                                      kind != NULL ? kind : "the", fact->item));
        if (sql != NULL)
            document_add(document, BLOCK_CODE, sql);
        document_add(document, BLOCK_CODE, fact->value);
        document_add(document, BLOCK_FOLD_END, "");
    }
}

static void add_point(Document *document, const Analysis *analysis, const CellAnalysis *point)
{
    Table table = {0};
    table_row(&table, "%s", "");
    for (size_t build = 0; build < analysis->builds->count; build++)
        table_add(&table, TONE_PLAIN, analysis->builds->items[build]);
    table_row(&table, "tps");
    for (size_t build = 0; build < analysis->builds->count; build++) {
        const ArmAnalysis *arm = &point->arms[build];
        table_add(&table, arm->figures.ok ? TONE_PLAIN : TONE_BAD,
                  label_or_status(arm, FIGURE_TPS).text);
    }
    add_figures(&table, analysis, point);
    add_waits(&table, analysis, point);
    document_add_table(document, &table);
    table = findings_profile(analysis, point, PROFILE_ROWS);
    document_add_table(document, &table);
    for (size_t build = 0; build < analysis->builds->count; build++)
        add_saved(document, analysis, point, build);
}

void section_evidence(Document *document, const Analysis *analysis)
{
    if (analysis->point_count > 0)
        document_add(document, BLOCK_HEADING, "Evidence and plans");
    for (size_t i = 0; i < analysis->point_count; i++) {
        document_add_owned(document, BLOCK_FOLD, cell_name(analysis->points[i].cell, 0));
        add_point(document, analysis, &analysis->points[i]);
        document_add(document, BLOCK_FOLD_END, "");
    }
}

void section_repeat(Document *document, const Analysis *analysis)
{
    document_add(document, BLOCK_HEADING, "To repeat this run");
    for (size_t i = 0; i < analysis->record_count; i++) {
        const char *command = facts_get(&analysis->records[i]->manifest, "run", "", "command");
        if (command != NULL)
            document_add(document, BLOCK_CODE, command);
    }
    const char *seed = analysis_fact(analysis, "seed");
    document_add_owned(document, BLOCK_PARAGRAPH,
                       str_format("%s%s%sThe run's repeat/ folder has the SQL and the pgbench "
                                  "commands that repeat it without partbench.",
                                  seed[0] != '\0' ? "The seed was " : "", seed,
                                  seed[0] != '\0' ? ". " : ""));
}
