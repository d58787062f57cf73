/* --config: the settings of a real postgresql.conf that a private server can use. */
#ifndef PARTBENCH_PLAN_CONFIG_FILE_H
#define PARTBENCH_PLAN_CONFIG_FILE_H

#include "base/list.h"

/* Follows its includes. Adds the names of the settings that it passes over to `left_out`. */
MUST_CHECK bool config_file_read(const char *path, Pairs *settings, List *left_out, Error *err);

#endif
