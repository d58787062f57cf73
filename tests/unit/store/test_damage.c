/* A seeded sweep of damaged copies: each one is refused, is noted, or reads just as the original.
 */
#include "fixture.h"

#include <unistd.h>

#include "base/arena.h"
#include "base/rng.h"

#define COPIES 150

static void write_run(const char *folder)
{
    fixture_write(folder);
    Error err;
    Journal *journal = journal_reopen(folder, &err);
    const SeriesPoint points[] = {{.round = 1, .at_s = 0.5, .transactions = 7, .p99_ms = 1.25},
                                  {.round = 2, .at_s = 1, .transactions = 9, .action = true}};
    assert_true(journal_add_series(journal, fixture_cells, "old", points, COUNT_OF(points), &err));
    journal_close(journal);
}

/* Whether reading complained, in which case it named the file. */
static bool is_noticed(const char *folder, RawKind kind, const char *original)
{
    const char *dump = fixture_dump(folder);
    const char *complaint = str_starts_with(dump, "error: ") ? dump : strstr(dump, "note: ");
    if (complaint == NULL)
        assert_string_equal(dump, original);
    else
        assert_holds(complaint, raw_name(kind));
    return complaint != NULL;
}

static void test_a_cut_at_any_byte_shows(void **state)
{
    const char *folder = *state;
    write_run(folder);
    const char *original = fixture_dump(folder);
    assert_null(strstr(original, "note: "));
    for (RawKind kind = RAW_MANIFEST; kind < RAW_KINDS; kind++) {
        const char *content = fixture_load(folder, raw_name(kind));
        for (size_t cut = strlen(content); cut-- > 0;) {
            Arena *arena = arena_begin();
            assert_int_equal(truncate(raw_path(folder, kind), (off_t)cut), 0);
            assert_int_equal(is_noticed(folder, kind, original), content[cut + 1] != '\0');
            arena_end(arena);
        }
        assert_int_equal(unlink(raw_path(folder, kind)), 0);
        assert_true(is_noticed(folder, kind, original));
        fixture_save(folder, raw_name(kind), content, strlen(content));
    }
}

static void save_lines(const char *folder, RawKind kind, const List *lines, size_t odd, int copies)
{
    Text text = {0};
    for (size_t i = 0; i < lines->count; i++) {
        for (int copy = 0; copy < (i == odd ? copies : 1); copy++)
            text_addf(&text, "%s\n", lines->items[i]);
    }
    fixture_save(folder, raw_name(kind), text.data, text.length);
}

static void test_any_row_that_is_lost_or_doubled_shows(void **state)
{
    const char *folder = *state;
    write_run(folder);
    const char *original = fixture_dump(folder);
    for (RawKind kind = RAW_MANIFEST; kind < RAW_KINDS; kind++) {
        List lines = {0};
        list_add_split(&lines, fixture_load(folder, raw_name(kind)), "\n");
        for (size_t i = 0; i < 2 * lines.count; i++) {
            save_lines(folder, kind, &lines, i / 2, i % 2 == 0 ? 0 : 2);
            assert_true(is_noticed(folder, kind, original));
        }
        save_lines(folder, kind, &lines, 0, 1);
    }
}

static void test_a_changed_byte_shows(void **state)
{
    static const char bytes[] = "0123456789aeXk.,-'\"\\ \n\xFF";
    const char *folder = *state;
    write_run(folder);
    const char *original = fixture_dump(folder);
    Rng rng = rng_seeded(21);
    for (RawKind kind = RAW_MANIFEST; kind < RAW_KINDS; kind++) {
        const char *content = fixture_load(folder, raw_name(kind));
        const size_t length = strlen(content);
        size_t noticed = 0;
        for (size_t i = 0; i < COPIES; i++) {
            Arena *arena = arena_begin();
            char *copy = str_copy(content);
            copy[rng_next(&rng) % length] = bytes[rng_next(&rng) % sizeof bytes];
            fixture_save(folder, raw_name(kind), copy, length);
            noticed += is_noticed(folder, kind, original);
            arena_end(arena);
        }
        assert_in_range(noticed, COPIES * 8 / 10, COPIES);
        fixture_save(folder, raw_name(kind), content, length);
    }
}

static void test_a_file_of_another_run_is_refused(void **state)
{
    const char *folder = *state;
    write_run(folder);
    fixture_drop_checks(folder, "manifest.csv");
    fixture_edit(folder, "manifest.csv", ",id,r1,", ",id,r2,");
    assert_holds(fixture_dump(folder), "cells.csv\", line 2: the row is not as this run wrote it");
}

static void test_crlf_and_a_byte_order_mark_change_nothing(void **state)
{
    const char *folder = *state;
    write_run(folder);
    const char *original = fixture_dump(folder);
    const char *contents[RAW_KINDS];
    for (RawKind kind = RAW_MANIFEST; kind < RAW_KINDS; kind++) {
        contents[kind] = fixture_load(folder, raw_name(kind));
        char *copy = str_format("\xEF\xBB\xBF%s", str_replaced(contents[kind], "\n", "\r\n"));
        fixture_save(folder, raw_name(kind), copy, strlen(copy));
    }
    assert_string_equal(fixture_dump(folder), original);
    Error err;
    Journal *journal = journal_reopen(folder, &err);
    assert_non_null(journal);
    journal_close(journal);
    for (RawKind kind = RAW_MANIFEST; kind < RAW_KINDS; kind++)
        assert_string_equal(fixture_load(folder, raw_name(kind)), contents[kind]);
}

static void test_a_file_without_its_checks_is_not_given_new_ones(void **state)
{
    const char *folder = *state;
    write_run(folder);
    fixture_drop_checks(folder, "evidence.csv");
    Error err;
    assert_null(journal_reopen(folder, &err));
    assert_holds(err.message, "evidence.csv\" was saved again");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FOLDER_TEST(test_a_cut_at_any_byte_shows),
        FOLDER_TEST(test_any_row_that_is_lost_or_doubled_shows),
        FOLDER_TEST(test_a_changed_byte_shows),
        FOLDER_TEST(test_a_file_of_another_run_is_refused),
        FOLDER_TEST(test_crlf_and_a_byte_order_mark_change_nothing),
        FOLDER_TEST(test_a_file_without_its_checks_is_not_given_new_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
