/* A workload: pgbench scripts, and what their "--# name: value" comments say about them. */
#ifndef PARTBENCH_PLAN_WORKLOAD_H
#define PARTBENCH_PLAN_WORKLOAD_H

#include "lang/program.h"
#include "replay/log_sample.h"

/* The folder under schemas/ with the tables of `pgbench -i`. */
#define WORKLOAD_PGBENCH_TABLE "pgbench"
/* The name of the one that --workload-from makes. */
#define WORKLOAD_LOGGED "log"
/* What a probe adds to a workload's directives. */
#define PROBE_DIRECTIVES "setup, since, set, protocol, connect, clients, parts, plain"

typedef struct {
    char *name;
    const char *build;     /* whose own scripts these are, or NULL */
    ScriptSource *scripts; /* whose strings it owns */
    size_t script_count;
    double *rates;        /* for each script, a second; NULL unless they have their own */
    size_t main_script;   /* the heaviest, which evidence is gathered from */
    const LogSample *log; /* that it comes from, or NULL */
    bool shipped;
    uint64_t digest;
    Pairs directives;
} Workload;

/* `choice` is a name from scripts/ or a path. */
MUST_CHECK bool workload_load(Workload *workload, const char *name, const char *choice, Error *err);
/* A script for each kind of transaction. */
Workload workload_from_log(const LogSample *log);
/* From --script's values. */
MUST_CHECK bool workload_load_scripts(Workload *workload, const char *name, const List *choices,
                                      Error *err);
/*
 * The value for --script, from one for --builtin. As in pgbench, the start of a name will
 * do if only one has it. `title`, which may be NULL, is set to what pgbench's summary calls it.
 */
MUST_CHECK char *workload_builtin_script(const char *choice, const char **title, Error *err);

/* Of all transactions, by the scripts' own rates or else by their weights. */
double workload_share(const Workload *workload, size_t script);
/* The folder under schemas/ that has its tables, or NULL for the standard table. */
const char *workload_table(const Workload *workload);
/* The variable that holds the partition key, or NULL. */
const char *workload_key_variable(const Workload *workload);
/* A query that gives how many transactions have been committed, or NULL. */
const char *workload_count_query(const Workload *workload);
/* A probe names its own setup. It is written to reach code, and stands for nobody's application. */
bool workload_is_probe(const Workload *workload);
bool workload_requires_rows(const Workload *workload);
/* Whether a script says that finding no row is what it measures. */
bool workload_rows_are_optional(const Workload *workload);

/* The path of the schema file for a scheme, which is a name or a path. */
MUST_CHECK char *workload_schema_path(const Workload *workload, const char *scheme, Error *err);

#endif
