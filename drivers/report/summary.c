#include "report/summary.h"

#include <math.h>

#include "base/mem.h"
#include "store/csv.h"
#include "analysis/action_figures.h"

#define DIGITS 6

typedef struct {
    const char *name;
    Figure figure;
    bool exact;
} SummaryColumn;

static const SummaryColumn speed_columns[] = {
    {"transactions", FIGURE_TRANSACTIONS, true},
    {"seconds", FIGURE_SECONDS, true},
    {"rounds", FIGURE_ROUNDS, true},
    {"tps", FIGURE_TPS, true},
    {"tps_lo", FIGURE_TPS_LOW, true},
    {"tps_hi", FIGURE_TPS_HIGH, true},
};

static const SummaryColumn evidence_columns[] = {
    {"mean_ms", FIGURE_MEAN_MS, false},
    {"p50_ms", FIGURE_P50_MS, false},
    {"p95_ms", FIGURE_P95_MS, false},
    {"p99_ms", FIGURE_P99_MS, false},
    {"deadlocks", FIGURE_DEADLOCKS, true},
    {"serialization_failures", FIGURE_SERIALIZATION_FAILURES, true},
    {"locks", FIGURE_LOCKS, true},
    {"fast_path_locks", FIGURE_FAST_PATH_LOCKS, true},
    {"partitions_scanned", FIGURE_PARTITIONS_SCANNED, true},
    {"planning_ms", FIGURE_PLANNING_MS, false},
    {"execution_ms", FIGURE_EXECUTION_MS, false},
    {"server_cpu_us", FIGURE_SERVER_CPU_US, false},
    {"driver_cpu_us", FIGURE_DRIVER_CPU_US, false},
    {"wal_bytes", FIGURE_WAL_BYTES, false},
    {"backend_bytes", FIGURE_BACKEND_BYTES, true},
    {"host_busy", FIGURE_HOST_BUSY, false},
    {"driver_busiest", FIGURE_DRIVER_BUSIEST, false},
    {"top_wait_share", FIGURE_TOP_WAIT_SHARE, false},
};

/* They follow the columns of the first release, which keep their places. */
static const SummaryColumn later_columns[] = {
    {"instructions", FIGURE_INSTRUCTIONS, true},
    {"p999_ms", FIGURE_P999_MS, false},
    {"max_ms", FIGURE_MAX_MS, true},
    {"first_ms", FIGURE_FIRST_MS, false},
    {"peak_locks", FIGURE_PEAK_LOCKS, true},
    {"peak_backend_bytes", FIGURE_PEAK_BACKEND_BYTES, true},
    {"errors", FIGURE_ERRORS, true},
    {"retries", FIGURE_RETRIES, true},
    {"late", FIGURE_LATE, true},
    {"skipped", FIGURE_SKIPPED, true},
    {"unstarted", FIGURE_UNSTARTED, true},
};

static const SummaryColumn last_columns[] = {
    {"data_bytes", FIGURE_DATA_BYTES, true},
    {"blocks_read", FIGURE_BLOCKS_READ, false},
    {"round_trip_ms", FIGURE_ROUND_TRIP_MS, false},
    {"round_trips", FIGURE_ROUND_TRIPS, false},
};

static void add_header(CsvWriter *csv)
{
    csv_add_key_names(csv, "status");
    for (size_t i = 0; i < COUNT_OF(speed_columns); i++)
        csv_add_text(csv, speed_columns[i].name);
    csv_add_names(csv, "ratio,ratio_lo,ratio_hi,verdict");
    for (size_t i = 0; i < COUNT_OF(evidence_columns); i++)
        csv_add_text(csv, evidence_columns[i].name);
    csv_add_names(csv, "top_wait,plan,warnings,message");
    for (size_t i = 0; i < COUNT_OF(later_columns); i++)
        csv_add_text(csv, later_columns[i].name);
    csv_add_names(csv, "action_ms,stall_ms,delayed");
    for (size_t i = 0; i < COUNT_OF(last_columns); i++)
        csv_add_text(csv, last_columns[i].name);
    csv_add_names(csv, "action_wal_bytes,action_freed_bytes");
    csv_end_row(csv);
}

static void add_figures(CsvWriter *csv, const Figures *figures, const SummaryColumn *columns,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (columns[i].exact)
            csv_add_real(csv, figures->of[columns[i].figure]);
        else
            csv_add_rounded(csv, figures->of[columns[i].figure], DIGITS);
    }
}

static void add_warnings(CsvWriter *csv, const Warnings *warnings)
{
    Text names = {0};
    for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
        if (warnings->has[warning])
            text_addf(&names, "%s%s", names.length > 0 ? " " : "", warning_name(warning));
    }
    csv_add_text(csv, text_string(&names));
}

