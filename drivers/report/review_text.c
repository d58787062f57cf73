#include "report/review_text.h"

#include <math.h>
#include <string.h>

#include "analysis/ratios.h"
#include "base/mem.h"
#include "report/labels.h"
#include "report/patch_coverage.h"
#include "report/review_case.h"
#include "report/sections.h"
#include "report/work_text.h"
#include "store/manifest_read.h"

#define MOST_LINES 60

typedef struct {
    size_t sql_lines;
    size_t functions; /* rows of their table */
    bool conditions;
    bool page;
} Detail;

static double review_number(const Analysis *analysis, const char *name)
{
    return facts_number(analysis->manifest, KIND_REVIEW, "", name);
}

static void add_scope(Document *document, const Findings *findings)
{
    const Analysis *analysis = findings->analysis;
    List screened = {0};
    size_t confirmed = 0;
    for (size_t i = 0; i < analysis->point_count; i++) {
        if (cell_is_screened(&analysis->cells[i]))
            list_add_once(&screened, analysis->cells[i].workload);
        else
            confirmed++;
    }
    Text out = {0};
    const double probes = review_number(analysis, FACT_COUNT);
    text_addf(&out, "Screened %zu of %.0f probe%s, and measured %zu case%s afresh", screened.count,
              probes, plural(probes), confirmed, plural((double)confirmed));
    if (manifest_review_has_ended(analysis->manifest))
        text_addf(&out, ", in %s.", number_duration(review_number(analysis, FACT_SECONDS)).text);
    else
        text_add(&out,
                 ". The search is not finished: `partbench review --resume` goes on with it.");
    if (review_number(analysis, FACT_UNREACHED) > 0)
        text_addf(&out, " Probes that run no changed line: %.0f.",
                  review_number(analysis, FACT_UNREACHED));
    if (review_number(analysis, FACT_TOO_NEW) > 0)
        text_addf(&out, " Probes that need a later release: %.0f.",
                  review_number(analysis, FACT_TOO_NEW));
    if (review_number(analysis, FACT_UNTRIED) > 0)
        text_addf(
            &out,
            " The budget left %.0f of the screen's cells untried, and a worse case may be there.",
            review_number(analysis, FACT_UNTRIED));
    text_addf(&out, " Ratios are of tps, %s over %s, with 95%% intervals.",
              analysis->builds->items[1], analysis->builds->items[0]);
    document_add_owned(document, BLOCK_PARAGRAPH, text_take(&out));
}

/* What the furthest probe read, where nothing passed as a finding. */
static char *describe_nearest(const Findings *findings, Ranking ranking)
{
    ranking.changed = false;
    const Ratio *ratio = *findings_rank(findings, ranking);
    if (ratio == NULL || ratio_is_a_change(ratio))
        return str_copy("");
    return str_format(
        " The %s was %s in %s%s.",
        (ranking.direction == DIRECTION_WORSE) != metric_is_a_cost(ranking.metric) ? "lowest"
                                                                                   : "highest",
        review_case_ratio(ratio), review_case_place(ratio),
        ratio->withheld != NULL ? str_format(", withheld for `%s`", ratio->withheld) : "");
}

static const Ratio *add_extreme(Document *document, const Findings *findings, Direction direction,
                                const Detail *detail)
{
    const Ranking ranking = {METRIC_TPS, direction, .changed = true};
    const Ratio *ratio = *findings_rank(findings, ranking);
    const bool worse = direction == DIRECTION_WORSE;
    if (ratio != NULL)
        review_case_add(document, findings, worse ? "Worst case" : "Best case", ratio,
                        detail->sql_lines);
    else
        document_add_owned(document, BLOCK_ITEM,
                           str_format("No %s was confirmed.%s", worse ? "loss" : "gain",
                                      describe_nearest(findings, ranking)));
    return ratio;
}

static void add_plain(Document *document, const Findings *findings, const Ratio *worst)
{
    const Ratio *ratio =
        *findings_rank(findings, (Ranking){METRIC_TPS, DIRECTION_WORSE, .plain = true});
    if (ratio == NULL) {
        ratio = *findings_rank(
            findings, (Ranking){METRIC_TPS, DIRECTION_WORSE, .screened = true, .plain = true});
        document_add_owned(
            document, BLOCK_ITEM,
            ratio == NULL
                ? str_copy("Plain table: not measured.")
                : str_format("Plain table: not confirmed. The screen's lowest was %s in %s.",
                             label_ratio(ratio->estimate.value).text, review_case_place(ratio)));
        return;
    }
    document_add_owned(document, BLOCK_ITEM,
                       str_format("Plain table: at worst %s in %s, %s.", review_case_ratio(ratio),
                                  review_case_place(ratio), verdict_name(ratio->verdict)));
    if (ratio_is_a_change(ratio) && ratio != worst)
        document_add_owned(document, BLOCK_CODE, review_case_command(findings->analysis, ratio));
}

