/* Sets two runs side by side. */
#include "report/report.h"

#include <math.h>

#include "base/mem.h"
#include "base/progress.h"
#include "plan/cell_name.h"
#include "report/as_run.h"
#include "report/differences.h"
#include "report/document.h"
#include "analysis/groups.h"
#include "report/labels.h"
#include "analysis/run_diff.h"
#include "store/csv.h"
#include "store/masking.h"

static char *match_name(const RunDiff *diff, Match match)
{
    const char *before = diff->before->builds->items[match.before];
    const char *after = diff->after->builds->items[match.after];
    return str_equal(before, after) ? str_copy(before) : str_format("%s -> %s", before, after);
}

static void add_contrast(Document *document, const char *what, Table *table)
{
    document_add_owned(document, table->row_count > 1 ? BLOCK_CAPTION : BLOCK_PARAGRAPH,
                       str_format("%s%s", what, table->row_count > 1 ? "" : ": no difference."));
    document_add_table(document, table);
}

static bool changed(const RunDiff *diff, const char *kind, const char *name)
{
    return str_known_to_differ(facts_get(diff->before->manifest, kind, "", name),
                               facts_get(diff->after->manifest, kind, "", name));
}

/* False, too, if either run lacks the fact. */
static bool kept(const RunDiff *diff, const char *kind, const char *item, const char *name)
{
    const char *before = facts_get(diff->before->manifest, kind, item, name);
    const char *after = facts_get(diff->after->manifest, kind, item, name);
    return before != NULL && after != NULL && str_equal(before, after);
}

/* What the digests tell, in words. They are silent about a change that lies in the variables. */
static List changed_inputs(const RunDiff *diff)
{
    const Facts *manifest = diff->before->manifest;
    List sentences = {0};
    bool itemised = false;
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if (!str_equal(fact->kind, KIND_INPUT) || !changed(diff, KIND_INPUT, fact->name))
            continue;
        itemised = true;
        if (str_starts_with(fact->name, "script "))
            list_add_owned(&sentences, str_format("The %s differs.", fact->name));
    }
    const bool same_method = kept(diff, KIND_RUN, "", FACT_METHOD_DIGEST);
    bool same_setups = same_method;
    for (size_t i = 0; i < diff->before->builds->count; i++)
        same_setups = same_setups &&
                      kept(diff, KIND_BUILD, diff->before->builds->items[i], FACT_SETUP_DIGEST);
    if (changed(diff, KIND_INPUT, "setup or schema") && !same_setups)
        list_add(&sentences, "The tables differ in their SQL, or in the variables or partition "
                             "counts that it was given.");
    if (changed(diff, KIND_INPUT, "matrix or method") && !same_method)
        list_add(
            &sentences,
            changed(diff, KIND_RUN, FACT_METHOD_DIGEST)
                ? "The runs differ in their cells, builds, settings, actions or timing options."
                : "The runs differ in their variables, cells, builds, settings, actions or timing "
                  "options.");
    if (!itemised && changed(diff, KIND_RUN, FACT_INPUTS))
        list_add(&sentences, "The runs differ in their scripts, tables or method.");
    if (masking_hid_values(manifest) && masking_hid_values(diff->after->manifest))
        list_add(&sentences, "The hidden values, shown as ***, may differ.");
    return sentences;
}

static void add_options(Document *document, const RunDiff *diff, Table *table)
{
    static const char what[] = "Options and scripts";
    List inputs = changed_inputs(diff);
    if (inputs.count > 0) {
        document_add(document, BLOCK_CAPTION, what);
        document_add_table(document, table);
    } else {
        add_contrast(document, what, table);
    }
    for (size_t i = 0; i < inputs.count; i++)
        document_add(document, BLOCK_ITEM, inputs.items[i]);
}

