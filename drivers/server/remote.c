#include "server/remote.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/digest.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/privacy.h"
#include "base/progress.h"
#include "server/conn.h"

#define PATIENCE (30 * NS_PER_S)
#define PATIENCE_WHEN_STOPPING (5 * NS_PER_S)

struct Remote {
    Pairs home;    /* the URI's own database, from which ours are created and dropped */
    char *tag;     /* names our sessions, and starts the name of each database of ours */
    char *started; /* when its postmaster did, which tells one server from another */
    bool pooled;
    atomic_bool lost; /* we waited for it in vain, and need not again until it answers */
    pthread_mutex_t lock;
    List databases; /* noted before they are created, so that none can be missed */
};

/* Keeps what the connection really used, from the URI, the environment and libpq's files. */
static void keep_parameters(Remote *remote, PGconn *conn)
{
    PQconninfoOption *options = PQconninfo(conn);
    for (const PQconninfoOption *option = options; option && option->keyword; option++) {
        if (option->val != NULL && option->val[0] != '\0' &&
            (option->compiled == NULL || !str_equal(option->val, option->compiled)) &&
            !str_has_word("service passfile sslcertmode", option->keyword))
            pairs_set(&remote->home, option->keyword, option->val);
    }
    PQconninfoFree(options);
    /* A line of ~/.pgpass may match the URI's database and not ours. */
    if (PQpass(conn)[0] != '\0')
        pairs_set(&remote->home, "password", PQpass(conn));
    pairs_set(&remote->home, "port", PQport(conn));
    pairs_set(&remote->home, "host", PQhost(conn));
    pairs_set(&remote->home, "application_name", remote->tag);
    privacy_add_secret(PQpass(conn), "***");
    privacy_add_secret(PQuser(conn), "USER");
    privacy_add_secret(PQhost(conn), "HOST");
    privacy_add_secret(PQhostaddr(conn), "HOST");
}

static bool check_server(Remote *remote, PGconn *conn, Error *err)
{
    if (PQserverVersion(conn) < BUILD_OLDEST_MAJOR * 10000)
        return FAIL(err, ERROR_INPUT, "the server is older than PostgreSQL %d", BUILD_OLDEST_MAJOR);
    Pairs answer = {0};
    bool ok = conn_pairs(conn,
                         "SELECT pg_postmaster_start_time(), "
                         "(rolcreatedb OR rolsuper) AND NOT pg_is_in_recovery() "
                         "FROM pg_roles WHERE rolname = current_user",
                         PATIENCE, &answer, err);
    ok = ok && ((answer.count == 1 && str_equal(answer.items[0].value, "t")) ||
                FAIL_HINT(err, ERROR_INPUT,
                          "partbench works only in a database of its own. Connect to a primary, "
                          "as a role that has CREATEDB.",
                          "this role cannot create a database on the server"));
    int32_t pid = 0;
    ok = ok && conn_backend_pid(conn, PATIENCE, &pid, err);
    remote->pooled = pid != PQbackendPID(conn);
    if (ok)
        remote->started = str_copy(answer.items[0].name);
    return ok;
}

/* They are only named: nothing tells them from those of a run that is between two rounds. */
static bool warn_of_leftovers(PGconn *conn, Error *err)
{
    Pairs found = {0};
    const bool ok = conn_pairs(conn,
                               "SELECT datname, '' FROM pg_database "
                               "WHERE datname ~ '^partbench_[0-9a-f]{12}(_[0-9]+)?$' ORDER BY 1",
                               PATIENCE, &found, err);
    for (size_t i = 0; i < found.count; i++)
        progress_warn("the server has a database of another run; if that run was killed, "
                      "DROP DATABASE %s",
                      found.items[i].name);
    return ok;
}

Remote *remote_open(const char *uri, Error *err)
{
    if (!uri_check(uri, err))
        return NULL;
    Pairs first = {0};
    pairs_set(&first, "dbname", uri);
    PGconn *conn = conn_open(&first, PATIENCE, err);
    if (conn == NULL && err->kind != ERROR_INTERRUPTED)
        error_hint(err, "Check the URI. A password may also come from PGPASSWORD or ~/.pgpass, "
                        "and must on --resume, as none is saved.");
    if (conn == NULL)
        return NULL;
    Remote *remote = mem_alloc(1, sizeof *remote);
    pthread_mutex_init(&remote->lock, NULL);
    const uint64_t unique =
        digest_int(digest_int(digest_int(DIGEST_START, time(NULL)), getpid()), clock_now());
    remote->tag = str_format("partbench_%.12s", digest_label(unique).text);
    keep_parameters(remote, conn);
    const bool ok = check_server(remote, conn, err) && warn_of_leftovers(conn, err);
    PQfinish(conn);
    if (ok)
        return remote;
    remote_close(remote);
    return NULL;
}

