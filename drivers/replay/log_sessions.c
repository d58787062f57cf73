#include "replay/log_sessions.h"

#include <math.h>
#include <string.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "replay/log_reader.h"

#define BUCKETS 1024
/* Past this many, those that are in no transaction block are forgotten. Past twice, all are. */
#define MOST_SESSIONS 4096
#define ENTRIES_BETWEEN_UPDATES 100000
/* An application has some statements that are quicker than this many milliseconds. */
#define SLOW_STATEMENT 1.0

typedef struct Session {
    uint64_t key;
    /* One that has ended waits for the session's next entry, which may be its error. */
    Transaction transaction;
    bool in_block;
    uint64_t last_sql; /* a digest, if it was logged before it ran */
    struct Session *next;
} Session;

typedef struct {
    const char *path;
    LogSample *sample;
    Session *buckets[BUCKETS];
    size_t count;
    size_t limit;
    LoggedStatement statement;
    int64_t entries;
    double quickest_ms;
} Sessions;

static void hand_in(Sessions *sessions, Session *session)
{
    if (session->in_block && session->transaction.omission == OMISSION_NONE)
        session->transaction.omission = OMISSION_INCOMPLETE;
    log_sample_add(sessions->sample, &session->transaction);
    transaction_clear(&session->transaction);
    session->in_block = false;
}

static void forget(Sessions *sessions, bool all)
{
    for (size_t i = 0; i < BUCKETS; i++) {
        for (Session **link = &sessions->buckets[i]; *link != NULL;) {
            Session *session = *link;
            if (session->in_block && !all) {
                link = &session->next;
                continue;
            }
            hand_in(sessions, session);
            *link = session->next;
            transaction_free(&session->transaction);
            mem_free(session);
            sessions->count--;
        }
    }
    sessions->limit = sessions->count + MOST_SESSIONS;
}

static Session *find_session(Sessions *sessions, const char *name)
{
    const uint64_t key = digest_string(DIGEST_START, name);
    Session **bucket = &sessions->buckets[key % BUCKETS];
    for (Session *session = *bucket; session != NULL; session = session->next) {
        if (session->key == key)
            return session;
    }
    if (sessions->count >= sessions->limit)
        forget(sessions, sessions->count >= 2 * (size_t)MOST_SESSIONS);
    Session *session = mem_alloc(1, sizeof *session);
    *session = (Session){.key = key, .next = *bucket};
    sessions->count++;
    return *bucket = session;
}

static void take_error(Session *session, const LogEntry *entry)
{
    const uint64_t sql = digest_string(DIGEST_START, log_entry_field(entry, FIELD_STATEMENT));
    if ((session->in_block || session->last_sql == sql) &&
        session->transaction.omission == OMISSION_NONE)
        session->transaction.omission = OMISSION_FAILED;
}

static void take_statement(Sessions *sessions, Session *session, const LoggedStatement *statement)
{
    if (!session->in_block || statement->begins)
        hand_in(sessions, session);
    const bool inside = session->in_block || statement->begins;
    Transaction *transaction = &session->transaction;
    if (statement->omission == OMISSION_SESSION &&
        !(inside && word_is(statement->words.items, "set"))) {
        sessions->sample->statements[OMISSION_SESSION]++;
        return;
    }
    if (transaction->omission == OMISSION_NONE && statement->omission != OMISSION_SESSION)
        transaction->omission = statement->omission;
    if (!inside && word_is(statement->words.items, "commit end rollback abort"))
        transaction->omission = OMISSION_INCOMPLETE;
    transaction_add(transaction, statement);
    session->in_block =
        statement->change == BLOCK_KEPT ? session->in_block : statement->change == BLOCK_BEGUN;
    session->last_sql = isnan(statement->ms) ? digest_string(DIGEST_START, statement->sql) : 0;
}

static bool take_entry(void *context, const LogEntry *entry, Error *err)
{
    Sessions *sessions = context;
    const char *name = log_entry_field(entry, FIELD_SESSION);
    if (++sessions->entries % ENTRIES_BETWEEN_UPDATES == 0)
        progress_update("reading %s: %s entries", path_name(sessions->path),
                        number_int(sessions->entries).text);
    if (str_is_among(log_entry_field(entry, FIELD_SEVERITY), "ERROR FATAL"))
        take_error(find_session(sessions, name), entry);
    if (!logged_statement_read(&sessions->statement, entry))
        return true;

    Session *session = find_session(sessions, name);
    if (name[0] == '\0' && session->in_block && sessions->statement.begins)
        return FAIL_HINT(
            err, ERROR_INPUT, "Log with [%p] in log_line_prefix, or to csvlog or jsonlog.",
            "the sessions of \"%s\" cannot be told apart, so nor can their transactions",
            sessions->path);
    sessions->quickest_ms = fmin(sessions->quickest_ms, fmax(sessions->statement.ms, 0));
    take_statement(sessions, session, &sessions->statement);
    return true;
}

static bool check_not_empty(const char *path, const LogSample *sample, Error *err)
{
    const char *omissions = log_sample_describe_omissions(sample->statements);
    if (sample->count > 0)
        return true;
    if (omissions[0] != '\0')
        return FAIL_HINT(err, ERROR_INPUT,
                         "Log while the application runs, with log_parameter_max_length = -1.",
                         "no statement of \"%s\" can be run: %s", path, omissions);
    return FAIL_HINT(err, ERROR_INPUT,
                     "Log with log_min_duration_statement = 0 or log_statement = all, and with "
                     "lc_messages in English.",
                     "the log \"%s\" has no statements", path);
}

LogSample *log_sessions_read(const char *path, List *warnings, Error *err)
{
    Sessions *sessions = mem_alloc(1, sizeof *sessions);
    LogSample *sample = mem_alloc(1, sizeof *sample);
    *sessions =
        (Sessions){.path = path, .sample = sample, .limit = MOST_SESSIONS, .quickest_ms = INFINITY};
    if (!log_read(path, take_entry, sessions, warnings, err))
        return NULL;
    forget(sessions, true);
    log_sample_finish(sample);
    if (sample->count > 0 && sessions->quickest_ms >= SLOW_STATEMENT)
        list_add_owned(warnings,
                       str_format("%s has no statement that took under %.0f ms. If quicker ones "
                                  "were not logged, the mix is not your server's",
                                  path_name(path), floor(sessions->quickest_ms)));
    return check_not_empty(path, sample, err) ? sample : NULL;
}