static void add_setups(Document *document, const RunDiff *diff)
{
    static const char *const host[] = {FACT_CPU, FACT_CORES, FACT_MEMORY, FACT_KERNEL};
    static const char *const run[] = {
        FACT_PARTBENCH_VERSION,
        FACT_PARTBENCH_COMMIT,
        FACT_EXPERIMENT,
        FACT_SEED,
        FACT_ROUNDS,
        FACT_DRIVER,
        FACT_PGBENCH_VERSION,
        FACT_TIME,
        FACT_PRECISION,
        FACT_SLICE_MS,
        FACT_THREADS,
        FACT_PLACEMENT,
        FACT_MEMORY_LIMIT,
        FACT_TIMEOUT,
        FACT_METRIC,
        FACT_RATE,
        FACT_LATENCY_LIMIT,
        FACT_CONNECT,
        FACT_MAX_TRIES,
        FACT_CONTINUE_ON_ERROR,
        FACT_EVERY,
        FACT_ALONGSIDE,
        FACT_STEADY,
        FACT_PARTITION_BY,
    };
    Facts as_run[] = {as_run_facts(diff->before), as_run_facts(diff->after)};
    FactSource sources[] = {{"before", &as_run[0], ""}, {"after", &as_run[1], ""}};
    Table table = differences_start(sources, COUNT_OF(sources));
    for (size_t i = 0; i < COUNT_OF(host); i++)
        differences_add_fact(&table, sources, COUNT_OF(sources), KIND_HOST, host[i]);
    add_contrast(document, "Host", &table);
    table = differences_start(sources, COUNT_OF(sources));
    for (size_t i = 0; i < COUNT_OF(run); i++)
        differences_add_fact(&table, sources, COUNT_OF(sources), KIND_RUN, run[i]);
    add_options(document, diff, &table);
    for (size_t i = 0; i < diff->match_count; i++) {
        sources[0].item = diff->before->builds->items[diff->matches[i].before];
        sources[1].item = diff->after->builds->items[diff->matches[i].after];
        table = differences_start(sources, COUNT_OF(sources));
        differences_add_fact(&table, sources, COUNT_OF(sources), KIND_BUILD, FACT_VERSION);
        differences_add_build(&table, sources, COUNT_OF(sources));
        char *name = match_name(diff, diff->matches[i]);
        char *what = str_format("Build %s", name);
        add_contrast(document, what, &table);
    }
    if (diff->match_count < diff->before->builds->count ||
        diff->match_count < diff->after->builds->count) {
        char *before = list_join(diff->before->builds, ", ");
        char *after = list_join(diff->after->builds, ", ");
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            str_format("Not every build is in both runs. Before: %s. After: %s.", before, after));
    }
}

static void add_row(Table *table, const char *name, Label before, Label after, const Ratio *change)
{
    table_row(table, "%s", name);
    table_add(table, TONE_PLAIN, before.text);
    table_add(table, TONE_PLAIN, after.text);
    table_add(table, TONE_PLAIN, label_estimate(change).text);
    table_add(table, TONE_MUTED, label_interval(change).text);
    table_add(table, verdict_tone(change->verdict),
              isnan(change->estimate.value) ? "-" : verdict_name(change->verdict));
}

/* A ratio that names no metric reads as one of tps. */
static char *ratio_name(const RunDiff *diff, const char *build, const Ratio *ratio)
{
    Text name = {0};
    text_addf(&name, "%s ", build);
    if (ratio->metric != METRIC_TPS)
        text_addf(&name, "%s ", metric_phrase(ratio->metric));
    char *baseline = ratio_baseline_value(diff->before, ratio);
    if (ratio->axis == AXIS_BUILD)
        text_add(&name, "ratio");
    else
        text_addf(&name, "against %s", baseline);
    return text_take(&name);
}

