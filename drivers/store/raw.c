#include "store/raw.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "store/entries.h"
#include "store/numeral.h"

#define END_WORD "end"

typedef enum { KEY_NONE, KEY_CELL, KEY_ARM } Key;

static const struct {
    const char *name;
    Key key;
    const Columns *columns;
} layouts[RAW_KINDS] = {
    [RAW_MANIFEST] = {"manifest.csv", KEY_NONE, &manifest_columns},
    [RAW_CELLS] = {"cells.csv", KEY_CELL, &cell_columns},
    [RAW_SAMPLES] = {"samples.csv", KEY_ARM, &sample_columns},
    [RAW_OUTCOMES] = {"outcomes.csv", KEY_ARM, &outcome_columns},
    [RAW_EVIDENCE] = {"evidence.csv", KEY_ARM, &evidence_columns},
    [RAW_SERIES] = {"series.csv", KEY_ARM, &series_columns},
};

const char *raw_name(RawKind kind)
{
    return layouts[kind].name;
}

char *raw_path(const char *folder, RawKind kind)
{
    return path_join(folder, layouts[kind].name);
}

/* Those of the key and of the entry, in that format. */
static List column_names(RawKind kind, int32_t version)
{
    List names = {0};
    for (size_t i = 0; layouts[kind].key != KEY_NONE && i < CELL_KEY_SIZE; i++)
        list_add(&names, axis_info(cell_key[i])->name);
    if (layouts[kind].key == KEY_ARM)
        list_add(&names, axis_info(AXIS_BUILD)->name);
    const Columns *columns = layouts[kind].columns;
    for (size_t i = 0; i < columns->count; i++) {
        if (columns->items[i].since <= version)
            list_add(&names, columns->items[i].name);
    }
    return names;
}

/* By which a reader finds the header. */
static const char *first_column(RawKind kind)
{
    return layouts[kind].key == KEY_NONE ? layouts[kind].columns->items[0].name
                                         : axis_info(cell_key[0])->name;
}

static List header_names(RawKind kind, int32_t version)
{
    List names = column_names(kind, version);
    if (version >= STORE_FIRST_CHECKED_VERSION)
        list_add(&names, "check");
    list_add_each(&names, "row", "end", NULL);
    return names;
}

char *raw_header(RawKind kind, int32_t version)
{
    const List names = header_names(kind, version);
    return str_format("%s\n", list_join(&names, ","));
}

/* Where a table has the columns of the present format, in their order. */
typedef struct {
    size_t *items;
    size_t count;
} Places;

static Places places_in(const CsvTable *table, RawKind kind)
{
    const List names = column_names(kind, STORE_FORMAT_VERSION);
    const Places places = {mem_alloc(names.count, sizeof(size_t)), names.count};
    for (size_t i = 0; i < names.count; i++)
        places.items[i] = csv_column(table, names.items[i]);
    return places;
}

/* A number goes in by its value, since a spreadsheet may spell it another way. */
static uint64_t digest_field(uint64_t digest, const CsvTable *table, size_t row, size_t column)
{
    const char *text = csv_text(table, row, column);
    if (csv_is_shielded(table, row, column) || text[strspn(text, "0123456789")] == '\0')
        return digest_string(digest, text);
    const Readings readings = numeral_readings(text);
    if (isnan(readings.with_point) && isnan(readings.with_comma))
        return digest_string(digest, text);
    Error ignored;
    double real = 0;
    int64_t whole = 0;
    if (!csv_real(table, row, column, &real, &ignored))
        real = csv_int(table, row, column, &whole, &ignored) ? (double)whole : NAN;
    Label spelled;
    snprintf(spelled.text, sizeof spelled.text, "%.15g", real);
    return digest_string(digest, spelled.text);
}

/* With a letter first, so that no spreadsheet takes it for a number. */
static Label check_of(const RawFolder *run, RawKind kind, const CsvTable *table, Places places,
                      RawRow row)
{
    uint64_t digest = digest_string(DIGEST_START, kind == RAW_MANIFEST ? "" : run->run_id);
    digest = digest_string(digest, number_int(row.number).text);
    /* Empty fields at the end are left out, as a column that a later format adds would be. */
    while (places.count > 0 && csv_text(table, row.row, places.items[places.count - 1])[0] == '\0')
        places.count--;
    for (size_t i = 0; i < places.count; i++)
        digest = digest_field(digest, table, row.row, places.items[i]);
    Label check;
    snprintf(check.text, sizeof check.text, "k%08" PRIx32, (uint32_t)(digest ^ digest >> 32));
    return check;
}