PGconn *remote_connect(Remote *remote, Error *err)
{
    const int64_t began = clock_now();
    PGconn *conn = NULL;
    while ((conn = conn_open(&remote->home, PATIENCE, err)) == NULL) {
        const int64_t patience = interrupt_pending() ? PATIENCE_WHEN_STOPPING : PATIENCE;
        if (err->kind == ERROR_INTERRUPTED)
            return NULL;
        if (remote->lost || interrupt_is_overdue(began, patience))
            break;
        clock_sleep(100 * NS_PER_MS);
    }
    remote->lost = conn == NULL;
    return conn;
}

bool remote_end_sessions(Remote *remote, const char *database, Error *err)
{
    /* By database, since a script may rename its session. */
    char *ours = database != NULL
                     ? str_format("datname = '%s'", database)
                     : str_format("application_name = '%s' OR starts_with(datname, '%s')",
                                  remote->tag, remote->tag);
    char *sql = str_format("SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity "
                           "WHERE (%s) AND usename = session_user AND pid <> pg_backend_pid()",
                           ours);
    PGconn *conn = remote_connect(remote, err);
    bool ok = conn != NULL;
    double left = 1;
    for (const int64_t began = clock_now(); ok && left > 0 && clock_now() - began < PATIENCE;) {
        ok = conn_number(conn, sql, PATIENCE, &left, err);
        clock_sleep(left > 0 ? 10 * NS_PER_MS : 0);
    }
    PQfinish(conn);
    return ok;
}

/* A pooler keeps its sessions when we leave, and they forbid copying or dropping the database. */
static bool empty_pool(Remote *remote, const char *database, Error *err)
{
    return !remote->pooled || database == NULL || remote_end_sessions(remote, database, err);
}

bool remote_drop_database(Remote *remote, const char *name, Error *err)
{
    if (!empty_pool(remote, name, err))
        return false;
    char *sql = str_format("DROP DATABASE IF EXISTS %s", name);
    PGconn *conn = remote_connect(remote, err);
    const bool ok = conn != NULL && conn_execute(conn, sql, 600 * NS_PER_S, err);
    PQfinish(conn);
    return ok;
}

void remote_close(Remote *remote)
{
    if (remote == NULL)
        return;
    Error err;
    conn_ignore_interrupt();
    const bool reachable = remote->databases.count == 0 || remote_end_sessions(remote, NULL, &err);
    for (size_t i = 0; i < remote->databases.count; i++) {
        if (!reachable || !remote_drop_database(remote, remote->databases.items[i], &err))
            progress_warn("%s: run DROP DATABASE IF EXISTS %s on the server yourself", err.message,
                          remote->databases.items[i]);
    }
    pthread_mutex_destroy(&remote->lock);
}

Build *remote_describe(Remote *remote, Error *err)
{
    Pairs answer = {0};
    PGconn *conn = conn_open(&remote->home, PATIENCE, err);
    Build *build = NULL;
    if (conn != NULL &&
        conn_pairs(conn, "SELECT split_part(current_setting('server_version'), ' ', 1), version()",
                   PATIENCE, &answer, err) &&
        answer.count == 1) {
        build = mem_alloc(1, sizeof *build);
        char **const unknown[] = {&build->bindir,    &build->pkglibdir, &build->libdir,
                                  &build->sharedir,  &build->configure, &build->cflags,
                                  &build->cc,        &build->source,    &build->data_format,
                                  &build->optimised, &build->unbuilt};
        for (size_t i = 0; i < COUNT_OF(unknown); i++)
            *unknown[i] = str_copy("");
        build->version = str_copy(answer.items[0].name);
        build->layout_count = 1;
        build->major = PQserverVersion(conn) / 10000;
        build->fingerprint =
            str_copy(digest_label(digest_string(DIGEST_START, answer.items[0].value)).text);
    }
    PQfinish(conn);
    return build;
}

bool remote_is_pooled(const Remote *remote)
{
    return remote->pooled;
}

