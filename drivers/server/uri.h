/* The URI that names a running server. */
#ifndef PARTBENCH_SERVER_URI_H
#define PARTBENCH_SERVER_URI_H

#include "base/error.h"

bool uri_names_server(const char *spec);
/*
 * A copy of any text, without the passwords of a server's or a repository's URI in it.
 * The rest stays as typed, except that a malformed server URI that may hold one ends at its "://".
 */
char *uri_without_password(const char *spec);

/* libpq's own complaint about a URI would quote it, password and all. */
MUST_CHECK bool uri_check(const char *uri, Error *err);

#endif