static void add_memory(Document *document, const Findings *findings, const Detail *detail)
{
    bool found = false;
    for (Direction direction = DIRECTION_WORSE; direction <= DIRECTION_BETTER; direction++) {
        const Ratio *ratio =
            *findings_rank(findings, (Ranking){METRIC_MEMORY, direction, .changed = true});
        if (ratio != NULL)
            review_case_add(document, findings,
                            direction == DIRECTION_WORSE ? "Peak memory, at worst"
                                                         : "Peak memory, at best",
                            ratio, detail->sql_lines);
        found = found || ratio != NULL;
    }
    const Ratio *screened =
        *findings_rank(findings, (Ranking){METRIC_MEMORY, DIRECTION_WORSE, .screened = true});
    if (!found)
        document_add_owned(
            document, BLOCK_ITEM,
            screened == NULL
                ? str_copy("Peak memory: not measured.")
                : str_format("Peak memory: no change was confirmed. The screen's highest was %s.",
                             label_ratio(screened->estimate.value).text));
}

typedef struct {
    char *names;
    char *remark; /* on the function's part in the loss, or "" */
    const Ratio *ratio;
} FunctionCase;

static int compare_cases(const void *a, const void *b)
{
    const FunctionCase *left = a;
    const FunctionCase *right = b;
    const double gap = left->ratio->estimate.value - right->ratio->estimate.value;
    return gap != 0 ? (gap > 0) - (gap < 0) : strcmp(left->names, right->names);
}

/* Another function may have more of the loss even in the probe that shows this one best. */
static FunctionCase describe_case(const Findings *findings, size_t function, const Ratio *ratio)
{
    const Attribution *fit = &findings->fits[DIRECTION_WORSE];
    char *name = findings->functions.items[function];
    const Blame blame = findings_blame(findings, ratio);
    if (blame.settled && str_equal(blame.functions.items[0], name))
        return (FunctionCase){name, "", ratio};
    const double profiled = findings_profiled_share(ratio, name);
    if (profiled > 0)
        return (FunctionCase){
            name, str_format("; its part is about %.0f%%, by the profile", 100 * profiled), ratio};
    if (fit->needed[function]) {
        const double share = attribution_share(fit, attribution_clearest(fit, function), function);
        return (FunctionCase){name, str_format("; its part is about %.0f%%", 100 * share), ratio};
    }
    if (blame.settled)
        return (FunctionCase){str_format("%s (not settled)", name),
                              str_format("; %s may have most of it", blame.functions.items[0]),
                              ratio};
    List names = {0};
    list_add_all(&names, &blame.functions);
    list_add_once(&names, name);
    return (FunctionCase){str_format("%s (not settled)", list_join(&names, ", ")), "", ratio};
}

/* The worst first. */
static FunctionCase *function_cases(const Findings *findings, size_t *count)
{
    FunctionCase *cases = mem_alloc(findings->functions.count, sizeof *cases);
    List told = {0};
    *count = 0;
    for (size_t f = 0; f < findings->functions.count; f++) {
        const Ratio *ratio = findings_confirmed_case(findings, f);
        if (ratio == NULL)
            continue;
        cases[*count] = describe_case(findings, f, ratio);
        *count += list_add_once(&told, cases[*count].names);
    }
    qsort(cases, *count, sizeof *cases, compare_cases);
    return cases;
}

/* Lines of code, since a table of long names would go on in a second block. */
static void add_functions(Document *document, const Findings *findings, const Ratio *worst,
                          const Detail *detail)
{
    size_t count = 0;
    const FunctionCase *cases = function_cases(findings, &count);
    if (count == 0 ||
        (count == 1 && worst != NULL && findings_blame(findings, worst).settled &&
         str_equal(findings_blame(findings, worst).functions.items[0], cases[0].names)))
        return;
    for (size_t i = 0; detail->page && i < count; i++)
        review_case_add(document, findings,
                        str_format("The worst case of %s%s", cases[i].names, cases[i].remark),
                        cases[i].ratio, detail->sql_lines);
    if (detail->page)
        return;
    document_add(document, BLOCK_ITEM,
                 "Each function's own worst case, with the options that repeat it:");
    Text code = {0};
    for (size_t i = 0; i < count && i < detail->functions; i++) {
        const Ratio *ratio = cases[i].ratio;
        const char *growth = review_case_growth(findings, ratio);
        text_addf(&code, "%s: %s %s%s%s%s\n", cases[i].names, review_case_ratio(ratio),
                  strstr(review_case_command(findings->analysis, ratio), " --probe ") + 1,
                  cases[i].remark, growth[0] != '\0' ? "; " : "", growth);
    }
    if (count > detail->functions)
        text_addf(&code, "and %zu more, which report.html has", count - detail->functions);
    document_add_owned(document, BLOCK_CODE, text_take(&code));
}

