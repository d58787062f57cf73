/* What a reader needs in order to trust the figures, or to repeat them. */
#include "report/sections.h"

#include <math.h>
#include <string.h>

#include "analysis/ratios.h"
#include "base/mem.h"
#include "report/as_run.h"
#include "report/build_conditions.h"
#include "report/labels.h"
#include "report/shared_settings.h"
#include "store/manifest_read.h"

#define MOST_STATEMENTS 4
#define MOST_WORKLOADS 2 /* whose SQL is given; the tables of more leave a mail no room for it */
#define LONGEST_STATEMENT 70

static void add_if_known(Text *out, const char *before, const char *value, const char *after)
{
    if (value[0] != '\0')
        text_addf(out, "%s%s%s", before, value, after);
}

static void add_item(Document *document, Text *item)
{
    document_add_owned(document, BLOCK_ITEM, str_trimmed(text_string(item)));
    text_clear(item);
}

/* A name without the words that tell no model from another. */
static char *short_cpu(const char *model)
{
    static const char *const idle[] = {"(R)", "(TM)", " CPU", " Processor"};
    char *name = str_copy(model);
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        char *shorter = str_replaced(name, idle[i], "");
        name = shorter;
    }
    return name;
}

static char *describe_host(const Facts *manifest)
{
    const char *cpu = facts_get(manifest, KIND_HOST, "", FACT_CPU);
    const char *kernel = facts_get(manifest, KIND_HOST, "", FACT_KERNEL);
    const double cores = facts_number(manifest, KIND_HOST, "", FACT_CORES);
    const double memory = facts_number(manifest, KIND_HOST, "", FACT_MEMORY);
    List parts = {0};
    if (cpu != NULL)
        list_add_owned(&parts, short_cpu(cpu));
    if (!isnan(cores))
        list_add_owned(&parts, str_format("%s core%s", label_count(cores).text, plural(cores)));
    if (!isnan(memory))
        list_add(&parts, label_bytes(memory).text);
    if (kernel != NULL)
        list_add(&parts, kernel);
    return list_join(&parts, ", ");
}

static void add_hosts(Text *out, const Analysis *analysis)
{
    bool any_running = false;
    for (size_t i = 0; i < analysis->builds->count; i++) {
        const char *build = analysis->builds->items[i];
        const char *server = facts_get(analysis->manifest, KIND_BUILD, build, FACT_SERVER);
        if (server != NULL && str_equal(server, "running")) {
            text_addf(out, "%s is a running server, whose hardware is not recorded. ",
                      label_build(analysis, i));
            any_running = true;
        }
    }
    List hosts = {0};
    for (size_t i = 0; i < analysis->record_count; i++) {
        char *host = describe_host(&analysis->records[i]->manifest);
        if (list_add_once(&hosts, host))
            add_if_known(out, any_running ? "The driver's host: " : "Host: ", host, ". ");
    }
    add_if_known(out, "Placement: ", analysis_fact(analysis, FACT_PLACEMENT), ". ");
    if (analysis->record_count > 1)
        text_addf(out, "Merged from %zu folders; no ratio is formed across them. ",
                  analysis->record_count);
}

static void add_rounds(Text *out, const Analysis *analysis)
{
    double fewest = NAN;
    double most = NAN;
    for (size_t i = 0; i < analysis->point_count * analysis->builds->count; i++) {
        const double rounds = analysis->points[i / analysis->builds->count]
                                  .arms[i % analysis->builds->count]
                                  .figures.of[FIGURE_ROUNDS];
        fewest = fmin(fewest, rounds);
        most = fmax(most, rounds);
    }
    add_if_known(out, analysis->sampling == SAMPLING_SEQUENTIAL ? "Up to " : "",
                 analysis_fact(analysis, FACT_TIME), " s for each arm");
    if (!isnan(most))
        text_addf(out, " in %s%s%s round%s", fewest < most ? label_count(fewest).text : "",
                  fewest < most ? " to " : "", label_count(most).text, plural(most));
    text_addf(out, ", on %.10s. ", analysis_fact(analysis, FACT_STARTED));
}