/* Under a rate, tps is only the rate, so the report gives no ratio of it. */
static void add_tps_ratio(CsvWriter *csv, const Analysis *analysis, const ArmAnalysis *arm)
{
    const Ratio *ratio = arm_ratio(arm, AXIS_BUILD, METRIC_TPS);
    const bool shown = analysis_shows(analysis, METRIC_TPS) && !isnan(ratio->estimate.value);
    csv_add_rounded(csv, shown ? ratio->estimate.value : NAN, DIGITS);
    csv_add_rounded(csv, shown ? ratio->interval.low : NAN, DIGITS);
    csv_add_rounded(csv, shown ? ratio->interval.high : NAN, DIGITS);
    csv_add_text(csv, shown ? verdict_name(ratio->verdict) : NULL);
}

static void add_arm(CsvWriter *csv, const Analysis *analysis, const ArmAnalysis *arm)
{
    const Figures *figures = &arm->figures;
    csv_add_text(csv, status_name(figures->result->status));
    add_figures(csv, figures, speed_columns, COUNT_OF(speed_columns));
    add_tps_ratio(csv, analysis, arm);
    add_figures(csv, figures, evidence_columns, COUNT_OF(evidence_columns));
    csv_add_text(csv, figures->top_wait);
    csv_add_text(csv, figures->plan_kind);
    add_warnings(csv, &arm->warnings);
    csv_add_text(csv, figures->result->message);
    add_figures(csv, figures, later_columns, COUNT_OF(later_columns));
    const ActionFigures action = action_figures_of(figures);
    csv_add_rounded(csv, action.mean_ms, DIGITS);
    csv_add_rounded(csv, action.stall_ms, DIGITS);
    csv_add_rounded(csv, action.delayed, DIGITS);
    add_figures(csv, figures, last_columns, COUNT_OF(last_columns));
    csv_add_real(csv, action.wal_bytes);
    csv_add_real(csv, action.freed_bytes);
}

char *summary_csv(const Analysis *analysis)
{
    CsvWriter csv = {0};
    add_header(&csv);
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 0; build < analysis->builds->count; build++) {
            csv_add_key(&csv, analysis->points[i].cell, analysis->builds->items[build]);
            add_arm(&csv, analysis, &analysis->points[i].arms[build]);
            csv_end_row(&csv);
        }
    }
    return text_take(&csv.text);
}

char *summary_ratios_csv(const Analysis *analysis)
{
    CsvWriter csv = {0};
    csv_add_key_names(&csv, "axis,baseline,metric,ratio,ratio_lo,ratio_hi,verdict,paired,withheld");
    csv_end_row(&csv);
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (isnan(ratio->estimate.value) || !analysis_shows(analysis, ratio->metric))
            continue;
        char *axis = analysis_axis_name(analysis, ratio->axis);
        char *baseline = ratio_baseline_value(analysis, ratio);
        csv_add_key(&csv, ratio->point->cell, analysis->builds->items[ratio->build]);
        csv_add_text(&csv, axis);
        csv_add_text(&csv, baseline);
        csv_add_text(&csv, metric_name(ratio->metric));
        csv_add_rounded(&csv, ratio->estimate.value, DIGITS);
        csv_add_rounded(&csv, ratio->interval.low, DIGITS);
        csv_add_rounded(&csv, ratio->interval.high, DIGITS);
        csv_add_text(&csv, verdict_name(ratio->verdict));
        csv_add_text(&csv, ratio->paired ? "yes" : "no");
        csv_add_text(&csv, ratio->withheld);
        csv_end_row(&csv);
    }
    return text_take(&csv.text);
}

double summary_statement_share(const Latencies *latencies, size_t statement)
{
    double total = 0;
    for (size_t i = 0; i < latencies->statement_count; i++)
        total += (double)latencies->statements[i].sum;
    return total > 0 ? (double)latencies->statements[statement].sum / total : NAN;
}

static void add_statements(CsvWriter *csv, const Analysis *analysis, const CellAnalysis *point,
                           size_t build)
{
    static const double percentiles[] = {0.50, 0.95, 0.99};
    const Latencies *latencies = point->arms[build].figures.latencies;
    for (size_t i = 0; latencies != NULL && i < latencies->statement_count; i++) {
        const Histogram *histogram = &latencies->statements[i];
        csv_add_key(csv, point->cell, analysis->builds->items[build]);
        csv_add_int(csv, (int64_t)i + 1);
        csv_add_int(csv, histogram->count);
        csv_add_rounded(csv, histogram_mean_ms(histogram), DIGITS);
        for (size_t p = 0; p < COUNT_OF(percentiles); p++)
            csv_add_rounded(csv, histogram_percentile_ms(histogram, percentiles[p]), DIGITS);
        csv_add_rounded(csv, summary_statement_share(latencies, i), DIGITS);
        csv_add_text(csv, analysis_statement(analysis, point->cell->workload, build, i));
        csv_end_row(csv);
    }
}

char *summary_statements_csv(const Analysis *analysis)
{
    CsvWriter csv = {0};
    csv_add_key_names(&csv, "statement,executions,mean_ms,p50_ms,p95_ms,p99_ms,share,sql");
    csv_end_row(&csv);
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 0; build < analysis->builds->count; build++)
            add_statements(&csv, analysis, &analysis->points[i], build);
    }
    return text_take(&csv.text);
}
