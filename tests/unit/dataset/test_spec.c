#include "../common/sandbox.h"

#include <string.h>

#include "base/mem.h"
#include "dataset/spec.h"

static Error err;

static DatasetSpec *setup_of(const char *content, const char *value)
{
    Pairs variables = {0};
    pairs_set(&variables, "v", value);
    sandbox_write("setup.sql", content);
    const List paths = {.items = (char *[]){"setup.sql"}, .count = 1};
    return dataset_spec_from_setups(&paths, 4, &variables, &err);
}

static DatasetSpec *schema_of(const char *content, const char *value)
{
    Pairs variables = {0};
    pairs_set(&variables, "v", value);
    sandbox_write("schema.sql", content);
    return dataset_spec_from_schema("schema.sql", "a schema", 4, &variables, &err);
}

/* Frees both. */
static bool are_alike(DatasetSpec *a, DatasetSpec *b)
{
    return a->digest == b->digest;
}

/* A run that was saved without it must still be resumed. */
static void hiding_partitions_leaves_the_digest_alone(void **state)
{
    (void)state;
    DatasetSpec *plain = schema_of("A;", "1");
    DatasetSpec *hiding = schema_of("--# bounds: disjoint\nA;", "1");
    plain->parts = hiding->parts = 1001;
    dataset_spec_allow_hiding(plain);
    dataset_spec_allow_hiding(hiding);
    assert_false(plain->hides_partitions);
    assert_true(hiding->hides_partitions);
    assert_true(are_alike(plain, hiding));
}

static void a_schema_is_known_by_the_sql_that_it_runs(void **state)
{
    (void)state;
    assert_true(are_alike(schema_of("A :v;", "1"), schema_of("-- note\nA 1;\n", "2")));
    assert_false(are_alike(schema_of("A :v;", "1"), schema_of("A :v;", "2")));
    assert_false(are_alike(schema_of("A;", "1"), schema_of("A \\gexec", "1")));
    assert_false(are_alike(schema_of("A;", "1"), schema_of("--# keys: B\nA;", "1")));

    sandbox_write("more.sql", "A;");
    DatasetSpec *before = schema_of("\\ir more.sql", "1");
    sandbox_write("more.sql", "B;");
    assert_false(are_alike(before, schema_of("\\ir more.sql", "1")));
}

static void a_setup_is_known_by_its_text_and_variables(void **state)
{
    (void)state;
    assert_true(are_alike(setup_of("A;\n", "1"), setup_of("A;\r\n", "1")));
    assert_false(are_alike(setup_of("A;", "1"), setup_of("B;", "1")));
    assert_false(are_alike(setup_of("A;", "1"), setup_of("A;", "2")));
}

static void an_empty_setup_is_refused(void **state)
{
    (void)state;
    assert_null(setup_of(" \r\n\t\n", "1"));
    sandbox_assert_has(err.message, "\"setup.sql\" is empty");
}

static bool is_repeatable(const char *content)
{
    DatasetSpec *spec = setup_of(content, "1");
    return dataset_spec_is_repeatable(spec);
}

static void other_files_and_the_clock_keep_tables_out_of_the_cache(void **state)
{
    (void)state;
    assert_false(is_repeatable("\\i :name"));
    assert_false(is_repeatable("copy t from\n  '/data.csv';"));
    assert_false(is_repeatable("INSERT INTO t VALUES (NOW());"));
    assert_false(is_repeatable("\\set n `cat count`"));
    assert_true(is_repeatable("\\if :v\nCREATE TABLE snow (now_at int, known int);\n\\endif"));
}

static void effects_outside_the_database_are_named(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"alter\n\tSystem SET jit = off;", "ALTER SYSTEM"},
        {"A;\n\\c other", "\\c"},
        {"A;drop database other", "DROP DATABASE"},
        {"\\copy t from stdin", "none"},
        {"ALTER TABLE system ADD role int; CREATE TABLE users ();", "none"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        DatasetSpec *spec = setup_of(cases[i][0], "1");
        const bool inside = dataset_spec_check_for_running_server(spec, &err);
        assert_string_equal(inside ? "none" : err.message + strlen("setup.sql uses "), cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(a_schema_is_known_by_the_sql_that_it_runs),
        SANDBOX_TEST(hiding_partitions_leaves_the_digest_alone),
        SANDBOX_TEST(a_setup_is_known_by_its_text_and_variables),
        SANDBOX_TEST(an_empty_setup_is_refused),
        SANDBOX_TEST(other_files_and_the_clock_keep_tables_out_of_the_cache),
        SANDBOX_TEST(effects_outside_the_database_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
