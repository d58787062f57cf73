/* Chooses the transactions of the check, and gathers their transcript. */
#include "diagnose/answers.h"

#include "base/digest.h"
#include "base/mem.h"
#include "diagnose/transcript_compare.h"
#include "diagnose/transcript_database.h"
#include "diagnose/transcript_scripts.h"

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
    recorder_free(recorder);
    for (size_t i = 0; i < clients; i++)
        script_state_free(states[i]);
    free(states);
    free(seeds);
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
        (next_xid == first_xid || transcript_add_tables(transcript, conn, first_xid, timeout, err));
    PQfinish(conn);
    if (ok)
        return answers;
    answers_free(answers);
    return NULL;
}

int64_t answers_transactions(const Answers *answers)
{
    return answers->transcript.transactions;
}

void answers_free(Answers *answers)
{
    if (answers != NULL)
        transcript_free(&answers->transcript);
    free(answers);
}

bool answers_differ(const Answers *baseline, const Answers *baseline_again, const Answers *other,
                    Facts *evidence)
{
    return transcripts_differ(&baseline->transcript,
                              baseline_again != NULL ? &baseline_again->transcript : NULL,
                              &other->transcript, evidence);
}