bool remote_is_same_server(const Remote *a, const Remote *b)
{
    return str_equal(a->started, b->started);
}

static const char room_query[] =
    "SELECT name, setting FROM pg_settings WHERE name IN "
    "  ('max_connections', 'max_locks_per_transaction', 'max_prepared_transactions') "
    "UNION ALL SELECT 'reserved', sum(setting::int)::text FROM pg_settings "
    "  WHERE name LIKE '%reserved_connections' AND current_setting('is_superuser') = 'off' "
    "UNION ALL SELECT 'in use', (count(*) - 1)::text FROM pg_stat_activity "
    "  WHERE datid IS NOT NULL AND usesysid IS NOT NULL "
    "UNION ALL SELECT 'role limit', rolconnlimit::text FROM pg_roles "
    "  WHERE rolname = session_user AND NOT rolsuper";

bool remote_check_room(Remote *remote, int64_t connections, int64_t locks, int64_t *room_for,
                       Error *err)
{
    Pairs room = {0};
    PGconn *conn = conn_open(&remote->home, PATIENCE, err);
    const bool read = conn != NULL && conn_pairs(conn, room_query, PATIENCE, &room, err);
    PQfinish(conn);
    const int64_t most = number_int_or(pairs_get(&room, "max_connections"), 1);
    const int64_t taken = number_int_or(pairs_get(&room, "reserved"), 0) +
                          number_int_or(pairs_get(&room, "in use"), 0);
    const int64_t role_limit = number_int_or(pairs_get(&room, "role limit"), -1);
    const int64_t each = number_int_or(pairs_get(&room, "max_locks_per_transaction"), 0);
    const int64_t holders = most + number_int_or(pairs_get(&room, "max_prepared_transactions"), 0);
    if (!read)
        return false;
    *room_for = role_limit >= 0 ? number_min(role_limit, most - taken) : most - taken;
    if (most - taken < connections) {
        error_set(err, ERROR_INPUT, "the run needs %s connections, and the server has %s free",
                  number_int(connections).text, number_int(most - taken).text);
        error_hint(err, "It needs max_connections = %s or more. Or ask for fewer clients.",
                   number_int(connections + taken).text);
    } else if (role_limit >= 0 && role_limit < connections) {
        error_set(err, ERROR_INPUT, "the role may have only %s connections",
                  number_int(role_limit).text);
        error_hint(err, "It needs CONNECTION LIMIT %s or more. Or ask for fewer clients.",
                   number_int(connections).text);
    } else if (each * holders < locks) {
        error_set(err, ERROR_INPUT, "the run may hold %s locks, and the server has room for %s",
                  number_int(locks).text, number_int(each * holders).text);
        error_hint(err,
                   "It needs max_locks_per_transaction = %s or more. Or ask for fewer partitions "
                   "or clients.",
                   number_int((locks + holders - 1) / holders).text);
    } else {
        return true;
    }
    return false;
}

char *remote_name_database(Remote *remote)
{
    pthread_mutex_lock(&remote->lock);
    char *name = str_format("%s_%zu", remote->tag, remote->databases.count + 1);
    list_add(&remote->databases, name);
    pthread_mutex_unlock(&remote->lock);
    return name;
}

/* A pooler knows only the databases that it is told of, and may send any name to one of them. */
static bool check_route(const Remote *remote, const char *name, Error *err)
{
    Pairs endpoint = remote_endpoint(remote, name, &(Pairs){0});
    Pairs found = {0};
    PGconn *conn = conn_open(&endpoint, PATIENCE, err);
    const bool ok =
        conn != NULL && conn_pairs(conn, "SELECT current_database(), ''", PATIENCE, &found, err) &&
        (pairs_get(&found, name) != NULL || FAIL(err, ERROR_INPUT, "it led to another database"));
    if (!ok && err->kind != ERROR_INTERRUPTED) {
        err->kind = ERROR_INPUT;
        error_context(err, "the pooler gives no way to partbench's own database");
        error_hint(err, "Connect to the server itself, or give PgBouncer a line \"* = host=...\", "
                        "without dbname, under [databases].");
    }
    PQfinish(conn);
    return ok;
}

/*
 * From 15 the default is to write the whole copy to WAL and to take no checkpoint, which would
 * flood standbys and spare the first writes their page images. ICU would be inherited, too.
 */
