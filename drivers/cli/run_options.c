#include "base/mem.h"
#include "base/number.h"
#include "cli/commands.h"
#include "plan/config.h"

#define FIELD(name) .field = offsetof(Config, name)
#define DAY 86400

static const Option options[] = {
    {.kind = OPTION_HEADING, .help = "Builds"},
    {"build", "NAME=SPEC",
     "repeatable; the first is the baseline. SPEC is\n"
     "a path, release:N, git:REPO@REF[+PATCH]... or\n"
     "postgresql://... (default: this machine's)",
     OPTION_REPEATED, FIELD(builds)},
    {"set", "[BUILD:]SETTING=VALUE", "a server setting, for all builds or for one", OPTION_REPEATED,
     FIELD(sets)},
    {"configure", "ARGS", "more arguments for a git: build's configure", OPTION_TEXT,
     FIELD(configure)},
    {"cflags", "FLAGS", "replace a git: build's compiler flags", OPTION_TEXT, FIELD(cflags)},

    {"tables", "shared|each",
     "builds that can read the same files share one\nset of tables (default), or each builds its "
     "own",
     OPTION_TEXT, FIELD(tables), .choices = "shared each"},
    {.kind = OPTION_HEADING, .help = "The matrix (a LIST takes commas or spaces)"},
    {"workload", "LIST", "names or files (default: insert,update,select)", OPTION_NAMES,
     FIELD(workloads)},
    {"scheme", "LIST", "hash, range, list, two-level or files\n(default: hash,range)", OPTION_NAMES,
     FIELD(schemes)},
    {"parts", "LIST",
     "partition counts; 0 is a plain table and 10k is\n10000 (default: 0,100,1000)", OPTION_COUNTS,
     FIELD(parts), .most = CONFIG_MAX_PARTS},
    {"clients", "LIST", "client counts (default: 2)", OPTION_COUNTS, FIELD(clients), .least = 1,
     .most = CONFIG_MAX_CLIENTS},
    {"protocol", "LIST", "simple, extended, prepared (default: prepared)", OPTION_NAMES,
     FIELD(protocols), .choices = "simple extended prepared"},
    {"unlogged", NULL, "unlogged tables", OPTION_FLAG, FIELD(unlogged)},
    {"storage", "LIST", "logged, unlogged, or both as an axis", OPTION_NAMES, FIELD(storages),
     .choices = "logged unlogged"},
    {"vary", "[:]NAME=LIST", "a server setting, or a :variable, as an axis;\nrepeatable",
     OPTION_REPEATED, FIELD(varies)},
    {"compare", "AXIS",
     "what takes turns and is divided: build, parts,\nclients, scheme, protocol, storage, "
     "workload,\nor a name given to --vary",
     OPTION_NAMES, FIELD(compares)},
    {"experiment", "NAME", "a preset, or its file; other options override it", OPTION_TEXT,
     FIELD(experiment)},
    {"shard", "I/N", "measure only the I-th of N parts of the matrix", OPTION_TEXT, FIELD(shard)},

    {.kind = OPTION_HEADING, .help = "Your own benchmark"},
    {"setup", "[BUILD:]FILE", "a psql file that makes the tables; sees :parts;\nrepeatable",
     OPTION_REPEATED, FIELD(setups)},
    {"script", "[BUILD:]FILE[@WEIGHT]", "a pgbench script; repeatable, to mix them",
     OPTION_REPEATED, FIELD(scripts)},
    {"define", "[BUILD:]NAME=VALUE", "a variable for both; repeatable", OPTION_REPEATED,
     FIELD(defines)},

    {.kind = OPTION_HEADING, .help = "Measuring"},
    {"time", "SECONDS", "measured, for each arm (default: 4)", OPTION_REAL, FIELD(time),
     .least = 0.01, .most = DAY},
    {"precision", "PERCENT", "end a cell once its interval is this tight;\n--time is then the cap",
     OPTION_REAL, FIELD(precision), .least = 0.01, .most = 100},
    {"slice", "MS", "slice length; 0 for long unbroken runs\n(default: from the warm-up)",
     OPTION_REAL, FIELD(slice_ms), .most = DAY * 1000.0},
    {"rounds", "N", "rounds that share the time (default: as many\nas are cheap)", OPTION_INTEGER,
     FIELD(rounds), .least = 1, .most = 10000},
    {"driver", "DRIVER", "libpq (default) or pgbench", OPTION_TEXT, FIELD(driver),
     .choices = "libpq pgbench"},
    {"pgbench", "PATH", "the program for --driver pgbench", OPTION_TEXT, FIELD(pgbench)},
    {"threads", "N", "driver threads (default: one for each CPU)", OPTION_INTEGER, FIELD(threads),
     .least = 1, .most = 1024},
    {"pin", "DRIVER:SERVER", "the CPUs for each, as 0:1-3; auto (default), none", OPTION_TEXT,
     FIELD(pin)},
    {"seed", "N", "of the keys and the order (default: 1)", OPTION_INTEGER, FIELD(seed),
     .most = 999999999999999},
    {"memory-limit", "SIZE", "for a server (default: a share of what is free)", OPTION_SIZE,
     FIELD(memory_limit), .least = 16 * MEGABYTE},
    {"timeout", "SECONDS", "for one transaction (default: 60)", OPTION_REAL, FIELD(timeout),
     .least = 0.01, .most = DAY},
    {"profile", NULL, "also profile each build with perf", OPTION_FLAG, FIELD(profile)},

    {.kind = OPTION_HEADING, .help = "Results"},
    {"out", "DIR", "a new or empty folder (default: results/DATE-TIME)", OPTION_TEXT, FIELD(out)},
    {"resume", "DIR", "go on with a run that was stopped", OPTION_TEXT, FIELD(resume)},
    {"dry-run", NULL, "list the cells, with estimated time and disk", OPTION_FLAG, FIELD(dry_run)},
    {"fail-if-slower", "PERCENT", "exit 1 if a cell is surely that much slower", OPTION_REAL,
     FIELD(fail_if_slower), .most = 99},
    {"margin", "PERCENT", "within which builds are the same (default: 2)", OPTION_REAL,
     FIELD(margin), .most = 99},
    {"format", "FORMAT", "text (default), markdown or csv", OPTION_TEXT, FIELD(format),
     .choices = FORMAT_NAMES},
    {"shape", "SHAPE", "of the tables: builds, clients, latency\nor deadlocks", OPTION_TEXT,
     FIELD(shape), .choices = SHAPE_NAMES},
    {"no-plots", NULL, "leave out the plots", OPTION_FLAG, FIELD(no_plots)},
    {"title", "TEXT", "for the head of the report", OPTION_TEXT, FIELD(title)},
    {"thread", "TEXT", "the mail thread that the report answers", OPTION_TEXT, FIELD(thread)},
    {"note", "TEXT", "a remark for the report's reader", OPTION_TEXT, FIELD(note)},
};

const OptionTable run_options = {
    .command = "run",
    .usage = "[OPTION]...\n\n"
             "Measures a matrix on one or more builds, taking turns in short slices.\n"
             "Exit status: 0 done, 1 slower than allowed, 2 bad input, 3 some cell failed,\n"
             "4 stopped by the machine, 130 interrupted.",
    .options = options,
    .count = COUNT_OF(options),
};
