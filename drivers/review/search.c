#include "review/search.h"

#include <math.h>

#include "analysis/analysis_read.h"
#include "base/file.h"
#include "base/mem.h"
#include "plan/schedule.h"
#include "review/findings.h"
#include "review/screen.h"
#include "store/hidden_inputs.h"
#include "store/manifest_read.h"

/* Of the budget. No cell begins after these, and the rest is for the last one and the report. */
#define CONFIRM_SHARE 0.87
#define PUSH_SHARE 0.95
#define LONGEST_OVERRUN 20 /* seconds */
#define RUNNERS_UP 3
/* As logs of ratios: a screened change that is worth confirming, and one that needs few rounds. */
#define NOTABLE_CHANGE 0.05
#define LARGE_CHANGE 0.35
#define FEWEST_ROUNDS 5
#define SECONDS_FOR_A_ROUND 1.5 /* of a cell's share of the time, with its servers' starts */
#define TIMED_SHARE 0.2
#define SHORTEST_ROUND 0.06
#define LONGEST_ROUND 0.5

typedef struct {
    size_t cell;
    bool large; /* the change that is expected there */
    bool profile;
    double latency; /* that is expected of the two builds together, in seconds */
} Candidate;

/* The most wanted first. */
typedef struct {
    const Matrix *matrix;
    Candidate *items;
    size_t count;
} Candidates;

static double change_of(const Ratio *ratio)
{
    return log(ratio_gain(ratio).value);
}

/* The cell in which a probe is confirmed at that count, unless it is there already. */
static Candidate *add_cell(Candidates *candidates, const Ratio *known, int32_t parts, bool large)
{
    Cell wanted = *known->point->cell;
    const double growth = fmax(1, (double)parts / fmax(wanted.parts, 1));
    wanted.parts = parts;
    wanted.settings = "";
    size_t cell = 0;
    while (!cell_equal(&candidates->matrix->cells[cell], &wanted))
        cell++;
    for (size_t i = 0; i < candidates->count; i++) {
        if (candidates->items[i].cell == cell)
            return &candidates->items[i];
    }
    Candidate *added = MEM_PUSH(candidates->items, candidates->count);
    *added = (Candidate){.cell = cell, .large = large, .latency = growth * findings_latency(known)};
    return added;
}

/* `doubted` tells that the fit leaves open whether some function has a part in the change. */
static void add_doubted(Candidates *candidates, const Ratio *ratio, bool doubted)
{
    const double change = fabs(change_of(ratio));
    Candidate *candidate =
        add_cell(candidates, ratio, ratio->point->cell->parts, change > LARGE_CHANGE);
    candidate->profile |= doubted && ratio->metric == METRIC_TPS && change > 2 * NOTABLE_CHANGE &&
                          path_find_program("perf") != NULL;
}

static void add_screened(Candidates *candidates, const Findings *findings, const Ratio *ratio)
{
    if (ratio == NULL)
        return;
    const Blame blame = findings_blame(findings, ratio);
    add_doubted(candidates, ratio, blame.functions.count > 1 && !blame.settled);
}

static const Ratio *if_notable(const Ratio *ratio, Direction direction)
{
    const double sign = direction == DIRECTION_WORSE ? -1 : 1;
    return ratio != NULL && sign * change_of(ratio) > NOTABLE_CHANGE ? ratio : NULL;
}

static Candidates choose_to_confirm(const Matrix *matrix, const Findings *findings)
{
    Candidates candidates = {.matrix = matrix};
    const Ratio **worst =
        findings_rank(findings, (Ranking){METRIC_TPS, DIRECTION_WORSE, .screened = true});
    const Ratio **best =
        findings_rank(findings, (Ranking){METRIC_TPS, DIRECTION_BETTER, .screened = true});
    add_screened(&candidates, findings, *worst);
    /* A small cost is lost in the screen's noise, but it must be largest where its lines run most.
     */
    for (size_t f = 0; f < findings->functions.count; f++) {
        const Ratio *clearest = findings_screened_case(findings, f);
        if (clearest == NULL || -change_of(clearest) < LARGE_CHANGE)
            add_screened(&candidates, findings,
                         if_notable(findings_busiest_case(findings, f), DIRECTION_WORSE));
    }
    add_screened(&candidates, findings, if_notable(*best, DIRECTION_BETTER));
    add_screened(&candidates, findings,
                 *findings_rank(findings, (Ranking){METRIC_TPS, DIRECTION_WORSE, .screened = true,
                                                    .plain = true}));
    for (Direction direction = DIRECTION_WORSE; direction <= DIRECTION_BETTER; direction++)
        add_screened(&candidates, findings,
                     if_notable(*findings_rank(findings, (Ranking){METRIC_MEMORY, direction,
                                                                   .screened = true}),
                                direction));
    for (size_t f = 0; f < findings->functions.count; f++) {
        const Ratio *ratio = findings_screened_case(findings, f);
        add_screened(&candidates, findings, ratio);
        if (ratio != NULL && findings->functions.count > 1)
            add_doubted(&candidates, ratio, !findings->fits[DIRECTION_WORSE].needed[f]);
    }
    /* One short round may put a fluke first. */
    for (size_t i = 1; i <= RUNNERS_UP && worst[i - 1] != NULL; i++) {
        add_screened(&candidates, findings, if_notable(worst[i], DIRECTION_WORSE));
        add_screened(&candidates, findings, if_notable(best[i], DIRECTION_BETTER));
    }
    add_screened(&candidates, findings, *best);
    return candidates;
}

