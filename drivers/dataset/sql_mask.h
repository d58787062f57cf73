/* Takes private text out of SQL that will be shared. */
#ifndef PARTBENCH_DATASET_SQL_MASK_H
#define PARTBENCH_DATASET_SQL_MASK_H

#include "dataset/psql_reader.h"

/* Each adds the masked piece to `out`, and gives whether it would no longer run as it did. */

/* For what pg_dump or the server wrote: masks what is not known to be harmless. */
bool sql_mask_strings(PieceKind kind, const char *piece, Text *out);
/* For what the user wrote: masks what stands where passwords and custom settings do. */
bool sql_mask_credentials(PieceKind kind, const char *piece, Text *out);
/* The same for a whole script or action. */
char *sql_mask_file(const char *text);

#endif
