#include "fixture.h"

#include <signal.h>
#include <sys/resource.h>

static void assert_file_is(const char *folder, const char *name, const char *bytes, size_t length)
{
    char *content = fixture_load(folder, name);
    assert_int_equal(strlen(content), length);
    assert_memory_equal(content, bytes, length);
}

/* A kill in the last write, which the manifest has not counted yet. */
static void tear_at_every_byte(const char *folder, const char *name, const char *manifest)
{
    char *content = fixture_load(folder, name);
    char *whole = fixture_dump(folder);
    const size_t length = strlen(content);
    size_t start = length - 1;
    while (content[start - 1] != '\n')
        start--;
    fixture_save(folder, name, content, start);
    fixture_save(folder, "manifest.csv", manifest, strlen(manifest));
    char *without = fixture_dump(folder);
    for (size_t cut = start + 1; cut < length; cut++) {
        const bool torn = cut < length - 1;
        fixture_save(folder, name, content, cut);
        fixture_save(folder, "manifest.csv", manifest, strlen(manifest));
        char *dump = fixture_dump(folder);
        if (torn) {
            assert_true(str_starts_with(dump, without));
            assert_holds(dump + strlen(without), "is incomplete");
        } else {
            assert_string_equal(dump, whole);
        }
        /* Reopening writes the rows that were just read, and waits for the disk. */
        if ((length - 1 - cut) % 16 > 1)
            continue;
        Error err;
        Journal *journal = journal_reopen(folder, &err);
        assert_non_null(journal);
        journal_close(journal);
        assert_file_is(folder, name, content, torn ? start : length);
    }
}

static void test_a_torn_line_is_never_read_and_a_whole_one_always_is(void **state)
{
    const char *folder = *state;
    fixture_write(folder);
    const char *manifest = fixture_load(folder, "manifest.csv");
    const Cell *cell = &fixture_cells[0];
    Error err;
    Journal *journal = journal_reopen(folder, &err);
    assert_true(fixture_add_round(journal, 3, &err));
    assert_true(journal_add_warning(journal, cell, "old", "caf\xC3\xA9", &err));
    assert_true(journal_discard_round(journal, cell, "old", 7, "a \"pause\"", &err));
    assert_true(
        journal_add_outcome(journal, cell, "old", STATUS_FAILED, "a, b", "caf\xC3\xA9", &err));
    journal_close(journal);
    tear_at_every_byte(folder, "samples.csv", manifest);
    tear_at_every_byte(folder, "outcomes.csv", manifest);
    tear_at_every_byte(folder, "evidence.csv", manifest);
}

static void test_a_run_goes_on_after_a_power_cut(void **state)
{
    const char *folder = *state;
    fixture_write(folder);
    Text content = {.data = NULL};
    char *samples = fixture_load(folder, "samples.csv");
    text_add_bytes(&content, samples, strlen(samples) - 30);
    text_add_bytes(&content, "\0\0\0", 3);
    fixture_save(folder, "samples.csv", content.data, content.length);
    Error err;
    Journal *journal = journal_reopen(folder, &err);
    assert_non_null(journal);
    assert_true(fixture_add_round(journal, 3, &err));
    assert_true(journal_add_outcome(journal, &fixture_cells[0], "17.10", STATUS_OK, "", "", &err));
    journal_close(journal);
    Record *record = record_read(folder, &err);
    assert_non_null(record);
    assert_int_equal(record->notes.count, 0);
    assert_int_equal(record->cells[0].results[0].sample_count, 3);
    assert_int_equal(record->cells[0].results[1].sample_count, 2);
    assert_int_equal(record->cells[0].results[1].status, STATUS_OK);
}

static void test_a_write_that_does_not_fit_is_taken_back(void **state)
{
    const char *folder = *state;
    fixture_write(folder);
    char *before = fixture_load(folder, "samples.csv");
    Error err;
    Journal *journal = journal_reopen(folder, &err);
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){strlen(before) + 100, usual.rlim_max});
    const bool written = fixture_add_round(journal, 3, &err);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(written);
    assert_int_equal(err.kind, ERROR_SYSTEM);
    assert_holds(err.message, "samples.csv");
    assert_file_is(folder, "samples.csv", before, strlen(before));
    assert_true(fixture_add_round(journal, 3, &err));
    journal_close(journal);
    char *dump = fixture_dump(folder);
    assert_holds(dump, "3,12003,");
    assert_null(strstr(dump, "note:"));
}

static void test_only_one_writer_and_never_over_an_earlier_run(void **state)
{
    const char *folder = *state;
    Error err;
    char *below = path_join(folder, "a/b");
    char *under_file = path_join(folder, "cells.csv/b");
    assert_true(journal_check_new(folder, &err) && journal_check_new(below, &err));
    assert_false(file_exists(below));
    fixture_write(folder);
    assert_null(journal_create(folder, &(Facts){0}, NULL, 0, &err));
    assert_holds(err.message, "holds an earlier run");
    assert_false(journal_check_new(under_file, &err));
    assert_holds(err.message, "is not a folder");
    Journal *first = journal_reopen(folder, &err);
    assert_null(journal_reopen(folder, &err));
    assert_holds(err.message, "another partbench");

    const Sample empty = {.round = 3};
    assert_false(
        journal_add_round(first, &(RoundEntry){&fixture_cells[0], "old", &empty, NULL}, 1, &err));
    journal_close(first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_a_torn_line_is_never_read_and_a_whole_one_always_is),
        FOLDER_TEST(test_a_run_goes_on_after_a_power_cut),
        FOLDER_TEST(test_a_write_that_does_not_fit_is_taken_back),
        FOLDER_TEST(test_only_one_writer_and_never_over_an_earlier_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
