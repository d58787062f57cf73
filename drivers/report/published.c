#include "report/published.h"

#include <math.h>
#include <string.h>

#include "base/assets.h"
#include "base/list.h"
#include "base/mem.h"
#include "store/csv.h"
#include "store/manifest_read.h"

#define DIGITS 6

typedef struct {
    size_t series;
    char *benchmark; /* its workload, scheme and protocol */
    double parts;
    double clients; /* NAN when the thread does not say */
    bool patched;
    double tps;
} PublishedTps;

struct Published {
    const Analysis *analysis;
    List credits;
    PublishedTps *readings;
    size_t count;
};

static const char *field(const CsvTable *table, size_t row, const char *name)
{
    return csv_text(table, row, csv_column(table, name));
}

static size_t find_series(Published *published, const char *person, const char *variant)
{
    const bool repeated = str_starts_with(variant, "run ");
    char *credit = str_format("%s, %s", person, repeated ? "mean of the runs" : variant);
    size_t series = 0;
    while (series < published->credits.count &&
           !str_equal(published->credits.items[series], credit))
        series++;
    if (series == published->credits.count)
        list_add(&published->credits, credit);
    return series;
}

static char *benchmark_of(const char *workload, const char *scheme, const char *protocol)
{
    return str_format("%s,%s,%s", workload, scheme, protocol);
}

static bool add_reading(Published *published, const CsvTable *table, size_t row, Error *err)
{
    PublishedTps *reading = MEM_PUSH(published->readings, published->count);
    reading->series =
        find_series(published, field(table, row, "measured_by"), field(table, row, "variant"));
    reading->benchmark = benchmark_of(field(table, row, "workload"), field(table, row, "scheme"),
                                      field(table, row, "protocol"));
    reading->patched = str_equal(field(table, row, "build"), "patched");
    return csv_real(table, row, csv_column(table, "parts"), &reading->parts, err) &&
           csv_real(table, row, csv_column(table, "clients"), &reading->clients, err) &&
           csv_real(table, row, csv_column(table, "value"), &reading->tps, err);
}

/* A file of the user's may give a cell a shipped name, and a variable may change the shipped SQL.
 */
static bool changes_the_sql(const Facts *manifest)
{
    const char *option = "";
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if (!str_equal(fact->kind, KIND_ARGUMENT))
            continue;
        const bool names = str_equal(option, "--workload") || str_equal(option, "--scheme");
        if (str_equal(option, "--script") || str_equal(option, "--setup") ||
            str_equal(option, "--define") || (names && strchr(fact->value, '/') != NULL))
            return true;
        option = fact->value;
    }
    return false;
}

/* The threads kept their connections, and ran nothing beside the load. */
static bool changes_the_load(const Analysis *analysis)
{
    for (size_t i = 0; i < analysis->builds->count; i++) {
        if (facts_get(analysis->manifest, KIND_BUILD, analysis->builds->items[i], FACT_ACTION) !=
            NULL)
            return true;
    }
    return *analysis_fact(analysis, FACT_CONNECT) != '\0' ||
           *analysis_fact(analysis, FACT_ALONGSIDE) != '\0';
}

Published *published_read(const Analysis *analysis, Error *err)
{
    const Facts *manifest = analysis->manifest;
    const char *experiment = facts_get(manifest, KIND_RUN, "", FACT_EXPERIMENT);
    Published *published = mem_alloc(1, sizeof *published);
    published->analysis = analysis;
    if (experiment == NULL || changes_the_sql(manifest) || changes_the_load(analysis))
        return published;
    char *path = assets_path("scripts/experiments/published.csv");
    CsvTable *table = csv_read(path, "measured_by", err);
    bool ok = table != NULL;
    for (size_t row = 0; ok && row < csv_row_count(table); row++) {
        if (str_equal(field(table, row, "experiment"), experiment) &&
            str_equal(field(table, row, "metric"), "tps"))
            ok = add_reading(published, table, row, err);
    }
    if (ok)
        return published;
    return NULL;
}

size_t published_series_count(const Published *published)
{
    return published->credits.count;
}

const char *published_credit(const Published *published, size_t series)
{
    return published->credits.items[series];
}

static bool suits_storage(const char *credit, const char *storage)
{
    return str_has_word(credit, storage) ||
           (!str_has_word(credit, "logged") && !str_has_word(credit, "unlogged"));
}

/* No published figure was taken under a rate, or at a value of a --vary. */
static bool is_paced_or_varied(const Analysis *analysis, const Cell *cell)
{
    for (size_t i = 0; i < analysis->builds->count; i++) {
        if (manifest_planned_rate(analysis->manifest, cell->workload, analysis->builds->items[i]) >
            0)
            return true;
    }
    return cell->settings[0] != '\0';
}

double published_ratio(const Published *published, size_t series, const Cell *cell)
{
    if (!suits_storage(published_credit(published, series), cell->storage) ||
        is_paced_or_varied(published->analysis, cell))
        return NAN;
    char *benchmark = benchmark_of(cell->workload, cell->scheme, cell->protocol);
    double sums[2] = {0};
    double runs[2] = {0};
    for (size_t i = 0; i < published->count; i++) {
        const PublishedTps *reading = &published->readings[i];
        if (reading->series == series && str_equal(reading->benchmark, benchmark) &&
            reading->parts == cell->parts &&
            (isnan(reading->clients) || reading->clients == cell->clients)) {
            sums[reading->patched] += reading->tps;
            runs[reading->patched]++;
        }
    }
    return sums[0] > 0 && sums[1] > 0 ? (sums[1] / runs[1]) / (sums[0] / runs[0]) : NAN;
}

static void add_rows(CsvWriter *csv, const Published *published, const Cell *cell,
                     const char *build)
{
    for (size_t series = 0; series < published_series_count(published); series++) {
        const double ratio = published_ratio(published, series, cell);
        if (isnan(ratio))
            continue;
        csv_add_key(csv, cell, build);
        csv_add_rounded(csv, ratio, DIGITS);
        csv_add_text(csv, published_credit(published, series));
        csv_end_row(csv);
    }
}

char *published_csv(const Published *published)
{
    const Analysis *analysis = published->analysis;
    CsvWriter csv = {0};
    csv_add_key_names(&csv, "ratio,credit");
    csv_end_row(&csv);
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 1; build < analysis->builds->count; build++)
            add_rows(&csv, published, analysis->points[i].cell, analysis->builds->items[build]);
    }
    return text_take(&csv.text);
}
