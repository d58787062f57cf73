/* What the user asked `partbench run` for. */
#ifndef PARTBENCH_PLAN_CONFIG_H
#define PARTBENCH_PLAN_CONFIG_H

#include <stdint.h>

#include "base/list.h"

#define CONFIG_MAX_PARTS 100000
#define CONFIG_MAX_CLIENTS 10000
#define CONFIG_MAX_BUILDS 32
#define CONFIG_MAX_CELLS 100000

/* As typed. Each value is well formed and in range; a real number that was not given is NAN. */
typedef struct {
    List builds, sets, varies, compares;
    List workloads, schemes, parts, clients, protocols, storages;
    bool unlogged;
    char *experiment, *title, *thread, *note;
    List setups, scripts, defines;
    char *tables;
    double time, precision, slice_ms, timeout;
    int64_t rounds, threads; /* 0 to choose */
    int64_t memory_limit;    /* -1 to choose, 0 for none */
    int64_t seed;
    char *driver, *pgbench, *pin, *shard;
    char *configure, *cflags;
    double fail_if_slower, margin;
    char *out, *resume, *format, *shape;
    bool profile, dry_run, no_plots;
    bool format_1;  /* it resumes a run in which only builds took turns */
    List arguments; /* that repeat the run from any folder */
} Config;

Config config_defaults(void);
void config_free(Config *config);
bool config_uses_pgbench(const Config *config);
bool config_shares_tables(const Config *config);

/* Splits FILE[@WEIGHT]. The path is the caller's. */
MUST_CHECK bool config_split_script(const char *choice, char **path, int64_t *weight, Error *err);
/* Where the SPEC of [NAME=]SPEC starts. */
const char *config_build_spec(const char *choice);
/* Where the FILE of [BUILD:]FILE starts, going by the files that exist in `folder`. */
const char *config_file_part(const char *choice, const char *folder);

#endif