static void add_gate(Document *document, const Analysis *analysis)
{
    const Label allowed = number_real(analysis->gate);
    if (isnan(analysis->gate))
        return;
    document_add_owned(
        document, BLOCK_PARAGRAPH,
        analysis->too_slow > 0
            ? str_format("Gate failed: %zu confirmed ratio%s confidently more than %s%% slower.",
                         analysis->too_slow, analysis->too_slow == 1 ? " is" : "s are",
                         allowed.text)
        : analysis->unjudged + analysis->missing.count + analysis->lacks_rows > 0
            ? str_copy("Gate not passed: some comparison is missing, or has no verdict.")
            : str_format("Gate: no confirmed ratio is confidently more than %s%% slower.",
                         allowed.text));
}

static void add_conditions(Document *document, const Analysis *analysis)
{
    Text out = {0};
    for (size_t i = 0; i < analysis->builds->count; i++) {
        const char *name = analysis->builds->items[i];
        const char *version = facts_get(analysis->manifest, KIND_BUILD, name, FACT_VERSION);
        const char *source = facts_get(analysis->manifest, KIND_BUILD, name, FACT_SOURCE);
        text_addf(&out, "%s: %s%s%s. ", name, version != NULL ? version : "unknown",
                  source != NULL ? ", " : "", source != NULL ? source : "");
    }
    const char *cpu = facts_get(analysis->manifest, KIND_HOST, "", FACT_CPU);
    text_addf(&out, "%s.", cpu != NULL ? cpu : "Unknown CPU");
    if (analysis->ratio_count > 0)
        text_addf(&out, " A finding must be clear of 1 by %s.",
                  label_percent(ratios_least_finding(analysis, &analysis->ratios[0])).text);
    document_add_owned(document, BLOCK_NOTE, text_take(&out));
    document_add_owned(document, BLOCK_NOTE, str_copy(analysis_fact(analysis, FACT_NOTE)));
}

static Document write_review(const Findings *findings, const Detail *detail)
{
    const Analysis *analysis = findings->analysis;
    Document document = {0};
    section_title(&document, analysis);
    section_work(&document, analysis);
    section_coverage(&document, analysis);
    add_scope(&document, findings);
    add_gate(&document, analysis);
    const Ratio *worst = add_extreme(&document, findings, DIRECTION_WORSE, detail);
    const Ratio *unconfirmed = ratios_unconfirmed_worst(analysis);
    if (unconfirmed != NULL) {
        document_add_owned(
            &document, BLOCK_ITEM,
            str_format("The screen's lowest was %s in %s, with no time left to confirm it.",
                       label_ratio(unconfirmed->estimate.value).text,
                       review_case_place(unconfirmed)));
        document_add_owned(&document, BLOCK_CODE, review_case_command(analysis, unconfirmed));
    }
    add_extreme(&document, findings, DIRECTION_BETTER, detail);
    add_plain(&document, findings, worst);
    add_memory(&document, findings, detail);
    add_functions(&document, findings, worst, detail);
    section_failures(&document, analysis, detail->page);
    if (detail->conditions)
        add_conditions(&document, analysis);
    section_warnings(&document, analysis);
    return document;
}

static size_t count_lines(const Document *document)
{
    Text text = {0};
    document_as_text(document, &text);
    size_t lines = 0;
    for (size_t i = 0; i < text.length; i++)
        lines += text.data[i] == '\n';
    return lines;
}

void review_text_mail(Document *document, const Analysis *analysis)
{
    static const Detail details[] = {{8, 20, true, false},  {4, 20, true, false},
                                     {4, 20, false, false}, {3, 14, false, false},
                                     {2, 8, false, false},  {1, 3, false, false}};
    const Findings findings = findings_of(analysis);
    for (size_t i = 0; i < COUNT_OF(details); i++) {
        const Document whole = write_review(&findings, &details[i]);
        /* Warnings come last, and go before any finding does. */
        for (size_t kept = whole.count; kept > 0; kept--) {
            *document = (Document){0};
            for (size_t b = 0; b < kept; b++)
                *MEM_PUSH(document->blocks, document->count) = whole.blocks[b];
            if (kept < whole.count)
                document_add(document, BLOCK_NOTE, "report.html has more, with every warning.");
            if (count_lines(document) <= MOST_LINES)
                return;
            if (i + 1 < COUNT_OF(details) &&
                (i == 0 || whole.blocks[kept - 1].kind != BLOCK_WARNING))
                break;
        }
    }
}

void review_text_page(Document *document, const Analysis *analysis)
{
    const Findings findings = findings_of(analysis);
    *document = write_review(&findings, &(Detail){SIZE_MAX, SIZE_MAX, true, true});
}
