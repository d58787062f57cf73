/* What a reader must know before the first table. */
#include "report/sections.h"

#include <math.h>

#include "base/mem.h"
#include "report/contrast.h"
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

static char *describe_run(const Study *study)
{
    Text out = {0};
    add_if_known(&out, "Started ", study_fact(study, "started"), ". ");
    add_if_known(&out, "Driver: ", study_fact(study, "driver"), ". ");
    add_if_known(&out, study->sampling == SAMPLING_SEQUENTIAL ? "Up to " : "",
                 study_fact(study, "time"), " s for each build in each cell. ");
    List hosts = {0};
    for (size_t i = 0; i < study->record_count; i++) {
        char *host = describe_host(&study->records[i]->manifest);
        if (!list_has(&hosts, host))
            add_if_known(&out, "Host: ", host, ". ");
        list_add_owned(&hosts, host);
    }
    list_free(&hosts);
    if (study->record_count > 1)
        text_addf(&out, "Merged from %zu folders; no ratio is formed across them.",
                  study->record_count);
    char *description = str_trimmed(text_string(&out));
    text_free(&out);
    return description;
}

void section_title(Document *document, const Study *study)
{
    Text title = {0};
    text_add(&title, "partbench: ");
    add_if_known(&title, "", study_fact(study, "experiment"), ", ");
    for (size_t i = 1; i < study->builds->count; i++)
        text_addf(&title, "%s%s", study->builds->items[i],
                  i + 1 < study->builds->count ? ", " : " against ");
    text_add(&title, study->builds->items[0]);
    document_add_owned(document, BLOCK_TITLE, text_take(&title));
    document_add_owned(document, BLOCK_PARAGRAPH, str_copy(study_fact(study, "title")));
    Text thread = {0};
    add_if_known(&thread, "Thread: \"", study_fact(study, "thread"), "\"");
    document_add_owned(document, BLOCK_NOTE, text_take(&thread));
    document_add_owned(document, BLOCK_NOTE, str_copy(study_fact(study, "note")));
    document_add_owned(document, BLOCK_NOTE, describe_run(study));
}

void section_builds(Document *document, const Study *study)
{
    const size_t count = study->builds->count;
    Column *columns = mem_alloc(count, sizeof *columns);
    for (size_t i = 0; i < count; i++)
        columns[i] = (Column){study->builds->items[i], study->manifest, study->builds->items[i]};
    const char *version = facts_get(study->manifest, "build", columns[0].item, "version");
    Table table = contrast_start(columns, count);
    const bool versions_differ = contrast_add_fact(&table, columns, count, "build", "version");
    contrast_add_build(&table, columns, count);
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
    free(columns);
}

void section_warnings(Document *document, const Study *study)
{
    for (size_t i = 0; i < study->warnings.count; i++)
        document_add(document, BLOCK_WARNING, study->warnings.items[i]);
    for (size_t i = 0; i < study->builds->count; i++) {
        const Doubts doubts = doubts_of_build(study->manifest, study->builds->items[i]);
        for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++) {
            if (doubts.has[doubt])
                document_add_owned(document, BLOCK_WARNING,
                                   str_format("%s %s, so its speed is not a production build's.",
                                              study->builds->items[i], doubt_clause(doubt)));
        }
    }
}

/* Gives how many comparisons had an interval. */
static size_t add_tally(Text *out, const Study *study, size_t build)
{
    static const Verdict order[] = {VERDICT_FASTER, VERDICT_SLOWER, VERDICT_SAME,
                                    VERDICT_UNDECIDED};
    size_t counts[COUNT_OF(order)] = {0};
    size_t without = 0;
    size_t judged = 0;
    for (size_t i = 0; i < study->point_count; i++) {
        const Comparison *ratio = &study->points[i].outcomes[build].ratio;
        judged += isnan(ratio->interval.low) ? 0 : 1;
        if (isnan(ratio->estimate.value))
            without++;
        else
            counts[ratio->verdict]++;
    }
    text_addf(out, "%s against %s:", study->builds->items[build], study->builds->items[0]);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        text_addf(out, "%s %zu %s", i > 0 ? "," : "", counts[order[i]], verdict_name(order[i]));
    if (without > 0)
        text_addf(out, ", %zu with no ratio", without);
    text_add_char(out, '.');
    return judged;
}

static void add_gate(Document *document, const Study *study)
{
    const Label allowed = number_real(study->gate);
    if (study->too_slow == 0 && (study->unjudged > 0 || study->missing.count > 0)) {
        const size_t others = study->builds->count - 1;
        const size_t all = (study->point_count + study->missing.count) * others;
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            str_format("Gate not passed: it could not judge %zu of the %zu comparison%s, for want "
                       "of an interval. No other is confidently more than %s%% slower.",
                       study->unjudged + study->missing.count * others, all, plural((double)all),
                       allowed.text));
        return;
    }
    if (study->too_slow == 0) {
        document_add_owned(
            document, BLOCK_PARAGRAPH,
            str_format("Gate: no cell is confidently more than %s%% slower.", allowed.text));
        return;
    }
    document_add_owned(document, BLOCK_PARAGRAPH,
                       str_format("Gate failed. Confidently more than %s%% slower:", allowed.text));
    for (size_t i = 0; i < study->point_count; i++) {
        for (size_t build = 1; build < study->builds->count; build++) {
            const Outcome *outcome = &study->points[i].outcomes[build];
            if (!outcome->too_slow)
                continue;
            char *cell = cell_name(study->points[i].cell, 0);
            document_add_owned(document, BLOCK_ITEM,
                               str_format("%s in %s: %s (%s)", study->builds->items[build], cell,
                                          label_ratio(outcome->ratio.estimate.value).text,
                                          label_interval(&outcome->ratio).text));
            free(cell);
        }
    }
}

void section_verdicts(Document *document, const Study *study)
{
    /* One build in one cell has no ratio to explain. */
    if (study->point_count == 0 || (study->point_count == 1 && study->builds->count == 1))
        return;
    size_t judged = 0;
    for (size_t build = 1; build < study->builds->count; build++) {
        Text tally = {0};
        judged += add_tally(&tally, study, build);
        document_add_owned(document, study->builds->count > 2 ? BLOCK_ITEM : BLOCK_PARAGRAPH,
                           text_take(&tally));
    }
    if (!isnan(study->gate) && study->builds->count > 1)
        add_gate(document, study);
    Text method = {0};
    if (study->builds->count > 1)
        text_addf(&method,
                  "A ratio is tps over %s's in the same interleaved rounds. Verdicts are "
                  "corrected for %zu comparison%s by Holm's method; the 95%% intervals are not.",
                  study->builds->items[0], judged, plural((double)judged));
    else
        text_add(&method, "With one build, a ratio is tps over that of the table's first cell. "
                          "Cells are not interleaved, so the intervals leave out any drift of the "
                          "machine between them. Verdicts are corrected by Holm's method.");
    text_addf(&method, " \"same\" means that the interval lies within %s%% of 1.",
              number_real(100 * study->margin).text);
    if (study->sampling == SAMPLING_SEQUENTIAL)
        text_add(&method, " Intervals are widened to pay for the early looks of --precision.");
    document_add_owned(document, BLOCK_NOTE, text_take(&method));
}
