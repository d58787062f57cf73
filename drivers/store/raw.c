#include "store/raw.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/mem.h"

#define END_WORD "end"

static const struct {
    const char *name;
    const char *columns;
    const char *header_column;
    const char *columns_from_2; /* that format version 2 added */
} layouts[RAW_KINDS] = {
    [RAW_MANIFEST] = {"manifest.csv", "kind,item,name,value", "kind", NULL},
    [RAW_CELLS] = {"cells.csv", CSV_CELL_COLUMNS ",shard", "workload", "comparison,measured_under"},
    [RAW_SAMPLES] = {"samples.csv", CSV_KEY_COLUMNS "," SAMPLE_COLUMNS, "workload",
                     SAMPLE_COLUMNS_FROM_2},
    [RAW_OUTCOMES] = {"outcomes.csv", CSV_KEY_COLUMNS ",status,message,log", "workload", NULL},
    [RAW_EVIDENCE] = {"evidence.csv", CSV_KEY_COLUMNS ",kind,item,name,value", "workload", NULL},
    [RAW_SERIES] = {"series.csv",
                    CSV_KEY_COLUMNS ",round,at_s,transactions,p99_ms,max_ms,action,wal_bytes,table_"
                                    "bytes,dead_rows,checkpoints,autovacuums",
                    "workload", NULL},
};

char *raw_path(const char *folder, RawKind kind)
{
    return path_join(folder, layouts[kind].name);
}

/* The caller's names, with commas between them. */
static char *columns_of(RawKind kind, int32_t version)
{
    const char *later = version >= 2 ? layouts[kind].columns_from_2 : NULL;
    return later != NULL ? str_format("%s,%s", layouts[kind].columns, later)
                         : str_copy(layouts[kind].columns);
}

void raw_add_header(CsvWriter *csv, RawKind kind, int32_t version)
{
    char *columns = columns_of(kind, version);
    csv_add_names(csv, columns);
    free(columns);
    csv_add_names(csv, "row,end");
    csv_end_row(csv);
}

void raw_end_row(CsvWriter *csv, int64_t number)
{
    csv_add_int(csv, number);
    csv_add_text(csv, END_WORD);
    csv_end_row(csv);
}

static bool check_columns(const CsvTable *table, const char *path, RawKind kind, int32_t version,
                          Error *err)
{
    List names = {0};
    char *columns = columns_of(kind, version);
    list_add_split(&names, columns, ",");
    free(columns);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        ok = csv_column(table, names.items[i]) != CSV_NO_COLUMN ||
             FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT,
                       "\"%s\": the header has no column named \"%s\"", path, names.items[i]);
    list_free(&names);
    return ok;
}

/* Only a row that stops before its end word is whole can be the start of one of ours. */
static bool is_torn(Row row)
{
    const char *end = row_text(row, "end");
    return strlen(end) < strlen(END_WORD) && str_starts_with(END_WORD, end);
}

static bool collect_rows(RawFile *file, Error *err)
{
    const CsvTable *table = file->table;
    const size_t total = csv_row_count(table);
    const bool has_end = csv_column(table, "end") != CSV_NO_COLUMN;
    const bool has_number = csv_column(table, "row") != CSV_NO_COLUMN;
    file->rows = mem_alloc(total, sizeof *file->rows);
    file->torn_line = csv_cut_line(table);
    for (size_t i = 0; i < total; i++) {
        const Row row = {table, i};
        if (!csv_check_width(table, i, err))
            return false;
        if (has_end && strcasecmp(row_text(row, "end"), END_WORD) != 0) {
            if (i + 1 < total || file->torn_line != 0 || !is_torn(row))
                return ROW_FAIL(row, err, "Remove that line, or restore the original file.",
                                "the row is incomplete or shifted: its end column is not \"end\"");
            file->torn_line = csv_line(table, i);
            break;
        }
        RawRow *kept = &file->rows[file->count++];
        *kept = (RawRow){.row = i, .number = (int64_t)i + 1};
        if (has_number && !row_int(row, "row", 1, INT32_MAX, &kept->number, err))
            return false;
    }
    return true;
}

static int compare_rows(const void *a, const void *b)
{
    const RawRow *left = a;
    const RawRow *right = b;
    if (left->number != right->number)
        return left->number < right->number ? -1 : 1;
    return (left->row > right->row) - (left->row < right->row);
}

static void put_in_order(RawFile *file)
{
    for (size_t i = 1; i < file->count; i++) {
        if (file->rows[i].number < file->rows[i - 1].number) {
            qsort(file->rows, file->count, sizeof *file->rows, compare_rows);
            return;
        }
    }
}

static void add_notes(const RawFile *file, const char *name, List *notes)
{
    if (file->torn_line != 0)
        list_add_owned(notes, str_format("%s, line %zu, is incomplete and was left out", name,
                                         file->torn_line));
    const int64_t missing =
        file->count > 0 ? file->rows[file->count - 1].number - (int64_t)file->count : 0;
    if (missing > 0)
        list_add_owned(
            notes, str_format("%s lacks %" PRId64 " of the rows that were written", name, missing));
}

bool raw_open(RawFile *file, const char *folder, RawKind kind, int32_t version, List *notes,
              Error *err)
{
    char *path = raw_path(folder, kind);
    *file = (RawFile){.table = csv_read(path, layouts[kind].header_column, err)};
    bool ok = file->table != NULL && check_columns(file->table, path, kind, version, err) &&
              collect_rows(file, err);
    /* These two are written in one step, so no kill can have torn them. */
    if (ok && file->torn_line != 0 && (kind == RAW_MANIFEST || kind == RAW_CELLS))
        ok = FAIL_HINT(err, ERROR_INPUT, "Remove that line, or restore the original file.",
                       "\"%s\", line %zu: the row is incomplete", path, file->torn_line);
    if (ok) {
        put_in_order(file);
        add_notes(file, layouts[kind].name, notes);
    }
    free(path);
    return ok;
}

void raw_close(RawFile *file)
{
    csv_free(file->table);
    free(file->rows);
    *file = (RawFile){0};
}

const char *row_text(Row row, const char *name)
{
    return csv_text(row.table, row.row, csv_column(row.table, name));
}

static bool impossible(Row row, const char *name, Error *err)
{
    return ROW_FAIL(row, err, RESTORE_HINT, "%s is %s, which is impossible", name,
                    row_text(row, name));
}

bool row_int(Row row, const char *name, int64_t least, int64_t most, int64_t *value, Error *err)
{
    return csv_int(row.table, row.row, csv_column(row.table, name), value, err) &&
           ((*value >= least && *value <= most) || impossible(row, name, err));
}

bool row_int32(Row row, const char *name, int32_t least, int32_t *value, Error *err)
{
    int64_t wide = 0;
    const bool ok = row_int(row, name, least, INT32_MAX, &wide, err);
    *value = ok ? (int32_t)wide : 0;
    return ok;
}

bool row_real(Row row, const char *name, double *value, Error *err)
{
    return csv_real(row.table, row.row, csv_column(row.table, name), value, err) &&
           (!(*value < 0) || impossible(row, name, err));
}
