#include "report/findings.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "report/text_width.h"
#include "report/labels.h"

/* Smaller gaps and shares are left to the CSV, so that the sentences stay few. */
#define NOTABLE_GAP 1.2
#define NOTABLE_WAIT 0.2
#define FEWEST_PLAN_SAMPLES 5
#define LONGEST_FUNCTION 36

/* What is being set side by side: builds in one cell, or one build in two cells. */
typedef struct {
    List names;
    const Figures **figures;
    bool builds;
    bool named; /* false for a run's only build, whose name would tell the reader nothing */
    Text *out;
} Sides;

/* Gives the caller's phrase for one side, or NULL when that side has nothing to say. */
typedef char *(*Phrase)(const Figures *figures);

static void add_side(Sides *sides, char *name, const Figures *figures)
{
    sides->figures[sides->names.count] = figures;
    list_add_owned(&sides->names, name);
}

static bool differs(const Sides *sides, Figure figure, double gap)
{
    double least = INFINITY;
    double most = 0;
    for (size_t i = 0; i < sides->names.count; i++) {
        least = fmin(least, sides->figures[i]->of[figure]);
        most = fmax(most, sides->figures[i]->of[figure]);
    }
    return sides->names.count == 1 || most > gap * least;
}

/* Between two values of one setting, its long name is given only the first time. */
static const char *side_name(const Sides *sides, size_t side, bool first_mention)
{
    const char *name = sides->names.items[side];
    const char *equals = strchr(name, '=');
    const bool one_setting = !sides->builds && equals != NULL && equals == strrchr(name, '=');
    return one_setting && !first_mention ? equals + 1 : name;
}

/* "LEAD: 1.2 ms for master, 30 us for patched." */
static void add_sentence(const Sides *sides, const char *lead, Phrase phrase)
{
    List parts = {0};
    for (size_t i = 0; i < sides->names.count; i++) {
        char *said = phrase(sides->figures[i]);
        const char *name = side_name(sides, i, sides->out->length == 0 && parts.count == 0);
        if (said != NULL && !sides->named)
            list_add(&parts, said);
        else if (said != NULL)
            list_add_owned(&parts,
                           str_format("%s %s %s", said, sides->builds ? "for" : "with", name));
        free(said);
    }
    char *joined = list_join(&parts, ", ");
    if (parts.count > 0)
        text_addf(sides->out, " %s %s.", lead, joined);
    free(joined);
    list_free(&parts);
}

static char *if_known(double value, Label label)
{
    return isnan(value) ? NULL : str_copy(label.text);
}

static char *locks_phrase(const Figures *figures)
{
    return if_known(figures->of[FIGURE_LOCKS], label_count(figures->of[FIGURE_LOCKS]));
}

static char *fast_path_phrase(const Figures *figures)
{
    const double locks = figures->of[FIGURE_FAST_PATH_LOCKS];
    return if_known(locks, label_count(locks));
}

static char *kind_phrase(const Figures *figures)
{
    return figures->plan_kind[0] != '\0' ? str_copy(figures->plan_kind) : NULL;
}

static char *scanned_phrase(const Figures *figures)
{
    const double scanned = figures->of[FIGURE_PARTITIONS_SCANNED];
    return if_known(scanned, label_count(scanned));
}

static char *planning_phrase(const Figures *figures)
{
    return if_known(figures->of[FIGURE_PLANNING_MS], label_ms(figures->of[FIGURE_PLANNING_MS]));
}

static char *cpu_phrase(const Figures *figures)
{
    const double ms = figures->of[FIGURE_SERVER_CPU_US] / 1000;
    return if_known(ms, label_ms(ms));
}

static char *wal_phrase(const Figures *figures)
{
    const double bytes = figures->of[FIGURE_WAL_BYTES];
    return if_known(bytes, label_bytes(bytes));
}

static char *memory_phrase(const Figures *figures)
{
    const double bytes = figures->of[FIGURE_BACKEND_BYTES];
    return if_known(bytes, label_bytes(bytes));
}

