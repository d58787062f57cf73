#include "report/findings.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "report/text_width.h"
#include "report/labels.h"
#include "analysis/wait_events.h"

/* Smaller gaps and shares are left to the CSV, so that the sentences stay few. */
#define NOTABLE_GAP 1.2
#define NOTABLE_PEAK_BYTES (32 << 20)
#define NOTABLE_WAIT 0.2
#define NOTABLE_CPU_GAP 1.05
#define FEWEST_PLAN_SAMPLES 5
#define FEWEST_WAL_BYTES 65536
#define LONGEST_FUNCTION 36

/* Only a wide gap in a time that counts, and never one that is EXPLAIN's own. */
static bool planning_matters(const Figures *const sides[2])
{
    bool counts = false;
    bool credible = true;
    for (size_t i = 0; i < 2; i++) {
        const double *of = sides[i]->of;
        counts = counts || !(of[FIGURE_PLANNING_MS] <= of[FIGURE_EXECUTION_MS]);
        credible = credible && of[FIGURE_PLAN_SAMPLES] >= FEWEST_PLAN_SAMPLES &&
                   of[FIGURE_PLANNING_MS] <= of[FIGURE_MEAN_MS];
    }
    return counts && credible;
}

/* A server writes a little WAL of its own, which a few slow readers would seem to have written. */
static bool wrote_wal(const Figures *const sides[2])
{
    return fmax(sides[0]->of[FIGURE_WAL_BYTES] * sides[0]->of[FIGURE_TRANSACTIONS],
                sides[1]->of[FIGURE_WAL_BYTES] * sides[1]->of[FIGURE_TRANSACTIONS]) >=
           FEWEST_WAL_BYTES;
}

static Label label_us(double us)
{
    return label_ms(us / 1000);
}

static void add_figures(List *clauses, const Figures *const sides[2])
{
    /* A backend grows with each partition that it meets. */
    const bool warm = !(sides[0]->of[FIGURE_WARMED] < 1 || sides[1]->of[FIGURE_WARMED] < 1);
    const struct {
        const char *name;
        Label (*label)(double);
        double gap;   /* by which one side must exceed the other */
        double least; /* that the larger must be */
        Figure figure;
        bool holds;
    } rows[] = {
        {"locks held", label_count, NOTABLE_GAP, 0, FIGURE_LOCKS, true},
        /* Up to 16, every version takes all of a transaction's weak locks by the fast path. */
        {"fast-path locks", label_count, 1, 17, FIGURE_FAST_PATH_LOCKS, true},
        {"partitions left after pruning", label_count, 1, 2, FIGURE_PARTITIONS_SCANNED, true},
        {"planning", label_ms, 3, 0, FIGURE_PLANNING_MS, planning_matters(sides)},
        {"server CPU", label_us, NOTABLE_CPU_GAP, 0, FIGURE_SERVER_CPU_US, true},
        {"WAL", label_bytes, NOTABLE_GAP, 64, FIGURE_WAL_BYTES, wrote_wal(sides)},
        {"a backend's memory", label_bytes, NOTABLE_GAP, 0, FIGURE_BACKEND_BYTES, warm},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const double before = sides[0]->of[rows[i].figure];
        const double after = sides[1]->of[rows[i].figure];
        if (rows[i].holds && !isnan(before + after) && fmax(before, after) >= rows[i].least &&
            fmax(before, after) > rows[i].gap * fmin(before, after))
            list_add_owned(clauses,
                           str_format("%s from %s to %s", rows[i].name, rows[i].label(before).text,
                                      rows[i].label(after).text));
    }
}

static void add_wait(List *clauses, const Figures *const sides[2])
{
    const Figures *waiter = sides[!(sides[0]->of[FIGURE_TOP_WAIT_SHARE] >=
                                    fmax(sides[1]->of[FIGURE_TOP_WAIT_SHARE], 0))];
    const double before = fmax(wait_event_share(sides[0], waiter->top_wait), 0);
    const double after = fmax(wait_event_share(sides[1], waiter->top_wait), 0);
    if (fabs(after - before) >= NOTABLE_WAIT)
        list_add_owned(clauses,
                       str_format("waits in %s from %s of the samples to %s", waiter->top_wait,
                                  label_percent(before).text, label_percent(after).text));
}

char *findings_of_change(const Ratio *ratio)
{
    const Figures *const sides[] = {&ratio_baseline_arm(ratio)->figures,
                                    &ratio_arm(ratio)->figures};
    List clauses = {0};
    if (sides[0]->plan_kind[0] != '\0' && sides[1]->plan_kind[0] != '\0' &&
        !str_equal(sides[0]->plan_kind, sides[1]->plan_kind))
        list_add_owned(&clauses, str_format("the plan from %s to %s", sides[0]->plan_kind,
                                            sides[1]->plan_kind));
    add_figures(&clauses, sides);
    add_wait(&clauses, sides);
    char *joined = list_join(&clauses, "; ");
    return clauses.count > 0 ? str_format(" Also changed: %s.", joined) : str_copy("");
}

