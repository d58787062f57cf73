/* Builds a Record from the rows of the raw files, and checks that they agree. */
#include "store/record.h"

#include <strings.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "store/fact_row.h"
#include "store/sample_row.h"

/* Every cell has room for every build, so a damaged manifest must not name thousands. */
#define MOST_BUILDS 256

typedef struct {
    Record *record;
    Index seen; /* the facts or the rounds of the file in hand */
} RecordReader;

typedef bool (*RowReader)(RecordReader *reader, Row row, Error *err);

static bool read_manifest_row(RecordReader *reader, Row row, Error *err)
{
    Record *record = reader->record;
    const size_t before = record->manifest.count;
    if (!fact_row_read(row, FACT_EXACT, &record->manifest, &reader->seen, 0, err))
        return false;
    if (record->manifest.count == before)
        return ROW_FAIL(row, err, "Remove one of the two rows.", "%s %s is given twice",
                        row_text(row, "kind"), row_text(row, "name"));
    const Fact *fact = &record->manifest.items[before];
    if (str_equal(fact->kind, "build") && !list_has(&record->builds, fact->item))
        list_add(&record->builds, fact->item);
    return record->builds.count <= MOST_BUILDS ||
           ROW_FAIL(row, err, RESTORE_HINT, "there are more than %d builds", MOST_BUILDS);
}

/* The cell borrows the table's strings. */
static bool read_key(Row row, Cell *cell, Error *err)
{
    *cell = (Cell){
        .workload = (char *)row_text(row, "workload"),
        .scheme = (char *)row_text(row, "scheme"),
        .protocol = (char *)row_text(row, "protocol"),
        .storage = (char *)row_text(row, "storage"),
        .settings = (char *)row_text(row, "settings"),
    };
    return row_int32(row, "parts", 0, &cell->parts, err) &&
           row_int32(row, "clients", 1, &cell->clients, err);
}

static bool refuse_cell(Row row, const Cell *cell, const char *cause, Error *err)
{
    char *name = cell_describe(cell);
    (void)ROW_FAIL(row, err, RESTORE_HINT, "the cell \"%s\" %s", name, cause);
    free(name);
    return false;
}

static bool read_cell_row(RecordReader *reader, Row row, Error *err)
{
    Record *record = reader->record;
    Cell cell;
    int32_t shard = 0;
    if (!read_key(row, &cell, err) || !row_int32(row, "shard", 1, &shard, err))
        return false;
    if (record_find(record, &cell) != NULL)
        return refuse_cell(row, &cell, "is listed twice", err);
    Result *results = mem_alloc(record->builds.count, sizeof *results);
    for (size_t i = 0; i < record->builds.count; i++)
        results[i] = (Result){.message = str_copy(""), .log = str_copy("")};
    index_add(&record->index, cell_digest(&cell), record->cell_count);
    *MEM_PUSH(record->cells, record->cell_count) = (CellRecord){cell_copy(&cell), shard, results};
    return true;
}

/* The result that a row belongs to, with a number that no other result has. */
static Result *find_result(const Record *record, Row row, size_t *number, Error *err)
{
    Cell cell;
    if (!read_key(row, &cell, err))
        return NULL;
    const CellRecord *found = record_find(record, &cell);
    if (found == NULL) {
        refuse_cell(row, &cell, "is not in cells.csv", err);
        return NULL;
    }
    const char *build = row_text(row, "build");
    for (size_t i = 0; i < record->builds.count; i++) {
        if (str_equal(record->builds.items[i], build)) {
            *number = (size_t)(found - record->cells) * record->builds.count + i;
            return &found->results[i];
        }
    }
    (void)ROW_FAIL(row, err, RESTORE_HINT, "the build \"%s\" is not in manifest.csv", build);
    return NULL;
}

static bool read_sample_row(RecordReader *reader, Row row, Error *err)
{
    size_t number = 0;
    Result *result = find_result(reader->record, row, &number, err);
    if (result == NULL)
        return false;
    if (result->latencies == NULL)
        result->latencies = mem_alloc(1, sizeof *result->latencies);
    Sample sample;
    if (!sample_row_read(row, &sample, result->latencies, err))
        return false;
    const uint64_t digest = digest_int(digest_int(DIGEST_START, (int64_t)number), sample.round);
    size_t probes = 0;
    size_t position = 0;
    while (index_next(&reader->seen, digest, &probes, &position)) {
        if (position < result->sample_count && result->samples[position].round == sample.round)
            return ROW_FAIL(row, err, "Remove one of the two rows.",
                            "round %d of the build \"%s\" in this cell is given twice",
                            sample.round, row_text(row, "build"));
    }
    index_add(&reader->seen, digest, result->sample_count);
    *MEM_PUSH(result->samples, result->sample_count) = sample;
    return true;
}

