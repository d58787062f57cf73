#include "measure/answer_check.h"

#include <math.h>

#include "base/clock.h"
#include "base/assets.h"
#include "base/mem.h"
#include "dataset/rows.h"

#define SHARE_OF_TIME 0.1
#define SHORTEST_TIME 0.2
#define LONGEST_TIME 2.0
#define SLOWEST_READING (2.0 * MEGABYTE) /* a second */

AnswerRequest answer_check_request(const Config *config, const ArmState *arm)
{
    return (AnswerRequest){.program = arm->program,
                           .seed = (uint64_t)config->seed,
                           .clients = arm->cell->clients,
                           .time = clock_from_seconds(fmin(
                               LONGEST_TIME, fmax(SHORTEST_TIME, SHARE_OF_TIME * config->time))),
                           .timeout = clock_from_seconds(config->timeout),
                           .reading_time = clock_from_seconds(
                               (double)dataset_count(arm->dataset, "bytes") / SLOWEST_READING)};
}

/*
 * With 0 `transactions`, as many as there is time for. *answers stays NULL for an arm that fails,
 * and for one that meets a command that only pgbench can run.
 */
static bool collect(RunState *run, ArmState *arm, int64_t transactions, Answers **answers,
                    Error *err)
{
    if (!arm_states_assign_servers(run, &arm, 1, err))
        return false;
    const Config *config = run->plan->config;
    AnswerRequest request = answer_check_request(config, arm);
    request.transactions = transactions;
    Error failure;
    bool needs_pgbench = false;
    if (arm_state_start_server(arm, request.timeout, NULL, &failure)) {
        request.endpoint = server_client_endpoint(arm->server);
        *answers = answers_collect(&request, &failure);
        needs_pgbench =
            *answers == NULL && failure.kind == ERROR_INPUT && config_uses_pgbench(config);
    }
    return arm_state_halt_server(arm, run, *answers == NULL && !needs_pgbench ? &failure : NULL,
                                 err);
}

static bool check_build(RunState *run, ArmState *baseline, const Answers *expected, ArmState *arm,
                        Error *err)
{
    Answers *given = NULL;
    Answers *again = NULL;
    Facts evidence = {0};
    bool ok = collect(run, arm, answers_transactions(expected), &given, err);
    if (!ok || given == NULL)
        return ok;
    if (answers_differ(expected, NULL, given, &(Facts){0})) {
        ok = collect(run, baseline, answers_transactions(expected), &again, err);
        if (!ok || again == NULL)
            return ok;
        if (answers_differ(expected, again, given, &evidence))
            return arm_state_save_evidence(arm, run, &evidence, err);
        Error failure;
        if (!answers_check_repeated(expected, again, &failure))
            return arm_state_fail(baseline, run, STATUS_FAILED, &failure, "", err);
    }
    /* Never more than were asked for, but an error that either side could have had ends them. */
    facts_set(&evidence, KIND_ANSWERS, "", FACT_SAME_IN,
              number_int(answers_transactions(given)).text);
    return arm_state_save_evidence(arm, run, &evidence, err);
}

bool answer_check_cell(RunState *run, ArmState *states, Error *err)
{
    ArmState *baseline = states;
    Answers *expected = NULL;
    bool ok = true;
    if (run->plan->config->without_answers)
        return true;
    for (ArmState *arm = states + 1; ok && arm < states + run->plan->builds.count; arm++) {
        if (!arm_state_is_running(baseline) || !arm_state_is_running(arm) ||
            !arms_run_the_same(baseline->arm, arm->arm))
            continue;
        ok = expected != NULL || collect(run, baseline, 0, &expected, err);
        if (expected == NULL)
            break;
        ok = check_build(run, baseline, expected, arm, err);
    }
    return ok;
}

/* Our workloads do the same on all of our schemas, and their directives check the rows. */
static bool is_shipped(const Arm *arm)
{
    return arm->workload->shipped && arm->spec->schema_path != NULL &&
           str_starts_with(arm->spec->schema_path, assets_path("schemas"));
}

static bool share_their_rows(const ArmState *a, const ArmState *b)
{
    const DatasetSpec *spec = a->arm->spec;
    return a->dataset == b->dataset || (spec->base != NULL && spec->base == b->arm->spec->base);
}

