/* What only the page has room for. */
#include "report/sections.h"

#include <math.h>

#include "base/mem.h"
#include "report/findings.h"
#include "report/labels.h"

#define MOST_CHANGES 12
#define PROFILE_ROWS 15
#define WAITS_SHOWN 3

/* Regressions first, since they are what a reviewer looks for; then the larger change. */
static int compare_changes(const void *a, const void *b)
{
    const Ratio *left = *(const Ratio *const *)a;
    const Ratio *right = *(const Ratio *const *)b;
    if (left->verdict != right->verdict)
        return left->verdict == VERDICT_SLOWER ? -1 : 1;
    const double gap = fabs(log(right->estimate.value)) - fabs(log(left->estimate.value));
    if (gap != 0)
        return gap < 0 ? -1 : 1;
    return (left > right) - (left < right);
}

void section_largest_changes(Document *document, const Analysis *analysis)
{
    static const char *const headings[] = {"build", "against", "ratio", "95% interval", "verdict"};
    const Ratio **changes = mem_alloc(analysis->ratio_count, sizeof(const Ratio *));
    size_t count = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (ratio->gated && (ratio->verdict == VERDICT_FASTER || ratio->verdict == VERDICT_SLOWER))
            changes[count++] = ratio;
    }
    qsort(changes, count, sizeof(const Ratio *), compare_changes);
    Table table = {0};
    table_row(&table, "cell");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add(&table, TONE_PLAIN, headings[i]);
    for (size_t i = 0; i < count && i < MOST_CHANGES; i++) {
        const Ratio *ratio = changes[i];
        char *cell = cell_short_name(ratio->point->cell, 0, analysis->varying);
        char *baseline = ratio_baseline_value(analysis, ratio);
        table_row(&table, "%s", cell);
        table_add(&table, TONE_PLAIN, analysis->builds->items[ratio->build]);
        table_add(&table, TONE_PLAIN, baseline);
        table_add(&table, verdict_tone(ratio->verdict), label_ratio(ratio->estimate.value).text);
        table_add(&table, TONE_MUTED, label_interval(ratio).text);
        table_add(&table, verdict_tone(ratio->verdict), verdict_name(ratio->verdict));
        free(baseline);
        free(cell);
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
        {"partitions that the warm-up reached", FIGURE_WARMED, label_percent},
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
        const char *sql = analysis_statement(analysis, point->cell->workload, build,
                                             (size_t)number_int_or(fact->item, 1) - 1);
        document_add_owned(document, BLOCK_FOLD,
                           str_format("%s: %s plan of statement %s", name,
                                      kind != NULL ? kind : "the", fact->item));
        if (sql[0] != '\0')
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
