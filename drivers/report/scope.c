/* What a verdict holds for: the data's size, the cache, the disk, the network and the answers. */
#include "report/sections.h"

#include <math.h>

#include "base/mem.h"
#include "replay/log_sample.h"
#include "report/as_run.h"
#include "report/labels.h"
#include "store/manifest_read.h"

/* For each transaction. Fewer are a catalog's or a free space map's, and cost nothing. */
#define FEWEST_BLOCKS_READ 0.01
#define NOTABLE_SHARE 0.01
/* Of WAL for each transaction. A commit's record alone is longer. */
#define FEWEST_BYTES_WRITTEN 32
/* With less, only unlogged tables were written to, and such a commit does not wait. */
#define FEWEST_BYTES_LOGGED 64

/* Of one figure, over the arms that finished well. */
typedef struct {
    double least;
    double most;
    bool complete; /* every one of them has it */
} Range;

static Range range_of(const Analysis *analysis, Figure figure)
{
    const size_t builds = analysis->builds->count;
    Range range = {NAN, NAN, true};
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const Figures *figures = &analysis->points[i / builds].arms[i % builds].figures;
        range.least = fmin(range.least, figures->of[figure]);
        range.most = fmax(range.most, figures->of[figure]);
        range.complete = range.complete && !(figures->ok && isnan(figures->of[figure]));
    }
    return range;
}

static char *range_text(Range range, Label (*label)(double))
{
    const Label least = label(range.least);
    const Label most = label(range.most);
    return str_equal(least.text, most.text) ? str_copy(most.text)
                                            : str_format("%s to %s", least.text, most.text);
}

/* Where they could not be filled first, an arm whose data fits still reads each block once. */
static bool only_filled_buffers(const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const Figures *figures = &analysis->points[i / builds].arms[i % builds].figures;
        const double *of = figures->of;
        const char *setting =
            facts_get(&figures->result->evidence, KIND_SETTING, "", "shared_buffers");
        const double read =
            of[FIGURE_BLOCKS_READ] * BLOCK_BYTES * of[FIGURE_TRANSACTIONS] / of[FIGURE_ROUNDS];
        int64_t buffers = 0;
        if (of[FIGURE_BLOCKS_READ] >= FEWEST_BLOCKS_READ &&
            !(setting != NULL && number_parse_size(setting, &buffers) &&
              of[FIGURE_DATA_BYTES] <= (double)buffers && read <= of[FIGURE_DATA_BYTES]))
            return false;
    }
    return true;
}

static void add_data(Text *out, const Analysis *analysis)
{
    const Range size = range_of(analysis, FIGURE_DATA_BYTES);
    const Range read = range_of(analysis, FIGURE_BLOCKS_READ);
    if (isnan(size.most) || !size.complete)
        return;
    if (size.most == 0) {
        text_add(out, "The tables, if any, began empty. ");
        return;
    }
    text_addf(out, "This holds for %s%s of data", size.least == 0 ? "up to " : "",
              size.least == 0 ? label_bytes(size.most).text : range_text(size, label_bytes));
    if (read.most >= FEWEST_BLOCKS_READ)
        text_addf(out, ", %s: a transaction read %s%s blocks",
                  only_filled_buffers(analysis)
                      ? "in buffers that had room for it and were still filling"
                      : "not all in the buffers",
                  read.least != read.most ? "up to " : "", label_amount(read.most).text);
    else if (read.complete)
        text_add(out, ", all cached");
    text_add(out, ". ");
}

typedef enum { COMMITS_UNKNOWN = 1, COMMITS_WAIT = 2, COMMITS_DO_NOT_WAIT = 4 } Commits;

static Commits commits_of(const Facts *as_run, const char *build, const Cell *cell)
{
    static const char *const settings[] = {"fsync", "synchronous_commit"};
    Commits commits = str_equal(cell->storage, "unlogged") ? COMMITS_DO_NOT_WAIT : COMMITS_WAIT;
    for (size_t i = 0; commits != COMMITS_DO_NOT_WAIT && i < COUNT_OF(settings); i++) {
        const char *value = facts_get(as_run, KIND_SETTING, build, settings[i]);
        if (axis_find(cell, settings[i]) != AXIS_NONE ||
            (value != NULL && (as_run_varies(value) || value[0] == '(')))
            commits = COMMITS_UNKNOWN;
        else if (value != NULL && str_equal(value, "off"))
            commits = COMMITS_DO_NOT_WAIT;
    }
    return commits;
}