/* `cells` has one cell's change for each build. Gives whether it moved, and so was shown. */
static bool add_cell(Document *document, const RunDiff *diff, const CellChange *cells)
{
    static const char *const headings[] = {"before", "after", "change", "95% interval", "verdict"};
    Table table = {0};
    table_row(&table, "%s", "");
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        table_add(&table, TONE_PLAIN, headings[i]);
    bool moved = false;
    for (const CellChange *one = cells; one < cells + diff->match_count; one++) {
        moved = moved || ratio_is_a_change(&one->change) || ratio_is_a_change(&one->gain) ||
                one->before->figures.result->status != one->after->figures.result->status;
        char *build = match_name(diff, one->match);
        char *name = str_format("%s %s", build, metric_phrase(diff->metric));
        add_row(&table, name, label_or_status(one->before, diff->metric),
                label_or_status(one->after, diff->metric), &one->change);
        if (one->ratio_before != NULL && !isnan(one->gain.estimate.value)) {
            name = ratio_name(diff, build, one->ratio_before);
            add_row(&table, name, label_ratio(one->ratio_before->estimate.value),
                    label_ratio(one->ratio_after->estimate.value), &one->gain);
        }
    }
    if (moved) {
        document_add_owned(document, BLOCK_CAPTION, cell_name(cells->cell, 0));
        document_add_table(document, &table);
    }
    return moved;
}

/* Without an interval no change is a move, however large. Gives a line for each such cell. */
static List unjudged_cells(const RunDiff *diff)
{
    List cells = {0};
    for (size_t i = 0; i < diff->cell_count; i += diff->match_count) {
        List changes = {0};
        for (const CellChange *one = &diff->cells[i]; one < &diff->cells[i] + diff->match_count;
             one++) {
            if (!one->before->figures.ok || !one->after->figures.ok ||
                !isnan(one->change.interval.low))
                continue;
            char *build = match_name(diff, one->match);
            list_add_owned(
                &changes, str_format("%s %s", build, label_ratio(one->change.estimate.value).text));
        }
        if (changes.count > 0) {
            char *cell = cell_name(diff->cells[i].cell, 0);
            char *joined = list_join(&changes, ", ");
            list_add_owned(&cells, str_format("%s: %s", cell, joined));
        }
    }
    return cells;
}

static void add_unjudged(Document *document, Metric metric, const List *cells)
{
    if (cells->count == 0)
        return;
    document_add(document, BLOCK_HEADING, "Cells that cannot be judged");
    document_add_owned(
        document, BLOCK_PARAGRAPH,
        str_format("These changes in %s have no interval, which takes two rounds in each run.",
                   metric_phrase(metric)));
    for (size_t i = 0; i < cells->count; i++)
        document_add(document, BLOCK_ITEM, cells->items[i]);
}

/* NULL when they compared the same one. */
static char *describe_unlike_metrics(const RunDiff *diff)
{
    if (diff->before->metric == diff->after->metric)
        return NULL;
    return str_format(
        "the first run compared %s and the second %s, so the cells are compared by %s",
        metric_phrase(diff->before->metric), metric_phrase(diff->after->metric),
        metric_phrase(diff->metric));
}

static void add_document(Text *output, const RunDiff *diff, ReportFormat format)
{
    Document document = {0};
    document_add(&document, BLOCK_TITLE, "partbench: two runs compared");
    document_add(&document, BLOCK_WARNING,
                 "these runs were not interleaved. The intervals leave out any change in the "
                 "machine's speed between them, which can be 10% or more. To compare two builds, "
                 "measure them in one run.");
    const char *unlike = describe_unlike_metrics(diff);
    if (unlike != NULL)
        document_add_owned(&document, BLOCK_WARNING, str_format("%s.", unlike));
    add_setups(&document, diff);
    document_add(&document, BLOCK_HEADING, "Cells that moved");
    size_t moved = 0;
    for (size_t i = 0; i < diff->cell_count; i += diff->match_count)
        moved += add_cell(&document, diff, &diff->cells[i]);
    List unjudged = unjudged_cells(diff);
    char *caveat = unjudged.count > 0 ? str_format(", and %zu cannot be judged", unjudged.count)
                                      : str_copy("");
    document_add_owned(
        &document, BLOCK_PARAGRAPH,
        str_format("%zu of the %zu cell%s in both runs moved, by verdicts corrected with Holm's "
                   "method%s. Only before: %zu. Only after: %zu.",
                   moved, diff->shared_cells, plural((double)diff->shared_cells), caveat,
                   diff->before->point_count - diff->shared_cells,
                   diff->after->point_count - diff->shared_cells));
    add_unjudged(&document, diff->metric, &unjudged);
    (format == FORMAT_MARKDOWN ? document_as_markdown : document_as_text)(&document, output);
}

