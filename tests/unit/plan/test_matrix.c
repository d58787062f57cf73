#include "choices.h"

#include "base/mem.h"
#include "base/text.h"
#include "plan/matrix.h"

#define MATRIX_TEST(test) cmocka_unit_test_setup(test, start)

static Error err;
static Config config;
static Matrix matrix;

static int start(void **state)
{
    (void)state;
    config = config_defaults();
    return 0;
}

static bool make(void)
{
    matrix = (Matrix){0};
    BuildChoices builds;
    return build_choices_make(&builds, &config, &err) &&
           matrix_make(&matrix, &config, &builds, &(Survey){0}, &err);
}

static void assert_made(size_t count)
{
    assert_true(make());
    assert_int_equal(matrix.count, count);
}

static void assert_refused(const char *part)
{
    assert_false(make());
    assert_refusal(&err, part);
}

static void assert_cell(size_t index, const char *expected)
{
    char *description = cell_describe(&matrix.cells[index]);
    assert_string_equal(description, expected);
}

static void the_default_has_three_workloads_two_schemes_and_three_sizes(void **state)
{
    (void)state;
    assert_made(18);
    assert_cell(0, "insert, hash, 0 partitions, 2 clients, prepared");
    assert_cell(4, "insert, range, 100 partitions, 2 clients, prepared");
    assert_cell(6, "update, hash, 0 partitions, 2 clients, prepared");
    assert_cell(17, "select, range, 1000 partitions, 2 clients, prepared");
}

static void counts_rise_as_numbers_and_are_not_repeated(void **state)
{
    (void)state;
    choose(&config.workloads, "select|select");
    choose(&config.schemes, "list");
    choose(&config.parts, "100|9|100");
    choose(&config.clients, "16|1");
    config.unlogged = true;
    assert_made(4);
    assert_cell(0, "select, list, 9 partitions, 1 client, prepared, unlogged");
    assert_cell(1, "select, list, 9 partitions, 16 clients, prepared, unlogged");
    assert_cell(2, "select, list, 100 partitions, 1 client, prepared, unlogged");
    assert_int_equal(matrix.most_parts, 100);
    assert_int_equal(matrix.most_clients, 16);
}

static void settings_are_axes(void **state)
{
    (void)state;
    choose(&config.varies, "JIT=on,off|work_mem=1MB 2MB, 3MB");
    assert_made(108);
    assert_string_equal(matrix.cells[2].settings, "jit=on; work_mem=1MB");
    assert_string_equal(matrix.cells[3].settings, "jit=on; work_mem=2MB");
    assert_string_equal(pairs_get(&matrix.varied[9].settings, "jit"), "off");
    assert_string_equal(pairs_get(&matrix.varied[9].settings, "work_mem"), "1MB");

    choose(&config.varies, "jit=on|Jit=off");
    assert_refused("names jit twice");
    choose(&config.varies, "jit=,");
    assert_refused("cannot take \"jit=,\"");
}

static void files_are_named_by_their_stems(void **state)
{
    (void)state;
    choose(&config.workloads, "/some where/read.v2.sql|insert");
    choose(&config.scripts, "/x/insert.sql");
    assert_made(18);
    assert_string_equal(matrix.cells[0].workload, "read.v2");
    assert_string_equal(pairs_get(&matrix.workloads, "read.v2"), "/some where/read.v2.sql");
    assert_string_equal(matrix.cells[17].workload, "insert-script");

    choose(&config.workloads, "insert|/x/insert.sql");
    assert_refused("would both be called \"insert\"");
}

static void a_setup_gives_one_size_and_needs_a_script(void **state)
{
    (void)state;
    choose(&config.setups, "setup.sql");
    assert_refused("no script to run");
    choose(&config.scripts, "/x/read.sql@9|/x/write.sql");
    assert_made(1);
    assert_string_equal(matrix.cells[0].workload, "read+write");
    assert_string_equal(matrix.cells[0].scheme, "custom");
    assert_true(matrix.cells[0].parts == CELL_PARTS_UNKNOWN);
    config.unlogged = true;
    assert_refused("do not go with --setup");
}

static void a_matrix_too_large_to_count_is_refused(void **state)
{
    (void)state;
    for (int32_t i = 0; i < 64; i++)
        list_add_owned(&config.varies, str_format("s%d=a,b", i));
    assert_refused("limit of 100000 cells");
}

static void only_a_cell_of_the_same_kind_can_be_larger(void **state)
{
    (void)state;
    choose(&config.parts, "10|20");
    choose(&config.clients, "1|2");
    assert_made(24);
    const Cell *cells = matrix.cells;
    assert_true(cell_is_no_smaller(&cells[1], &cells[1]));
    assert_true(cell_is_no_smaller(&cells[3], &cells[0]));
    assert_false(cell_is_no_smaller(&cells[2], &cells[1]));
    assert_false(cell_is_no_smaller(&cells[1], &cells[2]));
    assert_false(cell_is_no_smaller(&cells[7], &cells[0]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        MATRIX_TEST(the_default_has_three_workloads_two_schemes_and_three_sizes),
        MATRIX_TEST(counts_rise_as_numbers_and_are_not_repeated),
        MATRIX_TEST(settings_are_axes),
        MATRIX_TEST(files_are_named_by_their_stems),
        MATRIX_TEST(a_setup_gives_one_size_and_needs_a_script),
        MATRIX_TEST(a_matrix_too_large_to_count_is_refused),
        MATRIX_TEST(only_a_cell_of_the_same_kind_can_be_larger),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