static bool is_worth_checking(const ArmState *a, const ArmState *b)
{
    const Pairs settings[] = {arm_settings(a->arm), arm_settings(b->arm)};
    const bool alike = a->dataset == b->dataset && pairs_equal(&settings[0], &settings[1]) &&
                       str_equal(a->cell->protocol, b->cell->protocol);
    return arm_state_is_running(a) && arm_state_is_running(b) && !alike &&
           a->cell->clients == b->cell->clients && !(is_shipped(a->arm) && is_shipped(b->arm)) &&
           arms_send_the_same(a->arm, a->found, b->arm, b->found) &&
           (share_their_rows(a, b) || !str_known_to_differ(pairs_get(&a->dataset->facts, "rows"),
                                                           pairs_get(&b->dataset->facts, "rows")));
}

/* A schema's tables have no digest until one is needed. *digest stays NULL if the arm fails. */
static bool digest_rows(RunState *run, ArmState *arm, const char **digest, Error *err)
{
    *digest = pairs_get(&arm->dataset->facts, "rows");
    if (*digest != NULL)
        return true;
    if (!arm_states_assign_servers(run, &arm, 1, err))
        return false;
    const AnswerRequest request = answer_check_request(run->plan->config, arm);
    const int64_t timeout = request.timeout + request.reading_time;
    Error failure;
    Pairs facts = {0};
    PGconn *conn = arm_state_start_server(arm, timeout, NULL, &failure)
                       ? conn_open(server_endpoint(arm->server), timeout, &failure)
                       : NULL;
    const bool ok = conn != NULL && rows_digest(conn, timeout, &facts, &failure);
    PQfinish(conn);
    *digest = pairs_get(&facts, "rows");
    return arm_state_halt_server(arm, run, ok ? NULL : &failure, err);
}

/* Few enough for the slowest arm, which may be a thousand times slower than the first. */
static int64_t affordable_transactions(const Config *config, const ArmState *states, size_t count)
{
    double slowest = INFINITY;
    for (const ArmState *arm = states; arm < states + count; arm++) {
        const Sample *sample = arm->result.samples;
        if (arm_state_is_running(arm) && arm->result.sample_count > 0)
            slowest = fmin(slowest, (double)sample->transactions / sample->seconds /
                                        (config_has_rate(config) ? 1 : arm->cell->clients));
    }
    return answers_transactions_within(
        states->program, slowest * clock_seconds(answer_check_request(config, states).time));
}

/* `answers` has the collection of each arm that has made one. */
static bool check_design(RunState *run, ArmState *states, Answers **answers, const ArmPair *pair,
                         int64_t transactions, Error *err)
{
    const size_t places[] = {pair->baseline, pair->arm};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        Answers **own = &answers[places[i]];
        const bool ok = *own != NULL || collect(run, &states[places[i]], transactions, own, err);
        if (*own == NULL)
            return ok;
    }
    ArmState *baseline = &states[pair->baseline];
    ArmState *arm = &states[pair->arm];
    const Answers *expected = answers[pair->baseline];
    const Answers *given = answers[pair->arm];
    const char *item = axis_evidence_item(pair->axis);
    Facts evidence = {0};
    if (answers_differ_by_design(expected, NULL, given, item, &(Facts){0})) {
        const char *rows[] = {"", ""};
        if (!share_their_rows(baseline, arm) &&
            !(digest_rows(run, baseline, &rows[0], err) && digest_rows(run, arm, &rows[1], err)))
            return false;
        if (rows[0] == NULL || rows[1] == NULL || !str_equal(rows[0], rows[1]))
            return true;
        Answers *again = NULL;
        const bool ok = collect(run, baseline, transactions, &again, err);
        if (again == NULL)
            return ok;
        arm->differs = answers_differ_by_design(expected, again, given, item, &evidence);
        if (arm->differs)
            return arm_state_save_evidence(arm, run, &evidence, err);
        Error failure;
        if (!answers_check_repeated(expected, again, &failure))
            return arm_state_fail(baseline, run, STATUS_FAILED, &failure, "", err);
    }
    facts_set(&evidence, KIND_ANSWERS, item, FACT_SAME_IN,
              number_int(answers_transactions(given)).text);
    return arm_state_save_evidence(arm, run, &evidence, err);
}

bool answer_check_designs(RunState *run, const Comparison *comparison, ArmState *states, Error *err)
{
    Answers **answers = mem_alloc(comparison->arm_count, sizeof(Answers *));
    const int64_t transactions =
        affordable_transactions(run->plan->config, states, comparison->arm_count);
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->pair_count; i++) {
        const ArmPair *pair = &comparison->pairs[i];
        if (pair->axis != AXIS_BUILD &&
            is_worth_checking(&states[pair->baseline], &states[pair->arm]))
            ok = check_design(run, states, answers, pair, transactions, err);
    }
    return ok;
}
