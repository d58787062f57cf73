/* What only the page has room for. */
#include "report/sections.h"

#include <math.h>

#include "base/mem.h"
#include "report/findings.h"
#include "report/labels.h"
#include "analysis/wait_events.h"

#define PROFILE_ROWS 15
#define WAITS_SHOWN 3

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
        {"p99.9 latency", FIGURE_P999_MS, label_ms},
        {"maximum latency", FIGURE_MAX_MS, label_ms},
        {"a connection's first transaction", FIGURE_FIRST_MS, label_ms},
        {"most locks on a new connection", FIGURE_PEAK_LOCKS, label_count},
        {"relation locks in a transaction", FIGURE_LOCKS, label_count},
        {"fast-path locks among them", FIGURE_FAST_PATH_LOCKS, label_count},
        {"partitions left after pruning", FIGURE_PARTITIONS_SCANNED, label_count},
        {"planning", FIGURE_PLANNING_MS, label_ms},
        {"execution", FIGURE_EXECUTION_MS, label_ms},
        {"server CPU for a transaction", FIGURE_SERVER_CPU_US, label_us},
        {"instructions for a transaction", FIGURE_INSTRUCTIONS, label_count},
        {"driver CPU for a transaction", FIGURE_DRIVER_CPU_US, label_us},
        {"WAL for a transaction", FIGURE_WAL_BYTES, label_bytes},
        {"blocks read for a transaction", FIGURE_BLOCKS_READ, label_amount},
        {"size of the tables and indexes", FIGURE_DATA_BYTES, label_bytes},
        {"round trip over the network", FIGURE_ROUND_TRIP_MS, label_ms},
        {"partitions that the warm-up reached", FIGURE_WARMED, label_percent},
        {"memory of a backend", FIGURE_BACKEND_BYTES, label_bytes},
        {"peak memory of a backend", FIGURE_PEAK_BACKEND_BYTES, label_bytes},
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
            figures_leaders(&point->arms[build].figures, KIND_WAIT, waits, WAITS_SHOWN);
        for (size_t i = 0; i < count; i++) {
            size_t known = 0;
            while (known < events.count &&
                   !wait_events_are_one(events.items[known], waits[i]->item))
                known++;
            if (known == events.count)
                list_add(&events, waits[i]->item);
        }
    }
    for (size_t i = 0; i < events.count; i++) {
        table_row(table, "samples in %s", events.items[i]);
        for (size_t build = 0; build < analysis->builds->count; build++) {
            const Figures *figures = &point->arms[build].figures;
            table_add(table, TONE_PLAIN,
                      label_percent(wait_event_share(figures, events.items[i])).text);
        }
    }
}

static void add_saved(Document *document, const Analysis *analysis, const CellAnalysis *point,
                      size_t build)
{
    const char *name = label_build(analysis, build);
    const Facts *evidence = &point->arms[build].figures.result->evidence;
    for (size_t i = 0; i < evidence->count; i++) {
        const Fact *fact = &evidence->items[i];
        if (str_equal(fact->name, FACT_STACKS))
            document_add_owned(document, BLOCK_NOTE,
                               str_format("Folded stacks of %s: %s", name, fact->value));
        if (!str_equal(fact->kind, KIND_PLAN) || !str_equal(fact->name, FACT_TEXT))
            continue;
        const char *kind = facts_get(evidence, KIND_PLAN, fact->item, FACT_KIND);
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
        table_add(&table, TONE_PLAIN, label_build(analysis, build));
    table_row(&table, "tps");
    for (size_t build = 0; build < analysis->builds->count; build++) {
        const ArmAnalysis *arm = &point->arms[build];
        table_add(&table, arm->figures.ok ? TONE_PLAIN : TONE_BAD,
                  label_or_status(arm, METRIC_TPS).text);
    }
    add_figures(&table, analysis, point);
    add_waits(&table, analysis, point);
    document_add_table(document, &table);
    bool changed = analysis->ratio_count == 0;
    for (size_t build = 0; build < analysis->builds->count; build++) {
        const ArmAnalysis *arm = &point->arms[build];
        for (size_t i = 0; i < arm->ratio_count; i++)
            changed = changed || ratio_is_a_change(&arm->ratios[i]);
    }
    table = changed ? findings_profile(analysis, point, PROFILE_ROWS) : (Table){0};
    document_add_table(document, &table);
    for (size_t build = 0; build < analysis->builds->count; build++)
        add_saved(document, analysis, point, build);
}

void section_evidence(Document *document, const Analysis *analysis)
{
    if (analysis->point_count > 0)
        document_add(document, BLOCK_HEADING, "Evidence and plans");
    for (size_t i = 0; i < analysis->point_count; i++) {
        if (cell_is_screened(analysis->points[i].cell))
            continue;
        document_add_owned(document, BLOCK_FOLD, cell_name(analysis->points[i].cell, 0));
        add_point(document, analysis, &analysis->points[i]);
        document_add(document, BLOCK_FOLD_END, "");
    }
}

void section_repeat(Document *document, const Analysis *analysis)
{
    document_add(document, BLOCK_HEADING, "To repeat this run");
    for (size_t i = 0; i < analysis->record_count; i++) {
        const char *command =
            facts_get(&analysis->records[i]->manifest, KIND_RUN, "", FACT_COMMAND);
        if (command != NULL)
            document_add(document, BLOCK_CODE, command);
    }
    const char *seed = analysis_fact(analysis, FACT_SEED);
    document_add_owned(document, BLOCK_PARAGRAPH,
                       str_format("%s%s%sThe run's repeat/ folder has the SQL and the pgbench "
                                  "commands that repeat it without partbench.",
                                  seed[0] != '\0' ? "The seed was " : "", seed,
                                  seed[0] != '\0' ? ". " : ""));
}
