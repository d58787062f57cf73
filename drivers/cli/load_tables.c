#include "cli/load_tables.h"

#include "base/mem.h"
#include "base/number.h"
#include "base/progress.h"
#include "server/conn.h"

#define INITIALISE_HINT "Make the tables with `pgbench -i`, or give a script of your own with -f."

static bool read_scale(PGconn *conn, LoadTables *tables, Error *err)
{
    double found = 0;
    double branches = 0;
    const bool ok =
        conn_number(conn, "SELECT count(to_regclass('pgbench_branches'))", CONN_PATIENT, &found,
                    err) &&
        (found > 0 || FAIL_HINT(err, ERROR_INPUT, INITIALISE_HINT,
                                "the database \"%s\" has no table pgbench_branches", PQdb(conn))) &&
        conn_number(conn, "SELECT count(*) FROM pgbench_branches", CONN_PATIENT, &branches, err);
    tables->scale = (int64_t)branches;
    return ok && (tables->scale > 0 ||
                  FAIL_HINT(err, ERROR_INPUT, INITIALISE_HINT, "pgbench_branches is empty"));
}

static bool read_partitions(PGconn *conn, LoadTables *tables, Error *err)
{
    if (PQserverVersion(conn) < 100000)
        return true;
    Pairs rows = {0};
    const bool ok = conn_pairs(
        conn,
        "SELECT partstrat, (SELECT count(*) FROM pg_inherits WHERE inhparent = partrelid) "
        "FROM pg_partitioned_table WHERE partrelid = to_regclass('pgbench_accounts')",
        CONN_PATIENT, &rows, err);
    if (rows.count > 0) {
        const char strategy = rows.items[0].name[0];
        tables->method = strategy == 'h' ? "hash" : strategy == 'r' ? "range" : "list";
        tables->partitions = number_int_or(rows.items[0].value, 0);
    }
    return ok;
}

/* As in pgbench, a refusal does not stop the run: a standby refuses all three. */
static bool clean(PGconn *conn, Error *err)
{
    static const char *const commands[] = {"VACUUM pgbench_branches", "VACUUM pgbench_tellers",
                                           "TRUNCATE pgbench_history"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (conn_execute(conn, commands[i], CONN_PATIENT, err))
            continue;
        if (err->kind != ERROR_SQL)
            return false;
        progress_warn("%s failed, and -n leaves it out: %s", commands[i], err->message);
    }
    return true;
}

bool load_tables_prepare(const Pairs *endpoint, bool vacuum, LoadTables *tables, Error *err)
{
    PGconn *conn = conn_open(endpoint, CONN_PATIENT, err);
    const bool ok = conn != NULL && read_scale(conn, tables, err) &&
                    read_partitions(conn, tables, err) && (!vacuum || clean(conn, err));
    PQfinish(conn);
    return ok;
}
