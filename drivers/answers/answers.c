/* Chooses the transactions of the check, and gathers their transcript. */
#include "answers/answers.h"

#include "base/digest.h"
#include "base/mem.h"
#include "answers/transcript_compare.h"
#include "answers/transcript_database.h"
#include "answers/transcript_scripts.h"

#define USUAL_TRANSACTIONS 300
/* However slow a script is. What was timed may be the generic plan, which comes at the sixth. */
#define FEWEST_OF_A_SCRIPT 10

struct Answers {
    Transcript transcript;
};

static bool wants_more(const AnswerRequest *request, const Transcript *transcript, int64_t began)
{
    const int64_t done = transcript->transactions;
    if (transcript->stopped)
        return false;
    if (request->transactions > 0)
        return done < request->transactions;
    return done < FEWEST_OF_A_SCRIPT * (int64_t)program_script_count(request->program) ||
           (done < USUAL_TRANSACTIONS && clock_now() - began < request->time);
}

/* Taking turns brings every script to its generic plans soonest. */
static bool run_transactions(const AnswerRequest *request, PGconn *conn, Transcript *transcript,
                             Error *err)
{
    const size_t clients = (size_t)number_max(request->clients, 1);
    const size_t scripts = program_script_count(request->program);
    ScriptSeed *seeds = mem_alloc(clients, sizeof *seeds);
    ScriptState **states = mem_alloc(clients, sizeof(ScriptState *));
    script_state_seeds(request->seed, (int32_t)clients, seeds);
    Recorder *recorder = recorder_new(conn, request->program, request->timeout, transcript);
    const int64_t began = clock_now();
    bool ok = true;
    for (size_t turn = 0; ok && wants_more(request, transcript, began); turn++) {
        const size_t client = turn / scripts % clients;
        if (states[client] == NULL)
            states[client] = script_state_new(request->program, &seeds[client]);
        /* Seeded afresh, or an \if on a volatile value would shift all later draws. */
        *script_state_rng(states[client]) =
            rng_seeded(digest_int(seeds[client].rng_seed, (int64_t)turn));
        ok = recorder_run(recorder, states[client], turn % scripts, err);
    }
    for (size_t i = 0; i < clients; i++)
        script_state_free(states[i]);
    return ok;
}

Answers *answers_collect(const AnswerRequest *request, Error *err)
{
    const int64_t timeout = request->timeout;
    PGconn *conn = conn_open(request->endpoint, timeout, err);
    if (conn == NULL)
        return NULL;
    Answers *answers = mem_alloc(1, sizeof *answers);
    Transcript *transcript = &answers->transcript;
    int64_t first_xid = 0;
    int64_t next_xid = 0;
    /* Release 11's way of printing floats, which also reaches casts to text, JSON and \gset. */
    const bool ok =
        conn_execute(conn, "SET extra_float_digits = 0", timeout, err) &&
        transcript_add_definitions(transcript, conn, timeout, err) &&
        transcript_next_xid(conn, timeout, &first_xid, err) &&
        run_transactions(request, conn, transcript, err) &&
        transcript_next_xid(conn, timeout, &next_xid, err) &&
        (next_xid == first_xid ||
         transcript_add_tables(transcript, conn, first_xid, timeout + request->reading_time, err));
    PQfinish(conn);
    if (ok)
        return answers;
    return NULL;
}

int64_t answers_transactions(const Answers *answers)
{
    return answers->transcript.transactions;
}

bool answers_differ(const Answers *baseline, const Answers *baseline_again, const Answers *other,
                    Facts *evidence)
{
    return answers_differ_by_design(baseline, baseline_again, other, "", evidence);
}

bool answers_differ_by_design(const Answers *baseline, const Answers *baseline_again,
                              const Answers *other, const char *item, Facts *evidence)
{
    return transcripts_differ(&baseline->transcript,
                              baseline_again != NULL ? &baseline_again->transcript : NULL,
                              &other->transcript, item, evidence);
}

int64_t answers_transactions_within(const Program *program, double affordable)
{
    return number_max(FEWEST_OF_A_SCRIPT * (int64_t)program_script_count(program),
                      affordable < USUAL_TRANSACTIONS ? (int64_t)affordable : USUAL_TRANSACTIONS);
}

int64_t answers_rows(const Answers *answers, size_t statement)
{
    const Transcript *transcript = &answers->transcript;
    int64_t rows = 0;
    for (size_t i = 0; i < transcript->execution_count; i++) {
        const Execution *execution = &transcript->executions[i];
        for (size_t r = 0; execution->statement == statement && r < execution->result_count; r++)
            rows += query_result_count(&execution->results[r]);
    }
    return rows;
}

/* What ended a collection early, or NULL. */
static const Execution *stopped_at(const Transcript *transcript)
{
    return transcript->stopped && transcript->execution_count > 0
               ? &transcript->executions[transcript->execution_count - 1]
               : NULL;
}

bool answers_check_repeated(const Answers *first, const Answers *second, Error *err)
{
    const Execution *before = stopped_at(&first->transcript);
    const Execution *stop = stopped_at(&second->transcript);
    if (stop == NULL || (before != NULL && before->transaction == stop->transaction &&
                         before->statement == stop->statement))
        return true;
    const char *sqlstate =
        stop->result_count > 0 ? stop->results[stop->result_count - 1].sqlstate : NULL;
    error_set(err, ERROR_SQL,
              "a difference in the answers could not be confirmed: the baseline's second run "
              "failed%s%s",
              sqlstate != NULL ? " with error " : "", sqlstate != NULL ? sqlstate : "");
    error_detail(err, "%s", second->transcript.statements.items[stop->statement]);
    return false;
}
