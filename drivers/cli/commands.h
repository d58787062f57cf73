/* The subcommands. */
#ifndef PARTBENCH_CLI_COMMANDS_H
#define PARTBENCH_CLI_COMMANDS_H

#include "cli/exit.h"
#include "cli/option.h"
#include "report/report.h"

#define FORMAT_NAMES "text markdown csv json"
#define SHAPE_NAMES "builds clients latency deadlocks"

extern const OptionTable run_options;
extern const OptionTable review_options;
extern const OptionTable report_options;
extern const OptionTable diff_options;
extern const OptionTable summary_options;
extern const OptionTable bisect_options;
extern const OptionTable shards_options;
extern const OptionTable load_options;
extern const OptionTable cache_options;

ExitStatus command_run(const Choices *choices);
ExitStatus command_review(const Choices *choices);
ExitStatus command_report(const Choices *choices);
ExitStatus command_diff(const Choices *choices);
ExitStatus command_summary(const Choices *choices);
ExitStatus command_bisect(const Choices *choices);
ExitStatus command_shards(const Choices *choices);
ExitStatus command_load(const Choices *choices);
ExitStatus command_cache(const Choices *choices);

/* From one of FORMAT_NAMES, or NULL for the default. */
ReportFormat command_format(const char *name);
/* Prints a report, and gives the status that its results call for, or `on_error`. */
ExitStatus command_print_report(const ReportRequest *request, ExitStatus on_error);

#endif