/* A resumed cell can end a second time, and then the later outcome holds. */
static bool read_outcome_row(RecordReader *reader, Row row, Error *err)
{
    size_t number = 0;
    Result *result = find_result(reader->record, row, &number, err);
    if (result == NULL)
        return false;
    for (Status status = STATUS_OK; status <= STATUS_FAILED; status++) {
        if (strcasecmp(row_text(row, "status"), status_name(status)) == 0) {
            result->status = status;
            str_assign(&result->message, row_text(row, "message"));
            str_assign(&result->log, row_text(row, "log"));
            return true;
        }
    }
    return ROW_FAIL(row, err, "A status is ok, timeout, out-of-memory, crashed or failed.",
                    "the status \"%.60s\" is unknown", row_text(row, "status"));
}

static bool read_evidence_row(RecordReader *reader, Row row, Error *err)
{
    size_t number = 0;
    Result *result = find_result(reader->record, row, &number, err);
    /* Kept apart, or --resume would take a warning for a sign that the evidence was gathered. */
    if (result != NULL && str_equal(row_text(row, "kind"), "warning")) {
        list_add(&reader->record->warnings, row_text(row, "value"));
        return true;
    }
    return result != NULL &&
           fact_row_read(row, FACT_MEASURED, &result->evidence, &reader->seen, number, err);
}

static bool read_file(Record *record, RawKind kind, RowReader read_row, Error *err)
{
    RecordReader reader = {.record = record};
    RawFile file;
    bool ok = raw_open(&file, record->folder, kind, &record->notes, err);
    for (size_t i = 0; ok && i < file.count; i++)
        ok = read_row(&reader, (Row){file.table, file.rows[i].row}, err);
    raw_close(&file);
    index_free(&reader.seen);
    return ok;
}

/* Asked before anything else, since a newer format may break every other rule. */
static bool check_version(const char *path, Error *err)
{
    CsvTable *table = csv_read(path, "kind", err);
    if (table == NULL)
        return false;
    Row row = {table, 0};
    while (row.row < csv_row_count(table) && !(str_equal(row_text(row, "kind"), "run") &&
                                               str_equal(row_text(row, "name"), "format_version")))
        row.row++;
    int32_t version = 0;
    const bool ok =
        (row.row < csv_row_count(table) ||
         FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT, "\"%s\" has no format_version row", path)) &&
        row_int32(row, "value", 1, &version, err) &&
        (version <= STORE_FORMAT_VERSION ||
         ROW_FAIL(row, err, "Read it with a newer partbench.",
                  "the run has format version %d, but this partbench reads up to version %d",
                  version, STORE_FORMAT_VERSION));
    csv_free(table);
    return ok;
}

static bool read_manifest(Record *record, Error *err)
{
    static const char hint[] = "Name the folder that `partbench run` wrote.";
    const char *folder = record->folder;
    if (!file_is_folder(folder))
        return FAIL_HINT(err, ERROR_INPUT, hint, "\"%s\" %s", folder,
                         file_exists(folder) ? "is not a folder" : "does not exist");
    char *path = raw_path(folder, RAW_MANIFEST);
    const bool ok =
        (file_exists(path) || FAIL_HINT(err, ERROR_INPUT, hint,
                                        "\"%s\" is not a run: it has no manifest.csv", folder)) &&
        check_version(path, err) && read_file(record, RAW_MANIFEST, read_manifest_row, err) &&
        (record->builds.count > 0 ||
         FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT, "\"%s\" names no build", path));
    free(path);
    return ok;
}

static int compare_rounds(const void *a, const void *b)
{
    return ((const Sample *)a)->round - ((const Sample *)b)->round;
}

static void finish_results(Record *record)
{
    size_t emptied = 0;
    for (size_t i = 0; i < record->cell_count; i++) {
        for (size_t build = 0; build < record->builds.count; build++) {
            Result *result = &record->cells[i].results[build];
            if (result->sample_count > 1)
                qsort(result->samples, result->sample_count, sizeof(Sample), compare_rounds);
            emptied += result->status == STATUS_OK && result->sample_count == 0 ? 1 : 0;
        }
    }
    if (emptied > 0)
        list_add_owned(
            &record->notes,
            str_format("samples.csv has no rows for %zu of the results that are marked ok",
                       emptied));
}

Record *record_read(const char *folder, Error *err)
{
    Record *record = mem_alloc(1, sizeof *record);
    record->folder = str_copy(folder);
    /* Outcomes come first, so that a run in progress never shows an outcome without its samples. */
    if (read_manifest(record, err) && read_file(record, RAW_CELLS, read_cell_row, err) &&
        read_file(record, RAW_OUTCOMES, read_outcome_row, err) &&
        read_file(record, RAW_SAMPLES, read_sample_row, err) &&
        read_file(record, RAW_EVIDENCE, read_evidence_row, err)) {
        finish_results(record);
        return record;
    }
    record_free(record);
    return NULL;
}
