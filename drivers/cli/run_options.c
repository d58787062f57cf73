/* The options of `partbench run` and `partbench review`. cli/option.h says what a row can hold. */
#include "base/mem.h"
#include "base/number.h"
#include "cli/commands.h"
#include "plan/cell.h"
#include "plan/config.h"
#include "builds/build.h"
#include "dataset/design.h"
#include "store/fact_keys.h"

#define FIELD(name) .field = offsetof(Config, name)
#define DAY 86400

static const char *axis_name_at(size_t index)
{
    return index < AXIS_SETTINGS ? axis_info((Axis)index)->name : NULL;
}

static const Option options[] = {
    {"Builds", .kind = OPTION_HEADING},
    {"build", "NAME=SPEC",
     "A [build](builds.md): a path, `release:N`, `git:REPO@REF[+PATCH]...` or `postgresql://...`. "
     "REPO is a clone or a URL. Repeatable; the first is the baseline. Without `NAME=` they are "
     "`master`, `patched`, `build3` and so on. Default: this machine's PostgreSQL.",
     OPTION_REPEATED, FIELD(builds), .path = PATH_BUILD},
    {"set", "[BUILD:]SETTING=VALUE",
     "A server setting. Repeatable. It overrides [partbench's own settings](method.md#settings), "
     "and one build's wins over one for all.",
     OPTION_REPEATED, FIELD(sets)},
    {"configure", "ARGS", "More arguments for a `git:` build's configure.", OPTION_TEXT,
     FIELD(configure), .traits = TRAIT_PROSE},
    {"cflags", "FLAGS", "Replaces a `git:` build's compiler flags.", OPTION_TEXT, FIELD(cflags)},

    {"config", "[BUILD:]FILE",
     "Settings from a postgresql.conf and the files that it includes. Repeatable. Those about "
     "paths, authentication, replication and log files are left out. `--set` overrides it.",
     OPTION_REPEATED, FIELD(config_files), .path = PATH_FILE_OF_BUILD, .variable = "CONFIG"},
    {"layouts", "N",
     "[Code layouts](method.md#code-layout) for each `git:` build. 1 is the linker's own order. "
     "Default: 30. Never more than `--rounds`.",
     OPTION_INTEGER, FIELD(layouts), .least = 1, .most = BUILD_MOST_LAYOUTS, .variable = "LAYOUTS"},
    {"tables", "MODE",
     "With `shared`, the default, builds that can read the same files [share their "
     "tables](builds.md#which-builds-can-share-tables). With `each`, every build makes its own.",
     OPTION_TEXT, FIELD(tables), .choices = "shared each", .traits = TRAIT_LAST_WINS},
    {"The matrix", .kind = OPTION_HEADING},
    {"workload", "LIST",
     "Names or files of [workloads](workloads.md). Default: `insert,update,select`.", OPTION_NAMES,
     FIELD(workloads), .path = PATH_NAMES_OR_FILES, .variable = "WORKLOADS",
     .offers = "scripts/workloads/*.sql scripts/*.sql"},
    {"scheme", "LIST",
     "`hash`, `range`, `list`, `two-level`, or files. With `--partition-by`, `as-is` is the table "
     "as the setup leaves it, and is then the baseline. Default: `hash,range`.",
     OPTION_NAMES, FIELD(schemes), .path = PATH_NAMES_OR_FILES, .variable = "SCHEMES",
     .offers = "schemas/*.sql"},
    {"parts", "LIST", "Partition counts; 0 is a plain table. Default: `0,100,1000`.", OPTION_COUNTS,
     FIELD(parts), .most = CONFIG_MAX_PARTS, .variable = "PARTS"},
    {"clients", "LIST",
     "Client counts. Default: 2, or 2 for each script when scripts have their own rates.",
     OPTION_COUNTS, 'c', FIELD(clients), .least = 1, .most = CONFIG_MAX_CLIENTS,
     .variable = "CLIENTS"},
    {"protocol", "LIST", "The query protocol: {choices}. Default: `prepared`.", OPTION_NAMES, 'M',
     FIELD(protocols), .choices = "simple extended prepared", .variable = "PROTOCOL"},
    {"unlogged", NULL, "Unlogged tables.", OPTION_FLAG, FIELD(unlogged)},
    {"storage", "LIST", "`logged`, `unlogged`, or both as an axis.", OPTION_NAMES, FIELD(storages),
     .choices = "logged unlogged"},
    {"vary", "[:]NAME=LIST",
     "A server setting as an axis, as in `work_mem=4MB,1GB`. With a colon it is a variable of the "
     "setup and the scripts, as in `:rows=10,1000`. Repeatable.",
     OPTION_REPEATED, FIELD(varies), .variable = "VARY"},
    {"compare", "AXIS",
     "[Which list's values get ratios](workloads.md#comparing-along-any-axis): {choices}, or a "
     "name given to `--vary`. You may name several. An axis's baseline is its first value, or its "
     "smallest count. Builds are always compared. Default: also the values of `--vary`, and a "
     "single build's partition counts.",
     OPTION_NAMES, FIELD(compares), .choice_at = axis_name_at, .traits = TRAIT_OPEN,
     .variable = "COMPARE"},
    {"experiment", "NAME",
     "A [preset](experiments.md), or its file. Options beside it override it.", OPTION_TEXT,
     FIELD(experiment), .path = PATH_NAME_OR_FILE, .traits = TRAIT_NO_PRESET,
     .fact = FACT_EXPERIMENT, .offers = "scripts/experiments/*.conf"},
    {"shard", "I/N", "Measures only the I-th of N [parts of the matrix](shards.md).", OPTION_TEXT,
     FIELD(shard), .fact = FACT_SHARD},

    {"Your own benchmark", .kind = OPTION_HEADING},
    {"setup", "[BUILD:]FILE",
     "A psql file, or a dump in any format, that makes the tables, in place of a scheme. "
     "Repeatable. It [sees "
     "`:parts`](workloads.md#your-own-setup-and-scripts). Without `--parts`, a setup that uses "
     "`:parts` gets 100.",
     OPTION_REPEATED, FIELD(setups), .path = PATH_FILE_OF_BUILD, .variable = "SETUP"},
    {"script", "[BUILD:]FILE[@WEIGHT]",
     "A [pgbench script](language.md). Repeatable: the scripts are mixed by weight into one "
     "workload. `FILE@50/s` gives a script its own rate and its own clients.",
     OPTION_REPEATED, FIELD(scripts), .path = PATH_FILE_OF_BUILD, .variable = "SCRIPT"},
    {"probe", "NAME",
     "A [probe](probes.md), or its file. It gives the setup, the script, the settings, the "
     "protocol, the clients and the counts. Options beside it override it.",
     OPTION_REPEATED, FIELD(probes), .path = PATH_NAME_OR_FILE, .traits = TRAIT_NO_PRESET,
     .offers = "scripts/probes/*.sql"},
    {"define", "[BUILD:]NAME=VALUE", "A variable for the setup and the scripts. Repeatable.",
     OPTION_REPEATED, 'D', FIELD(defines)},
    {"workload-from", "LOG",
     "Takes the statements, their shares and their values from [a server's log](logs.md), in place "
     "of scripts.",
     OPTION_TEXT, FIELD(workload_from), .path = PATH_FILE, .variable = "WORKLOAD_FROM"},
    {"partition-by", "TABLE:COLUMN",
     "Makes [designs](designs.md) from that table of your setup. Repeatable: several columns of "
     "one "
     "table are rival designs, and several tables are partitioned together.",
     OPTION_REPEATED, FIELD(partition_by), .fact = FACT_PARTITION_BY, .variable = "PARTITION_BY"},
    {"interval", "LIST",
     "For a range of time, in place of `--parts`: {choices}. It needs `--partition-by`.",
     OPTION_NAMES, FIELD(intervals), .choices = DESIGN_INTERVALS, .variable = "INTERVAL"},
    {"production", "DATA:MEMORY",
     "As in `400GB:64GB`. [Scales the servers' memory](production.md), so that the tables stand to "
     "it as DATA does to MEMORY.",
     OPTION_TEXT, FIELD(production), .traits = TRAIT_DIGESTED, .fact = FACT_PRODUCTION,
     .variable = "PRODUCTION"},
    {"locale", "NAME",
     "The [locale](method.md#locale) of the tables' database, such as `de_DE.UTF-8`. Default: a "
     "dump's own, `en_US.UTF-8` for a dump that names none, and otherwise `C`.",
     OPTION_TEXT, FIELD(locale), .traits = TRAIT_DIGESTED},
    {"role", "NAME",
     "The [role](method.md#role) that runs the scripts, with its settings and policies. Default: "
     "the one that ran the setup.",
     OPTION_TEXT, FIELD(role), .traits = TRAIT_DIGESTED},
    {"allow-outside", "LIST",
     "What a setup's servers [may reach outside the "
     "run](safety.md#other-servers-programs-and-files): `HOST`, `HOST:PORT`, a socket's folder, "
     "`programs` or `files`. Default: nothing.",
     OPTION_NAMES, FIELD(allowed_outside), .offers = "programs files", .traits = TRAIT_DIGESTED},

    {"As in pgbench",
     .help = "Any option in this group, or any one-letter option, brings pgbench's defaults. Those "
             "are one client, the simple protocol, and `tpcb-like` on pgbench's tables at scale 1, "
             "unpartitioned. So `partbench run -S -c 4` measures what `pgbench -S -c 4` does. The "
             "run starts by saying which option brought them, and which they are.\n\nThere are "
             "three exceptions. With `--setup`, the tables are yours. With `--workload` or "
             "`--script`, the tables are partbench's, unless you give `-s`. With `--experiment`, "
             "all the defaults are the experiment's.",
     .kind = OPTION_HEADING},
    {"builtin", "NAME[@WEIGHT]", "`tpcb-like`, `simple-update` or `select-only`. Repeatable.",
     OPTION_REPEATED, 'b', FIELD(builtins), .traits = TRAIT_PGBENCH,
     .offers = "tpcb-like simple-update select-only"},
    {"select-only", NULL, "The same as `-b select-only`.", OPTION_FLAG, 'S',
     .alias = "builtin select-only"},
    {"skip-some-updates", NULL, "The same as `-b simple-update`.", OPTION_FLAG, 'N',
     .alias = "builtin simple-update"},
    {"file", "FILE[@WEIGHT]", "A script. It runs on pgbench's tables, unless there is a `--setup`.",
     OPTION_REPEATED, 'f', .alias = "script", .path = PATH_FILE_OF_BUILD},
    {"scale", "LIST", "The size of pgbench's tables. Default: 1.", OPTION_COUNTS, 's',
     FIELD(scales), .least = 1, .most = 1000000, .traits = TRAIT_PGBENCH},
    {"partitions", "LIST", "The same as `--parts`. Default: 0.", OPTION_COUNTS, .alias = "parts"},
    {"partition-method", "LIST", "The same as `--scheme`. Default: `range`.", OPTION_NAMES,
     .alias = "scheme", .offers = "range hash"},
    {"client", "LIST", "The same as `--clients`. Default: 1.", OPTION_COUNTS, .alias = "clients"},
    {"jobs", "N", "The same as `--threads`.", OPTION_INTEGER, 'j', .alias = "threads"},
    {"no-vacuum", NULL, "Accepted. Every round starts from fresh tables anyway.", OPTION_FLAG, 'n',
     .alias = ""},

    {"The load",
     .help = "The method explains [rates, actions and steady "
             "state](method.md#rates-actions-and-steady-state).",
     .kind = OPTION_HEADING},
    {"rate", "TPS", "Starts that many transactions a second, on a Poisson schedule.", OPTION_REAL,
     'R', FIELD(rate), .least = CONFIG_MIN_RATE, .most = CONFIG_MAX_RATE, .fact = FACT_RATE,
     .variable = "RATE"},
    {"latency-limit", "MS",
     "Counts slower transactions as late. Under a rate, skips those that are late before they "
     "begin.",
     OPTION_REAL, 'L', FIELD(latency_limit), .least = 0.001, .most = DAY * 1000.0,
     .fact = FACT_LATENCY_LIMIT},
    {"connect", NULL,
     "Opens a new connection for each transaction. Instructions and `--metric planning` are then "
     "refused.",
     OPTION_FLAG, 'C', FIELD(connect), .fact = FACT_CONNECT},
    {"max-tries", "N",
     "Tries for a transaction that deadlocks or cannot be serialized; 0 for no limit. Default: 1.",
     OPTION_INTEGER, FIELD(max_tries), .most = INT32_MAX, .fact = FACT_MAX_TRIES},
    {"continue-on-error", NULL, "Counts other SQL errors, and goes on.", OPTION_FLAG,
     FIELD(continue_on_error), .fact = FACT_CONTINUE_ON_ERROR},
    {"during", "[BUILD:]FILE",
     "An [action](workloads.md#actions): a psql file that runs beside the load, in the middle of "
     "each round. Give several to compare them. It sees the scripts' variables, and `:repetition`, "
     "which counts its runs from 1.",
     OPTION_REPEATED, FIELD(actions), .path = PATH_FILE_OF_BUILD},
    {"every", "SECONDS", "Runs the action again and again instead.", OPTION_REAL, FIELD(every),
     .least = 0.05, .most = DAY, .fact = FACT_EVERY},
    {"alongside", "FILE", "A psql file that starts just before each action, such as a long reader.",
     OPTION_TEXT, FIELD(alongside), .path = PATH_FILE},
    {"steady", NULL,
     "Long rounds, with fsync, checkpoints and autovacuum. `--time` is then 1800 by default.",
     OPTION_FLAG, FIELD(steady), .fact = FACT_STEADY},

    {"Measuring", .kind = OPTION_HEADING},
    {"time", "SECONDS", "Measured time for each arm. Default: 4.", OPTION_REAL, 'T', FIELD(time),
     .least = 0.01, .most = DAY, .fact = FACT_TIME, .variable = "TIME"},
    {"metric", "NAME",
     "The [figure compared](statistics.md#other-metrics): {choices}. Default: `tps`. Under a rate "
     "it is `p99`, and `tps` is refused.",
     OPTION_TEXT, FIELD(metric), .choice_at = metric_name_at, .variable = "METRIC"},
    {"precision", "PERCENT",
     "[Ends a comparison](statistics.md#stopping-early) once its intervals are this tight. "
     "`--time` is then the cap.",
     OPTION_REAL, FIELD(precision), .least = 0.01, .most = 100, .fact = FACT_PRECISION},
    {"slice", "MS",
     "How long one arm is loaded before the next. 0 gives [unbroken "
     "turns](method.md#background-work). Only 0 is allowed with `--during`, `--steady`, or `-L` "
     "without a rate. Default: [chosen from the latency](method.md#slices).",
     OPTION_REAL, FIELD(slice_ms), .most = DAY * 1000.0, .fact = FACT_SLICE_MS},
    {"rounds", "N",
     "Rounds that share the time, each with fresh backends. Default: [more where they start "
     "quickly](method.md#rounds).",
     OPTION_INTEGER, FIELD(rounds), .least = 1, .most = 10000, .fact = FACT_ROUNDS},
    {"driver", "DRIVER",
     "What sends the load: {choices}. The first, and the default, is partbench's own client. The "
     "second is stock pgbench, which [can do less](workloads.md#through-pgbench).",
     OPTION_TEXT, FIELD(driver), .choices = "libpq pgbench", .traits = TRAIT_LAST_WINS,
     .variable = "DRIVER"},
    {"pgbench", "PATH", "The program for `--driver pgbench`.", OPTION_TEXT, FIELD(pgbench),
     .path = PATH_NAME_OR_FILE, .traits = TRAIT_LAST_WINS},
    {"threads", "N",
     "Driver threads. Default: one for each CPU, or one for every four CPUs where nothing is "
     "pinned. Never more than the clients.",
     OPTION_INTEGER, FIELD(threads), .least = 1, .most = 1024},
    {"pin", "DRIVER:SERVER",
     "The CPUs for each, such as `0:1-3`; or `none`. The default, `auto`, [keeps each thread on "
     "one CPU with its clients' backends](method.md#placement). You cannot name CPUs with `-C`, "
     "`--driver pgbench` or a running server.",
     OPTION_TEXT, FIELD(pin), .traits = TRAIT_LAST_WINS, .offers = "auto none"},
    {"seed", "N", "Seeds the keys and the order of slices. Default: 1.", OPTION_INTEGER,
     FIELD(seed), .most = 999999999999999},
    {"memory-limit", "SIZE",
     "For each server, such as `4GB`, or 0 for none. Default: [a share of what is "
     "free](long-runs.md#the-memory-limit).",
     OPTION_SIZE, FIELD(memory_limit), .least = 16 * MEGABYTE},
    {"timeout", "SECONDS", "For one transaction. Default: 60.", OPTION_REAL, FIELD(timeout),
     .least = 0.01, .most = DAY, .fact = FACT_TIMEOUT},
    {"profile", NULL,
     "Also profiles each arm with perf, to [find the cause](method.md#finding-the-cause) of a "
     "change.",
     OPTION_FLAG, FIELD(profile)},
    {"instructions", NULL,
     "Also [counts the server's instructions](method.md#instructions) for each transaction. It "
     "needs hardware counters or valgrind.",
     OPTION_FLAG, FIELD(instructions)},

    {"Results", .kind = OPTION_HEADING},
    {"out", "DIR", "A new or empty folder. Default: `results/DATE-TIME`.", OPTION_TEXT, FIELD(out),
     .traits = TRAIT_LAST_WINS | TRAIT_NO_PRESET | TRAIT_UNSAVED},
    {"resume", "DIR", "[Goes on](long-runs.md#resuming) with a run that was stopped.", OPTION_TEXT,
     FIELD(resume), .traits = TRAIT_NO_PRESET | TRAIT_UNSAVED},
    {"dry-run", NULL, "Lists the cells, with estimated time and disk, and measures nothing.",
     OPTION_FLAG, FIELD(dry_run), .traits = TRAIT_UNSAVED},
    {"fail-if-slower", "PERCENT",
     "[Exits with 1](statistics.md#the-gate) if an arm is surely more than that much slower than "
     "its baseline. It needs something to compare, and at least two rounds.",
     OPTION_REAL, FIELD(fail_if_slower), .most = 99, .fact = FACT_FAIL_IF_SLOWER},
    {"margin", "PERCENT",
     "Arms are the `same` when the interval lies within this. Default: 2, and 0.1 under `--metric "
     "instructions`.",
     OPTION_REAL, FIELD(margin), .most = 99, .traits = TRAIT_FIXED, .fact = FACT_MARGIN},
    {"format", "FORMAT",
     "Of standard output: `text`, the default, `markdown`, [`csv`](formats.md#summarycsv) or "
     "[`json`](formats.md#json).",
     OPTION_TEXT, FIELD(format), .choices = FORMAT_NAMES, .traits = TRAIT_LAST_WINS},
    {"shape", "SHAPE", "[Of the tables](report.md#shapes): {choices}.", OPTION_TEXT, FIELD(shape),
     .choices = SHAPE_NAMES, .traits = TRAIT_LAST_WINS, .fact = FACT_SHAPE},
    {"no-plots", NULL, "Leaves out the plots.", OPTION_FLAG, FIELD(no_plots)},
    {"title", "TEXT", "For the head of the report.", OPTION_TEXT, FIELD(title),
     .traits = TRAIT_PROSE | TRAIT_FIXED | TRAIT_LAST_WINS, .fact = FACT_TITLE},
    {"thread", "TEXT", "The mail thread that the report answers.", OPTION_TEXT, FIELD(thread),
     .traits = TRAIT_PROSE | TRAIT_FIXED | TRAIT_LAST_WINS, .fact = FACT_THREAD},
    {"note", "TEXT", "A remark for the report's reader.", OPTION_TEXT, FIELD(note),
     .traits = TRAIT_PROSE | TRAIT_FIXED, .fact = FACT_NOTE},
};

