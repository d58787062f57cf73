#include "fixture.h"

#include "store/csv.h"

static void test_a_run_reads_back(void **state)
{
    const char *folder = *state;
    fixture_write(folder);
    Error err;
    Record *record = record_read(folder, &err);
    assert_non_null(record);
    assert_int_equal(record->notes.count, 0);
    assert_string_equal(record->builds.items[1], "17.10");
    assert_string_equal(facts_get(&record->manifest, "run", "", "inputs"), "0012345678901e10");
    assert_string_equal(facts_get(&record->manifest, "statement", "select", "1"),
                        "SELECT 'a\\n', \"b\"\n  FROM t;");
    assert_ptr_equal(record_find(record, &fixture_cells[1]), &record->cells[1]);
    assert_int_equal(record->cells[1].shard, 2);
    assert_null(record->cells[1].results[0].latencies);
    assert_true(record->cells[0].finished);
    assert_false(record->cells[1].finished);

    const Result *old = &record->cells[0].results[0];
    const Sample *first = &old->samples[0];
    assert_int_equal(old->sample_count, 2);
    assert_true(first->round == 1 && first->transactions == 12001 && first->seconds == 1.234);
    assert_true(first->deadlocks == 1 && first->serialization_failures == 2 && first->slices == 3);
    assert_true(first->threads == 4 && first->warmup_transactions == 5000);
    assert_true(first->loaded_transactions == 12007 && first->loaded_seconds == 1.5);
    assert_true(first->server_cpu_seconds == 0.875 && first->driver_cpu_seconds == 0.25);
    assert_true(first->driver_busiest == 0.125 && first->wal_bytes == 12345678901);
    assert_true(first->checkpoints == 0 && isnan(first->autovacuums));
    assert_true(first->trace_count == 2 && first->trace[1].microseconds == 634000);
    assert_int_equal(old->latencies->transaction.sum, 3000000);
    assert_int_equal(old->latencies->statements[1].buckets[50], 2);
    assert_int_equal(old->evidence.count, 4);
    assert_true(facts_number(&old->evidence, "locks", "", "relation") == 2);
    assert_true(isnan(facts_number(&old->evidence, "plan", "1", "text")));
    assert_int_equal(record->cells[0].results[1].status, STATUS_CRASHED);
    assert_string_equal(record->cells[0].results[1].message, "lost ~/pg");
}

/* Adds a line's fields from last to first, with semicolons and decimal commas. */
static void add_resaved_line(Text *out, const char *line)
{
    List fields = {0};
    bool quoted = false;
    for (const char *at = line;; at++) {
        quoted = quoted != (*at == '"');
        if (*at == '\0' || (*at == ',' && !quoted)) {
            list_add_owned(&fields, str_copy_bytes(line, (size_t)(at - line)));
            line = at + 1;
        }
        if (*at == '\0')
            break;
    }
    for (size_t i = fields.count; i > 0; i--) {
        char *field = fields.items[i - 1];
        if (field[strspn(field, "0123456789.")] == '\0' && strchr(field, '.') != NULL)
            *strchr(field, '.') = ',';
        text_addf(out, "%s;", field);
    }
    text_add(out, "remark\r\n;;;\r\n");
}

static void test_a_spreadsheet_changes_nothing(void **state)
{
    const char *folder = *state;
    fixture_write(folder);
    char *before = fixture_dump(folder);
    for (size_t i = 0; i < COUNT_OF(fixture_files); i++) {
        char *content = fixture_load(folder, fixture_files[i]);
        List lines = {0};
        list_add_split(&lines, content, "\n");
        Text out = {0};
        text_add(&out, "\xEF\xBB\xBFsep=;\r\n");
        for (size_t k = 0; k < lines.count; k++)
            add_resaved_line(&out, lines.items[k == 0 ? 0 : lines.count - k]);
        fixture_save(folder, fixture_files[i], out.data, out.length);
    }
    char *after = fixture_dump(folder);
    assert_string_equal(after, before);
    Error err;
    assert_null(journal_reopen(folder, &err));
    assert_holds(err.message, "saved again by another program");
}

