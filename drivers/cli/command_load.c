#include <errno.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/mem.h"
#include "cli/commands.h"
#include "server/uri.h"
#include "plan/config.h"
#include "plan/workload.h"
#include "cli/load_command.h"

#define DEFAULT_TRANSACTIONS 10 /* pgbench's */

typedef struct {
    LoadRun run;
    int64_t clients, threads;
    char *protocol, *host, *port, *user, *seed;
    List scripts; /* these two only take the options, which are then read in their order */
    bool builtin_flag;
} LoadChoices;

#define FIELD(name) .field = offsetof(LoadChoices, name)

static const Option options[] = {
    {"file", "FILE[@WEIGHT]",
     "A script. Repeatable, to mix them. `FILE@50/s` gives it its own rate and its own clients.",
     OPTION_REPEATED, FIELD(scripts), .letter = 'f'},
    {"builtin", "NAME[@WEIGHT]",
     "`tpcb-like`, `simple-update` or `select-only`, on the tables of `pgbench -i`. Repeatable. "
     "Default, without `-f`: `tpcb-like`.",
     OPTION_REPEATED, FIELD(scripts), .letter = 'b',
     .offers = "tpcb-like simple-update select-only"},
    {"select-only", NULL, "The same as `-b select-only`.", OPTION_FLAG, FIELD(builtin_flag),
     .letter = 'S'},
    {"skip-some-updates", NULL, "The same as `-b simple-update`.", OPTION_FLAG, FIELD(builtin_flag),
     .letter = 'N'},
    {"client", "N", "Clients. Default: 1.", OPTION_INTEGER, FIELD(clients), .least = 1,
     .most = CONFIG_MAX_CLIENTS, .letter = 'c'},
    {"jobs", "N", "Threads. Default: 1.", OPTION_INTEGER, FIELD(threads), .least = 1, .most = 1024,
     .letter = 'j'},
    {"time", "SECONDS", "How long to run.", OPTION_REAL, FIELD(run.seconds), .least = 0.01,
     .most = 1e8, .letter = 'T'},
    {"transactions", "N", "For each client. Default: 10.", OPTION_INTEGER, FIELD(run.transactions),
     .least = 1, .most = INT32_MAX, .letter = 't'},
    {"protocol", "MODE", "`simple`, the default, `extended` or `prepared`.", OPTION_TEXT,
     FIELD(protocol), .choices = "simple extended prepared", .letter = 'M',
     .traits = TRAIT_LAST_WINS},
    {"define", "NAME=VALUE", "A variable. Repeatable.", OPTION_VARIABLE, FIELD(run.defines),
     .letter = 'D'},
    {"scale", "N",
     "The value of `:scale`. A built-in script takes it from `pgbench_branches` instead.",
     OPTION_INTEGER, FIELD(run.scale), .least = 1, .most = INT32_MAX, .letter = 's'},
    {"rate", "TPS", "Starts transactions on a Poisson schedule.", OPTION_REAL, FIELD(run.rate),
     .least = 0.001, .most = 1e8, .letter = 'R'},
    {"latency-limit", "MS",
     "Counts transactions that take longer. Under a rate, skips those that are late.", OPTION_REAL,
     FIELD(run.latency_limit_ms), .least = 0.001, .most = 1e9, .letter = 'L'},
    {"connect", NULL, "Opens a new connection for each transaction.", OPTION_FLAG,
     FIELD(run.connect_each), .letter = 'C'},
    {"max-tries", "N",
     "Tries for a transaction that deadlocks or cannot be serialized; 0 for no limit. Default: 1.",
     OPTION_INTEGER, FIELD(run.max_tries), .least = 0, .most = INT32_MAX},
    {"continue-on-error", NULL, "Counts an SQL error as a failed transaction, and goes on.",
     OPTION_FLAG, FIELD(run.continue_on_error)},
    {"failures-detailed", NULL, "Tells the kinds of failure apart.", OPTION_FLAG,
     FIELD(run.failures_detailed)},
    {"progress", "SECONDS", "Prints a line of progress this often.", OPTION_REAL,
     FIELD(run.progress_seconds), .least = 0.1, .most = 1e8, .letter = 'P'},
    {"progress-timestamp", NULL, "Gives that line's time in seconds since 1970.", OPTION_FLAG,
     FIELD(run.progress_timestamp)},
    {"log", NULL, "Writes a line for each transaction to a log.", OPTION_FLAG, FIELD(run.logged),
     .letter = 'l'},
    {"log-prefix", "PREFIX", "Of the logs' names. Default: `pgbench_log`.", OPTION_TEXT,
     FIELD(run.log_prefix), .traits = TRAIT_LAST_WINS},
    {"sampling-rate", "SHARE", "Logs only this share of the transactions, such as 0.01.",
     OPTION_REAL, FIELD(run.sampling_rate), .least = 1e-9, .most = 1},
    {"aggregate-interval", "SECONDS", "Logs a line for each interval instead.", OPTION_INTEGER,
     FIELD(run.aggregate_seconds), .least = 1, .most = 1e8},
    {"report-per-command", NULL, "Shows each statement's latency.", OPTION_FLAG,
     FIELD(run.per_statement), .letter = 'r'},
    {"no-vacuum", NULL,
     "Before a built-in script, does not vacuum, and does not empty `pgbench_history`.",
     OPTION_FLAG, FIELD(run.no_vacuum), .letter = 'n'},
    {"random-seed", "SEED", "A whole number, `time` or `rand`.", OPTION_TEXT, FIELD(seed),
     .traits = TRAIT_LAST_WINS, .offers = "time rand"},
    {"host", "HOST", "The server's host or socket folder.", OPTION_TEXT, FIELD(host), .letter = 'h',
     .traits = TRAIT_LAST_WINS},
    {"port", "PORT", "Its port.", OPTION_TEXT, FIELD(port), .letter = 'p',
     .traits = TRAIT_LAST_WINS},
    {"username", "USER", "The role to connect as.", OPTION_TEXT, FIELD(user), .letter = 'U',
     .traits = TRAIT_LAST_WINS},
};

