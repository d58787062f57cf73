#include "review/screen.h"

#include <math.h>

#include "base/mem.h"
#include "measure/run.h"
#include "review/reach.h"

/* Of the budget, by the end of the smallest counts' first pass, and by the end of the screen. */
#define SMALL_COUNTS_SHARE 0.27
#define SCREEN_SHARE 0.66
/* Of a cell's share of the time, for timing each arm. The rest starts servers and warms them. */
#define TIMED_SHARE 0.12
#define SHORTEST_TIME 0.08
#define LONGEST_TIME 0.4
#define SLOW_LATENCY 0.3
#define SLOW_CELLS_AT_ONCE 4 /* and any more wait for the last pass */

/* What became of a probe. The furthest of its cells counts. */
typedef enum { FATE_TOO_NEW, FATE_UNREACHED, FATE_UNTRIED, FATE_SCREENED } Fate;

typedef struct {
    SearchState *state;
    size_t *cells; /* the smallest counts first, and table by table */
    size_t count;
    size_t small_count;
    size_t done;
    size_t slow_count;
    /* These have an item for each of the plan's cells. */
    Fate *fates;
    bool *traced;
    Reach *reaches;
} Screen;

static bool is_small(const Plan *plan, size_t cell)
{
    const Cell *own = &plan->matrix.cells[cell];
    return own->parts <= matrix_probe(&plan->matrix, own)->counts[0];
}

/* Going from one set of tables to another copies it whole. The user's own probes come first. */
static void add_cells(Screen *screen, bool small)
{
    const Plan *plan = screen->state->plan;
    for (size_t spec = 0; spec < plan->arms.spec_count; spec++) {
        for (size_t i = 0; i < plan->matrix.count; i++) {
            if (!cell_is_screened(&plan->matrix.cells[i]) || is_small(plan, i) != small ||
                search_state_comparison(screen->state, i)->arms[0]->spec !=
                    plan->arms.specs[spec] ||
                !search_state_can_run(screen->state, i))
                continue;
            screen->fates[i] = FATE_UNTRIED;
            screen->cells[screen->count++] = i;
        }
    }
}

static bool is_slow(const Screen *screen, size_t cell)
{
    return screen->reaches[cell].runs_change && screen->reaches[cell].latency > SLOW_LATENCY;
}

static bool is_unreached(const Screen *screen, size_t cell)
{
    return screen->fates[cell] == FATE_UNREACHED;
}

/* A probe's cells are neighbours, by rising count. */
static bool is_so_at_fewer(const Screen *screen, size_t cell, bool (*is_so)(const Screen *, size_t))
{
    const Cell *cells = screen->state->plan->matrix.cells;
    for (size_t i = cell; i-- > 0 && str_equal(cells[i].workload, cells[cell].workload);) {
        if (is_so(screen, i))
            return true;
    }
    return false;
}

static bool trace_cell(Screen *screen, size_t cell, Error *err)
{
    RunState *run = &screen->state->run;
    const Comparison *comparison = search_state_comparison(screen->state, cell);
    if (screen->traced[cell])
        return true;
    screen->traced[cell] = true;
    screen->reaches[cell].runs_change = true;
    return search_state_has_measured(screen->state, cell) ||
           (run_build_tables(run, comparison, err) &&
            reach_find(run, comparison->arms[1], &screen->reaches[cell], err));
}

/*
 * A patch that makes many probes crawl must not keep the rest from their turn. Nor must the probes
 * that ran no changed line on few partitions, since they seldom do on many.
 */
