#include "store/sample_row.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/number.h"

/* So that sums over any number of rounds stay in range. */
#define MOST_COUNT INT64_C(1000000000000)
#define MOST_STATEMENTS 100000
/* Far above what a spreadsheet loses when it saves what it shows, and far below any noise. */
#define TPS_TOLERANCE 1e-4

bool sample_row_is_possible(const Sample *sample)
{
    return sample->round >= 1 && sample->transactions >= 0 && sample->transactions <= MOST_COUNT &&
           sample->seconds > 0 && isfinite(sample->seconds);
}

/* A cost is a difference of counters, and a counter that was reset leaves it unknown. */
static void add_cost(CsvWriter *csv, double cost)
{
    csv_add_real(csv, cost >= 0 ? cost : NAN);
}

static void add_and_clear(CsvWriter *csv, Text *field)
{
    csv_add_text(csv, text_string(field));
    text_clear(field);
}

void sample_row_add(CsvWriter *csv, const Sample *sample, const Latencies *latencies,
                    int32_t version)
{
    csv_add_int(csv, sample->round);
    csv_add_int(csv, sample->transactions);
    csv_add_real(csv, sample->seconds);
    csv_add_real(csv, (double)sample->transactions / sample->seconds);
    csv_add_int(csv, sample->deadlocks);
    csv_add_int(csv, sample->serialization_failures);
    csv_add_int(csv, sample->slices);
    csv_add_int(csv, sample->threads);
    csv_add_int(csv, sample->warmup_transactions);
    csv_add_int(csv, sample->loaded_transactions);
    add_cost(csv, sample->loaded_seconds);
    add_cost(csv, sample->server_cpu_seconds);
    add_cost(csv, sample->driver_cpu_seconds);
    add_cost(csv, sample->driver_busiest);
    add_cost(csv, sample->wal_bytes);
    add_cost(csv, sample->checkpoints);
    add_cost(csv, sample->autovacuums);

    Text field = {0};
    for (int32_t i = 0; i < sample->trace_count; i++)
        text_addf(&field, "%s%" PRId64 "@%" PRId64 "us", i > 0 ? " " : "",
                  sample->trace[i].transactions, sample->trace[i].microseconds);
    add_and_clear(csv, &field);
    if (latencies != NULL)
        histogram_encode(&latencies->transaction, &field);
    add_and_clear(csv, &field);
    for (size_t i = 0; latencies != NULL && i < latencies->statement_count; i++) {
        text_add(&field, i > 0 ? "/" : "");
        histogram_encode(&latencies->statements[i], &field);
    }
    add_and_clear(csv, &field);
    text_free(&field);
    const double later[] = {sample->layout, sample->max_ms, sample->planning_ms};
    for (size_t i = 0; version >= 2 && i < COUNT_OF(later); i++)
        csv_add_real(csv, later[i] > 0 ? later[i] : NAN);
    const int64_t counts[] = {sample->errors, sample->retries, sample->late, sample->skipped,
                              sample->unstarted};
    for (size_t i = 0; version >= 2 && i < COUNT_OF(counts); i++)
        csv_add_int(csv, counts[i]);
}

static bool read_count(Row row, const char *name, int64_t *value, Error *err)
{
    return row_int(row, name, 0, MOST_COUNT, value, err);
}

/* Format version 1 lacks it. */
static bool read_later_count(Row row, const char *name, int64_t *value, Error *err)
{
    return csv_column(row.table, name) == CSV_NO_COLUMN || read_count(row, name, value, err);
}