/* A cost that the warm-up hides, and the figure of a warm transaction that it is set against. */
static const struct {
    const char *name;
    Label (*label)(double);
    double factor;
    double least;
    Figure figure;
    Figure usual;
} hidden_costs[] = {
    {"a connection's first transaction takes", label_ms, 10, 5, FIGURE_FIRST_MS, FIGURE_P50_MS},
    {"locks peak at", label_count, 4, 64, FIGURE_PEAK_LOCKS, FIGURE_LOCKS},
    {"a backend's memory peaks at", label_bytes, 2, NOTABLE_PEAK_BYTES, FIGURE_PEAK_BACKEND_BYTES,
     FIGURE_WARM_PEAK_BYTES},
};

/* Memory that a warm transaction takes and gives back, which no other figure shows. */
static void add_warm_peak(Text *out, const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    const char *sentence = "";
    double most = NOTABLE_PEAK_BYTES;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        const double *of = point->arms[i % builds].figures.of;
        if (!(of[FIGURE_WARM_PEAK_BYTES] > fmax(most, 2 * of[FIGURE_BACKEND_BYTES])))
            continue;
        most = of[FIGURE_WARM_PEAK_BYTES];
        sentence = str_format(
            "%sA backend needs up to %s during a warm transaction, and keeps %s between them (%s).",
            out->length > 0 ? " " : "", label_bytes(most).text,
            label_bytes(of[FIGURE_BACKEND_BYTES]).text, arm_describe(analysis, point, i % builds));
    }
    text_add(out, sentence);
}

char *findings_that_stand_out(const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    Text out = {0};
    for (size_t kind = 0; kind < COUNT_OF(hidden_costs); kind++) {
        const Figure figure = hidden_costs[kind].figure;
        size_t worst = SIZE_MAX;
        double most = hidden_costs[kind].least;
        for (size_t i = 0; i < analysis->point_count * builds; i++) {
            const double *of = analysis->points[i / builds].arms[i % builds].figures.of;
            if (of[figure] > most &&
                of[figure] >= hidden_costs[kind].factor * of[hidden_costs[kind].usual]) {
                worst = i;
                most = of[figure];
            }
        }
        if (worst == SIZE_MAX)
            continue;
        const CellAnalysis *point = &analysis->points[worst / builds];
        char *arm = arm_describe(analysis, point, worst % builds);
        text_addf(&out, "%s %s %s, against %s later (%s)",
                  out.length > 0 ? ";" : "Hidden by the warm-up:", hidden_costs[kind].name,
                  hidden_costs[kind].label(most).text,
                  hidden_costs[kind]
                      .label(point->arms[worst % builds].figures.of[hidden_costs[kind].usual])
                      .text,
                  arm);
    }
    text_add(&out, out.length > 0 ? "." : "");
    add_warm_peak(&out, analysis);
    return text_take(&out);
}

/* Takes each build's leader in turn, so that no build's list crowds out another's. */
static List leading_functions(const Analysis *analysis, const CellAnalysis *point, size_t rows)
{
    List functions = {0};
    const Fact **leaders = mem_alloc(rows, sizeof(const Fact *));
    for (size_t rank = 0; rank < rows; rank++) {
        for (size_t build = 0; build < analysis->builds->count && functions.count < rows; build++) {
            const Figures *figures = &point->arms[build].figures;
            if (figures_leaders(figures, KIND_PROFILE, leaders, rank + 1) > rank &&
                !list_has(&functions, leaders[rank]->item))
                list_add(&functions, leaders[rank]->item);
        }
    }
    return functions;
}

Table findings_profile(const Analysis *analysis, const CellAnalysis *point, size_t rows)
{
    Table table = {0};
    table_row(&table, "function, by self time");
    for (size_t build = 0; build < analysis->builds->count; build++)
        table_add(&table, TONE_PLAIN, label_build(analysis, build));
    List functions = leading_functions(analysis, point, rows);
    for (size_t i = 0; i < functions.count; i++) {
        char *name = text_shortened(functions.items[i], LONGEST_FUNCTION);
        table_row(&table, "%s", name);
        for (size_t build = 0; build < analysis->builds->count; build++) {
            const Figures *figures = &point->arms[build].figures;
            const double share = facts_number(&figures->result->evidence, KIND_PROFILE,
                                              functions.items[i], FACT_SHARE);
            table_add(&table, TONE_PLAIN, label_percent(figures->ok ? share : NAN).text);
        }
    }
    return table;
}
