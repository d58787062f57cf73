#include "measure/hit_rate.h"

#include <math.h>

#include "answers/sql_tokens.h"
#include "base/clock.h"
#include "base/mem.h"
#include "diagnose/blocks_read.h"
#include "measure/prewarm.h"
#include "measure/warmup.h"
#include "server/conn.h"

/* In seconds. A window is to read half of the buffers, so that the warm-up adds few rows. */
#define SHORTEST_WINDOW 0.02
#define QUIET_WINDOW 0.1
#define LONGEST_WARM_UP 60.0
#define LONGEST_STEP 3 /* times the window before */
#define STEADY_CHANGE 0.1
#define NEGLIGIBLE_SHARE 0.01 /* of the time, for reading */
#define SECONDS_FOR_A_DIRECT_READ 1e-4
#define SECONDS_FOR_A_CACHED_READ 1e-5
#define FILLS_THAT_SETTLE_ANY_LOAD 4
/*
 * A sample takes rows as fast as production does, and so would soon outgrow its proportions. These
 * are shares of its size.
 */
#define MOST_GROWTH_IN_A_WARM_UP 0.03
#define MOST_GROWTH_IN_A_ROUND 0.02

/* Of a window, or of all so far. */
typedef struct {
    double seconds;
    double transactions;
    double blocks;
    double growth; /* in bytes */
} Work;

/* Only differences between two of these mean anything. */
static bool read_counters(const Target *target, Work *counters, Error *err)
{
    return blocks_read_so_far(target, true, &counters->blocks, err) &&
           conn_number(target->observer, "SELECT pg_database_size(current_database())",
                       target->timeout, &counters->growth, err);
}

static bool run_window(ArmRound *arm, const Phase *phase, Work *counters, Work *window, Error *err)
{
    const Work before = *counters;
    PhaseTotals totals;
    if (!arm_round_run(arm, phase, &totals, err) || !read_counters(&arm->target, counters, err))
        return false;
    *window = (Work){clock_seconds(totals.wall), (double)totals.ended,
                     counters->blocks - before.blocks, counters->growth - before.growth};
    arm->latency = window->seconds * arm->state->cell->clients / fmax(window->transactions, 1);
    return true;
}

/* A count of rare events is off by its square root. */
static bool read_alike(Work before, Work now)
{
    const double expected = before.blocks * now.transactions / before.transactions;
    return fabs(now.blocks - expected) <= STEADY_CHANGE * expected + 2 * sqrt(expected);
}

/*
 * While empty buffers fill, the rate may hold steady for a time and fall later. So that counts only
 * once they are full. A load whose blocks all fit never fills them, and its reads die away.
 */
static bool run_windows(ArmRound *arm, const bool *scripts, double most_fills, Work *all,
                        Error *err)
{
    const double buffers = (double)arm->state->prewarm->room;
    const double read =
        arm->state->scaled_memory > 0 ? SECONDS_FOR_A_DIRECT_READ : SECONDS_FOR_A_CACHED_READ;
    const double room =
        MOST_GROWTH_IN_A_WARM_UP * (double)dataset_count(arm->state->dataset, "bytes");
    Phase phase = {
        .kind = PHASE_WARM_UP, .length = clock_from_seconds(SHORTEST_WINDOW), .scripts = scripts};
    Work counters = {0};
    Work before = {NAN, NAN, NAN, NAN};
    Work now;
    bool ok = read_counters(&arm->target, &counters, err);
    for (; ok && (ok = run_window(arm, &phase, &counters, &now, err)); before = now) {
        const bool steady = all->blocks >= buffers && read_alike(before, now);
        *all = (Work){all->seconds + now.seconds, all->transactions + now.transactions,
                      all->blocks + now.blocks, all->growth + now.growth};
        if (steady || !(all->blocks < most_fills * buffers) || all->growth >= room ||
            all->seconds >= LONGEST_WARM_UP ||
            (now.seconds >= QUIET_WINDOW && now.blocks * read < NEGLIGIBLE_SHARE * now.seconds))
            break;
        const double step =
            fmin(buffers / 2 / fmax(now.blocks, 1), (room - all->growth) / fmax(now.growth, 1));
        phase.length =
            clock_from_seconds(fmax(SHORTEST_WINDOW, now.seconds * fmin(LONGEST_STEP, step)));
    }
    return ok;
}

/* For each script, whether it only reads. NULL unless some do and others do not. */
static const bool *find_readers(const ArmRound *arm)
{
    const Program *program = arm->target.program;
    const Workload *workload = arm->state->arm->workload;
    bool *reads = mem_alloc(workload->script_count, sizeof *reads);
    double share = 0;
    for (size_t script = 0; script < workload->script_count; script++)
        reads[script] = true;
    for (size_t i = 0; i < program_statement_count(program); i++) {
        const Statement *statement = program_statement(program, i);
        if (sql_has(sql_tokens_new(statement->source).all,
                    "insert update delete merge copy call do"))
            reads[statement->script] = false;
    }
    for (size_t script = 0; script < workload->script_count; script++)
        share += reads[script] ? workload_share(workload, script) : 0;
    return share > 0.001 && share < 0.999 ? reads : NULL;
}

/* The readers go first, since they can fill the buffers without adding a row. */
bool hit_rate_settle(ArmRound *arm, Error *err)
{
    const bool scaled = arm->state->scaled_memory > 0;
    if (!scaled && !prewarm_needs_load(arm))
        return true;
    const bool *readers = find_readers(arm);
    Work mixed = {0};
    if ((readers != NULL && !run_windows(arm, readers, 1, &(Work){0}, err)) ||
        !run_windows(arm, NULL, FILLS_THAT_SETTLE_ANY_LOAD, &mixed, err))
        return false;
    warmup_add_transactions(arm, (int64_t)mixed.transactions);
    if (mixed.seconds >= LONGEST_WARM_UP)
        list_add(&arm->warnings,
                 "a server's rate of blocks read was still falling after a minute's "
                 "warm-up, so it reads more than it would later. A smaller sample "
                 "settles sooner");
    if (scaled && mixed.growth > 0 && !config_has_series(arm->setup.config))
        arm->longest_turn = MOST_GROWTH_IN_A_ROUND * mixed.seconds / mixed.growth *
                            (double)dataset_count(arm->state->dataset, "bytes");
    return true;
}
