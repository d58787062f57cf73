#include "server/remote_copy.h"

#include "base/mem.h"
#include "server/conn.h"

#define PATIENCE (30 * NS_PER_S)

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

void remote_copy_free(RemoteCopy *copy)
{
    if (copy == NULL)
        return;
    pairs_free(&copy->endpoint);
    free(copy->copied_from);
    free(copy->name);
    free(copy);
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
    const bool ok =
        conn != NULL &&
        conn_number(conn, "SELECT txid_snapshot_xmax(txid_current_snapshot())", PATIENCE, id, err);
    PQfinish(conn);
    return ok;
}

bool remote_copy_begin_use(RemoteCopy *copy, const Pairs *settings, Error *err)
{
    pairs_free(&copy->endpoint);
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
