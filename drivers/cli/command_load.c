#include <errno.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/mem.h"
#include "cli/commands.h"
#include "server/uri.h"
#include "plan/config.h"
#include "cli/load_command.h"

#define DEFAULT_TRANSACTIONS 10 /* pgbench's */

typedef struct {
    LoadRun run;
    int64_t clients, threads, scale;
    char *protocol, *host, *port, *user, *seed;
    bool no_vacuum;
} LoadChoices;

#define FIELD(name) .field = offsetof(LoadChoices, name)

static const Option options[] = {
    {.kind = OPTION_HEADING, .help = "Options, as in pgbench"},
    {"file", "FILE[@WEIGHT]", "a script; repeatable, to mix them", OPTION_REPEATED,
     FIELD(run.scripts), .letter = 'f'},
    {"client", "N", "clients (default: 1)", OPTION_INTEGER, FIELD(clients), .least = 1,
     .most = CONFIG_MAX_CLIENTS, .letter = 'c'},
    {"jobs", "N", "threads (default: 1)", OPTION_INTEGER, FIELD(threads), .least = 1, .most = 1024,
     .letter = 'j'},
    {"time", "SECONDS", "how long to run", OPTION_REAL, FIELD(run.seconds), .least = 0.01,
     .most = 1e8, .letter = 'T'},
    {"transactions", "N", "for each client (default: 10)", OPTION_INTEGER, FIELD(run.transactions),
     .least = 1, .most = INT32_MAX, .letter = 't'},
    {"protocol", "MODE", "simple (default), extended or prepared", OPTION_TEXT, FIELD(protocol),
     .choices = "simple extended prepared", .letter = 'M'},
    {"define", "NAME=VALUE", "a variable; repeatable", OPTION_VARIABLE, FIELD(run.defines),
     .letter = 'D'},
    {"scale", "N", "the value of :scale", OPTION_INTEGER, FIELD(scale), .least = 1,
     .most = INT32_MAX, .letter = 's'},
    {"rate", "TPS", "start transactions on a Poisson schedule", OPTION_REAL, FIELD(run.rate),
     .least = 0.001, .most = 1e8, .letter = 'R'},
    {"latency-limit", "MS", "count those that take longer; under a\nrate, skip those that are late",
     OPTION_REAL, FIELD(run.latency_limit_ms), .least = 0.001, .most = 1e9, .letter = 'L'},
    {"report-per-command", NULL, "show each statement's latency", OPTION_FLAG,
     FIELD(run.per_statement), .letter = 'r'},
    {"no-vacuum", NULL, "accepted; load never vacuums", OPTION_FLAG, FIELD(no_vacuum),
     .letter = 'n'},
    {"random-seed", "SEED", "a whole number, time or rand", OPTION_TEXT, FIELD(seed)},
    {"host", "HOST", "the server's host or socket folder", OPTION_TEXT, FIELD(host), .letter = 'h'},
    {"port", "PORT", "its port", OPTION_TEXT, FIELD(port), .letter = 'p'},
    {"username", "USER", "the role to connect as", OPTION_TEXT, FIELD(user), .letter = 'U'},
};

const OptionTable load_options = {
    .command = "load",
    .usage = "-f FILE [OPTION]... [DBNAME]\n\n"
             "Runs pgbench scripts against a running server, and prints pgbench's summary\n"
             "with percentiles. If any client fails it prints no tps, and exits with 3.",
    .options = options,
    .count = COUNT_OF(options),
};

static bool choose_seed(const char *choice, uint64_t *seed, Error *err)
{
    if (choice == NULL)
        choice = getenv("PGBENCH_RANDOM_SEED");
    if (choice == NULL || str_equal(choice, "time") || str_equal(choice, "rand")) {
        *seed = digest_int(digest_int(digest_int(DIGEST_START, time(NULL)), getpid()), clock_now());
        return true;
    }
    char *end = NULL;
    errno = 0;
    *seed = strtoull(choice, &end, 10);
    return (choice[0] >= '0' && choice[0] <= '9' && *end == '\0' && errno == 0) ||
           FAIL_HINT(err, ERROR_INPUT, "Give a whole number from 0, time or rand.",
                     "--random-seed cannot take \"%s\"", choice);
}

static bool complete(LoadChoices *chosen, const List *operands, Error *err)
{
    LoadRun *run = &chosen->run;
    if (run->scripts.count == 0)
        return FAIL_HINT(err, ERROR_INPUT, "Add -f FILE. pgbench's built-in scripts are not here.",
                         "load has no script to run");
    if (operands->count > 1)
        return FAIL(err, ERROR_INPUT, "load takes one database name, not %zu", operands->count);
    if (run->transactions > 0 && run->seconds > 0)
        return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.", "-t does not go with -T");
    if (run->transactions == 0 && run->seconds == 0)
        run->transactions = DEFAULT_TRANSACTIONS;
    run->clients = (int32_t)chosen->clients;
    run->threads = (int32_t)number_min(chosen->threads, chosen->clients);
    run->protocol = chosen->protocol != NULL ? chosen->protocol : "simple";
    if (chosen->scale > 0 && pairs_get(&run->defines, "scale") == NULL)
        pairs_set(&run->defines, "scale", number_int(chosen->scale).text);

    /* The database goes last, so that a URI there wins, as in pgbench. */
    const char *database = operands->count > 0 ? operands->items[0] : NULL;
    const char *const keywords[][2] = {{"host", chosen->host},
                                       {"port", chosen->port},
                                       {"user", chosen->user},
                                       {"dbname", database},
                                       {"fallback_application_name", "partbench"}};
    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        if (keywords[i][1] != NULL)
            pairs_set(&run->endpoint, keywords[i][0], keywords[i][1]);
    }
    return (database == NULL || !uri_names_server(database) || uri_check(database, err)) &&
           choose_seed(chosen->seed, &run->seed, err);
}

ExitStatus command_load(const Choices *choices)
{
    LoadChoices chosen = {.clients = 1, .threads = 1};
    Text output = {0};
    bool started = false;
    Error err;
    const bool ok = option_apply(choices, &chosen, &err) &&
                    complete(&chosen, &choices->operands, &err) &&
                    load_command_run(&chosen.run, &output, &started, &err);
    char *const strings[] = {chosen.protocol, chosen.host, chosen.port, chosen.user, chosen.seed};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
    list_free(&chosen.run.scripts);
    pairs_free(&chosen.run.defines);
    pairs_free(&chosen.run.endpoint);
    return ok ? exit_with_output(&output, EXIT_DONE)
              : exit_with_error(&err, started ? EXIT_CELL_FAILED : EXIT_BAD_INPUT);
}
