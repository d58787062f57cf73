/* Feeds any bytes to the CSV reader and the readers of rows, and checks that text survives. */
#include "base/mem.h"
#include "store/fact_row.h"
#include "store/sample_row.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void read_rows(const CsvTable *table)
{
    Latencies *latencies = mem_alloc(1, sizeof *latencies);
    Facts facts = {0};
    for (size_t i = 0; i < csv_row_count(table); i++) {
        const Row row = {table, i};
        const FactStyle style = i % 2 == 0 ? FACT_EXACT : FACT_MEASURED;
        Sample sample;
        Error err = {0};
        if (sample_row_read(row, &sample, latencies, &err) ? !sample_row_is_possible(&sample)
                                                           : err.kind != ERROR_INPUT)
            abort();
        if (!fact_row_read(row, style, &facts, &err) && err.kind != ERROR_INPUT)
            abort();
    }
    facts_remove_repeats(&facts);
    facts_free(&facts);
    free(latencies->statements);
    free(latencies);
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
    csv_free(table);
    text_free(&file);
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
    csv_free(table);
    text_free(&csv.text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = str_copy_bytes((const char *)data, size);
    read_after("", "a", text, size);
    read_after("kind;item;name;value\n", "kind", text, size);
    read_after(SAMPLE_COLUMNS "\n", "round", text, size);
    /* Chance alone would seldom get past the numbers, to the trace and the histograms. */
    read_after(SAMPLE_COLUMNS "\n1,1,1,1,0,0,0,0,0,0,,,,,,,,", "round", text, size);
    read_after(SAMPLE_COLUMNS_FROM_2 "," SAMPLE_COLUMNS "\n", "round", text, size);
    check_round_trip(text);
    free(text);
    return 0;
}