/* Only of the arms that wrote. */
static void add_commits(Text *out, const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    const Facts as_run = as_run_facts(analysis);
    uint32_t seen = 0;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        const double wal = point->arms[i % builds].figures.of[FIGURE_WAL_BYTES];
        const Commits commits =
            commits_of(&as_run, analysis->builds->items[i % builds], point->cell);
        if (wal >= (commits == COMMITS_DO_NOT_WAIT ? FEWEST_BYTES_WRITTEN : FEWEST_BYTES_LOGGED))
            seen |= commits;
    }
    if (seen == COMMITS_WAIT)
        text_add(out, "Commits waited for the disk. ");
    else if (seen == COMMITS_DO_NOT_WAIT)
        text_add(out, "Commits did not wait for the disk. ");
    else if (seen == (COMMITS_WAIT | COMMITS_DO_NOT_WAIT))
        text_add(out, "Only some arms' commits waited for the disk. ");
}

static void add_agreement(Text *out, const Analysis *analysis)
{
    const size_t builds = analysis->builds->count;
    size_t arms = 0;
    size_t agreed = 0;
    for (size_t i = 0; i < analysis->point_count * builds; i++) {
        const CellAnalysis *point = &analysis->points[i / builds];
        const ArmAnalysis *arm = &point->arms[i % builds];
        if (arm->warnings.has[WARNING_ANSWERS])
            return;
        if (i % builds == 0 || record_find(point->record, point->cell)->borrowed)
            continue;
        arms++;
        agreed += facts_number(&arm->figures.result->evidence, KIND_ANSWERS, "", FACT_SAME_IN) > 0;
    }
    if (agreed > 0 && agreed == arms)
        text_add(out, "The builds' answers agreed.");
    else if (agreed > 0)
        text_addf(out, "The builds' answers agreed where compared (%zu of %zu).", agreed, arms);
}

static char *describe_network(const Analysis *analysis)
{
    const Range trip = range_of(analysis, FIGURE_ROUND_TRIP_MS);
    const Range trips = range_of(analysis, FIGURE_ROUND_TRIPS);
    Text out = {0};
    if (!isnan(trip.most))
        text_addf(&out, "A round trip over the network took %s", range_text(trip, label_ms));
    if (!isnan(trips.most))
        text_addf(&out, ", and a transaction made %s", range_text(trips, label_amount));
    text_add(&out, out.length > 0 ? "." : "");
    if (out.length > 0 && analysis->metric == METRIC_SERVER_TIME)
        text_add(&out, " The verdicts are on the server's time, which leaves those out.");
    return text_take(&out);
}

static void add_production(Text *out, const Analysis *analysis)
{
    const char *production = analysis_fact(analysis, FACT_PRODUCTION);
    if (production[0] == '\0')
        return;
    const Facts as_run = as_run_facts(analysis);
    const char *buffers =
        facts_get(&as_run, KIND_SETTING, analysis->builds->items[0], "shared_buffers");
    int64_t bytes = 0;
    text_addf(out, "Memory was scaled as %s", production);
    if (buffers != NULL && number_parse_size(buffers, &bytes))
        text_addf(out, ", to %s", label_bytes((double)bytes).text);
    text_add(out, ". Blocks read carry over to your disks, and times need not. ");
}

static char *describe_log(const Analysis *analysis)
{
    const Facts *manifest = analysis->manifest;
    const char *file = facts_get(manifest, KIND_LOG, "", FACT_FILE);
    int64_t statements[OMISSION_COUNT];
    int64_t total = 0;
    manifest_log_counts(manifest, statements);
    for (Omission omission = 0; omission < OMISSION_COUNT; omission++)
        total += statements[omission];
    Text out = {0};
    if (file == NULL)
        return text_take(&out);
    const double kinds = facts_number(manifest, KIND_LOG, "", FACT_SCRIPTS);
    const bool all = statements[OMISSION_NONE] == total;
    text_addf(&out, "The workload is %s%s %s statements in %s, as %s kind%s of transaction.",
              all ? "all" : number_int(statements[OMISSION_NONE]).text, all ? "" : " of the",
              number_int(total).text, file, label_count(kinds).text, plural(kinds));
    const char *failure = facts_get(manifest, KIND_LOG, "", FACT_FAILURE);
    if (!all)
        text_addf(&out, " Left out: %s%s%s%s.", log_sample_describe_omissions(statements),
                  failure != NULL ? " (" : "", failure != NULL ? failure : "",
                  failure != NULL ? ")" : "");
    const double idle = analysis->point_count == 0
                            ? 0
                            : facts_number(&analysis->points->arms->figures.result->evidence,
                                           KIND_LOG, "", FACT_FOUND_NOTHING);
    if (idle >= NOTABLE_SHARE)
        text_addf(&out, " %s of those that ran never found a row in the setup's tables.",
                  label_percent(idle).text);
    return text_take(&out);
}

void section_scope(Document *document, const Analysis *analysis)
{
    Text out = {0};
    add_data(&out, analysis);
    add_production(&out, analysis);
    add_commits(&out, analysis);
    add_agreement(&out, analysis);
    document_add_owned(document, BLOCK_PARAGRAPH, str_trimmed(text_string(&out)));
    document_add_owned(document, BLOCK_PARAGRAPH, describe_log(analysis));
    document_add_owned(document, BLOCK_PARAGRAPH, describe_network(analysis));
}