static void add_gain(CsvWriter *csv, const RunDiff *diff, const CellChange *one)
{
    const bool known = one->ratio_before != NULL && !isnan(one->gain.estimate.value);
    char *axis = known ? analysis_axis_name(diff->before, one->ratio_before->axis) : NULL;
    csv_add_text(csv, axis);
    csv_add_real(csv, known ? one->ratio_before->estimate.value : NAN);
    csv_add_real(csv, known ? one->ratio_after->estimate.value : NAN);
    csv_add_real(csv, one->gain.estimate.value);
    csv_add_real(csv, one->gain.interval.low);
    csv_add_real(csv, one->gain.interval.high);
    csv_add_text(csv, known ? verdict_name(one->gain.verdict) : NULL);
    csv_add_text(csv, known ? metric_name(one->ratio_before->metric) : NULL);
}

static void add_change(CsvWriter *csv, const Ratio *change)
{
    csv_add_real(csv, change->estimate.value);
    csv_add_real(csv, change->interval.low);
    csv_add_real(csv, change->interval.high);
    csv_add_text(csv, isnan(change->estimate.value) ? NULL : verdict_name(change->verdict));
}

static void add_csv(Text *output, const RunDiff *diff)
{
    CsvWriter csv = {0};
    csv_add_key_names(&csv, "build_after,status_before,status_after,tps_before,"
                            "tps_after,ratio_before,ratio_after,change,change_lo,"
                            "change_hi,verdict,axis,axis_ratio_before,axis_ratio_after,ratio_"
                            "change,ratio_change_lo,ratio_change_hi,ratio_verdict,metric");
    csv_add_names(&csv, "figure,figure_before,figure_after,figure_change,figure_change_lo,"
                        "figure_change_hi,figure_verdict");
    csv_end_row(&csv);
    for (size_t i = 0; i < diff->cell_count; i++) {
        const CellChange *one = &diff->cells[i];
        const double figures[] = {
            one->before->figures.of[FIGURE_TPS],
            one->after->figures.of[FIGURE_TPS],
            arm_ratio(one->before, AXIS_BUILD, METRIC_TPS)->estimate.value,
            arm_ratio(one->after, AXIS_BUILD, METRIC_TPS)->estimate.value,
        };
        csv_add_key(&csv, one->cell, diff->before->builds->items[one->match.before]);
        csv_add_verbatim(&csv, diff->after->builds->items[one->match.after]);
        csv_add_text(&csv, status_name(one->before->figures.result->status));
        csv_add_text(&csv, status_name(one->after->figures.result->status));
        for (size_t f = 0; f < COUNT_OF(figures); f++)
            csv_add_real(&csv, figures[f]);
        add_change(&csv, &one->tps_change);
        add_gain(&csv, diff, one);
        csv_add_text(&csv, metric_name(diff->metric));
        csv_add_real(&csv, one->before->figures.metrics[diff->metric].value);
        csv_add_real(&csv, one->after->figures.metrics[diff->metric].value);
        add_change(&csv, &one->change);
        csv_end_row(&csv);
    }
    text_add(output, text_string(&csv.text));
}

bool report_diff(const char *before, const char *after, ReportFormat format, Text *output,
                 Error *err)
{
    RunDiff diff = {0};
    const bool ok = run_diff_find(&diff, before, after, err);
    if (ok && format == FORMAT_CSV) {
        /* A CSV has no place for this. */
        progress_warn("these runs were not interleaved, so the machine may have changed speed");
        const char *unlike = describe_unlike_metrics(&diff);
        if (unlike != NULL)
            progress_warn("%s", unlike);
        add_csv(output, &diff);
    } else if (ok) {
        add_document(output, &diff, format);
    }
    return ok;
}
