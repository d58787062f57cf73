/*
 * Checks that builds, or designs, give the same answers. Outside the timed part, each runs the same
 * transactions on the same rows, through one connection, and its results and what it wrote are
 * compared.
 */
#ifndef PARTBENCH_ANSWERS_ANSWERS_H
#define PARTBENCH_ANSWERS_ANSWERS_H

#include "lang/program.h"
#include "store/sample.h"

typedef struct {
    const Program *program;
    const Pairs *endpoint; /* of a database that is freshly restored, and is changed by this */
    uint64_t seed;
    int32_t clients;      /* :client_id goes through them */
    int64_t transactions; /* with 0, up to 300 within `time`, but one of each script at least */
    int64_t time;
    int64_t timeout;      /* for each statement */
    int64_t reading_time; /* that reading a table may take beyond that */
} AnswerRequest;

typedef struct Answers Answers;

/*
 * The scripts take turns whatever their weights, and \sleep is skipped. An SQL error is an answer,
 * and ends the collection unless it is a deadlock or a serialization failure. NULL is for a lost
 * connection, a timeout, an interrupt, or a script that cannot run here, as with \shell.
 */
MUST_CHECK Answers *answers_collect(const AnswerRequest *request, Error *err);
/* Ask this many of each collection that is to be compared with this one. */
int64_t answers_transactions(const Answers *answers);
/* How many to ask for where there is time for `affordable`. */
int64_t answers_transactions_within(const Program *program, double affordable);
/* The rows that all runs of a statement returned or changed. */
int64_t answers_rows(const Answers *answers, size_t statement);

/*
 * True for a difference that two correct builds could not show. It then sets the facts "statement",
 * "values", "baseline" and "answer", of kind "answers" and item "". Collections of different SQL
 * are not compared.
 *
 * Without `baseline_again`, only what the SQL shows to be volatile is left out, so a difference is
 * not yet certain. Confirm it with a second collection of the baseline, made after `other`: then
 * whatever follows the clock, and is the same both times, was the same in between.
 */
bool answers_differ(const Answers *baseline, const Answers *baseline_again, const Answers *other,
                    Facts *evidence);
/*
 * The same for two designs or settings over the same rows, with `item` as the facts' item. What
 * names a partition or reads a setting is left out. Where the plan chooses the rows, their number
 * still counts.
 */
bool answers_differ_by_design(const Answers *baseline, const Answers *baseline_again,
                              const Answers *other, const char *item, Facts *evidence);
/*
 * Fails if the second collection was ended by an error that the first did not have there. It then
 * cannot clear a suspected difference, since whatever fails only once is taken to be volatile.
 */
MUST_CHECK bool answers_check_repeated(const Answers *first, const Answers *second, Error *err);

#endif
