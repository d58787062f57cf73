/* Feeds any bytes to the CSV reader and the readers of rows, and checks that text survives. */
#include "base/arena.h"
#include "base/mem.h"
#include "store/entries.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_rows(const CsvTable *table)
{
    Latencies *latencies = mem_alloc(1, sizeof *latencies);
    Facts facts = {0};
    for (size_t i = 0; i < csv_row_count(table); i++) {
        const Row row = {table, i, 1};
        Fact fact;
        Sample sample;
        Error err = {0};
        if (sample_read(row, &sample, latencies, &err) ? !sample_is_possible(&sample)
                                                       : err.kind != ERROR_INPUT)
            abort();
        if (columns_read(i % 2 == 0 ? &manifest_columns : &evidence_columns, row, &fact, &err))
            *MEM_PUSH(facts.items, facts.count) = fact;
        else if (err.kind != ERROR_INPUT)
            abort();
    }
    facts_remove_repeats(&facts);
}

static void read_after(const char *header, const char *landmark, const char *bytes, size_t size)
{
    Text file = {0};
    text_add(&file, header);
    text_add_bytes(&file, bytes, size);
    Error err;
    CsvTable *table = csv_parse("fuzz", text_string(&file), file.length, landmark, &err);
    if (table != NULL)
        read_rows(table);
}

static char *sample_header(int32_t version)
{
    CsvWriter csv = {0};
    for (size_t i = 0; i < sample_columns.count; i++) {
        if (sample_columns.items[i].since <= version)
            csv_add_text(&csv, sample_columns.items[i].name);
    }
    csv_end_row(&csv);
    return text_take(&csv.text);
}

static void check_round_trip(const char *text)
{
    CsvWriter csv = {0};
    text_add(&csv.text, "a,b,c\n");
    csv_add_text(&csv, text);
    csv_add_verbatim(&csv, text);
    csv_add_int(&csv, 1);
    csv_end_row(&csv);
    Error err;
    CsvTable *table = csv_parse("fuzz", text_string(&csv.text), csv.text.length, "a", &err);
    if (table == NULL || csv_row_count(table) != 1 || !str_equal(csv_text(table, 0, 0), text) ||
        !str_equal(csv_text(table, 0, 1), text))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_begin();
    char *text = str_copy_bytes((const char *)data, size);
    read_after("", "a", text, size);
    read_after("kind;item;name;value\n", "kind", text, size);
    read_after(sample_header(2), "round", text, size);
    /* Chance alone would seldom get past the numbers, to the trace and the histograms. */
    read_after(str_format("%s1,1,1,1,0,0,0,0,0,0,,,,,,,,", sample_header(1)), "round", text, size);
    check_round_trip(text);
    arena_end(arena);
    return 0;
}