static char *wait_phrase(const Figures *figures)
{
    const double share = figures->of[FIGURE_TOP_WAIT_SHARE];
    if (!(share >= NOTABLE_WAIT))
        return NULL;
    return str_format("%s (%s of samples)", figures->top_wait, label_percent(share).text);
}

static char *profile_phrase(const Figures *figures)
{
    const Fact *leader = NULL;
    if (figures_leaders(figures, "profile", &leader, 1) == 0)
        return NULL;
    return str_format("%s (%s)", leader->item, label_percent(figures_value(leader)).text);
}

static bool any_side(const Sides *sides, Figure figure, double least)
{
    for (size_t i = 0; i < sides->names.count; i++) {
        if (sides->figures[i]->of[figure] >= least)
            return true;
    }
    return false;
}

static void add_locks(const Sides *sides)
{
    if (!sides->builds || !sides->named) {
        add_sentence(sides, "Locks held by one transaction:", locks_phrase);
        return;
    }
    size_t said = 0;
    for (size_t i = 0; i < sides->names.count; i++) {
        const double locks = sides->figures[i]->of[FIGURE_LOCKS];
        if (isnan(locks))
            continue;
        text_addf(sides->out, "%s %s holds %s", said > 0 ? "," : "", sides->names.items[i],
                  label_count(locks).text);
        if (said++ == 0)
            text_addf(sides->out, " lock%s for each transaction", plural(locks));
    }
    text_add(sides->out, said > 0 ? "." : "");
}

/* Up to 16, every version takes all of a transaction's weak locks by the fast path. */
static bool fast_path_matters(const Sides *sides)
{
    return differs(sides, FIGURE_FAST_PATH_LOCKS, 1) && any_side(sides, FIGURE_FAST_PATH_LOCKS, 17);
}

static bool kinds_differ(const Sides *sides)
{
    for (size_t i = 1; i < sides->names.count; i++) {
        if (!str_equal(sides->figures[i]->plan_kind, sides->figures[0]->plan_kind))
            return true;
    }
    return false;
}

/*
 * Only a wide gap in a time that counts is worth a sentence. A time from a few samples, or one that
 * is longer than the whole transaction, is EXPLAIN's own and not the workload's.
 */
static bool planning_matters(const Sides *sides)
{
    bool counts = false;
    bool credible = true;
    for (size_t i = 0; i < sides->names.count; i++) {
        const double *of = sides->figures[i]->of;
        counts = counts || of[FIGURE_PLANNING_MS] > of[FIGURE_EXECUTION_MS];
        credible = credible && of[FIGURE_PLAN_SAMPLES] >= FEWEST_PLAN_SAMPLES &&
                   of[FIGURE_PLANNING_MS] <= of[FIGURE_MEAN_MS];
    }
    return counts && credible && differs(sides, FIGURE_PLANNING_MS, 3);
}

/* A backend grows with each partition that it meets. */
static bool all_are_warm(const Sides *sides)
{
    for (size_t i = 0; i < sides->names.count; i++) {
        if (sides->figures[i]->of[FIGURE_WARMED] < 1)
            return false;
    }
    return true;
}

static void add_sentences(const Sides *sides)
{
    add_locks(sides);
    if (fast_path_matters(sides))
        add_sentence(sides, "Fast-path locks:", fast_path_phrase);
    if (kinds_differ(sides))
        add_sentence(sides, "The plan is", kind_phrase);
    if (any_side(sides, FIGURE_PARTITIONS_SCANNED, 2))
        add_sentence(sides, "Partitions left after pruning:", scanned_phrase);
    if (planning_matters(sides))
        add_sentence(sides, "Planning takes", planning_phrase);
    add_sentence(sides, "Server CPU for each transaction is", cpu_phrase);
    if (differs(sides, FIGURE_WAL_BYTES, NOTABLE_GAP) && any_side(sides, FIGURE_WAL_BYTES, 16))
        add_sentence(sides, "WAL for each transaction is", wal_phrase);
    if (all_are_warm(sides) && differs(sides, FIGURE_BACKEND_BYTES, NOTABLE_GAP))
        add_sentence(sides, "A backend's memory is", memory_phrase);
    add_sentence(sides, "The commonest wait is", wait_phrase);
    add_sentence(sides, "The profile is led by", profile_phrase);
}