static void test_damage_is_named_with_its_file_and_line(void **state)
{
    const char *folder = *state;
    static const char *const cases[][4] = {
        {"manifest.csv", "version,3,", "version,4,new,columns,", "format version 4"},
        {"manifest.csv", "format_version", "format", "no format_version"},
        {"manifest.csv", "1073741824", "1.07E+09", "line 6: value is \"1.07E+09\""},
        {"manifest.csv", ",time,", ",seed,", "line 5: run seed is given twice"},
        {"manifest.csv", "16,end\n", "16", "line 17: the row is incomplete"},
        {"cells.csv", ",shard", ",share", "no column named \"shard\""},
        {"cells.csv", "10000,4", "10000,0", "line 2: clients is 0"},
        {"samples.csv", "old,1,", "old,2,", "line 4: round 2 of the build \"old\""},
        {"samples.csv", "12001,", "-12001,", "line 4: transactions is -12001"},
        {"samples.csv", "12001,", "12001.5,", "line 4: transactions is \"12001.5\""},
        {"samples.csv", "12001,1.234", "12001,0", "line 4: seconds is \"0\""},
        {"samples.csv", "12001,1.234", "12001,1.23", "line 4: 12001 transactions in 1.23 seconds"},
        {"samples.csv", "12001,1.234", "12001,1234", "line 4: 12001 transactions in 1234 seconds"},
        {"samples.csv", "12001,1.234", "12001,1,234", "line 4: the row has 45 fields"},
        {"samples.csv", "0.875", "#VALUE!", "line 2: server_cpu_seconds is \"#VALUE!\""},
        {"samples.csv", "8@634000us", "8@634", "line 2: trace is damaged"},
        {"samples.csv", "50=1", "50=2", "line 2: statement_latency is damaged"},
        {"samples.csv", ",2,end", "", "line 3: the row is incomplete"},
        {"samples.csv", "'17.10", "17.1", "line 3: the build \"17.1\" is not in manifest.csv"},
        {"outcomes.csv", "crashed", "fine", "line 3: the status \"fine\""},
        {"evidence.csv", "hash", "list", "line 2: the cell \"select, list"},
    };
    fixture_write(folder);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *original = fixture_load(folder, cases[i][0]);
        fixture_drop_checks(folder, cases[i][0]);
        fixture_edit(folder, cases[i][0], cases[i][1], cases[i][2]);
        Error err;
        assert_null(record_read(folder, &err));
        assert_int_equal(err.kind, ERROR_INPUT);
        assert_holds(err.message, cases[i][0]);
        assert_holds(err.message, cases[i][3]);
        fixture_save(folder, cases[i][0], original, strlen(original));
    }
}

static void test_removed_rows_are_noted(void **state)
{
    const char *folder = *state;
    fixture_write(folder);
    fixture_drop_checks(folder, "samples.csv");
    fixture_edit(folder, "samples.csv", ",4,end", ",6,end");
    char *dump = fixture_dump(folder);
    assert_holds(dump, "note: samples.csv has lost its column \"check\"");
    assert_holds(dump, "note: samples.csv lacks 2 of the rows");
    char *samples = fixture_load(folder, "samples.csv");
    fixture_save(folder, "samples.csv", samples, strcspn(samples, "\n"));
    dump = fixture_dump(folder);
    assert_holds(dump, "note: samples.csv has no rows for 1 of the results");
}

static void test_a_folder_that_is_no_run(void **state)
{
    const char *folder = *state;
    Error err;
    assert_null(record_read(folder, &err));
    assert_holds(err.message, "has no manifest.csv");
}

static void test_every_cell_of_a_large_matrix_is_found(void **state)
{
    const char *folder = *state;
    enum { CELLS = 3000 };
    Cell *cells = mem_alloc(CELLS, sizeof *cells);
    PlannedCell *planned = mem_alloc(CELLS, sizeof *planned);
    for (int32_t i = 0; i < CELLS; i++) {
        cells[i] = fixture_cells[0];
        cells[i].parts = i;
        planned[i] = (PlannedCell){&cells[i], 1, i + 1, NULL};
    }
    Error err;
    const Facts manifest = {&(Fact){"build", "only", "version", "18"}, 1};
    journal_close(journal_create(folder, &manifest, planned, CELLS, &err));
    Record *record = record_read(folder, &err);
    assert_non_null(record);
    for (size_t i = 0; i < CELLS; i++)
        assert_ptr_equal(record_find(record, &cells[i]), &record->cells[i]);
    assert_null(record_find(record, &fixture_cells[1]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_a_run_reads_back),
        FOLDER_TEST(test_a_spreadsheet_changes_nothing),
        FOLDER_TEST(test_damage_is_named_with_its_file_and_line),
        FOLDER_TEST(test_removed_rows_are_noted),
        FOLDER_TEST(test_a_folder_that_is_no_run),
        FOLDER_TEST(test_every_cell_of_a_large_matrix_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