/* The rows are parsed as a reader will parse them, so that both work out the same check. */
bool raw_end_rows(const RawFolder *run, RawKind kind, const CsvWriter *rows, int64_t *last,
                  Text *out, Error *err)
{
    const char *line = text_string(&rows->text);
    Text file = {0};
    text_add(&file, raw_header(kind, STORE_FORMAT_VERSION));
    text_add(&file, line);
    const CsvTable *table =
        csv_parse(layouts[kind].name, file.data, file.length, first_column(kind), err);
    if (table == NULL)
        return false;
    const Places places = places_in(table, kind);
    for (size_t i = 0; i < csv_row_count(table); i++) {
        const size_t length = strcspn(line, "\n");
        const RawRow row = {i, ++*last};
        text_add_bytes(out, line, length);
        text_addf(out, ",%s,%" PRId64 "," END_WORD "\n",
                  check_of(run, kind, table, places, row).text, row.number);
        line += length + 1;
    }
    return true;
}

void raw_copy_rows(const RawFile *file, CsvWriter *rows)
{
    const Places places = places_in(file->table, file->kind);
    for (size_t i = 0; i < file->count; i++) {
        const size_t row = file->rows[i].row;
        for (size_t at = 0; at < places.count; at++) {
            const bool shielded = csv_is_shielded(file->table, row, places.items[at]);
            (shielded ? csv_add_verbatim
                      : csv_add_text)(rows, csv_text(file->table, row, places.items[at]));
        }
        csv_end_row(rows);
    }
}

static bool check_columns(const RawFile *file, const char *path, int32_t version, Error *err)
{
    List names = column_names(file->kind, version);
    if (file->checked)
        list_add_each(&names, "row", "end", NULL);
    bool ok = true;
    for (size_t i = 0; ok && i < names.count; i++)
        ok = csv_column(file->table, names.items[i]) != CSV_NO_COLUMN ||
             FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT,
                       "\"%s\": the header has no column named \"%s\"", path, names.items[i]);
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
        const Row row = {.table = table, .row = i};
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

static bool check_rows(const RawFile *file, const RawFolder *run, Error *err)
{
    const Places places = places_in(file->table, file->kind);
    const size_t column = csv_column(file->table, "check");
    for (size_t i = 0; i < file->count; i++) {
        const RawRow own = file->rows[i];
        const Row row = {.table = file->table, .row = own.row};
        if (file->checked && !str_equal(csv_text(file->table, own.row, column),
                                        check_of(run, file->kind, file->table, places, own).text))
            return ROW_FAIL(row, err,
                            RESTORE_HINT " To read a file that you changed on purpose, or that a "
                                         "spreadsheet rounded, remove its column \"check\".",
                            "the row is not as this run wrote it");
        if (i > 0 && own.number == file->rows[i - 1].number)
            return ROW_FAIL(row, err, "Remove one of the two rows.",
                            "row %" PRId64 " is given twice", own.number);
    }
    return true;
}

bool raw_open(RawFile *file, const RawFolder *run, RawKind kind, Error *err)
{
    char *path = raw_path(run->folder, kind);
    *file = (RawFile){kind, .table = csv_read(path, first_column(kind), err)};
    if (file->table == NULL)
        return false;
    file->checked = csv_column(file->table, "check") != CSV_NO_COLUMN;
    if (!check_columns(file, path, run->version, err) || !collect_rows(file, err))
        return false;
    /* These two are written in one step, so no kill can have torn them. */
    if (file->torn_line != 0 && (kind == RAW_MANIFEST || kind == RAW_CELLS))
        return FAIL_HINT(err, ERROR_INPUT, RESTORE_HINT, "\"%s\", line %zu: the row is incomplete",
                         path, file->torn_line);
    put_in_order(file);
    const int64_t last = file->count > 0 ? file->rows[file->count - 1].number : 0;
    file->lost = number_max(last, run->counted[kind]) - (int64_t)file->count;
    return check_rows(file, run, err);
}