static bool read_numbers(Row row, Sample *sample, Error *err)
{
    return row_int32(row, "round", 1, &sample->round, err) &&
           read_count(row, "transactions", &sample->transactions, err) &&
           row_real(row, "seconds", &sample->seconds, err) &&
           read_count(row, "deadlocks", &sample->deadlocks, err) &&
           read_count(row, "serialization_failures", &sample->serialization_failures, err) &&
           row_int32(row, "slices", 0, &sample->slices, err) &&
           row_int32(row, "threads", 0, &sample->threads, err) &&
           read_count(row, "warmup_transactions", &sample->warmup_transactions, err) &&
           read_count(row, "loaded_transactions", &sample->loaded_transactions, err) &&
           row_real(row, "loaded_seconds", &sample->loaded_seconds, err) &&
           row_real(row, "server_cpu_seconds", &sample->server_cpu_seconds, err) &&
           row_real(row, "driver_cpu_seconds", &sample->driver_cpu_seconds, err) &&
           row_real(row, "driver_busiest", &sample->driver_busiest, err) &&
           row_real(row, "wal_bytes", &sample->wal_bytes, err) &&
           row_real(row, "checkpoints", &sample->checkpoints, err) &&
           row_real(row, "autovacuums", &sample->autovacuums, err) &&
           (row_text(row, "layout")[0] == '\0' ||
            row_int32(row, "layout", 1, &sample->layout, err)) &&
           row_real(row, "max_ms", &sample->max_ms, err) &&
           row_real(row, "planning_ms", &sample->planning_ms, err) &&
           read_later_count(row, "errors", &sample->errors, err) &&
           read_later_count(row, "retries", &sample->retries, err) &&
           read_later_count(row, "late", &sample->late, err) &&
           read_later_count(row, "skipped", &sample->skipped, err) &&
           read_later_count(row, "unstarted", &sample->unstarted, err);
}

/* The tps column says the same thing twice, so it shows digits that were lost or misread. */
static bool check_rate(Row row, const Sample *sample, Error *err)
{
    if (!(sample->seconds > 0))
        return ROW_FAIL(row, err, RESTORE_HINT, "seconds is \"%s\", but must be above zero",
                        row_text(row, "seconds"));
    double tps = 0;
    if (!row_real(row, "tps", &tps, err))
        return false;
    const double count = (double)sample->transactions;
    return isnan(tps) || fabs(tps * sample->seconds - count) <= TPS_TOLERANCE * count ||
           ROW_FAIL(row, err,
                    "A spreadsheet may have rounded the numbers or misread their decimal mark. "
                    "Restore the original file. If you changed the row on purpose, empty its tps.",
                    "%s transactions in %s seconds do not give the row's tps of %s",
                    row_text(row, "transactions"), row_text(row, "seconds"), row_text(row, "tps"));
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

static bool read_trace(const char *at, Sample *sample)
{
    for (; *at != '\0'; at += strspn(at, " ")) {
        if (sample->trace_count == SAMPLE_TRACE_POINTS)
            return false;
        TracePoint *point = &sample->trace[sample->trace_count++];
        if (!take_count(&at, "@", &point->transactions) ||
            !take_count(&at, "us", &point->microseconds))
            return false;
    }
    return true;
}

static bool read_statements(const char *text, Latencies *latencies)
{
    List pieces = {0};
    list_add_split(&pieces, text, "/");
    bool ok = pieces.count <= MOST_STATEMENTS;
    for (size_t i = 0; ok && i < pieces.count; i++) {
        if (i == latencies->statement_count)
            (void)MEM_PUSH(latencies->statements, latencies->statement_count);
        ok = histogram_decode(&latencies->statements[i], pieces.items[i]);
    }
    list_free(&pieces);
    return ok;
}

static bool read_latency(const char *text, Sample *sample, Latencies *latencies)
{
    Histogram own = {0};
    if (text[0] != '\0' && !histogram_decode(&own, text))
        return false;
    sample->p99_ms =
        fmin(histogram_percentile_ms(&own, 0.99), own.count > 0 ? sample->max_ms : NAN);
    return text[0] == '\0' || histogram_decode(&latencies->transaction, text);
}

static bool damaged(Row row, const char *name, Error *err)
{
    return ROW_FAIL(row, err, RESTORE_HINT, "%s is damaged or cut short: \"%.60s\"", name,
                    row_text(row, name));
}

bool sample_row_read(Row row, Sample *sample, Latencies *latencies, Error *err)
{
    *sample = (Sample){0};
    return read_numbers(row, sample, err) && check_rate(row, sample, err) &&
           (read_trace(row_text(row, "trace"), sample) || damaged(row, "trace", err)) &&
           (read_latency(row_text(row, "latency"), sample, latencies) ||
            damaged(row, "latency", err)) &&
           (read_statements(row_text(row, "statement_latency"), latencies) ||
            damaged(row, "statement_latency", err));
}