/* From the largest count down, since growth is told from the two largest. */
static void add_other_counts(Candidates *candidates, const Ratio *ratio)
{
    const Cell *cell = ratio != NULL ? ratio->point->cell : NULL;
    if (cell == NULL || cell->parts == 0)
        return;
    const ProbeFile *probe = matrix_probe(candidates->matrix, cell);
    for (size_t i = probe->count_count; i-- > 0;)
        add_cell(candidates, ratio, probe->counts[i], true);
}

static Candidates choose_to_push(const Matrix *matrix, const Findings *findings)
{
    Candidates candidates = {.matrix = matrix};
    const Metric metrics[] = {METRIC_TPS, METRIC_MEMORY};
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        for (Direction direction = DIRECTION_WORSE; direction <= DIRECTION_BETTER; direction++)
            add_other_counts(&candidates, *findings_rank(findings, (Ranking){metrics[i], direction,
                                                                             .changed = true}));
    }
    for (size_t f = 0; f < findings->functions.count; f++)
        add_other_counts(&candidates, findings_confirmed_case(findings, f));
    return candidates;
}

/* It is fixed before the first round, so that nothing stops on a look at the samples. */
static Effort effort_for(const Candidate *candidate, double allowed)
{
    const double round = SECONDS_FOR_A_ROUND + SEARCH_ROUND_TRANSACTIONS * candidate->latency;
    const bool slow =
        candidate->large && FEWEST_ROUNDS * round > 2 * allowed && round > 2 * SECONDS_FOR_A_ROUND;
    const double rounds =
        fmax(slow ? FEWEST_ROUNDS - 1 : FEWEST_ROUNDS,
             fmin(floor(allowed / round),
                  candidate->large ? FEWEST_ROUNDS : SCHEDULE_MOST_REVIEW_ROUNDS));
    const double longest = candidate->large ? LONGEST_ROUND / 2 : LONGEST_ROUND;
    return (Effort){.rounds = (int32_t)rounds,
                    .time = rounds *
                            fmax(SHORTEST_ROUND, fmin(TIMED_SHARE * allowed / rounds, longest)),
                    .profile = candidate->profile};
}

typedef struct {
    const char *name;
    Candidates (*choose)(const Matrix *matrix, const Findings *findings);
    double share;
    size_t least; /* cells that may overrun the time, so that a gate has one to judge */
} Stage;

static bool take_stage(SearchState *state, const Stage *stage, Error *err)
{
    List folders = {0};
    list_add(&folders, state->run.folder);
    const Analysis *analysis = analysis_read(&folders, NAN, NULL, err);
    if (analysis == NULL)
        return false;
    const Findings findings = findings_of(analysis);
    const Candidates candidates = stage->choose(&state->plan->matrix, &findings);
    for (size_t i = 0; i < candidates.count; i++) {
        const Candidate *candidate = &candidates.items[i];
        const double left = search_state_left(state, stage->share);
        const Effort effort = effort_for(candidate, left / (double)(candidates.count - i));
        const double least = effort.rounds * SEARCH_ROUND_TRANSACTIONS * candidate->latency;
        const double allowed = i < stage->least ? fmax(left, LONGEST_OVERRUN) : left;
        if (search_state_has_measured(state, candidate->cell) || least >= allowed)
            continue;
        search_state_show(state, stage->name, i, candidates.count, candidate->cell);
        if (!search_state_measure(state, candidate->cell, effort, &(Facts){0}, err))
            return false;
    }
    return true;
}

/* A stopped search may have begun one that it would not choose again. */
static bool finish_confirming(SearchState *state, Error *err)
{
    const Matrix *matrix = &state->plan->matrix;
    for (size_t i = 0; i < matrix->count; i++) {
        if (!state->listed[i] || search_state_has_measured(state, i))
            continue;
        search_state_show(state, "confirm", 0, 1, i);
        const double allowed = search_state_left(state, CONFIRM_SHARE) / RUNNERS_UP;
        if (!search_state_measure(state, i, effort_for(&(Candidate){.cell = i}, allowed),
                                  &(Facts){0}, err))
            return false;
    }
    return true;
}

bool search_measure(const Plan *plan, const char *folder, const Record *saved, bool *opened,
                    Error *err)
{
    static const Stage confirm = {"confirm", choose_to_confirm, CONFIRM_SHARE, 1};
    static const Stage push = {"other counts", choose_to_push, PUSH_SHARE, 0};
    *opened = saved != NULL && manifest_review_has_ended(&saved->manifest);
    if (*opened)
        return true;
    SearchState state;
    Facts summary = {0};
    bool ok = *opened = search_state_open(&state, plan, folder, saved, err);
    ok = ok && screen_probes(&state, &summary, err) && finish_confirming(&state, err) &&
         take_stage(&state, &confirm, err) && take_stage(&state, &push, err);
    facts_set_real(&summary, KIND_REVIEW, "", FACT_SECONDS, search_state_seconds(&state));
    ok = ok && journal_add_facts(state.run.journal, &summary, err);
    if (ok)
        hidden_inputs_remove(masking_manifest(journal_masking(state.run.journal)));
    run_state_close(&state.run);
    return ok;
}
