#include "store/entries.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/number.h"
#include "plan/metric.h"
#include "store/numeral.h"

#define MOST_STATEMENTS 100000
/* Far above what a spreadsheet loses when it saves what it shows, and far below any noise. */
#define TPS_TOLERANCE 1e-4

/* A column that is named after its field. */
#define COLUMN(Entry, member, its_type)                                                            \
    .name = #member, .field = offsetof(Entry, member), .type = (its_type)
#define TABLE(columns)                                                                             \
    {                                                                                              \
        columns, COUNT_OF(columns)                                                                 \
    }

typedef enum { VALUE_EXACT, VALUE_MEASURED } ValueStyle;

/* One spelling for each number, so that it reads the same whichever way it was saved. */
static char *spelled(double number)
{
    return str_format("%.15g", number);
}

static bool is_plain_number(const char *text)
{
    double number = 0;
    if (!number_parse_real(text, &number) || number >= 1e11)
        return false;
    char *usual = spelled(number);
    return number >= 0 && text[0] != '-' && str_equal(usual, text);
}

/*
 * We shield all text that looks like a number, apart from plain
 * integers and measurements, so any other spelling of a number is a spreadsheet's work.
 */
static char *fact_text(Row row, const char *name, ValueStyle style, Error *err)
{
    const size_t column = csv_column(row.table, name);
    const char *text = row_text(row, name);
    const Readings readings = numeral_readings(text);
    if (csv_is_shielded(row.table, row.row, column) || text[strspn(text, "0123456789")] == '\0' ||
        (isnan(readings.with_point) && isnan(readings.with_comma)))
        return str_copy(text);
    double number = 0;
    if (!csv_real(row.table, row.row, column, &number, err))
        return NULL;
    if (style == VALUE_EXACT && numeral_hides_digits(text)) {
        (void)ROW_FAIL(row, err, RESTORE_HINT, "%s is \"%s\": a spreadsheet has dropped its digits",
                       name, text);
        return NULL;
    }
    const bool as_typed = style == VALUE_EXACT && number != floor(number) && !strpbrk(text, ",eE");
    return as_typed ? str_copy(text) : spelled(number);
}

static bool read_item(Row row, const char *name, void *fact, Error *err)
{
    return (((Fact *)fact)->item = fact_text(row, name, VALUE_EXACT, err)) != NULL;
}

static bool read_name(Row row, const char *name, void *fact, Error *err)
{
    return (((Fact *)fact)->name = fact_text(row, name, VALUE_EXACT, err)) != NULL;
}

static bool read_exact(Row row, const char *name, void *fact, Error *err)
{
    return (((Fact *)fact)->value = fact_text(row, name, VALUE_EXACT, err)) != NULL;
}

static bool read_measured(Row row, const char *name, void *fact, Error *err)
{
    return (((Fact *)fact)->value = fact_text(row, name, VALUE_MEASURED, err)) != NULL;
}

static void write_measured(CsvWriter *csv, const void *fact)
{
    const char *value = ((const Fact *)fact)->value;
    (is_plain_number(value) ? csv_add_text : csv_add_verbatim)(csv, value);
}

static const Column of_manifest[] = {
    {COLUMN(Fact, kind, COLUMN_TEXT)},
    {COLUMN(Fact, item, COLUMN_TEXT), .read = read_item},
    {COLUMN(Fact, name, COLUMN_TEXT), .read = read_name},
    {COLUMN(Fact, value, COLUMN_TEXT), .read = read_exact},
};
const Columns manifest_columns = TABLE(of_manifest);

static const Column of_evidence[] = {
    {COLUMN(Fact, kind, COLUMN_TEXT)},
    {COLUMN(Fact, item, COLUMN_TEXT), .read = read_item},
    {COLUMN(Fact, name, COLUMN_TEXT), .read = read_name},
    {"value", COLUMN_OTHER, .write = write_measured, .read = read_measured},
};
const Columns evidence_columns = TABLE(of_evidence);

static const Column of_cells[] = {
    {COLUMN(PlannedCell, shard, COLUMN_INT32), .least = 1},
    {COLUMN(PlannedCell, comparison, COLUMN_INT32), .least = 1, .since = 2},
    {COLUMN(PlannedCell, measured_under, COLUMN_TEXT), .since = 2},
};
const Columns cell_columns = TABLE(of_cells);

static void write_tps(CsvWriter *csv, const void *entry)
{
    const Sample *sample = &((const SampleEntry *)entry)->sample;
    csv_add_real(csv, (double)sample->transactions / sample->seconds);
}

/* The tps column says the same thing twice, so it shows digits that were lost or misread. */
static bool check_tps(Row row, const char *name, void *entry, Error *err)
{
    const Sample *sample = &((SampleEntry *)entry)->sample;
    if (!(sample->seconds > 0))
        return ROW_FAIL(row, err, RESTORE_HINT, "seconds is \"%s\", but must be above zero",
                        row_text(row, "seconds"));
    double tps = 0;
    if (!row_real(row, name, &tps, err))
        return false;
    const double count = (double)sample->transactions;
    return isnan(tps) || fabs(tps * sample->seconds - count) <= TPS_TOLERANCE * count ||
           ROW_FAIL(row, err,
                    "A spreadsheet may have rounded the numbers or misread their decimal mark. "
                    "Restore the original file. If you changed the row on purpose, empty its tps.",
                    "%s transactions in %s seconds do not give the row's tps of %s",
                    row_text(row, "transactions"), row_text(row, "seconds"), row_text(row, name));
}

