#include "measure/warmup.h"

#include <math.h>

#include "base/clock.h"
#include "base/mem.h"
#include "measure/prewarm.h"

/* Random keys leave e^-4, under 2%, of the partitions unmet after four draws for each. */
#define DRAWS_FOR_A_PARTITION 4
#define FEWEST_TRANSACTIONS 3 /* that each client has run when a sweep ends or is skipped */
#define CHUNK_SECONDS 0.06
#define SETTLE_TIME (15 * NS_PER_MS)
#define SLOW_CHUNKS 3        /* end a sweep; one may be just noise */
#define AFFORDABLE_SWEEP 1.0 /* seconds, which are worth spending to have both sides warm */
#define VERY_SLOW_TRANSACTION 0.1
/* Slices must suit the slowest client, but like clients differ by this factor in a short phase. */
#define CHANCE_SPREAD 2

/* Runs a phase, and notes how long one transaction took a client. */
static bool work(ArmRound *arm, const Phase *phase, Error *err)
{
    PhaseTotals totals;
    if (!arm_round_run(arm, phase, &totals, err))
        return false;
    const double mean = clock_seconds(totals.wall) * arm->state->cell->clients /
                        (double)number_max(totals.ended, 1);
    arm->latency = fmax(mean, clock_seconds(totals.slowest_pace) / CHANCE_SPREAD);
    return true;
}

/* The latency without the time spent queueing for a CPU. */
static double cost_of_transaction(const ArmRound *arm)
{
    const int32_t pinned = cpus_count(&arm->setup.placement->server);
    const double cpus = pinned > 0 ? pinned : cpus_usable();
    return arm->latency * fmin(1, cpus / arm->state->cell->clients);
}

static int64_t *read_keys(const ArmState *state, size_t *count)
{
    const char *keys = pairs_get(&state->dataset->facts, "keys");
    int64_t *values = NULL;
    *count = 0;
    while (keys != NULL && *keys != '\0' && workload_key_variable(state->arm->workload)) {
        char *end = NULL;
        *MEM_PUSH(values, *count) = strtoll(keys, &end, 10);
        keys = end + (*end != '\0');
    }
    return values;
}

void warmup_note_coverage(ArmRound *arm, double share)
{
    if (arm->state->cell->parts > 0)
        facts_set_real(&arm->evidence, KIND_WARMUP, "", FACT_COVERED, share);
}

static void note_missed(ArmRound *arm)
{
    const Workload *workload = arm->state->arm->workload;
    double covered = 1;
    for (size_t script = 0; script < workload->script_count; script++)
        covered -= workload_share(workload, script) * arm->missed[script];
    warmup_note_coverage(arm, fmax(covered, 0));
}

void warmup_add_transactions(ArmRound *arm, int64_t transactions)
{
    const Workload *workload = arm->state->arm->workload;
    const Cell *cell = arm->state->cell;
    if (arm->missed == NULL || cell->parts <= 0)
        return;
    const double sweeps =
        (double)transactions / cell->clients / cell->parts / DRAWS_FOR_A_PARTITION;
    for (size_t script = 0; script < workload->script_count; script++) {
        const double share = workload->log != NULL ? 1 : workload_share(workload, script);
        arm->missed[script] = fmax(arm->missed[script] - share * sweeps, 0);
    }
    note_missed(arm);
}

bool warmup_revise_coverage(ArmRound *arm, Error *err)
{
    if (arm->missed == NULL || arm->state->cell->parts <= 0)
        return true;
    Probe probe = target_probe(&arm->target, arm->target.clients);
    for (probe.script = 0; probe.script < program_script_count(probe.program); probe.script++) {
        double chance = 0;
        if (arm->missed[probe.script] > 0 && !probe_recurrence(&probe, &chance, err) &&
            !probe_is_unfit(err))
            return false;
        if (pow(1 - chance, FEWEST_TRANSACTIONS) < exp(-DRAWS_FOR_A_PARTITION))
            arm->missed[probe.script] = 0;
    }
    note_missed(arm);
    return true;
}

/* The phase in which a client meets every partition. */
static Phase whole_sweep(const ArmState *state, int64_t **keys)
{
    Phase phase = {.kind = PHASE_WARM_UP,
                   .count = DRAWS_FOR_A_PARTITION * (int64_t)state->cell->parts};
    phase.keys = *keys = read_keys(state, &phase.key_count);
    if (*keys != NULL) {
        phase.key_slot =
            program_assigned_variable(state->program, workload_key_variable(state->arm->workload));
        phase.count = (int64_t)phase.key_count;
    }
    return phase;
}

