#include "diagnose/blocks_read.h"

#include <math.h>

#include "server/conn.h"

/* Longer than PGSTAT_STAT_INTERVAL, the least time between a backend's reports before 15. */
#define AWAIT_COLLECTOR "SELECT pg_sleep(0.6)"

#define READS                                                                                      \
    "SELECT pg_stat_get_db_blocks_fetched(oid) - pg_stat_get_db_blocks_hit(oid) %s "               \
    "FROM pg_database WHERE datname = current_database() AND "                                     \
    "current_setting('track_counts')::bool"
/* Before 16, a block that is added to a relation counts as read. */
#define LESS_GROWTH "- pg_database_size(oid) / current_setting('block_size')::int"

/* A server that refuses to tell leaves the figure unknown, and the arm goes on. */
static bool ask(const Target *target, const char *sql, double *value, Error *err)
{
    if (conn_number(target->observer, sql, number_max(target->timeout, 120 * NS_PER_S), value, err))
        return true;
    *value = NAN;
    return err->kind == ERROR_SQL;
}

bool blocks_note_data_size(const Target *target, Error *err)
{
    double bytes = NAN;
    if (!ask(target,
             "SELECT coalesce(sum(pg_total_relation_size(oid)), 0) FROM pg_class "
             "WHERE relkind IN ('r', 'm') AND oid >= 16384", /* FirstNormalObjectId */
             &bytes, err))
        return false;
    if (!isnan(bytes))
        facts_set(target->evidence, KIND_TABLES, "", FACT_BYTES, number_int((int64_t)bytes).text);
    return true;
}

/* A backend reports its counts only as it goes idle. */
static bool run_on_each_backend(const Target *target, const char *sql, Error *err)
{
    bool ok = conn_execute(target->observer, sql, target->timeout, err);
    for (int32_t i = 0; ok && i < target_connected_clients(target); i++)
        ok = conn_execute(client_connection(client_set_client(target->clients, i)), sql,
                          target->timeout, err);
    return ok;
}

bool blocks_await_counts(const Target *target, Error *err)
{
    if (PQserverVersion(target->observer) >= 150000)
        return run_on_each_backend(target, "SELECT pg_catalog.pg_stat_force_next_flush()", err);
    const int64_t patience = target->timeout + NS_PER_S;
    return conn_execute(target->observer, AWAIT_COLLECTOR, patience, err) &&
           run_on_each_backend(target, "SELECT", err) &&
           conn_execute(target->observer, AWAIT_COLLECTOR, patience, err);
}

static bool is_counted(const Target *target, bool patient)
{
    return patient || PQserverVersion(target->observer) >= 150000;
}

static bool ask_reads(const Target *target, double *blocks, Error *err)
{
    const bool counts_growth = PQserverVersion(target->observer) < 160000;
    return ask(target, str_format(READS, counts_growth ? LESS_GROWTH : ""), blocks, err);
}

bool blocks_rehearse(const Target *target, bool patient, Error *err)
{
    double ignored = 0;
    return !is_counted(target, patient) || ask_reads(target, &ignored, err);
}

bool blocks_read_so_far(const Target *target, bool patient, double *blocks, Error *err)
{
    *blocks = NAN;
    if (!is_counted(target, patient))
        return true;
    return blocks_await_counts(target, err) ? ask_reads(target, blocks, err)
                                            : err->kind == ERROR_SQL;
}
