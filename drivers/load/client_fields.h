/* The inside of a Client. Only client.c and client_results.c read these. */
#ifndef PARTBENCH_LOAD_CLIENT_FIELDS_H
#define PARTBENCH_LOAD_CLIENT_FIELDS_H

#include <libpq-fe.h>

#include "load/client_types.h"
#include "load/copy_in.h"

typedef enum {
    STATE_UNCONNECTED,
    STATE_CONNECTING,
    STATE_STEPPING,  /* the script's next step is due */
    STATE_PREPARING, /* the held step follows once its statement is prepared */
    STATE_RECEIVING, /* until everything sent is answered */
    STATE_SLEEPING,
    STATE_ROLLING_BACK,
} State;

typedef enum { SENT_QUERY, SENT_PREPARE, SENT_SYNC, SENT_ROLLBACK } SentKind;

typedef struct {
    SentKind kind;
    size_t statement;
} Sent;

typedef struct {
    Label name;
    bool asked;
    bool done;
} Preparation;

struct Client {
    PGconn *conn;
    const Program *program;
    ScriptState *script_state;
    const Pairs *endpoint;
    bool rows_required;
    bool continue_on_error;
    char *first_failure;
    Preparation *preparations;
    ClientActivity activity;
    ClientTrips trips;

    State state;
    ClientProgress outcome; /* of this transaction so far */
    StatementCounts counts;
    int64_t changed; /* rows, in this try */
    Step held;
    CopyIn copy;   /* of the statement that was last sent */
    int64_t since; /* when the statement now being answered began to be */
    int64_t wake_at;
    int64_t connection_time;
    PGresult *last; /* kept for \gset, which wants only a command's last result */
    Sent *sent;     /* more than one only in a pipeline */
    size_t sent_count;
    size_t sent_room;
    size_t answered;
};

#endif
