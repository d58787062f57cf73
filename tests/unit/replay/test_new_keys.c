#include "logs.h"

#include <string.h>

#include "base/mem.h"
#include "replay/new_keys.h"

static KeySource source;

/* t (id, n) has the key (id). pairs (item, ns) has (item, ns), and item is a foreign key. */
static bool find(void *context, const char *table, KeyColumns *columns, Error *failure)
{
    static KeyColumn id[] = {{1, "id", 0, true, true, &source}};
    static KeyColumn pair[] = {{1, "ns", 1, false, false, &source},
                               {1, "item", 0, false, false, NULL}};
    (void)context;
    (void)failure;
    *columns = str_ends_with(table, "pairs") ? (KeyColumns){pair, 2}
                                             : (KeyColumns){id, str_equal(table, "t")};
    return true;
}

static List twice(LogSample *sample, KeySource keys)
{
    source = keys;
    assert_true(new_keys_mark(sample->kinds, find, NULL, &err));
    return log_replay(sample->kinds, 2);
}

static const char *first_of(const char *sql, KeySource keys)
{
    return twice(log_of_statements(sql, NULL), keys).items[0];
}

static const KeySource from_500 = {KEY_INTEGER, 500, 0};

static void each_row_gets_a_key_that_no_other_has(void **state)
{
    (void)state;
    const List sent =
        twice(log_of_statements("INSERT INTO s.pairs (ns, item) VALUES ('0'::int, f(1, 2)), (0, 8)",
                                NULL),
              from_500);
    assert_string_equal(sent.items[0],
                        "INSERT INTO s.pairs (ns, item) VALUES ('500'::int, f(1, 2)), (501, 8);");
    assert_string_equal(sent.items[1],
                        "INSERT INTO s.pairs (ns, item) VALUES ('502'::int, f(1, 2)), (503, 8);");
    assert_string_equal(
        first_of("INSERT INTO t (n, id) SELECT f(1, 2), 3::int8 RETURNING 4", from_500),
        "INSERT INTO t (n, id) SELECT f(1, 2), 500::int8 RETURNING 4;");
}

static void upserts_and_keys_that_the_server_makes_stay(void **state)
{
    (void)state;
    static const char *const statements[] = {
        "INSERT INTO t VALUES (1, 2) ON CONFLICT DO NOTHING;", "INSERT INTO t (n) VALUES (2);",
        "INSERT INTO t VALUES (nextval('s'), 2), (DEFAULT, 3);", "INSERT INTO other VALUES (1);",
        "INSERT INTO t SELECT 1, n FROM other;"};
    for (size_t i = 0; i < COUNT_OF(statements); i++)
        assert_string_equal(first_of(statements[i], from_500), statements[i]);
}

static void later_statements_of_the_transaction_follow_a_new_key(void **state)
{
    (void)state;
    Text log = {0};
    log_add(&log, AS_JSON, 1, "LOG", "statement: BEGIN", NULL);
    log_add(&log, AS_JSON, 1, "LOG", "statement: SELECT 123", NULL);
    log_add(&log, AS_JSON, 1, "LOG", "execute a: INSERT INTO t (n, \"id\") VALUES ($1, $2)",
            "parameters: $1 = '123', $2 = '123'");
    log_add(&log, AS_JSON, 1, "LOG", "statement: INSERT INTO pairs VALUES (123, 123)", NULL);
    log_add(&log, AS_JSON, 1, "LOG", "execute b: DELETE FROM t WHERE id = $1",
            "parameters: $1 = '123'");
    log_add(&log, AS_JSON, 1, "LOG", "statement: END", NULL);
    assert_string_equal(
        twice(log_sample_of(&log), from_500).items[0],
        "BEGIN;SELECT 123;INSERT INTO t (n, \"id\") VALUES ($1, $2);[123][500]"
        "INSERT INTO pairs VALUES (500, 501);DELETE FROM t WHERE id = $1;[500]END;");
}

static void each_type_keeps_its_form(void **state)
{
    (void)state;
    static const char uuid[] = "INSERT INTO t VALUES ('0195507a-1b2c-7d3e-8f40-000000000000');";
    const size_t time_ends = strlen("INSERT INTO t VALUES ('0195507a-1b2c-7d3e-8");
    const char *ordered = first_of(uuid, (KeySource){KEY_ORDERED_UUID, 0, 0});
    const char *random = first_of(uuid, (KeySource){KEY_UUID, 0, 0});
    assert_memory_equal(ordered, uuid, time_ends);
    assert_string_not_equal(ordered, uuid);
    assert_null(strstr(random, "0195507a"));
    assert_int_equal(strlen(random), strlen(uuid));
    assert_string_equal(first_of("INSERT INTO t VALUES ('ann@x.org')", (KeySource){KEY_TEXT, 0, 0}),
                        "INSERT INTO t VALUES ('annx0x@x.org');");
    assert_string_equal(first_of("INSERT INTO t VALUES ('o''neil')", (KeySource){KEY_TEXT, 0, 5}),
                        "INSERT INTO t VALUES ('ox0x');");
    assert_string_equal(
        first_of("INSERT INTO t VALUES ('2020-01-01')", (KeySource){KEY_TIMESTAMP, 86400000001, 0}),
        "INSERT INTO t VALUES ('1970-01-02 00:00:00.000001+00');");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(each_row_gets_a_key_that_no_other_has),
        SANDBOX_TEST(upserts_and_keys_that_the_server_makes_stay),
        SANDBOX_TEST(later_statements_of_the_transaction_follow_a_new_key),
        SANDBOX_TEST(each_type_keeps_its_form),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
