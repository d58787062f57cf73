/* What a reader must know before the first table. */
#include "report/sections.h"

#include <math.h>

#include "base/mem.h"
#include "report/differences.h"
#include "report/labels.h"

static char *describe_host(const Facts *manifest)
{
    const char *cpu = facts_get(manifest, "host", "", "cpu");
    const char *kernel = facts_get(manifest, "host", "", "kernel");
    const double cores = facts_number(manifest, "host", "", "cores");
    const double memory = facts_number(manifest, "host", "", "memory");
    List parts = {0};
    if (cpu != NULL)
        list_add(&parts, cpu);
    if (!isnan(cores))
        list_add_owned(&parts, str_format("%s core%s", label_count(cores).text, plural(cores)));
    if (!isnan(memory))
        list_add(&parts, label_bytes(memory).text);
    if (kernel != NULL)
        list_add(&parts, kernel);
    char *host = list_join(&parts, ", ");
    list_free(&parts);
    return host;
}

static void add_if_known(Text *out, const char *before, const char *value, const char *after)
{
    if (value[0] != '\0')
        text_addf(out, "%s%s%s", before, value, after);
}

static char *describe_run(const Analysis *analysis)
{
    Text out = {0};
    add_if_known(&out, "Started ", analysis_fact(analysis, "started"), ". ");
    add_if_known(&out, "Driver: ", analysis_fact(analysis, "driver"), ". ");
    add_if_known(&out, analysis->sampling == SAMPLING_SEQUENTIAL ? "Up to " : "",
                 analysis_fact(analysis, "time"), " s for each build in each cell. ");
    List hosts = {0};
    for (size_t i = 0; i < analysis->record_count; i++) {
        char *host = describe_host(&analysis->records[i]->manifest);
        if (!list_has(&hosts, host))
            add_if_known(&out, "Host: ", host, ". ");
        list_add_owned(&hosts, host);
    }
    list_free(&hosts);
    if (analysis->record_count > 1)
        text_addf(&out, "Merged from %zu folders; no ratio is formed across them.",
                  analysis->record_count);
    char *description = str_trimmed(text_string(&out));
    text_free(&out);
    return description;
}

void section_title(Document *document, const Analysis *analysis)
{
    Text title = {0};
    text_add(&title, "partbench: ");
    add_if_known(&title, "", analysis_fact(analysis, "experiment"), ", ");
    for (size_t i = 1; i < analysis->builds->count; i++)
        text_addf(&title, "%s%s", analysis->builds->items[i],
                  i + 1 < analysis->builds->count ? ", " : " against ");
    text_add(&title, analysis->builds->items[0]);
    document_add_owned(document, BLOCK_TITLE, text_take(&title));
    document_add_owned(document, BLOCK_PARAGRAPH, str_copy(analysis_fact(analysis, "title")));
    Text thread = {0};
    add_if_known(&thread, "Thread: \"", analysis_fact(analysis, "thread"), "\"");
    document_add_owned(document, BLOCK_NOTE, text_take(&thread));
    document_add_owned(document, BLOCK_NOTE, str_copy(analysis_fact(analysis, "note")));
    document_add_owned(document, BLOCK_NOTE, describe_run(analysis));
}

void section_builds(Document *document, const Analysis *analysis)
{
    const size_t count = analysis->builds->count;
    FactSource *sources = mem_alloc(count, sizeof *sources);
    for (size_t i = 0; i < count; i++)
        sources[i] = (FactSource){analysis->builds->items[i], analysis->manifest,
                                  analysis->builds->items[i]};
    const char *version = facts_get(analysis->manifest, "build", sources[0].item, "version");
    Table table = differences_start(sources, count);
    const bool versions_differ = differences_add_fact(&table, sources, count, "build", "version");
    differences_add_build(&table, sources, count);
    Text lead = {0};
    if (version != NULL && !versions_differ)
        text_addf(&lead, count > 1 ? "All builds are version %s. " : "The build is version %s.",
                  version);
    if (count > 1 && table.row_count > 1)
        text_add(&lead, "The builds differ in:");
    else if (count > 1)
        text_add(&lead, "No difference in flags or settings was recorded.");
    document_add_owned(document, BLOCK_PARAGRAPH, text_take(&lead));
    document_add_table(document, &table);
    free(sources);
}

