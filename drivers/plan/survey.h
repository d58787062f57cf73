/* What is known of the user's log, and of the tables that their setup makes. */
#ifndef PARTBENCH_PLAN_SURVEY_H
#define PARTBENCH_PLAN_SURVEY_H

#include "dataset/design.h"
#include "replay/log_sample.h"

/* Starts as {0}. The log is read first, and the rest is NULL until a server has had the setup. */
typedef struct {
    LogSample *log;
    KeySurvey *keys;         /* one for each --partition-by */
    const struct Arms *arms; /* of the plan that was made without them */
} Survey;

#endif
