#include "diagnose/lock_waits.h"

#include <stdlib.h>

#include "base/number.h"
#include "server/conn.h"
#include "base/text.h"

/*
 * The oldest waiter of each session name, and its blockers, as one text. pg_blocking_pids() stops
 * all lock traffic for a moment, so it is called only for those.
 */
static const char waiters_query[] =
    "SELECT string_agg(concat_ws(' ', pid, query_start, wait_event, pg_blocking_pids(pid)), ' ') "
    "FROM (SELECT DISTINCT ON (datid, backend_type, application_name) pid, query_start, wait_event "
    "FROM pg_stat_get_activity(NULL) WHERE wait_event_type = 'Lock' "
    "ORDER BY datid, backend_type, application_name, query_start) w";

/*
 * Their statements and locks. A client of the load may only be ahead in the queue, so any other
 * blocker is named first. None of this takes a lock on a user's table.
 */
static const char waits_query[] =
    "SELECT w.application_name, concat_ws(' ', w.pid, w.query_start, l.mode, l.object) AS "
    "identity, "
    "w.query AS " FACT_STATEMENT ", l.mode AS " FACT_MODE ", l.object AS " FACT_OBJECT ", "
    "h.holder AS " FACT_HOLDER ", h.holder_statement AS " FACT_HOLDER_STATEMENT ", "
    "h.holder_waits AS " FACT_HOLDER_WAITS " "
    "FROM (SELECT DISTINCT ON (application_name) * FROM pg_stat_activity "
    "WHERE wait_event_type = 'Lock' AND backend_type = 'client backend' "
    "AND datname = current_database() ORDER BY application_name, query_start) w, "
    "LATERAL (SELECT mode, coalesce(relation::regclass::text, locktype) AS object FROM pg_locks "
    "WHERE pid = w.pid AND NOT granted LIMIT 1) l, "
    "LATERAL (SELECT CASE WHEN application_name LIKE '" LOCK_WAITS_ACTION_PREFIX "%' "
    "THEN substr(application_name, length('" LOCK_WAITS_ACTION_PREFIX "') + 1) "
    "WHEN backend_type = 'client backend' THEN 'another client' ELSE backend_type END AS holder, "
    "query AS holder_statement, "
    "CASE WHEN wait_event_type = 'Lock' THEN 'yes' ELSE 'no' END AS holder_waits "
    "FROM pg_stat_activity WHERE pid = ANY (pg_blocking_pids(w.pid)) "
    "ORDER BY application_name LIKE '" LOCK_WAITS_ACTION_PREFIX "%' DESC, xact_start LIMIT 1) h";

#define FIRST_DETAIL 2

static void note_row(LockWait *wait, const PGresult *result, int row, int64_t now)
{
    const char *identity = PQgetvalue(result, row, 1);
    if (wait->identity == NULL || !str_equal(wait->identity, identity)) {
        str_assign(&wait->identity, identity);
        wait->since = now;
        /* By its end, a blocker that was only ahead in the queue has the lock itself. */
        for (int column = FIRST_DETAIL; column < PQnfields(result); column++)
            pairs_set(&wait->first, PQfname(result, column), PQgetvalue(result, row, column));
    }
    wait->ongoing = true;
}

static bool read_waits(LockWaits *waits, PGconn *observer, const char *action, int64_t patience,
                       Error *err)
{
    PGresult *result = conn_query(observer, waits_query, patience, err);
    if (result == NULL)
        return false;
    for (Waiter waiter = 0; waiter < WAITER_COUNT; waiter++)
        waits->of[waiter].ongoing = false;
    char *own = str_format(LOCK_WAITS_ACTION_PREFIX "%s", action);
    for (int row = 0; row < PQntuples(result); row++) {
        const char *name = PQgetvalue(result, row, 0);
        if (!str_starts_with(name, LOCK_WAITS_ACTION_PREFIX))
            note_row(&waits->of[WAITER_LOAD], result, row, clock_now());
        else if (str_starts_with(own, name)) /* the server cuts a long name */
            note_row(&waits->of[WAITER_ACTION], result, row, clock_now());
    }
    PQclear(result);
    return true;
}

bool lock_waits_look(LockWaits *waits, PGconn *observer, const char *action, int64_t patience,
                     Error *err)
{
    PGresult *result = conn_query(observer, waiters_query, patience, err);
    if (result == NULL)
        return false;
    /*
     * waits_query costs a millisecond. At every look, it would add to the load's latency beside an
     * action that waits, and not beside one that does not.
     */
    const char *waiters = PQgetvalue(result, 0, 0);
    const bool changed = waits->waiters == NULL || !str_equal(waits->waiters, waiters);
    str_assign(&waits->waiters, waiters);
    PQclear(result);
    if (changed && !read_waits(waits, observer, action, patience, err))
        return false;
    const int64_t now = clock_now();
    for (Waiter waiter = 0; waiter < WAITER_COUNT; waiter++) {
        LockWait *wait = &waits->of[waiter];
        if (wait->ongoing && now - wait->since >= wait->longest) {
            wait->longest = now - wait->since;
            pairs_set_all(&wait->details, &wait->first);
        }
    }
    return true;
}

void lock_waits_describe(const LockWaits *waits, const char *item, Facts *evidence)
{
    static const char *const kinds[WAITER_COUNT] = {KIND_LOAD_WAIT, KIND_ACTION_WAIT};
    for (Waiter waiter = 0; waiter < WAITER_COUNT; waiter++) {
        const LockWait *wait = &waits->of[waiter];
        facts_set_pairs(evidence, kinds[waiter], item, &wait->details);
        if (wait->details.count > 0)
            facts_set_real(evidence, kinds[waiter], item, FACT_MS,
                           (double)wait->longest / NS_PER_MS);
    }
}