const CellAnalysis *findings_focus(const Analysis *analysis, const Group *group)
{
    const CellAnalysis *focus = NULL;
    size_t most = 1;
    for (size_t i = 0; i < group->count; i++) {
        size_t measured = 0;
        for (size_t build = 0; build < analysis->builds->count; build++)
            measured += group->points[i]->arms[build].figures.ok;
        if (measured >= most) {
            most = measured;
            focus = group->points[i];
        }
    }
    return focus;
}

char *findings_describe(const Analysis *analysis, const Group *group, Axis axis)
{
    const CellAnalysis *first = group->points[0];
    const CellAnalysis *focus = findings_focus(analysis, group);
    if (focus == NULL)
        return str_copy("");
    Text said = {0};
    Sides sides = {.figures = mem_alloc(analysis->builds->count + 1, sizeof(const Figures *)),
                   .builds = analysis->builds->count > 1 || first == focus ||
                             first->record != focus->record || !first->arms[0].figures.ok,
                   .out = &said};
    sides.named = !sides.builds || analysis->builds->count > 1;
    if (!sides.builds) {
        add_side(&sides, axis_phrase(first->cell, axis), &first->arms[0].figures);
        add_side(&sides, axis_phrase(focus->cell, axis), &focus->arms[0].figures);
    }
    for (size_t build = 0; sides.builds && build < analysis->builds->count; build++) {
        if (focus->arms[build].figures.ok)
            add_side(&sides, str_copy(analysis->builds->items[build]), &focus->arms[build].figures);
    }
    add_sentences(&sides);
    char *place = axis_phrase(focus->cell, axis);
    char *findings = said.length > 0 && sides.builds && group->count > 1
                         ? str_format("With %s:%s", place, text_string(&said))
                         : str_trimmed(text_string(&said));
    free(place);
    text_free(&said);
    list_free(&sides.names);
    free(sides.figures);
    return findings;
}

/* Takes each build's leader in turn, so that no build's list crowds out another's. */
static List leading_functions(const Analysis *analysis, const CellAnalysis *point, size_t rows)
{
    List functions = {0};
    const Fact **leaders = mem_alloc(rows, sizeof(const Fact *));
    for (size_t rank = 0; rank < rows; rank++) {
        for (size_t build = 0; build < analysis->builds->count && functions.count < rows; build++) {
            const Figures *figures = &point->arms[build].figures;
            if (figures_leaders(figures, "profile", leaders, rank + 1) > rank &&
                !list_has(&functions, leaders[rank]->item))
                list_add(&functions, leaders[rank]->item);
        }
    }
    free(leaders);
    return functions;
}

Table findings_profile(const Analysis *analysis, const CellAnalysis *point, size_t rows)
{
    Table table = {0};
    table_row(&table, "function, by self time");
    for (size_t build = 0; build < analysis->builds->count; build++)
        table_add(&table, TONE_PLAIN, analysis->builds->items[build]);
    List functions = leading_functions(analysis, point, rows);
    for (size_t i = 0; i < functions.count; i++) {
        char *name = text_shortened(functions.items[i], LONGEST_FUNCTION);
        table_row(&table, "%s", name);
        free(name);
        for (size_t build = 0; build < analysis->builds->count; build++) {
            const Figures *figures = &point->arms[build].figures;
            const double share =
                facts_number(&figures->result->evidence, "profile", functions.items[i], "share");
            table_add(&table, TONE_PLAIN, label_percent(figures->ok ? share : NAN).text);
        }
    }
    list_free(&functions);
    return table;
}
