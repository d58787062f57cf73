/* Figures as a person reads them, with no more digits than they deserve. NAN gives "-". */
#ifndef PARTBENCH_REPORT_LABELS_H
#define PARTBENCH_REPORT_LABELS_H

#include "analysis/groups.h"
#include "base/number.h"
#include "report/table.h"

Label label_figure(double value);  /* "31600", "75.2", "0.0312": three digits */
Label label_count(double value);   /* "1001" */
Label label_amount(double value);  /* "0", "3", "0.0312", "1001": a mean of counts */
Label label_ratio(double ratio);   /* "1.004x", "4.41x", "371x" */
Label label_percent(double share); /* "42%", "3.1%" */
Label label_ms(double ms);         /* "31.2 us", "1.20 ms", "8.57 s" */
Label label_bytes(double bytes);   /* "96 bytes", "31 MB" */
/* "4.4x" and "4.3-4.5", with the digits that the interval resolves. */
Label label_estimate(const Ratio *ratio);
Label label_interval(const Ratio *ratio);
/* With its unit, if it is a time. */
Label label_metric(Metric metric, double value);
/* What to say after a latency that could be taken for that of all rounds together, or "". */
const char *label_pooling(Metric metric);
/* An arm's figure, or the status of a result that is not ok. */
Label label_or_status(const ArmAnalysis *arm, Metric metric);
/* A workload's SQL command, counted from 0, by its number and first word: "2 UPDATE". */
Label label_statement(const Analysis *analysis, const char *workload, size_t build,
                      size_t statement);
/* "2.5 times slower", "12% faster", or the verdict alone where it is no change. */
Label label_change(const Ratio *ratio);
/* A build's name. A lone one that the user did not name goes by its version. */
const char *label_build(const Analysis *analysis, size_t build);
/* The verdict's name, or "dropped" for a design that was given up before it had one. */
const char *label_verdict(const Ratio *ratio);
Tone verdict_tone(Verdict verdict);
/* "" or "s". */
const char *plural(double count);
/* Whether it is the first scheme's plain table, which goes without a scheme's name. */
bool is_common_plain_table(const CellAnalysis *point);
/* "hash 100", "range by day, 35", "plain", or "list plain" for a scheme's own plain table. */
char *label_design(const CellAnalysis *point);
/* What a ratio along another axis than the build is set against, such as "0 partitions". */
char *label_baseline(const Ratio *ratio);
/* A name with only what tells it from the run's others: "patched in insert, hash". */
char *arm_describe(const Analysis *analysis, const CellAnalysis *point, size_t build);
/* The same and, unless that is another build, what it is set against. */
char *ratio_describe(const Analysis *analysis, const Ratio *ratio);
/* The sentence on which shard measured which cell, or "" when one measured all. */
char *group_describe_shards(const Group *group, Axis axis);

#endif