/* Gives the share of the partitions that the script did not reach. */
static bool sweep_script(ArmRound *arm, Phase phase, double *missed, Error *err)
{
    const int64_t total = phase.count;
    bool ok = true;
    int64_t done = 0;
    for (int32_t slow = 0; ok && done < total && slow < SLOW_CHUNKS; done += phase.count) {
        /* The latency so far may be another script's. */
        const double chunk = done == 0 ? 1 : ceil(CHUNK_SECONDS / arm->latency);
        phase.count = number_min(total - done, (int64_t)chunk);
        ok = work(arm, &phase, err);
        const bool costly = cost_of_transaction(arm) > WARMUP_SLOW_TRANSACTION &&
                            (double)(total - done) * arm->latency > AFFORDABLE_SWEEP;
        slow = costly ? slow + 1 : 0;
    }
    *missed = 1 - (double)done / (double)total;
    return ok;
}

/* Each script by itself, since any one of a mix may be the only one that reaches the partitions. */
static bool sweep(ArmRound *arm, Error *err)
{
    const Workload *workload = arm->state->arm->workload;
    int64_t *keys = NULL;
    size_t script = 0;
    Phase phase = whole_sweep(arm->state, &keys);
    phase.only_script = &script;
    bool ok = true;
    if (phase.count <= 0)
        return true;
    arm->missed = mem_alloc(workload->script_count, sizeof *arm->missed);
    /* A log's own mix meets the partitions that are in use, and its scripts are too many. */
    if (workload->log != NULL) {
        phase.only_script = NULL;
        ok = sweep_script(arm, phase, arm->missed, err);
        for (; script < workload->script_count; script++)
            arm->missed[script] = arm->missed[0];
    }
    for (; ok && script < workload->script_count; script++)
        ok = workload_share(workload, script) == 0 ||
             sweep_script(arm, phase, &arm->missed[script], err);
    note_missed(arm);
    return ok;
}

/* Each script has run `times` times. */
static void skip_sweep(ArmRound *arm, int64_t times)
{
    const Workload *workload = arm->state->arm->workload;
    const double missed = fmax(0, 1 - (double)times / fmax(arm->state->cell->parts, 1));
    arm->missed = mem_alloc(workload->script_count, sizeof *arm->missed);
    for (size_t script = 0; script < workload->script_count; script++)
        arm->missed[script] = workload_share(workload, script) > 0 ? missed : 0;
    note_missed(arm);
}

static bool settle(ArmRound *arm, Error *err)
{
    return work(arm, &(Phase){.kind = PHASE_WARM_UP, .length = SETTLE_TIME}, err);
}

static bool warm_backends(ArmRound *arm, Error *err)
{
    const Program *program = arm->target.program;
    const int64_t scripts = (int64_t)program_script_count(program);
    const int64_t executions =
        program_protocol(program) == PROTOCOL_PREPARED ? EXECUTIONS_BEFORE_A_PLAN_IS_CHOSEN : 1;
    Phase phase = {.kind = PHASE_WARM_UP, .scripts_in_turn = true, .count = executions * scripts};
    if (!work(arm, &phase, err))
        return false;
    phase.count = scripts;
    if (!work(arm, &phase, err))
        return false;
    if (arm->target.options.connect_each) /* no backend lasts, so none can be warmed */
        return true;
    if (cost_of_transaction(arm) > VERY_SLOW_TRANSACTION) {
        /* Once more before believing it: a stall here would leave a fast build cold. */
        if (!work(arm, &phase, err))
            return false;
        if (cost_of_transaction(arm) > VERY_SLOW_TRANSACTION) {
            skip_sweep(arm, executions + 2);
            return true;
        }
    }
    return sweep(arm, err) && settle(arm, err);
}

bool warmup_run(ArmRound *arm, Error *err)
{
    /* Filling many buffers changes the latency. */
    return prewarm_after(warm_backends, arm, err) &&
           (!prewarm_is_large(arm->state->prewarm) || arm->target.options.connect_each ||
            cost_of_transaction(arm) > VERY_SLOW_TRANSACTION || settle(arm, err));
}

bool warmup_run_counted(const ArmState *state, ClientSet *clients, int64_t most, double *covered,
                        Error *err)
{
    const Phase plans = {.kind = PHASE_WARM_UP,
                         .scripts_in_turn = true,
                         .count = (EXECUTIONS_BEFORE_A_PLAN_IS_CHOSEN + 1) *
                                  (int64_t)program_script_count(state->program)};
    int64_t *keys = NULL;
    Phase phase = whole_sweep(state, &keys);
    const Workload *workload = state->arm->workload;
    const int64_t each = most / (int64_t)workload->script_count;
    *covered = phase.count > each ? (double)each / (double)phase.count : 1;
    phase.count = number_min(phase.count, each);
    size_t script = 0;
    phase.only_script = &script;
    PhaseTotals totals;
    bool ok = client_set_run(clients, &plans, NULL, &totals, err);
    for (; ok && phase.count > 0 && script < workload->script_count; script++)
        ok = workload_share(workload, script) == 0 ||
             client_set_run(clients, &phase, NULL, &totals, err);
    return ok;
}
