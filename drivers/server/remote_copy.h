/* One arm's working database on a running server: a copy of a dataset, made again when written. */
#ifndef PARTBENCH_SERVER_REMOTE_COPY_H
#define PARTBENCH_SERVER_REMOTE_COPY_H

#include "server/remote.h"

typedef struct RemoteCopy RemoteCopy;

RemoteCopy *remote_copy_new(Remote *remote);
/* The database stays until remote_close(). */
void remote_copy_free(RemoteCopy *copy);

/* Makes it a fresh copy of that database, unless nothing has written while it was in use. */
MUST_CHECK bool remote_copy_restore(RemoteCopy *copy, const char *database, Error *err);
/* The settings are for new sessions of ours alone. */
MUST_CHECK bool remote_copy_begin_use(RemoteCopy *copy, const Pairs *settings, Error *err);
/* While it is in use. Before the first restore, this is the URI's own database. */
const Pairs *remote_copy_endpoint(const RemoteCopy *copy);
/* Ends our sessions in it. */
void remote_copy_end_use(RemoteCopy *copy);

#endif