static void add_load(Text *out, const Analysis *analysis)
{
    static const char *const facts[][3] = {
        {"pgbench_version", "Driver: pgbench ", ". "},
        {FACT_RATE, "Rate: ", " a second. "},
        {FACT_LATENCY_LIMIT, "Latency limit: ", " ms. "},
        {FACT_MAX_TRIES, "--max-tries ", ". "},
        {FACT_EVERY, "The action ran every ", " s. "},
        {FACT_ALONGSIDE, "\"", "\" started just before each action. "},
    };
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        add_if_known(out, facts[i][1], analysis_fact(analysis, facts[i][0]), facts[i][2]);
    if (*analysis_fact(analysis, FACT_CONNECT) != '\0')
        text_add(out, "Each transaction had a new connection. ");
}

static void add_counting(Text *out, const Analysis *analysis)
{
    const char *counter = "";
    double covered = 1;
    for (size_t i = 0; i < analysis->point_count; i++) {
        const Facts *evidence = &analysis->points[i].arms[0].figures.result->evidence;
        const char *own = facts_get(evidence, KIND_INSTRUCTIONS, "", FACT_COUNTER);
        counter = own != NULL ? own : counter;
        covered = fmin(covered, facts_number(evidence, KIND_INSTRUCTIONS, "", FACT_COVERED));
    }
    add_if_known(out, "Instructions are ", counter,
                 " counts for one client, and miss cache and lock effects. ");
    if (covered < 1)
        text_addf(out, "Their warm-up reached as few as %s of the partitions. ",
                  label_percent(covered).text);
}

static void add_method(Document *document, const Analysis *analysis)
{
    size_t judged = 0;
    Axes unpaired = 0;
    for (size_t i = 0; i < analysis->ratio_count; i++) {
        const Ratio *ratio = &analysis->ratios[i];
        judged += !isnan(ratio->interval.low) && ratio->paired && !ratio->repeated &&
                  analysis_shows(analysis, ratio->metric);
        unpaired |= ratio->paired ? 0 : AXES_OF(ratio->axis);
    }
    Text out = {0};
    add_hosts(&out, analysis);
    add_rounds(&out, analysis);
    add_load(&out, analysis);
    if (judged == 1)
        text_add(&out, "The ratio is paired by round. ");
    else if (judged > 1)
        text_addf(&out, "Paired rounds, with Holm's correction for %zu ratios. ", judged);
    for (Axis axis = 0; axis < AXIS_LIMIT; axis++) {
        if (unpaired & AXES_OF(axis))
            text_addf(&out,
                      "The ratios across %s are unpaired: those cells were not interleaved, so the "
                      "intervals leave out any drift of the machine between them. ",
                      axis_name(axis));
    }
    if (analysis->ratio_count > 0)
        text_addf(&out, "\"same\" is within %s%%", number_real(100 * analysis->margin).text);
    if (analysis->ratio_count > 0 && analysis_shows(analysis, METRIC_INSTRUCTIONS) &&
        analysis->metric != METRIC_INSTRUCTIONS)
        text_addf(&out, ", or %s%% for instructions",
                  number_real(100 * ratios_margin(analysis, METRIC_INSTRUCTIONS)).text);
    text_add(&out, analysis->ratio_count > 0 ? ". " : "");
    if (analysis->sampling == SAMPLING_SEQUENTIAL)
        text_add(&out, "Intervals are widened to pay for the early looks of --precision. ");
    add_counting(&out, analysis);
    add_item(document, &out);
}

/* What the user's own files had to give up. */
static void add_adjustments(Document *document, const Analysis *analysis)
{
    const Facts *manifest = analysis->manifest;
    List items = {0};
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        char *item = str_equal(fact->kind, KIND_PARTITION_CHANGES)
                         ? str_format("To partition it: %s", fact->value)
                     : str_equal(fact->kind, KIND_LEFT_OUT)
                         ? str_format("Left out of --config: %s.", fact->value)
                         : NULL;
        if (item != NULL && list_add_once(&items, item))
            document_add(document, BLOCK_ITEM, item);
    }
}