static bool damaged(Row row, const char *name, Error *err)
{
    return ROW_FAIL(row, err, RESTORE_HINT, "%s is damaged or cut short: \"%.60s\"", name,
                    row_text(row, name));
}

static void write_trace(CsvWriter *csv, const void *entry)
{
    const Sample *sample = &((const SampleEntry *)entry)->sample;
    Text field = {0};
    for (int32_t i = 0; i < sample->trace_count; i++)
        text_addf(&field, "%s%" PRId64 "@%" PRId64 "us", i > 0 ? " " : "",
                  sample->trace[i].transactions, sample->trace[i].microseconds);
    csv_add_text(csv, text_string(&field));
}

/* Steps over a count and the `suffix` after it. */
static bool take_count(const char **at, const char *suffix, int64_t *value)
{
    const size_t digits = strspn(*at, "0123456789");
    if (digits == 0 || digits > 15 || !str_starts_with(*at + digits, suffix))
        return false;
    *value = strtoll(*at, NULL, 10);
    *at += digits + strlen(suffix);
    return true;
}

static bool read_trace(Row row, const char *name, void *entry, Error *err)
{
    Sample *sample = &((SampleEntry *)entry)->sample;
    for (const char *at = row_text(row, name); *at != '\0'; at += strspn(at, " ")) {
        if (sample->trace_count == SAMPLE_TRACE_POINTS)
            return damaged(row, name, err);
        TracePoint *point = &sample->trace[sample->trace_count++];
        if (!take_count(&at, "@", &point->transactions) ||
            !take_count(&at, "us", &point->microseconds))
            return damaged(row, name, err);
    }
    return true;
}

static void write_latency(CsvWriter *csv, const void *entry)
{
    const Latencies *latencies = ((const SampleEntry *)entry)->latencies;
    Text field = {0};
    if (latencies != NULL)
        histogram_encode(&latencies->transaction, &field);
    csv_add_text(csv, text_string(&field));
}

static bool read_latency(Row row, const char *name, void *entry, Error *err)
{
    const char *text = row_text(row, name);
    return text[0] == '\0' || histogram_decode(((SampleEntry *)entry)->own, text) ||
           damaged(row, name, err);
}

static void write_statements(CsvWriter *csv, const void *entry)
{
    const Latencies *latencies = ((const SampleEntry *)entry)->latencies;
    Text field = {0};
    for (size_t i = 0; latencies != NULL && i < latencies->statement_count; i++) {
        text_add(&field, i > 0 ? "/" : "");
        histogram_encode(&latencies->statements[i], &field);
    }
    csv_add_text(csv, text_string(&field));
}

static bool read_statements(Row row, const char *name, void *entry, Error *err)
{
    Latencies *latencies = ((SampleEntry *)entry)->all_rounds;
    List pieces = {0};
    list_add_split(&pieces, row_text(row, name), "/");
    bool ok = pieces.count <= MOST_STATEMENTS;
    for (size_t i = 0; ok && i < pieces.count; i++) {
        if (i == latencies->statement_count)
            (void)MEM_PUSH(latencies->statements, latencies->statement_count);
        ok = histogram_decode(&latencies->statements[i], pieces.items[i]);
    }
    return ok || damaged(row, name, err);
}

_Static_assert(offsetof(SampleEntry, sample) == 0, "a Sample's offsets serve for its entry");

