/* What a client does with each result: counts its rows, stores its columns, or judges its error. */
#ifndef PARTBENCH_LOAD_CLIENT_RESULTS_H
#define PARTBENCH_LOAD_CLIENT_RESULTS_H

#include "load/client_fields.h"

/* May keep the result, in which case it sets *result to NULL. */
MUST_CHECK bool client_results_take(Client *client, const Sent *sent, PGresult **result,
                                    Error *err);
/* After the last result of what was sent. */
MUST_CHECK bool client_results_finish(Client *client, const Sent *sent, int64_t now, Error *err);
/* Does a statement's \gset or \aset from its result. */
MUST_CHECK bool client_results_store(Client *client, size_t statement, const PGresult *result,
                                     Error *err);

#endif