static bool create_database(Remote *remote, const char *name, const char *template,
                            const char *clause, Error *err)
{
    PGconn *conn = empty_pool(remote, template, err) ? remote_connect(remote, err) : NULL;
    if (conn == NULL)
        return false;
    const bool modern = PQserverVersion(conn) >= 150000;
    if (template != NULL)
        clause = str_format("TEMPLATE %s", template);
    else if (clause == NULL)
        clause = str_format("TEMPLATE template0 ENCODING 'UTF8' LC_COLLATE 'C' LC_CTYPE 'C'%s",
                            modern ? " LOCALE_PROVIDER libc" : "");
    const char *sql =
        str_format("CREATE DATABASE %s %s%s", name, clause, modern ? " STRATEGY FILE_COPY" : "");
    const bool ok = conn_execute(conn, sql, CONN_PATIENT, err);
    PQfinish(conn);
    return ok && (!remote->pooled || template != NULL || check_route(remote, name, err));
}

bool remote_create_database(Remote *remote, const char *name, const char *template, Error *err)
{
    return create_database(remote, name, template, NULL, err);
}

bool remote_create_database_as(Remote *remote, const char *name, const char *clause, Error *err)
{
    return create_database(remote, name, NULL, clause, err);
}

void remote_add_options(Pairs *endpoint, const Pairs *settings)
{
    const char *own = pairs_get(endpoint, "options");
    Text options = {0};
    text_add(&options, own != NULL ? own : "");
    for (size_t i = 0; i < settings->count; i++) {
        text_addf(&options, " -c %s=", settings->items[i].name);
        for (const char *at = settings->items[i].value; *at != '\0'; at++)
            text_addf(&options, "%s%c", strchr(" \t\n\\", *at) != NULL ? "\\" : "", *at);
    }
    if (options.length > 0)
        pairs_set(endpoint, "options", text_string(&options));
}

Pairs remote_endpoint(const Remote *remote, const char *database, const Pairs *settings)
{
    Pairs endpoint = {0};
    pairs_set_all(&endpoint, &remote->home);
    if (database != NULL)
        pairs_set(&endpoint, "dbname", database);
    remote_add_options(&endpoint, settings);
    return endpoint;
}

bool remote_next_transaction_id(PGconn *conn, int64_t patience, double *id, Error *err)
{
    return conn_number(conn, "SELECT txid_snapshot_xmax(txid_current_snapshot())", patience, id,
                       err);
}

struct RemoteCopy {
    Remote *remote;
    char *name;        /* NULL before the first restore */
    char *copied_from; /* NULL unless it is still as it was copied */
    bool in_use;
    double used_from; /* the server's next transaction id when the use began */
    Pairs endpoint;
};

RemoteCopy *remote_copy_new(Remote *remote)
{
    RemoteCopy *copy = mem_alloc(1, sizeof *copy);
    copy->remote = remote;
    return copy;
}

bool remote_copy_restore(RemoteCopy *copy, const char *database, Error *err)
{
    if (copy->copied_from != NULL && str_equal(copy->copied_from, database))
        return true;
    if (copy->name == NULL)
        copy->name = remote_name_database(copy->remote);
    const bool ok = remote_drop_database(copy->remote, copy->name, err) &&
                    remote_create_database(copy->remote, copy->name, database, err);
    str_assign(&copy->copied_from, ok ? database : NULL);
    return ok;
}

static bool next_transaction_id(Remote *remote, double *id, Error *err)
{
    PGconn *conn = remote_connect(remote, err);
    const bool ok = conn != NULL && remote_next_transaction_id(conn, PATIENCE, id, err);
    PQfinish(conn);
    return ok;
}

bool remote_copy_begin_use(RemoteCopy *copy, const Pairs *settings, Error *err)
{
    copy->endpoint = remote_endpoint(copy->remote, copy->name, settings);
    copy->in_use = copy->name != NULL;
    return !copy->in_use || next_transaction_id(copy->remote, &copy->used_from, err);
}

const Pairs *remote_copy_endpoint(const RemoteCopy *copy)
{
    return &copy->endpoint;
}

void remote_copy_end_use(RemoteCopy *copy)
{
    Error ignored; /* after a failure the server may have crashed, so the data is in doubt */
    double now = 0;
    if (copy->in_use &&
        !(remote_end_sessions(copy->remote, copy->name, &ignored) &&
          next_transaction_id(copy->remote, &now, &ignored) && now == copy->used_from))
        str_assign(&copy->copied_from, NULL);
    copy->in_use = false;
}