static const Column of_samples[] = {
    {COLUMN(Sample, round, COLUMN_INT32), .least = 1},
    {COLUMN(Sample, transactions, COLUMN_COUNT), SUM_TOTAL},
    {COLUMN(Sample, seconds, COLUMN_REAL), SUM_TOTAL},
    {"tps", COLUMN_OTHER, .write = write_tps, .read = check_tps},
    {COLUMN(Sample, deadlocks, COLUMN_COUNT), SUM_TOTAL},
    {COLUMN(Sample, serialization_failures, COLUMN_COUNT), SUM_TOTAL},
    {COLUMN(Sample, slices, COLUMN_INT32)},
    {COLUMN(Sample, threads, COLUMN_INT32)},
    {COLUMN(Sample, warmup_transactions, COLUMN_COUNT), SUM_TOTAL},
    {COLUMN(Sample, loaded_transactions, COLUMN_COUNT), SUM_TOTAL},
    {COLUMN(Sample, loaded_seconds, COLUMN_REAL), SUM_TOTAL},
    {COLUMN(Sample, server_cpu_seconds, COLUMN_REAL), SUM_TOTAL},
    {COLUMN(Sample, driver_cpu_seconds, COLUMN_REAL), SUM_TOTAL},
    {COLUMN(Sample, driver_busiest, COLUMN_REAL)},
    {COLUMN(Sample, wal_bytes, COLUMN_REAL), SUM_TOTAL},
    {COLUMN(Sample, checkpoints, COLUMN_REAL), SUM_TOTAL},
    {COLUMN(Sample, autovacuums, COLUMN_REAL), SUM_TOTAL},
    {"trace", COLUMN_OTHER, .write = write_trace, .read = read_trace},
    {"latency", COLUMN_OTHER, .write = write_latency, .read = read_latency},
    {"statement_latency", COLUMN_OTHER, .write = write_statements, .read = read_statements},
    {COLUMN(Sample, layout, COLUMN_INT32), .since = 2, .least = 1, .zero_is_none = true},
    {COLUMN(Sample, max_ms, COLUMN_REAL), SUM_MAXIMUM, .since = 2, .zero_is_none = true},
    {COLUMN(Sample, planning_ms, COLUMN_REAL), .since = 2, .zero_is_none = true},
    {COLUMN(Sample, errors, COLUMN_COUNT), SUM_TOTAL, .since = 2},
    {COLUMN(Sample, retries, COLUMN_COUNT), SUM_TOTAL, .since = 2},
    {COLUMN(Sample, late, COLUMN_COUNT), SUM_TOTAL, .since = 2},
    {COLUMN(Sample, skipped, COLUMN_COUNT), SUM_TOTAL, .since = 2},
    {COLUMN(Sample, unstarted, COLUMN_COUNT), SUM_TOTAL, .since = 2},
    {COLUMN(Sample, blocks_read, COLUMN_REAL), .since = 3},
    {COLUMN(Sample, round_trip_ms, COLUMN_REAL), .since = 3, .zero_is_none = true},
    {COLUMN(Sample, fastest_round_trip_ms, COLUMN_REAL), .since = 3, .zero_is_none = true},
    {COLUMN(Sample, round_trips, COLUMN_REAL), .since = 3, .zero_is_none = true},
    {COLUMN(Sample, peak_backend_bytes, COLUMN_REAL), SUM_MAXIMUM, .since = 3,
     .zero_is_none = true},
};
const Columns sample_columns = TABLE(of_samples);

bool sample_is_possible(const Sample *sample)
{
    return sample->round >= 1 && sample->transactions >= 0 &&
           sample->transactions <= COLUMN_MOST_COUNT && sample->seconds > 0 &&
           isfinite(sample->seconds);
}

bool sample_read(Row row, Sample *sample, Latencies *latencies, Error *err)
{
    Histogram own = {0};
    SampleEntry entry = {.all_rounds = latencies, .own = &own};
    if (!columns_read(&sample_columns, row, &entry, err))
        return false;
    *sample = entry.sample;
    metrics_take_latency(sample, &own);
    histogram_merge(&latencies->transaction, &own);
    return true;
}

Sample samples_sum(const Sample *samples, size_t count)
{
    Sample sum = samples[0];
    for (size_t i = 1; i < count; i++)
        columns_add(&sample_columns, &sum, &samples[i]);
    return sum;
}

static void write_at(CsvWriter *csv, const void *point)
{
    csv_add_real(csv, round(1000 * ((const SeriesPoint *)point)->at_s) / 1000);
}

static const Column of_series[] = {
    {COLUMN(SeriesPoint, round, COLUMN_INT32), .least = 1},
    {COLUMN(SeriesPoint, at_s, COLUMN_REAL), .write = write_at},
    {COLUMN(SeriesPoint, transactions, COLUMN_COUNT)},
    {COLUMN(SeriesPoint, p99_ms, COLUMN_REAL), .digits = 6},
    {COLUMN(SeriesPoint, max_ms, COLUMN_REAL), .digits = 6},
    {COLUMN(SeriesPoint, action, COLUMN_FLAG)},
    {COLUMN(SeriesPoint, wal_bytes, COLUMN_REAL)},
    {COLUMN(SeriesPoint, table_bytes, COLUMN_REAL)},
    {COLUMN(SeriesPoint, dead_rows, COLUMN_REAL)},
    {COLUMN(SeriesPoint, checkpoints, COLUMN_REAL)},
    {COLUMN(SeriesPoint, autovacuums, COLUMN_REAL)},
};
const Columns series_columns = TABLE(of_series);

static void write_status(CsvWriter *csv, const void *outcome)
{
    csv_add_text(csv, status_name(((const Outcome *)outcome)->status));
}

static bool read_status(Row row, const char *name, void *outcome, Error *err)
{
    for (Status status = STATUS_OK; status <= STATUS_SKIPPED; status++) {
        if (strcasecmp(row_text(row, name), status_name(status)) == 0) {
            ((Outcome *)outcome)->status = status;
            return true;
        }
    }
    return ROW_FAIL(row, err, "A status is ok, timeout, out-of-memory, crashed, failed or skipped.",
                    "the status \"%.60s\" is unknown", row_text(row, name));
}

static const Column of_outcomes[] = {
    {"status", COLUMN_OTHER, .write = write_status, .read = read_status},
    {COLUMN(Outcome, message, COLUMN_TEXT)},
    {COLUMN(Outcome, log, COLUMN_TEXT)},
};
const Columns outcome_columns = TABLE(of_outcomes);
