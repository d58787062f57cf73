/* Builds a Record from the rows of the raw files, and checks that they agree. */
#include "store/record.h"

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "store/entries.h"
#include "store/record_check.h"

/* Every cell has room for every build, so a damaged manifest must not name thousands. */
#define MOST_BUILDS 256

typedef bool RowReader(Record *record, Row row, Error *err);
/* Called once every row of a file has been read, and can still be blamed. */
typedef bool FileChecker(Record *record, const RawFile *file, Error *err);

static Row row_at(const Record *record, const RawFile *file, size_t index)
{
    return (Row){file->table, file->rows[index].row, record->version};
}

static bool read_manifest_row(Record *record, Row row, Error *err)
{
    Fact *fact = MEM_PUSH(record->manifest.items, record->manifest.count);
    if (!columns_read(&manifest_columns, row, fact, err))
        return false;
    if (str_equal(fact->kind, KIND_BUILD))
        list_add_once(&record->builds, fact->item);
    return record->builds.count <= MOST_BUILDS ||
           ROW_FAIL(row, err, RESTORE_HINT, "there are more than %d builds", MOST_BUILDS);
}

/* Those of the kind "file" are about the files, and no part of what the run says of itself. */
static bool take_file_facts(Record *record, const RawFile *file, Error *err)
{
    Facts *manifest = &record->manifest;
    RawFolder *files = &record->files;
    const char *id = facts_get(manifest, KIND_RUN, "", FACT_ID);
    files->run_id = str_copy(id != NULL ? id : "");
    const int64_t began = number_int_or(facts_get(manifest, KIND_RUN, "", FACT_BEGAN_IN_FORMAT), 0);
    record->version = began >= 1 && began < files->version ? (int32_t)began : files->version;
    for (RawKind kind = RAW_CELLS; kind < RAW_KINDS; kind++) {
        files->counted[kind] =
            number_int_or(facts_get(manifest, KIND_FILE, raw_name(kind), FACT_ROWS), -1);
        if (files->counted[kind] < 0 && file->checked)
            return FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT, "\"%s\" is cut short",
                             raw_path(record->folder, RAW_MANIFEST));
    }
    size_t kept = 0;
    for (size_t i = 0; i < manifest->count; i++) {
        if (!str_equal(manifest->items[i].kind, KIND_FILE))
            manifest->items[kept++] = manifest->items[i];
    }
    manifest->count = kept;
    return true;
}

static bool check_manifest(Record *record, const RawFile *file, Error *err)
{
    const size_t repeat = facts_remove_repeats(&record->manifest);
    if (repeat == SIZE_MAX)
        return take_file_facts(record, file, err);
    const Row row = row_at(record, file, repeat);
    return ROW_FAIL(row, err, "Remove one of the two rows.", "%s %s is given twice",
                    row_text(row, "kind"), row_text(row, "name"));
}

static bool read_key(Row row, Cell *cell, Error *err)
{
    *cell = (Cell){0};
    for (size_t i = 0; i < CELL_KEY_SIZE; i++) {
        const AxisInfo *axis = axis_info(cell_key[i]);
        int32_t number = 0;
        if (axis->counted != NULL && !row_int32(row, axis->name, axis->least, &number, err))
            return false;
        cell_set(cell, cell_key[i],
                 axis->counted != NULL ? number_int(number).text : row_text(row, axis->name));
    }
    return true;
}

static bool refuse_cell(Row row, const Cell *cell, const char *cause, Error *err)
{
    char *name = cell_describe(cell);
    (void)ROW_FAIL(row, err, RESTORE_HINT, "the cell \"%s\" %s", name, cause);
    return false;
}

/* In format version 1 only a cell's builds took turns, so each cell is a comparison. */
static bool read_cell_row(Record *record, Row row, Error *err)
{
    Cell cell;
    PlannedCell planned = {.comparison = (int32_t)record->cell_count + 1};
    if (!read_key(row, &cell, err) || !columns_read(&cell_columns, row, &planned, err))
        return false;
    const bool borrowed = planned.measured_under[0] != '\0';
    Result *results = borrowed ? NULL : mem_alloc(record->builds.count, sizeof *results);
    for (size_t i = 0; !borrowed && i < record->builds.count; i++)
        results[i] = (Result){
            .comparison = planned.comparison, .message = str_copy(""), .log = str_copy("")};
    *MEM_PUSH(record->cells, record->cell_count) =
        (CellRecord){cell, planned.shard, results, borrowed, false};
    return true;
}