static bool screen_cell(Screen *screen, size_t cell, bool last_pass, Error *err)
{
    SearchState *state = screen->state;
    const bool may_wait = !last_pass && !state->listed[cell];
    if (may_wait &&
        (is_so_at_fewer(screen, cell, is_slow) || is_so_at_fewer(screen, cell, is_unreached)))
        return true;
    search_state_show(state, "screen", screen->done, screen->count, cell);
    if (!trace_cell(screen, cell, err))
        return false;
    if (may_wait && is_slow(screen, cell) && screen->slow_count++ >= SLOW_CELLS_AT_ONCE)
        return true;
    const Reach *reach = &screen->reaches[cell];
    if (!state->listed[cell] && is_slow(screen, cell) &&
        SEARCH_ROUND_TRANSACTIONS * reach->latency > search_state_left(state, SCREEN_SHARE))
        return true;
    const double allowed =
        search_state_left(state, SCREEN_SHARE) / (double)(screen->count - screen->done++);
    /* A patch can cost a plain table something by no line of its own. */
    const bool wanted = reach->runs_change || state->plan->matrix.cells[cell].parts == 0 ||
                        cell == screen->cells[0];
    screen->fates[cell] = wanted ? FATE_SCREENED : FATE_UNREACHED;
    const Effort effort = {.rounds = 1,
                           .time = fmin(fmax(TIMED_SHARE * allowed, SHORTEST_TIME), LONGEST_TIME)};
    return !wanted || search_state_measure(state, cell, effort, &reach->evidence, err);
}

typedef struct {
    size_t first;
    size_t end;
    double share;
    bool last;
} Pass;

/* A cell that a stopped search began is finished whatever the time, and so is the very first. */
static bool take_pass(Screen *screen, Pass pass, Error *err)
{
    const SearchState *state = screen->state;
    for (size_t i = pass.first; i < pass.end; i++) {
        const size_t cell = screen->cells[i];
        const double least = SEARCH_ROUND_TRANSACTIONS * screen->reaches[cell].latency;
        if (screen->fates[cell] == FATE_UNTRIED &&
            (state->listed[cell] || i == 0 || search_state_left(state, pass.share) > least) &&
            !screen_cell(screen, cell, pass.last, err))
            return false;
    }
    return true;
}

static void summarise(const Screen *screen, Facts *summary)
{
    const Matrix *matrix = &screen->state->plan->matrix;
    Fate *fates = mem_alloc(matrix->probes.count, sizeof *fates);
    int64_t untried = 0;
    for (size_t i = 0; i < matrix->count; i++) {
        Fate *own = &fates[matrix_probe(matrix, &matrix->cells[i]) - matrix->probes.items];
        *own = screen->fates[i] > *own ? screen->fates[i] : *own;
        untried += screen->fates[i] == FATE_UNTRIED;
    }
    int64_t probes[FATE_SCREENED + 1] = {0};
    for (size_t i = 0; i < matrix->probes.count; i++)
        probes[fates[i]]++;
    facts_set(summary, KIND_REVIEW, "", FACT_TOO_NEW, number_int(probes[FATE_TOO_NEW]).text);
    facts_set(summary, KIND_REVIEW, "", FACT_UNREACHED, number_int(probes[FATE_UNREACHED]).text);
    facts_set(summary, KIND_REVIEW, "", FACT_UNTRIED, number_int(untried).text);
}

bool screen_probes(SearchState *state, Facts *summary, Error *err)
{
    const size_t cells = state->plan->matrix.count;
    Screen screen = {.state = state,
                     .cells = mem_alloc(cells, sizeof(size_t)),
                     .fates = mem_alloc(cells, sizeof(Fate)),
                     .traced = mem_alloc(cells, sizeof(bool)),
                     .reaches = mem_alloc(cells, sizeof(Reach))};
    add_cells(&screen, true);
    screen.small_count = screen.count;
    add_cells(&screen, false);
    const Pass passes[] = {{0, screen.small_count, SMALL_COUNTS_SHARE, false},
                           {screen.small_count, screen.count, SCREEN_SHARE, false},
                           {0, screen.count, SCREEN_SHARE, true}};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(passes); i++)
        ok = take_pass(&screen, passes[i], err);
    summarise(&screen, summary);
    return ok;
}
