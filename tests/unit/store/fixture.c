#include "fixture.h"

#include <unistd.h>

#include "base/tree.h"

const Cell fixture_cells[2] = {
    {"select", "hash", 10000, 4, "prepared", "logged", "a=1; b=2"},
    {"=odd \"one\", \xC3\xA9", "custom", 0, 1, "simple", "unlogged", ""},
};
const char *const fixture_files[5] = {"manifest.csv", "cells.csv", "samples.csv", "outcomes.csv",
                                      "evidence.csv"};

int fixture_setup(void **state)
{
    const char *scratch = getenv("TMPDIR");
    *state = path_join(scratch != NULL ? scratch : "/tmp", "partbench-test-XXXXXX");
    return mkdtemp(*state) != NULL ? 0 : -1;
}

int fixture_teardown(void **state)
{
    const bool gone = tree_remove(*state);
    return gone ? 0 : -1;
}

Sample fixture_sample(int32_t round, int64_t transactions)
{
    return (Sample){
        .round = round,
        .transactions = transactions,
        .seconds = 1.234,
        .deadlocks = 1,
        .serialization_failures = 2,
        .slices = 3,
        .threads = 4,
        .warmup_transactions = 5000,
        .loaded_transactions = transactions + 6,
        .loaded_seconds = 1.5,
        .server_cpu_seconds = 0.875,
        .driver_cpu_seconds = 0.25,
        .driver_busiest = 0.125,
        .wal_bytes = 12345678901,
        .checkpoints = 0,
        .autovacuums = NAN,
        .trace = {{7, 600000}, {8, 634000}},
        .trace_count = 2,
    };
}

bool fixture_add_round(Journal *journal, int32_t round, Error *err)
{
    Histogram statements[2] = {0};
    Latencies latencies = {.statements = statements, .statement_count = 2};
    histogram_add(&latencies.transaction, INT64_C(1000000) * round);
    histogram_add(&statements[1], 50);
    const Sample samples[] = {fixture_sample(round, 12000 + round), fixture_sample(round, 98765)};
    const RoundEntry entries[] = {{&fixture_cells[0], "old", &samples[0], &latencies},
                                  {&fixture_cells[0], "17.10", &samples[1], NULL}};
    return journal_add_round(journal, entries, COUNT_OF(entries), err);
}

void fixture_write(const char *folder)
{
    Fact manifest[] = {
        {"run", "", "seed", "12345678901234567890"},
        {"run", "", "inputs", "0012345678901e10"},
        {"run", "", "time", "0.5"},
        {"run", "", "memory_limit", "1073741824"},
        {"run", "", "shard", "1/2"},
        {"run", "", "id", "r1"},
        {"build", "old", "version", "12.3"},
        {"build", "old", "cflags", "-O2 -g"},
        {"build", "17.10", "version", "17.10"},
        {"statement", "select", "1", "SELECT 'a\\n', \"b\"\n  FROM t;"},
    };
    Fact evidence[] = {
        {"locks", "", "relation", "1001"},
        {"plan", "1", "planning_ms", "1.234"},
        {"wait", "CPU", "share", "0.25"},
        {"plan", "1", "text", "Append\n  ->  Seq Scan on caf\xC3\xA9"},
        {"locks", "", "relation", "2"},
    };
    const Cell *cell = &fixture_cells[0];
    Error err;
    const PlannedCell cells[] = {{&fixture_cells[0], 1, 1, NULL}, {&fixture_cells[1], 2, 2, NULL}};
    Journal *journal = journal_create(folder, &(Facts){manifest, COUNT_OF(manifest)}, cells,
                                      COUNT_OF(cells), &err);
    assert_non_null(journal);
    assert_true(fixture_add_round(journal, 2, &err) && fixture_add_round(journal, 1, &err));
    assert_true(
        journal_add_evidence(journal, cell, "old", &(Facts){evidence, COUNT_OF(evidence)}, &err));
    assert_true(journal_add_outcome(journal, cell, "old", STATUS_OK, NULL, NULL, &err));
    assert_true(journal_add_outcome(journal, cell, "17.10", STATUS_CRASHED, "lost /home/ann/pg",
                                    "PANIC: \"caf\xC3\xA9\",\nbye", &err));
    journal_close(journal);
}

static void dump_facts(CsvWriter *csv, const Facts *facts)
{
    for (size_t i = 0; i < facts->count; i++) {
        const Fact *fact = &facts->items[i];
        text_addf(&csv->text, "%s|%s|%s|%s\n", fact->kind, fact->item, fact->name, fact->value);
    }
}

char *fixture_dump(const char *folder)
{
    Error err;
    Record *record = record_read(folder, &err);
    if (record == NULL)
        return str_format("error: %s", err.message);
    CsvWriter csv = {0};
    dump_facts(&csv, &record->manifest);
    for (size_t i = 0; i < record->cell_count; i++) {
        for (size_t build = 0; build < record->builds.count; build++) {
            const Result *result = &record->cells[i].results[build];
            csv_add_key(&csv, &record->cells[i].cell, record->builds.items[build]);
            text_addf(&csv.text, " %d %s %s %s\n", record->cells[i].shard,
                      status_name(result->status), result->message, result->log);
            for (size_t k = 0; k < result->sample_count; k++) {
                const SampleEntry entry = {result->samples[k], .latencies = result->latencies};
                columns_write(&sample_columns, &entry, &csv);
                csv_end_row(&csv);
            }
            for (size_t k = 0; k < result->series_count; k++) {
                columns_write(&series_columns, &result->series[k], &csv);
                csv_end_row(&csv);
            }
            dump_facts(&csv, &result->evidence);
        }
    }
    for (size_t i = 0; i < record->notes.count; i++)
        text_addf(&csv.text, "note: %s\n", record->notes.items[i]);
    return text_take(&csv.text);
}

char *fixture_load(const char *folder, const char *name)
{
    Error err;
    Text content = {0};
    char *path = path_join(folder, name);
    assert_true(file_read(path, INT32_MAX, &content, &err));
    return text_take(&content);
}

void fixture_save(const char *folder, const char *name, const char *bytes, size_t length)
{
    Error err;
    char *path = path_join(folder, name);
    assert_true(file_write(path, bytes, length, &err));
}

void fixture_edit(const char *folder, const char *name, const char *from, const char *to)
{
    char *before = fixture_load(folder, name);
    assert_holds(before, from);
    char *after = str_replaced(before, from, to);
    fixture_save(folder, name, after, strlen(after));
}

void fixture_drop_checks(const char *folder, const char *name)
{
    fixture_edit(folder, name, ",check,", ",remark,");
}

void assert_holds(const char *text, const char *part)
{
    if (strstr(text, part) == NULL)
        fail_msg("\"%s\" is not in \"%s\"", part, text);
}
