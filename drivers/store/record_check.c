#include "store/record_check.h"

#include <inttypes.h>

#include "base/mem.h"
#include "store/column.h"
#include "store/manifest_read.h"

static void note_loss(Record *record, RawKind kind, const char *what)
{
    list_add_once(&record->notes, str_format("%s %s", raw_name(kind), what));
    /* The series is drawn, and nothing is judged from it. */
    record->lacks_rows = record->lacks_rows || kind != RAW_SERIES;
}

static bool refuse(const Record *record, RawKind kind, const char *what, Error *err)
{
    return FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT, "\"%s\" %s", raw_path(record->folder, kind),
                     what);
}

bool record_check_file(Record *record, const RawFile *file, Error *err)
{
    const RawKind kind = file->kind;
    if (file->torn_line != 0)
        list_add_owned(&record->notes, str_format("%s, line %zu, is incomplete and was left out",
                                                  raw_name(kind), file->torn_line));
    if (!file->checked && record->files.version >= STORE_FIRST_CHECKED_VERSION)
        list_add_owned(&record->notes,
                       str_format("%s has lost its column \"check\", so it may have been changed",
                                  raw_name(kind)));
    if (file->lost == 0)
        return true;
    const char *what = str_format("lacks %" PRId64 " of the rows that were written", file->lost);
    if (kind == RAW_EVIDENCE || (file->checked && (kind == RAW_MANIFEST || kind == RAW_CELLS)))
        return refuse(record, kind, what, err);
    note_loss(record, kind, what);
    return true;
}

/* In format 2 an arm's count of rounds follows its answers, and comes before its outcome. */
static bool has_its_answers(const Facts *evidence)
{
    static const char *const difference[] = {FACT_STATEMENT, FACT_VALUES, FACT_BASELINE,
                                             FACT_ANSWER};
    size_t found = 0;
    for (size_t i = 0; i < COUNT_OF(difference); i++)
        found += facts_get(evidence, KIND_ANSWERS, "", difference[i]) != NULL;
    return facts_get(evidence, KIND_ROUNDS, "", FACT_COUNT) != NULL &&
           (found == 0 || found == COUNT_OF(difference));
}

static bool has_series(const Record *record)
{
    for (size_t i = 0; i < record->cell_count * record->builds.count; i++) {
        const Result *result =
            &record->cells[i / record->builds.count].results[i % record->builds.count];
        if (result->series_count > 0)
            return true;
    }
    const Facts *manifest = &record->manifest;
    return !str_known_to_differ(facts_get(manifest, KIND_RUN, "", FACT_DRIVER), "libpq") &&
           (facts_get(manifest, KIND_RUN, "", FACT_RATE) != NULL ||
            facts_get(manifest, KIND_RUN, "", FACT_LATENCY_LIMIT) != NULL ||
            facts_get(manifest, KIND_RUN, "", FACT_STEADY) != NULL ||
            facts_get(manifest, KIND_BUILD, record->builds.items[0], FACT_ACTION_DIGEST) != NULL);
}

static bool series_covers_rounds(const Result *result)
{
    int64_t uncovered = 0;
    for (size_t i = 0; i < result->sample_count; i++)
        uncovered += result->samples[i].transactions;
    for (size_t i = 0; uncovered > 0 && i < result->series_count; i++) {
        if (result_round(result, result->series[i].round) != NULL)
            uncovered -= result->series[i].transactions;
    }
    return uncovered <= 0;
}

/* A manifest that partbench wrote has an id near its start, and these near its end. */
static bool manifest_reaches_its_end(const Record *record, const CellRecord *cell, size_t build)
{
    const Facts *manifest = &record->manifest;
    const Latencies *latencies = cell->results[build].latencies;
    return record->files.run_id[0] == '\0' ||
           (facts_get(manifest, KIND_RUN, "", FACT_INPUTS) != NULL &&
            (latencies == NULL || latencies->statement_count == 0 ||
             manifest_workload_fact(manifest, KIND_STATEMENT, cell->cell.workload,
                                    record->builds.items[build],
                                    latencies->statement_count - 1) != NULL));
}

/* Rows cut off an end leave no gap in the numbers, and the earlier formats count none. */
static bool check_uncounted_ends(Record *record, Error *err)
{
    const bool format_2 = record->files.version == 2;
    const bool series = format_2 && has_series(record);
    for (size_t i = 0; i < record->cell_count * record->builds.count; i++) {
        const CellRecord *cell = &record->cells[i / record->builds.count];
        const size_t build = i % record->builds.count;
        const Result *result = &cell->results[build];
        if (format_2 && result->status == STATUS_OK && !has_its_answers(&result->evidence))
            return refuse(record, RAW_EVIDENCE,
                          str_format("lacks rows of the build \"%s\" in the cell \"%s\"",
                                     record->builds.items[build], cell_describe(&cell->cell)),
                          err);
        if (series && !series_covers_rounds(result))
            note_loss(record, RAW_SERIES, "lacks part of some rounds");
        if (!manifest_reaches_its_end(record, cell, build))
            note_loss(record, RAW_MANIFEST, "is cut short");
    }
    return true;
}

/* Each arm says how many rounds it had, which holds even after the rest were numbered again. */
static void check_round_counts(Record *record)
{
    size_t emptied = 0;
    size_t shortened = 0;
    for (const CellRecord *cell = record->cells; cell < record->cells + record->cell_count;
         cell++) {
        for (size_t build = 0; !cell->borrowed && build < record->builds.count; build++) {
            Result *result = &cell->results[build];
            const double written = facts_number(&result->evidence, KIND_ROUNDS, "", FACT_COUNT);
            if (result->status == STATUS_OK && result->sample_count == 0) {
                result->status = STATUS_UNFINISHED;
                emptied++;
            }
            shortened += result->status == STATUS_OK && (double)result->sample_count < written;
        }
    }
    if (emptied > 0)
        note_loss(record, RAW_SAMPLES,
                  str_format("has no rows for %zu of the results that are marked ok", emptied));
    if (shortened > 0)
        note_loss(record, RAW_SAMPLES,
                  str_format("lacks some of the rounds of %zu of the results, whose figures are "
                             "from the rest",
                             shortened));
}

bool record_check_whole(Record *record, Error *err)
{
    if (record->files.version < STORE_FIRST_CHECKED_VERSION && !check_uncounted_ends(record, err))
        return false;
    check_round_counts(record);
    return true;
}
