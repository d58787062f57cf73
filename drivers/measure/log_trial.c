#include "measure/log_trial.h"

#include "base/assets.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/progress.h"
#include "replay/new_keys.h"
#include "replay/parameter_types.h"
#include "server/conn.h"
#include "server/mask.h"

/* Each row comes several times, so that inserts which collide with each other show. */
#define TRIED_ROWS 10
#define TRIES 40
#define TRIAL_LENGTH NS_PER_S
#define MOST_FAILING_SHARE 0.25

enum { KEY, NAME, PLACE, HAS_DEFAULT, ALONE, TYPE, FIRST, LONGEST };

typedef struct {
    PGconn *conn;
    int64_t patience;
    List tables;
    KeyColumns *columns; /* of each */
} KnownKeys;

static KeySource *source_in(const PGresult *rows, int row)
{
    static const char *const types[] = {[KEY_INTEGER] = "integer",
                                        [KEY_UUID] = "uuid",
                                        [KEY_ORDERED_UUID] = "ordered-uuid",
                                        [KEY_TEXT] = "text",
                                        [KEY_TIMESTAMP] = "timestamp"};
    for (KeyType type = 0; type < COUNT_OF(types); type++) {
        if (!str_equal(PQgetvalue(rows, row, TYPE), types[type]))
            continue;
        KeySource *source = mem_alloc(1, sizeof *source);
        *source = (KeySource){type, number_int_or(PQgetvalue(rows, row, FIRST), 0),
                              (int32_t)number_int_or(PQgetvalue(rows, row, LONGEST), 0)};
        return source;
    }
    return NULL;
}

/* A name that is no table's has no keys, and its statement fails when it is tried. */
static bool find_keys(void *context, const char *table, KeyColumns *columns, Error *err)
{
    KnownKeys *known = context;
    for (size_t i = 0; i < known->tables.count; i++) {
        *columns = known->columns[i];
        if (str_equal(known->tables.items[i], table))
            return true;
    }
    *columns = (KeyColumns){0};
    PGresult *rows = conn_query(
        known->conn, str_format("SELECT * FROM pg_temp.unique_keys(%s)", conn_literal(table)),
        known->patience, err);
    for (int row = 0; row < PQntuples(rows); row++)
        *MEM_PUSH(columns->items, columns->count) =
            (KeyColumn){(int32_t)number_int_or(PQgetvalue(rows, row, KEY), 0),
                        str_copy(PQgetvalue(rows, row, NAME)),
                        (int32_t)number_int_or(PQgetvalue(rows, row, PLACE), 0),
                        *PQgetvalue(rows, row, HAS_DEFAULT) == 't',
                        *PQgetvalue(rows, row, ALONE) == 't',
                        source_in(rows, row)};
    PQclear(rows);
    known->columns = mem_grow(known->columns, known->tables.count, sizeof *known->columns);
    known->columns[known->tables.count] = *columns;
    list_add(&known->tables, table);
    return rows != NULL || err->kind == ERROR_SQL;
}

static bool mark_keys(const RunState *run, const ArmState *arm, LogSample *log, Error *err)
{
    const char *function =
        file_read_text(assets_path("scripts/sql/unique_keys.sql"), MEGABYTE, err);
    KnownKeys known = {.patience = run->plan->setup_patience};
    known.conn =
        function != NULL ? conn_open(server_endpoint(arm->server), known.patience, err) : NULL;
    const char *path = pairs_get(&arm->stored_settings, "search_path");
    bool ok =
        known.conn != NULL && conn_execute(known.conn, function, known.patience, err) &&
        (path == NULL ||
         conn_execute(known.conn,
                      str_format("SELECT set_config('search_path', %s, false)", conn_literal(path)),
                      known.patience, err));
    for (size_t i = 0; ok && i < log->count; i++)
        ok = new_keys_mark(&log->kinds[i], find_keys, &known, err);
    PQfinish(known.conn);
    return ok;
}