const OptionTable load_options = {
    .command = "load",
    .usage = "[OPTION]... [DBNAME]",
    .summary = "one plain run against a running server, as pgbench does",
    .description =
        "Runs pgbench scripts in a database of a running server, and prints pgbench's summary with "
        "percentiles. If any client fails it prints no tps, and exits with 3.",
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

static bool add_builtin(LoadRun *run, const char *choice, Error *err)
{
    char *script = workload_builtin_script(choice, &run->builtin, err);
    if (script != NULL)
        list_add_owned(&run->scripts, script);
    return script != NULL;
}

/* In the order typed, which numbers them in the logs. */
static bool collect_scripts(const Choices *choices, LoadRun *run, Error *err)
{
    bool ok = true;
    for (const Choice *choice = choices->items; ok && choice < choices->items + choices->count;
         choice++) {
        const char letter = choice->option->letter;
        if (letter == 'f')
            list_add(&run->scripts, choice->value);
        else if (letter == 'b')
            ok = add_builtin(run, choice->value, err);
        else if (letter == 'S' || letter == 'N')
            ok = add_builtin(run, letter == 'S' ? "select-only" : "simple-update", err);
    }
    ok = ok && (run->scripts.count > 0 || add_builtin(run, "tpcb-like", err));
    for (size_t i = 0; ok && i < run->scripts.count; i++) {
        ScriptChoice script;
        ok = config_split_script(run->scripts.items[i], &script, err);
        run->scheduled = run->scheduled || script.rate > 0;
    }
    if (ok && run->scheduled && run->rate > 0)
        return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                         "-R does not go with FILE@TPS/s");
    run->scheduled = run->scheduled || run->rate > 0;
    return ok;
}

static bool check_combinations(const LoadRun *run, Error *err)
{
    const struct {
        bool broken;
        const char *message;
    } rules[] = {
        {run->log_prefix != NULL && !run->logged, "--log-prefix needs -l"},
        {run->sampling_rate > 0 && !run->logged, "--sampling-rate needs -l"},
        {run->aggregate_seconds > 0 && !run->logged, "--aggregate-interval needs -l"},
        {run->aggregate_seconds > 0 && run->sampling_rate > 0,
         "--aggregate-interval does not go with --sampling-rate"},
        {run->aggregate_seconds > 0 && run->seconds > 0 &&
             fmod(run->seconds, (double)run->aggregate_seconds) != 0,
         "-T must be a multiple of --aggregate-interval"},
        {run->progress_timestamp && run->progress_seconds == 0, "--progress-timestamp needs -P"},
        {run->max_tries == 0 && run->seconds == 0 && run->latency_limit_ms == 0,
         "--max-tries 0 needs -T or -L to end the tries"},
        {run->scheduled && run->rate == 0 && run->scripts.count > (size_t)run->clients,
         "-c must give a client to each script that has a rate"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (rules[i].broken)
            return FAIL(err, ERROR_INPUT, "%s", rules[i].message);
    }
    return true;
}

static bool complete(LoadChoices *chosen, const List *operands, Error *err)
{
    LoadRun *run = &chosen->run;
    if (operands->count > 1)
        return FAIL(err, ERROR_INPUT, "load takes one database name, not %zu", operands->count);
    if (run->transactions > 0 && run->seconds > 0)
        return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.", "-t does not go with -T");
    if (run->transactions == 0 && run->seconds == 0)
        run->transactions = DEFAULT_TRANSACTIONS;
    run->clients = (int32_t)chosen->clients;
    run->threads = (int32_t)number_min(chosen->threads, chosen->clients);
    run->protocol = chosen->protocol != NULL ? chosen->protocol : "simple";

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
    LoadChoices chosen = {.clients = 1, .threads = 1, .run.max_tries = 1};
    Text output = {0};
    bool started = false;
    Error err;
    const bool ok =
        option_apply(choices, &chosen, &err) && collect_scripts(choices, &chosen.run, &err) &&
        complete(&chosen, &choices->operands, &err) && check_combinations(&chosen.run, &err) &&
        load_command_run(&chosen.run, &output, &started, &err);
    return ok ? exit_with_output(&output, EXIT_DONE)
              : exit_with_error(&err, started ? EXIT_CELL_FAILED : EXIT_BAD_INPUT);
}
