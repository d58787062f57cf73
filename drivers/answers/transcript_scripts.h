/*
 * Runs a program's scripts on one connection, and records every result. It sends what a Client
 * sends, but takes the rows one at a time, where a Client only counts them.
 */
#ifndef PARTBENCH_ANSWERS_TRANSCRIPT_SCRIPTS_H
#define PARTBENCH_ANSWERS_TRANSCRIPT_SCRIPTS_H

#include "answers/transcript.h"
#include "lang/script_state.h"
#include "server/conn.h"

typedef struct Recorder Recorder;

/* It borrows all of these. `timeout` is for each statement. */
Recorder *recorder_new(PGconn *conn, const Program *program, int64_t timeout,
                       Transcript *transcript);

/*
 * Adds one pass through a script to the transcript, and leaves the connection idle. An error that
 * would end a client is recorded, and marks the transcript as stopped.
 */
MUST_CHECK bool recorder_run(Recorder *recorder, ScriptState *state, size_t script, Error *err);

#endif