/* Fails, with the server's complaint, if too many of its tries do. */
static bool try_kind(const RunState *run, const ArmState *arm, ThreadPool *pool,
                     const TransactionKind *kind, Error *err)
{
    LoggedValues few = kind->values;
    few.row_count = (size_t)number_min((int64_t)few.row_count, TRIED_ROWS);
    const ScriptSource script = {"the log", kind->script, 1, &few};
    ClientSetOptions options = arm_state_client_options(arm, run->plan->config);
    Program *program = program_new(&script, 1, &(ProgramOptions){0}, err);
    if (program == NULL)
        return false;
    program_share_keys(program, arm->program);
    options.program = program;
    options.clients = options.threads = 1;
    ClientSet *clients = client_set_new(pool, &options, err);
    const Phase phase = {.kind = PHASE_PLAIN, .count = TRIES, .length = TRIAL_LENGTH};
    PhaseTotals totals;
    const bool ok = clients != NULL && client_set_run(clients, &phase, NULL, &totals, err) &&
                    ((double)totals.other_failures <= MOST_FAILING_SHARE * (double)totals.ended ||
                     FAIL(err, ERROR_SQL, "%s", client_set_first_failure(clients)));
    client_set_free(clients);
    return ok;
}

/* A driver may have sent types that the server cannot work out, and that no log has. */
static bool try_with_types(const RunState *run, const ArmState *arm, ThreadPool *pool,
                           TransactionKind *kind, Error *err)
{
    if (try_kind(run, arm, pool, kind, err))
        return true;
    for (TypeGuess guess = GUESS_TIMES; err->kind == ERROR_SQL && guess <= GUESS_ALL; guess++) {
        TransactionKind typed = *kind;
        Error later = {0};
        typed.script = parameter_types_guess(kind, guess);
        if (!str_equal(typed.script, kind->script) && try_kind(run, arm, pool, &typed, &later)) {
            kind->script = typed.script;
            return true;
        }
        if (later.kind != ERROR_NONE && later.kind != ERROR_SQL)
            *err = later;
    }
    return false;
}

/* A short log comes round again and again, and its few rows then stay in the buffers. */
static void warn_if_short(RunState *run, const ArmState *arm, const LogSample *log)
{
    ProductionSizes sizes;
    Error none;
    if (run->plan->config->production == NULL ||
        !config_production(run->plan->config, &sizes, &none))
        return;
    const double blocks = (double)dataset_count(arm->dataset, "bytes") / BLOCK_BYTES;
    size_t rows = 0;
    for (size_t i = 0; i < log->count; i++)
        rows += log->kinds[i].values.row_count;
    if (sizes.memory < sizes.data && (double)rows < blocks)
        run_state_warn(run,
                       str_format("the workload repeats %zu logged transactions on %.0f blocks "
                                  "of data, so more of what it reads may stay in memory than "
                                  "on your server",
                                  rows, blocks));
}

bool log_trial_run(RunState *run, const ArmState *arm, LogSample *log, Error *err)
{
    progress_step("trying the log's %zu kinds of transaction", log->count);
    ThreadPool *pool = mark_keys(run, arm, log, err) ? thread_pool_new(1, &(Cpus){0}, err) : NULL;
    bool ok = pool != NULL;
    for (size_t i = 0; ok && i < log->count;) {
        if (try_with_types(run, arm, pool, &log->kinds[i], err)) {
            i++;
            continue;
        }
        if (log->first_failure == NULL)
            log->first_failure = mask_message(err->message);
        log_sample_remove(log, i, OMISSION_FAILS_HERE);
        /* A statement that has not ended may hold locks. */
        if (err->kind != ERROR_SQL)
            server_halt(arm->server);
        ok = err->kind == ERROR_SQL ||
             (err->kind != ERROR_INTERRUPTED && err->kind != ERROR_SYSTEM &&
              arm_state_start_server(arm, clock_from_seconds(run->plan->config->timeout), NULL,
                                     err));
    }
    thread_pool_free(pool);
    if (ok && log->count == 0)
        return FAIL_HINT(err, ERROR_INPUT,
                         "The setup must be a dump of the database that was logged. If the "
                         "application's role has its own search_path, name it with --role.",
                         "no transaction of the log runs on the setup's tables: %s",
                         log->first_failure);
    if (ok)
        warn_if_short(run, arm, log);
    return ok;
}