void section_warnings(Document *document, const Analysis *analysis)
{
    for (size_t i = 0; i < analysis->warnings.count; i++)
        document_add(document, BLOCK_WARNING, analysis->warnings.items[i]);
    for (size_t i = 0; i < analysis->builds->count; i++) {
        const Warnings warnings = warnings_of_build(analysis->manifest, analysis->builds->items[i]);
        for (Warning warning = 0; warning < WARNING_COUNT; warning++) {
            if (warnings.has[warning])
                document_add_owned(document, BLOCK_WARNING,
                                   str_format("%s %s, so its speed is not a production build's.",
                                              analysis->builds->items[i], warning_clause(warning)));
        }
    }
}

/* Gives how many comparisons had an interval. */
static size_t add_tally(Text *out, const Analysis *analysis, size_t build)
{
    static const Verdict order[] = {VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME,
                                    VERDICT_UNDECIDED};
    size_t counts[COUNT_OF(order)] = {0};
    size_t without = 0;
    size_t judged = 0;
    for (size_t i = 0; i < analysis->point_count; i++) {
        const Ratio *ratio = &analysis->points[i].arms[build].ratio;
        judged += isnan(ratio->interval.low) ? 0 : 1;
        if (isnan(ratio->estimate.value))
            without++;
        else
            counts[ratio->verdict]++;
    }
    text_addf(out, "%s against %s:", analysis->builds->items[build], analysis->builds->items[0]);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        text_addf(out, "%s %zu %s", i > 0 ? "," : "", counts[order[i]], verdict_name(order[i]));
    if (without > 0)
        text_addf(out, ", %zu with no ratio", without);
    text_add_char(out, '.');
    return judged;
}

static void add_gate(Document *document, const Analysis *analysis)
{
    const Label allowed = number_real(analysis->gate);
    if (analysis->too_slow == 0 && (analysis->unjudged > 0 || analysis->missing.count > 0)) {
        const size_t others = analysis->builds->count - 1;
        const size_t all = (analysis->point_count + analysis->missing.count) * others;
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            str_format("Gate not passed: it could not judge %zu of the %zu comparison%s, for want "
                       "of an interval. No other is confidently more than %s%% slower.",
                       analysis->unjudged + analysis->missing.count * others, all,
                       plural((double)all), allowed.text));
        return;
    }
    if (analysis->too_slow == 0) {
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            str_format("Gate: no cell is confidently more than %s%% slower.", allowed.text));
        return;
    }
    document_add_owned(document, BLOCK_PARAGRAPH,
                       str_format("Gate failed. Confidently more than %s%% slower:", allowed.text));
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 1; build < analysis->builds->count; build++) {
            const ArmAnalysis *arm = &analysis->points[i].arms[build];
            if (!arm->too_slow)
                continue;
            char *cell = cell_name(analysis->points[i].cell, 0);
            document_add_owned(document, BLOCK_ITEM,
                               str_format("%s in %s: %s (%s)", analysis->builds->items[build], cell,
                                          label_ratio(arm->ratio.estimate.value).text,
                                          label_interval(&arm->ratio).text));
            free(cell);
        }
    }
}

void section_verdicts(Document *document, const Analysis *analysis)
{
    /* One build in one cell has no ratio to explain. */
    if (analysis->point_count == 0 || (analysis->point_count == 1 && analysis->builds->count == 1))
        return;
    size_t judged = 0;
    for (size_t build = 1; build < analysis->builds->count; build++) {
        Text tally = {0};
        judged += add_tally(&tally, analysis, build);
        document_add_owned(document, analysis->builds->count > 2 ? BLOCK_ITEM : BLOCK_PARAGRAPH,
                           text_take(&tally));
    }
    if (!isnan(analysis->gate) && analysis->builds->count > 1)
        add_gate(document, analysis);
    Text method = {0};
    if (analysis->builds->count > 1)
        text_addf(&method,
                  "A ratio is tps over %s's in the same interleaved rounds. Verdicts are "
                  "corrected for %zu comparison%s by Holm's method; the 95%% intervals are not.",
                  analysis->builds->items[0], judged, plural((double)judged));
    else
        text_add(&method, "With one build, a ratio is tps over that of the table's first cell. "
                          "Cells are not interleaved, so the intervals leave out any drift of the "
                          "machine between them. Verdicts are corrected by Holm's method.");
    text_addf(&method, " \"same\" means that the interval lies within %s%% of 1.",
              number_real(100 * analysis->margin).text);
    if (analysis->sampling == SAMPLING_SEQUENTIAL)
        text_add(&method, " Intervals are widened to pay for the early looks of --precision.");
    document_add_owned(document, BLOCK_NOTE, text_take(&method));
}
