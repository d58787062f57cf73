/*
 * Runs scripts through a ScriptState, with pgbench's options and exit codes, so that language.bats
 * can compare what the two print and send. Clients run one after another, and pipelines
 * unpipelined.
 */
#include <getopt.h>
#include <libpq-fe.h>
#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "lang/script_state.h"

enum { EXIT_REFUSED = 1, EXIT_ABORTED = 2, MAX_SCRIPTS = 8, MAX_CLIENTS = 8 };

typedef struct {
    ScriptSource scripts[MAX_SCRIPTS];
    size_t script_count;
    List texts;
    Pairs defines;
    Protocol protocol;
    int64_t clients;
    int64_t transactions;
    int64_t seed;
} Options;

/* Cuts `text` at the mark, and gives what follows, or NULL. */
static char *cut(char *text, char mark)
{
    char *found = strchr(text, mark);
    if (found != NULL)
        *found++ = '\0';
    return found;
}

static bool add_script(Options *options, char *path, Error *err)
{
    if (options->script_count == MAX_SCRIPTS)
        return FAIL(err, ERROR_INPUT, "too many scripts");
    const int64_t weight = number_int_or(cut(path, '@'), 1);
    char *text = file_read_text(path, PROGRAM_MAX_SCRIPT_BYTES, err);
    if (text == NULL)
        return false;
    options->scripts[options->script_count++] = (ScriptSource){path, text, weight};
    list_add_owned(&options->texts, text);
    return true;
}

static bool read_option(Options *options, int letter, char *argument, Error *err)
{
    switch (letter) {
    case 'f':
        return add_script(options, argument, err);
    case 'D':
        pairs_set(&options->defines, argument, cut(argument, '='));
        return true;
    case 'M':
        return protocol_parse(argument, &options->protocol);
    case 'c':
        return number_parse_int(argument, &options->clients) && options->clients <= MAX_CLIENTS;
    case 't':
        return number_parse_int(argument, &options->transactions);
    case 'S':
        return number_parse_int(argument, &options->seed);
    default:
        return letter == 'n' || letter == 'j';
    }
}

static bool read_options(int argc, char **argv, Options *options, Error *err)
{
    static const struct option named[] = {{"random-seed", required_argument, NULL, 'S'}, {0}};
    error_set(err, ERROR_INPUT, "bad option");
    for (int letter; (letter = getopt_long(argc, argv, "nf:D:M:c:j:t:", named, NULL)) != -1;) {
        if (!read_option(options, letter, optarg, err))
            return false;
    }
    return true;
}

static bool take_result(ScriptState *client, size_t statement, StoreMode store,
                        const PGresult *result, Error *err)
{
    if (PQresultStatus(result) == PGRES_FATAL_ERROR)
        return FAIL(err, ERROR_SQL, "%s", PQresultErrorMessage(result));
    const int rows = PQntuples(result);
    if (store == STORE_GSET && rows != 1)
        return FAIL(err, ERROR_SQL, "\\gset got %d rows", rows);
    for (int column = 0; store != STORE_NOTHING && rows > 0 && column < PQnfields(result);
         column++) {
        if (!script_state_store(client, statement, PQfname(result, column),
                                PQgetvalue(result, rows - 1, column), err))
            return false;
    }
    return true;
}

static bool run_sql(PGconn *conn, const Program *program, ScriptState *client, Step step,
                    Error *err)
{
    const Statement *statement = program_statement(program, step.statement);
    const int sent = statement->sql == NULL
                         ? PQsendQuery(conn, step.sql)
                         : PQsendQueryParams(conn, step.sql, statement->param_count, NULL,
                                             step.params, NULL, NULL, 0);
    bool ok = sent == 1 || FAIL(err, ERROR_CRASH, "%s", PQerrorMessage(conn));
    for (PGresult *result = PQgetResult(conn); result != NULL;) {
        PGresult *next = PQgetResult(conn);
        const bool skipped = statement->store == STORE_GSET && next != NULL;
        ok = ok && take_result(client, step.statement, skipped ? STORE_NOTHING : statement->store,
                               result, err);
        PQclear(result);
        result = next;
    }
    return ok;
}

static bool run_client(const Program *program, const ScriptSeed *seed, int64_t transactions,
                       Error *err)
{
    PGconn *conn = PQconnectdb("");
    ScriptState *client = script_state_new(program, seed);
    Rng choices = rng_seeded(seed->choice_seed);
    bool ok = PQstatus(conn) == CONNECTION_OK || FAIL(err, ERROR_CRASH, "%s", PQerrorMessage(conn));
    for (int64_t done = 0; ok && done < transactions; done++) {
        script_state_begin(client, program_choose_script(program, &choices));
        Step step = {0};
        while (ok && step.kind != STEP_DONE)
            ok = script_state_step(client, &step, err) &&
                 (step.kind != STEP_SQL || run_sql(conn, program, client, step, err));
    }
    script_state_free(client);
    PQfinish(conn);
    return ok;
}

static int run(const Options *options, Error *err)
{
    const ProgramOptions how = {.protocol = options->protocol, .defines = &options->defines};
    Program *program = program_new(options->scripts, options->script_count, &how, err);
    if (program == NULL)
        return EXIT_REFUSED;
    ScriptSeed seeds[MAX_CLIENTS];
    script_state_seeds((uint64_t)options->seed, (int32_t)options->clients, seeds);
    bool ok = true;
    for (int64_t i = 0; ok && i < options->clients; i++)
        ok = run_client(program, &seeds[i], options->transactions, err);
    return ok ? EXIT_SUCCESS : EXIT_ABORTED;
}

int main(int argc, char **argv)
{
    Options options = {.clients = 1, .transactions = 1};
    Error err;
    const int status =
        read_options(argc, argv, &options, &err) ? run(&options, &err) : EXIT_REFUSED;
    if (status != EXIT_SUCCESS)
        fprintf(stderr, "language_trace: error: %s\n", err.message);
    return status;
}