static int compare_cells(const void *a, const void *b)
{
    const CellRecord *left = *(CellRecord *const *)a;
    const CellRecord *right = *(CellRecord *const *)b;
    const int order = cell_compare(&left->cell, &right->cell);
    return order != 0 ? order : (left > right) - (left < right);
}

static bool link_cells(Record *record, const RawFile *file, Error *err)
{
    record->sorted = mem_alloc(record->cell_count, sizeof(CellRecord *));
    for (size_t i = 0; i < record->cell_count; i++)
        record->sorted[i] = &record->cells[i];
    qsort(record->sorted, record->cell_count, sizeof(CellRecord *), compare_cells);
    for (size_t i = 0; i < record->cell_count; i++) {
        CellRecord *cell = record->sorted[i];
        const Row row = row_at(record, file, (size_t)(cell - record->cells));
        if (i > 0 && cell_equal(&cell->cell, &record->sorted[i - 1]->cell))
            return refuse_cell(row, &cell->cell, "is listed twice", err);
        if (!cell->borrowed)
            continue;
        Cell measured = cell->cell;
        measured.scheme = (char *)row_text(row, "measured_under");
        const CellRecord *lender = record_find(record, &measured);
        if (lender == NULL || lender->borrowed)
            return refuse_cell(row, &measured, "is not measured in this run", err);
        cell->results = lender->results;
    }
    return true;
}

static Result *find_result(const Record *record, Row row, Error *err)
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
        if (str_equal(record->builds.items[i], build))
            return &found->results[i];
    }
    (void)ROW_FAIL(row, err, RESTORE_HINT, "the build \"%s\" is not in manifest.csv", build);
    return NULL;
}

static bool read_sample_row(Record *record, Row row, Error *err)
{
    Result *result = find_result(record, row, err);
    int32_t round = 0;
    if (result == NULL || !row_int32(row, "round", 1, &round, err))
        return false;
    result->last_round = round > result->last_round ? round : result->last_round;
    if (facts_get(&result->evidence, KIND_DISCARDED, number_int(round).text, FACT_REASON) != NULL)
        return true;
    if (result_round(result, round) != NULL)
        return ROW_FAIL(row, err, "Remove one of the two rows.",
                        "round %d of the build \"%s\" in this cell is given twice", round,
                        row_text(row, "build"));
    if (result->latencies == NULL)
        result->latencies = mem_alloc(1, sizeof *result->latencies);
    Sample sample;
    if (!sample_read(row, &sample, result->latencies, err))
        return false;
    Sample *place = MEM_PUSH(result->samples, result->sample_count);
    for (; place > result->samples && place[-1].round > round; place--)
        *place = place[-1];
    *place = sample;
    return true;
}

static bool read_series_row(Record *record, Row row, Error *err)
{
    Result *result = find_result(record, row, err);
    SeriesPoint point = {0};
    if (result == NULL || !columns_read(&series_columns, row, &point, err))
        return false;
    result->last_round = (int32_t)number_max(result->last_round, point.round);
    *MEM_PUSH(result->series, result->series_count) = point;
    return true;
}

/* A resumed cell can end a second time, and then the later outcome holds. */
static bool read_outcome_row(Record *record, Row row, Error *err)
{
    Result *result = find_result(record, row, err);
    Outcome outcome;
    if (result == NULL || !columns_read(&outcome_columns, row, &outcome, err))
        return false;
    result->status = outcome.status;
    result->message = outcome.message;
    result->log = outcome.log;
    return true;
}

static bool read_evidence_row(Record *record, Row row, Error *err)
{
    Result *result = find_result(record, row, err);
    /* Kept apart, or --resume would take a warning for a sign that the evidence was gathered. */
    if (result != NULL && str_equal(row_text(row, "kind"), KIND_WARNING)) {
        list_add(&record->warnings, row_text(row, "value"));
        return true;
    }
    return result != NULL &&
           columns_read(&evidence_columns, row,
                        MEM_PUSH(result->evidence.items, result->evidence.count), err);
}

