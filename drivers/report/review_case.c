#include "report/review_case.h"

#include <math.h>

#include "base/mem.h"
#include "report/labels.h"

#define LEAST_SPAN 5 /* between the two counts that growth is told from */

static int32_t parts_of(const Ratio *ratio)
{
    return ratio->point->cell->parts;
}

static const char *probe_fact(const Analysis *analysis, const Ratio *ratio, const char *name)
{
    return facts_get(analysis->manifest, KIND_PROBE, ratio->point->cell->workload, name);
}

char *review_case_place(const Ratio *ratio)
{
    const char *name = ratio->point->cell->workload;
    return parts_of(ratio) > 0 ? str_format("%s at %d partitions", name, parts_of(ratio))
                               : str_copy(name);
}

char *review_case_ratio(const Ratio *ratio)
{
    return str_format("%s (%s)", label_estimate(ratio).text, label_interval(ratio).text);
}

static const char *growth_word(double exponent)
{
    static const struct {
        double below;
        const char *word;
    } words[] = {
        {-0.25, "falling"},    {0.25, "constant"}, {0.75, "sublinear"},         {1.35, "linear"},
        {1.75, "superlinear"}, {2.5, "quadratic"}, {INFINITY, "cubic or worse"}};
    size_t i = 0;
    while (i + 1 < COUNT_OF(words) && exponent >= words[i].below)
        i++;
    return words[i].word;
}

typedef struct {
    const Ratio *smaller; /* NULL if there is none */
    const Ratio *larger;
} Span;

/* The largest count, and the nearest that is far enough below it. */
static Span span_of(const Ratio **along)
{
    Span span = {0};
    for (size_t i = 0; along[i] != NULL; i++)
        span.larger = along[i];
    for (size_t i = 0; along[i] != span.larger; i++) {
        if (LEAST_SPAN * parts_of(along[i]) <= parts_of(span.larger))
            span.smaller = along[i];
    }
    return span;
}

char *review_case_growth(const Findings *findings, const Ratio *ratio)
{
    const Span span = span_of(findings_along_counts(findings, ratio));
    if (span.smaller == NULL)
        return str_copy("");
    const char *before = growth_word(findings_exponent(span.smaller, span.larger, 0));
    const char *after = growth_word(findings_exponent(span.smaller, span.larger, 1));
    return str_equal(before, after) ? str_format("%s, as before", after)
                                    : str_format("%s, was %s", after, before);
}

static double tenths(double value)
{
    return round(value * 10) / 10 + 0.0; /* which turns -0 into 0 */
}

static void add_counts(Text *out, const Findings *findings, const Ratio *ratio)
{
    const Ratio **along = findings_along_counts(findings, ratio);
    for (size_t i = 0; along[1] != NULL && along[i] != NULL; i++)
        text_addf(out, "%s %s at %d%s", i == 0 ? " By count:" : "", label_estimate(along[i]).text,
                  parts_of(along[i]), along[i + 1] != NULL ? "," : ".");
    const Ratio *last = NULL;
    for (size_t i = 0; along[i] != NULL; i++) {
        if (!ratio_is_a_change(along[i]))
            continue;
        if (last != NULL && last->verdict != along[i]->verdict)
            text_addf(out, " Crossover: %s between %d and %d partitions.",
                      last->verdict == VERDICT_FASTER ? "a gain turns to a loss"
                                                      : "a loss turns to a gain",
                      parts_of(last), parts_of(along[i]));
        last = along[i];
    }
    const Span span = span_of(along);
    if (span.smaller != NULL)
        text_addf(out, " Growth from %d to %d: %s (exponent %.1f, was %.1f).",
                  parts_of(span.smaller), parts_of(span.larger),
                  review_case_growth(findings, ratio),
                  tenths(findings_exponent(span.smaller, span.larger, 1)),
                  tenths(findings_exponent(span.smaller, span.larger, 0)));
}

static void add_blame(Text *out, const Findings *findings, const Ratio *ratio)
{
    const Blame blame = findings_blame(findings, ratio);
    if (blame.settled)
        text_addf(out, " Function: %s%s.", blame.functions.items[0],
                  blame.by_profile ? ", by the profile" : "");
    else if (blame.functions.count > 0)
        text_addf(out, " Function: not settled; it runs the changes in %s.",
                  list_join(&blame.functions, ", "));
    else if (findings->functions.count > 0)
        text_add(out, " Function: not settled; it runs no changed line that was traced.");
}

char *review_case_command(const Analysis *analysis, const Ratio *ratio)
{
    static const char shared[] = "--build --set --config --configure --cflags --layouts --tables "
                                 "--allow-outside --pin --memory-limit --timeout";
    List command = {0};
    list_add_each(&command, "partbench", "run", NULL);
    const Facts *manifest = analysis->manifest;
    const char *previous = "";
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if (!str_equal(fact->kind, KIND_ARGUMENT))
            continue;
        if (str_starts_with(previous, "--") && str_is_among(previous, shared))
            list_add_each(&command, previous, fact->value, NULL);
        previous = fact->value;
    }
    const char *file = probe_fact(analysis, ratio, FACT_FILE);
    list_add_each(&command, "--probe", file != NULL ? file : ratio->point->cell->workload, NULL);
    if (parts_of(ratio) > 0)
        list_add_each(&command, "--parts", number_int(parts_of(ratio)).text, NULL);
    if (ratio->metric != METRIC_TPS)
        list_add_each(&command, "--metric", metric_name(ratio->metric), NULL);
    return list_shell_command(&command);
}

/* Of the user's own probe, the manifest has only the statements, with their constants masked. */
static List sql_of(const Analysis *analysis, const Ratio *ratio)
{
    List lines = {0};
    const char *whole = probe_fact(analysis, ratio, FACT_TEXT);
    list_add_split(&lines, whole != NULL ? whole : "", "\n");
    for (size_t i = 0; whole == NULL; i++) {
        const char *statement = analysis_statement(analysis, ratio->point->cell->workload, 0, i);
        if (statement[0] == '\0')
            break;
        list_add_split(&lines, statement, "\n");
    }
    return lines;
}

void review_case_add(Document *document, const Findings *findings, const char *heading,
                     const Ratio *ratio, size_t sql_lines)
{
    const Analysis *analysis = findings->analysis;
    Text out = {0};
    text_addf(&out, "%s: %s in %s", heading, review_case_ratio(ratio), review_case_place(ratio));
    if (ratio->metric != METRIC_TPS)
        text_addf(&out, ", %s against %s", label_or_status(ratio_arm(ratio), ratio->metric).text,
                  label_or_status(ratio_baseline_arm(ratio), ratio->metric).text);
    text_add_char(&out, '.');
    add_blame(&out, findings, ratio);
    const char *about = probe_fact(analysis, ratio, FACT_ABOUT);
    add_counts(&out, findings, ratio);
    document_add_owned(document, BLOCK_ITEM, text_take(&out));

    const List sql = sql_of(analysis, ratio);
    Text code = {0};
    if (about != NULL && sql.count < sql_lines)
        text_addf(&code, "-- %s\n", about);
    for (size_t i = 0; i < sql.count && i < sql_lines; i++)
        text_addf(&code, "%s%s\n", sql.items[i],
                  i + 1 == sql_lines && sql.count > sql_lines ? " ..." : "");
    text_add(&code, review_case_command(analysis, ratio));
    document_add_owned(document, BLOCK_CODE, text_take(&code));
}
