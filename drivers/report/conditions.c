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
                 analysis_fact(analysis, "time"), " s for each arm. ");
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

/* What partbench did so that the builds differ in nothing else. */
static char *describe_equalising(const Analysis *analysis)
{
    const Facts *manifest = analysis->manifest;
    Text out = {0};
    bool copied = false;
    List overridden = {0};
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        const char *now = facts_get(manifest, "setting", fact->item, fact->name);
        const bool of_build = str_equal(fact->kind, "build");
        if (of_build && str_equal(fact->name, "tables_from"))
            text_addf(&out, "%s shares the tables that %s built. ", fact->item, fact->value);
        copied = copied || (of_build && str_equal(fact->name, "rows"));
        if (str_equal(fact->kind, "default"))
            list_add_owned(&overridden,
                           str_format("%s's %s=%s%s%s", fact->item, fact->name, fact->value,
                                      now != NULL ? " became " : "", now != NULL ? now : ""));
    }
    if (copied)
        text_add(
            &out,
            "The setup gave different rows each time, so all sides got a copy of the first's. ");
    char *joined = list_join(&overridden, ", ");
    if (overridden.count > 0)
        text_addf(&out, "Defaults that differed were overridden: %s. ", joined);
    free(joined);
    list_free(&overridden);
    const char *unbroken = NULL;
    for (size_t i = 0; unbroken == NULL && i < analysis->point_count; i++)
        unbroken = facts_get(&analysis->points[i].arms[0].figures.result->evidence, "turns", "",
                             "unbroken");
    add_if_known(&out, "Servers ran alone, in unbroken turns, where ",
                 unbroken != NULL ? unbroken : "", ".");
    char *description = str_trimmed(text_string(&out));
    text_free(&out);
    return description;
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
    document_add_owned(document, BLOCK_NOTE, describe_equalising(analysis));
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

/* Of one build against the baseline, or of all builds along another axis. */
static char *tally_of(const Analysis *analysis, Axis axis, size_t build)
{
    static const Verdict order[] = {VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME,
                                    VERDICT_UNDECIDED};
    size_t counts[COUNT_OF(order)] = {0};
    size_t failed = 0;
    const Ratio *any = NULL;
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (ratio->axis != axis || (axis == AXIS_BUILD && ratio->build != build))
            continue;
        any = ratio;
        *(isnan(ratio->estimate.value) ? &failed : &counts[ratio->verdict]) += 1;
    }
    Text out = {0};
    if (any == NULL)
        return text_take(&out);
    char *baseline = axis_phrase(any->baseline->cell, axis);
    if (axis == AXIS_BUILD)
        text_addf(&out, "%s against %s:", analysis->builds->items[build],
                  analysis->builds->items[0]);
    else
        text_addf(&out, "Against %s:", baseline);
    free(baseline);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        text_addf(&out, "%s %zu %s", i > 0 ? "," : "", counts[order[i]], verdict_name(order[i]));
    if (failed > 0)
        text_addf(&out, ", %zu failed", failed);
    text_add_char(&out, '.');
    return text_take(&out);
}

static void add_gate(Document *document, const Analysis *analysis)
{
    const Label allowed = number_real(analysis->gate);
    size_t gated = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++)
        gated += analysis->ratios[i].gated;
    const size_t missing =
        analysis->missing.count * (analysis->builds->count > 1 ? analysis->builds->count - 1 : 1);
    if (analysis->too_slow == 0 && analysis->unjudged + missing > 0)
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            str_format(
                "Gate not passed: it could not judge %zu of the %zu comparison%s, for want "
                "of an interval or a verdict. No other is confidently more than %s%% slower.",
                analysis->unjudged + missing, gated + missing, plural((double)(gated + missing)),
                allowed.text));
    else
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            analysis->too_slow == 0
                ? str_format("Gate: no cell is confidently more than %s%% slower.", allowed.text)
                : str_format("Gate failed. Confidently more than %s%% slower:", allowed.text));
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        if (!ratio->too_slow)
            continue;
        char *name = ratio_describe(analysis, ratio);
        document_add_owned(document, BLOCK_ITEM,
                           str_format("%s: %s (%s)", name, label_ratio(ratio->estimate.value).text,
                                      label_interval(ratio).text));
        free(name);
    }
}

static char *describe_method(const Analysis *analysis)
{
    size_t judged = 0;
    size_t paired = 0;
    Axes unpaired = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        judged += !isnan(ratio->interval.low) && ratio->paired;
        paired += ratio->paired;
        unpaired |= ratio->paired ? 0 : AXES_OF(ratio->axis);
    }
    Text method = {0};
    if (paired > 0)
        text_addf(&method,
                  "A ratio is tps over its baseline's in the same interleaved rounds. Verdicts are "
                  "corrected for %zu comparison%s by Holm's method; the 95%% intervals are not. ",
                  judged, plural((double)judged));
    for (Axis axis = 0; axis < AXIS_LIMIT; axis++) {
        if (unpaired & AXES_OF(axis))
            text_addf(&method,
                      "The ratios across %s are unpaired: those cells were not interleaved, so the "
                      "intervals leave out any drift of the machine between them. ",
                      axis_name(axis));
    }
    text_addf(&method, "\"same\" means that the interval lies within %s%% of 1.",
              number_real(100 * analysis->margin).text);
    if (analysis->sampling == SAMPLING_SEQUENTIAL)
        text_add(&method, " Intervals are widened to pay for the early looks of --precision.");
    return text_take(&method);
}

void section_verdicts(Document *document, const Analysis *analysis)
{
    if (analysis->ratio_count == 0)
        return;
    const BlockKind kind = analysis->builds->count > 2 ? BLOCK_ITEM : BLOCK_PARAGRAPH;
    for (size_t build = 1; build < analysis->builds->count; build++)
        document_add_owned(document, kind, tally_of(analysis, AXIS_BUILD, build));
    for (Axis axis = AXIS_PARTS; axis < AXIS_LIMIT; axis++) {
        if (analysis_compares(analysis, axis))
            document_add_owned(document, kind, tally_of(analysis, axis, 0));
    }
    if (!isnan(analysis->gate) && analysis->axes.main != 0)
        add_gate(document, analysis);
    document_add_owned(document, BLOCK_NOTE, describe_method(analysis));
}