static bool settle_evidence(Record *record, const RawFile *file, Error *err)
{
    (void)file;
    (void)err;
    for (size_t i = 0; i < record->cell_count * record->builds.count; i++)
        facts_remove_repeats(
            &record->cells[i / record->builds.count].results[i % record->builds.count].evidence);
    return true;
}

static bool read_file(Record *record, RawKind kind, RowReader *read_row, FileChecker *check,
                      Error *err)
{
    RawFile file;
    bool ok = raw_open(&file, &record->files, kind, err) && record_check_file(record, &file, err);
    for (size_t i = 0; ok && i < file.count; i++)
        ok = read_row(record, row_at(record, &file, i), err);
    return ok && (check == NULL || check(record, &file, err));
}

/* Asked before anything else, since a newer format may break every other rule. */
static bool read_version(const char *path, int32_t *version, Error *err)
{
    CsvTable *table = csv_read(path, "kind", err);
    if (table == NULL)
        return false;
    Row row = {.table = table};
    while (row.row < csv_row_count(table) &&
           !(str_equal(row_text(row, "kind"), KIND_RUN) &&
             str_equal(row_text(row, "name"), FACT_FORMAT_VERSION)))
        row.row++;
    return (row.row < csv_row_count(table) ||
            FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT, "\"%s\" has no format_version row", path)) &&
           row_int32(row, "value", 1, version, err) &&
           (*version <= STORE_FORMAT_VERSION ||
            ROW_FAIL(row, err, "Read it with a newer partbench.",
                     "the run has format version %d, but this partbench reads up to version %d",
                     *version, STORE_FORMAT_VERSION));
}

static bool read_manifest(Record *record, Error *err)
{
    static const char hint[] = "Name the folder that `partbench run` wrote.";
    const char *folder = record->folder;
    if (!file_is_folder(folder))
        return FAIL_HINT(err, ERROR_INPUT, hint, "\"%s\" %s", folder,
                         file_exists(folder) ? "is not a folder" : "does not exist");
    char *path = raw_path(folder, RAW_MANIFEST);
    return (file_exists(path) ||
            FAIL_HINT(err, ERROR_INPUT, hint, "\"%s\" is not a run: it has no manifest.csv",
                      folder)) &&
           read_version(path, &record->files.version, err) &&
           read_file(record, RAW_MANIFEST, read_manifest_row, check_manifest, err) &&
           (record->builds.count > 0 ||
            FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT, "\"%s\" names no build", path));
}

static int compare_numbers(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

static void mark_finished_cells(Record *record)
{
    int32_t *unfinished = mem_alloc(record->cell_count, sizeof *unfinished);
    size_t count = 0;
    for (const CellRecord *cell = record->cells; cell < record->cells + record->cell_count;
         cell++) {
        size_t build = 0;
        while (build < record->builds.count && cell->results[build].status != STATUS_UNFINISHED)
            build++;
        if (build < record->builds.count)
            unfinished[count++] = cell->results[0].comparison;
    }
    qsort(unfinished, count, sizeof *unfinished, compare_numbers);
    for (CellRecord *cell = record->cells; cell < record->cells + record->cell_count; cell++)
        cell->finished = bsearch(&cell->results[0].comparison, unfinished, count,
                                 sizeof *unfinished, compare_numbers) == NULL;
}

Record *record_read(const char *folder, Error *err)
{
    Record *record = mem_alloc(1, sizeof *record);
    record->folder = str_copy(folder);
    record->files.folder = record->folder;
    /* Outcomes come first, so that a run in progress never shows an outcome without its samples. */
    if (read_manifest(record, err) &&
        read_file(record, RAW_CELLS, read_cell_row, link_cells, err) &&
        read_file(record, RAW_OUTCOMES, read_outcome_row, NULL, err) &&
        read_file(record, RAW_EVIDENCE, read_evidence_row, settle_evidence, err) &&
        read_file(record, RAW_SAMPLES, read_sample_row, NULL, err) &&
        (record->files.version < 2 || read_file(record, RAW_SERIES, read_series_row, NULL, err)) &&
        record_check_whole(record, err)) {
        mark_finished_cells(record);
        return record;
    }
    return NULL;
}