#define STATUSES                                                                                   \
    "Exit status: 0 done, 1 slower than allowed, 2 bad input, 3 some cell failed, 4 stopped by "   \
    "the machine, 130 interrupted."

const OptionTable run_options = {
    .command = "run",
    .usage = "[OPTION]...",
    .summary = "measure a matrix on one or more builds",
    .description =
        "Measures a matrix, which is every combination of the lists that you give, on one or more "
        "builds. [The method](method.md#cells-arms-rounds-and-slices) defines cell, arm, round and "
        "slice.\n\nAn option that shows `[BUILD:]` can be for one build only. For example, `--set "
        "patched:work_mem=1GB` leaves the other builds alone. A build's own settings and variables "
        "are added to the common ones, and its own files replace the common files.",
    .statuses = STATUSES,
    .options = options,
    .count = COUNT_OF(options),
};

static const Option options_of_review[] = {
    {"budget", "SECONDS", "Caps the search, compiling aside. Default: 900.", OPTION_REAL,
     FIELD(budget), .least = 1, .most = DAY, .fact = FACT_BUDGET},
    {"probe", "FILE", "Adds a [probe](probes.md) of your own. Repeatable.", OPTION_REPEATED,
     FIELD(probes), .path = PATH_NAME_OR_FILE},
    {"only", "LIST",
     "Takes only these of the catalogue's probes, by name or by a pattern such as `attach-*`. Your "
     "own are always taken.",
     OPTION_NAMES, FIELD(only), .offers = "scripts/probes/*.sql"},
    {"parts", "LIST",
     "Partition counts. The screen takes the smallest and the largest. Default: `4,10,100,1000`.",
     OPTION_COUNTS, FIELD(parts), .least = 4, .most = CONFIG_MAX_PARTS},
};

const OptionTable review_options = {
    .command = "review",
    .usage = "--build SPEC --build SPEC [OPTION]...",
    .summary = "search for a patch's best and worst case",
    .description =
        "[Searches the probes](review.md) for the best and the worst case of the second build "
        "against the first. It also takes these options of `run`: `--build`, `--set`, `--config`, "
        "`--configure`, `--cflags`, `--layouts`, `--tables`, `--allow-outside`, `--pin`, `--seed`, "
        "`--memory-limit`, `--timeout`, `--out`, `--resume`, `--fail-if-slower`, `--margin`, "
        "`--format`, `--no-plots`, `--title` and `--note`.",
    .statuses = STATUSES,
    .options = options_of_review,
    .count = COUNT_OF(options_of_review),
    .parent = &run_options,
    .taken = "build set config configure cflags layouts tables allow-outside pin seed memory-limit "
             "timeout out resume fail-if-slower margin format no-plots title note",
};