/* The lines of one build's distinct statements. Too much SQL clears `brief`. */
static char *brief_sql(const Analysis *analysis, const char *build, bool *brief)
{
    List workloads = {0};
    List statements = {0};
    for (size_t i = 0; i < analysis->point_count; i++)
        list_add_once(&workloads, analysis->points[i].cell->workload);
    *brief = *brief && workloads.count <= MOST_WORKLOADS;
    for (size_t w = 0; w < workloads.count; w++) {
        for (size_t i = 0; *brief; i++) {
            const char *sql = manifest_workload_fact(analysis->manifest, KIND_STATEMENT,
                                                     workloads.items[w], build, i);
            if (sql == NULL)
                break;
            list_add_once(&statements, sql);
            *brief = statements.count <= MOST_STATEMENTS && strlen(sql) <= LONGEST_STATEMENT &&
                     strchr(sql, '\n') == NULL;
        }
    }
    *brief = *brief && statements.count > 0;
    return list_join(&statements, "\n");
}

/* Each distinct SQL as a name, with the builds that ran it as its value. */
static Pairs sql_of_builds(const Analysis *analysis, bool *brief)
{
    Pairs runners = {0};
    for (size_t i = 0; i < analysis->builds->count; i++) {
        const char *build = analysis->builds->items[i];
        char *sql = brief_sql(analysis, build, brief);
        const char *earlier = pairs_get(&runners, sql);
        char *builds = earlier != NULL ? str_format("%s, %s", earlier, build) : str_copy(build);
        pairs_set(&runners, sql, builds);
    }
    return runners;
}

static bool scripts_differ(const List *builds, const Facts *as_run)
{
    bool differ = false;
    for (size_t i = 1; i < builds->count; i++)
        differ =
            differ || str_known_to_differ(
                          facts_get(as_run, KIND_BUILD, builds->items[0], FACT_SCRIPTS_DIGEST),
                          facts_get(as_run, KIND_BUILD, builds->items[i], FACT_SCRIPTS_DIGEST));
    return differ;
}

static void add_sql(Document *document, const Analysis *analysis, const Facts *as_run)
{
    bool brief = true;
    Pairs runners = sql_of_builds(analysis, &brief);
    char *variables = build_conditions_variables(analysis);
    Text out = {0};
    if (scripts_differ(analysis->builds, as_run))
        text_add(&out, "The builds ran different scripts. ");
    if (brief) {
        text_add(&out, "repeat/ has the tables and scripts. ");
        add_if_known(&out, "With ", variables, ", ");
        text_addf(&out, "%s SQL is:", variables[0] != '\0' ? "the" : "The");
    } else {
        text_add(&out, "repeat/ has the SQL of the tables and scripts");
        add_if_known(&out, ", run with ", variables, "");
        text_add_char(&out, '.');
    }
    add_item(document, &out);
    Text code = {0};
    for (size_t i = 0; brief && i < runners.count; i++) {
        if (runners.count > 1)
            text_addf(&code, "%s-- %s\n", i > 0 ? "\n" : "", runners.items[i].value);
        text_add(&code, runners.items[i].name);
    }
    document_add_owned(document, BLOCK_CODE, text_take(&code));
}

static void add_settings(Document *document, const Analysis *analysis, const Facts *as_run)
{
    char *settings = shared_settings_describe(analysis, as_run);
    char *equalising = build_conditions_equalising(analysis);
    Text out = {0};
    text_addf(&out, "%s %s", settings, equalising);
    add_item(document, &out);
}

void section_conditions(Document *document, const Analysis *analysis)
{
    document_add(document, BLOCK_CAPTION, "Conditions");
    Text thread = {0};
    add_if_known(&thread, "Thread: \"", analysis_fact(analysis, FACT_THREAD), "\"");
    add_item(document, &thread);
    document_add_owned(document, BLOCK_ITEM, str_copy(analysis_fact(analysis, FACT_NOTE)));
    Facts as_run = as_run_facts(analysis);
    build_conditions_add(document, analysis, &as_run);
    add_settings(document, analysis, &as_run);
    add_adjustments(document, analysis);
    add_method(document, analysis);
    add_sql(document, analysis, &as_run);
}
