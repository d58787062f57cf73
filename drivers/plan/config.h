/* What the user asked `partbench run` for. */
#ifndef PARTBENCH_PLAN_CONFIG_H
#define PARTBENCH_PLAN_CONFIG_H

#include <stdint.h>

#include "base/list.h"
#include "plan/metric.h"

#define CONFIG_MAX_PARTS 100000
#define CONFIG_MAX_CLIENTS 10000
#define CONFIG_MAX_BUILDS 32
#define CONFIG_MAX_CELLS 100000
#define CONFIG_MAX_RATE 1e6
#define CONFIG_MIN_RATE 0.001

/* As typed. Each value is well formed and in range; a real number that was not given is NAN. */
typedef struct {
    List builds, sets, varies, compares;
    List workloads, schemes, parts, clients, protocols, storages;
    bool unlogged;
    char *experiment, *title, *thread, *note;
    List setups, scripts, defines;
    List builtins, scales; /* pgbench's scripts, and its tables */
    List config_files;
    List allowed_outside;
    List partition_by, intervals;
    char *production, *workload_from;
    char *locale, *role;
    char *tables;
    char *metric;
    int64_t layouts; /* 0 to choose */
    double rate, latency_limit;
    bool connect, continue_on_error;
    int64_t max_tries;
    List actions; /* of --during */
    char *alongside;
    double every;
    bool steady;
    double time, precision, slice_ms, timeout;
    int64_t rounds, threads; /* 0 to choose */
    int64_t memory_limit;    /* -1 to choose, 0 for none */
    int64_t seed;
    char *driver, *pgbench, *pin, *shard;
    char *configure, *cflags;
    double fail_if_slower, margin;
    char *out, *resume, *format, *shape;
    List probes, only;
    double budget;
    bool instructions, profile, dry_run, no_plots;
    bool review; /* the cells are the probes', and a search chooses among them */
    bool without_evidence, without_answers; /* for a review's screen */
    bool format_1;    /* it resumes a run that began in format 1, where only builds take turns */
    bool equalised;   /* it resumes a run without JIT or checksums, and with frozen tables */
    List preset_sets; /* those of `sets` that a preset gave */
    List arguments;   /* that repeat the run from any folder */
    Pairs recorded;   /* the values that the manifest shows, by their names there */
    Pairs digested;   /* those of TRAIT_DIGESTED that are not the default */
} Config;

Config config_defaults(void);
bool config_uses_pgbench(const Config *config);
bool config_shares_tables(const Config *config);

/* Whether transactions start on a schedule: the whole mix's, or each script's own. */
bool config_has_rate(const Config *config);
/* Whether each arm must run alone for a whole round, as an action or a steady state needs. */
bool config_needs_long_turns(const Config *config);
/* Whether each arm is followed through time, as it is then and under a rate. */
bool config_has_series(const Config *config);
bool config_counts_instructions(const Config *config);
/* The one that --metric names, or the default. */
Metric config_metric(const Config *config);

/* Of --production, in bytes. */
typedef struct {
    int64_t data;
    int64_t memory;
} ProductionSizes;

MUST_CHECK bool config_production(const Config *config, ProductionSizes *sizes, Error *err);

typedef struct {
    char *path;
    int64_t weight; /* under a rate, in proportion to it */
    double rate;    /* transactions a second, or 0 */
} ScriptChoice;

/* Splits FILE, FILE@WEIGHT or FILE@TPS/s. */
MUST_CHECK bool config_split_script(const char *choice, ScriptChoice *script, Error *err);
/* Where the SPEC of [NAME=]SPEC starts. */
const char *config_build_spec(const char *choice);
/* Where the FILE of [BUILD:]FILE starts, going by the files that exist in `folder`. */
const char *config_file_part(const char *choice, const char *folder);

#endif
