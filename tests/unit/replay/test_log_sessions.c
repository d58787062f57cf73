#include "logs.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"

static const char *replayed(const LogSample *sample, size_t kind)
{
    return log_replay(&sample->kinds[kind], 1).items[0];
}

static Text two_sessions(LogFormat format)
{
    Text log = {0};
    log_add(&log, format, 1, "LOG", "checkpoint starting: time", NULL);
    log_add(&log, format, 1, "LOG", "duration: 0.01 ms  statement: BEGIN", NULL);
    log_add(&log, format, 2, "LOG", "duration: 0.2 ms  bind <unnamed>: SELECT $1",
            "parameters: $1 = '1'");
    log_add(&log, format, 2, "LOG",
            "duration: 0.2 ms  execute <unnamed>: SELECT $2, $1 -- why\nFROM \"t\"",
            "Parameters: $1 = 'it''s, $2 = \n\\é', $2 = NULL");
    log_add(&log, format, 1, "LOG",
            "duration: 0.5 ms  execute S_1/C_2: UPDATE t SET a = 'x' WHERE b = $1",
            "parameters: $1 = '7'");
    log_add(&log, format, 1, "LOG", "duration: 0.01 ms  statement: COMMIT", NULL);
    return log;
}

static void every_format_gives_the_same_transactions(void **state)
{
    (void)state;
    for (LogFormat format = AS_STDERR; format <= AS_JSON; format++) {
        const Text log = two_sessions(format);
        const LogSample *sample = log_sample_of(&log);
        assert_non_null(sample);
        assert_int_equal(sample->count, 2);
        assert_int_equal(warnings.count, 0);
        const size_t block = sample->kinds[0].statement_count == 3 ? 0 : 1;
        assert_string_equal(replayed(sample, block),
                            "BEGIN;UPDATE t SET a = 'x' WHERE b = $1;[7]COMMIT;");
        assert_string_equal(replayed(sample, 1 - block),
                            "SELECT $2, $1 FROM \"t\";[it's, $2 = \n\\é][null]");
        assert_int_equal(sample->kinds[block].values.bindings[0].protocol, PROTOCOL_SIMPLE);
        assert_int_equal(sample->kinds[block].values.bindings[1].protocol, PROTOCOL_PREPARED);
        assert_int_equal(sample->kinds[1 - block].values.bindings[0].protocol, PROTOCOL_EXTENDED);
    }
}

static void a_shape_has_no_case_spacing_comments_or_lengths_of_lists(void **state)
{
    (void)state;
    const LogSample *sample = log_of_statements(
        "SELECT a FROM t WHERE b IN (1) AND c = x-5 ORDER BY 1, 2 LIMIT 10",
        "select a /* id=7 */ from t where b in ('2', 3.5e-1) and c=x - -.5 order by 1,2 limit 10;",
        "INSERT INTO t VALUES (1, NULL)", "INSERT INTO t VALUES (2, 'a'), (3, now())",
        "INSERT INTO t VALUES (4, $$b$$)", NULL);
    assert_int_equal(sample->count, 2);
    assert_string_equal(sample->kinds[0].script, "INSERT INTO t VALUES :v1;\n");
    const List selects = log_replay(&sample->kinds[1], 20);
    assert_true(
        list_has(&selects, "SELECT a FROM t WHERE b IN (1) AND c = x- 5 ORDER BY 1, 2 LIMIT 10;"));
    assert_true(list_has(
        &selects,
        "SELECT a FROM t WHERE b IN ('2', 3.5e-1) AND c = x- -.5 ORDER BY 1, 2 LIMIT 10;"));
}

static void colons_and_semicolons_stay_sql(void **state)
{
    (void)state;
    const LogSample *sample = log_of_statements(
        "SELECT a[1:scale], 'x:scale'::text, \"q:scale\"; SELECT f(n := E'\\'')", NULL);
    assert_string_equal(
        replayed(sample, 0),
        "SELECT a[1 : scale], 'x:scale'::text, \"q:scale\" ;  SELECT f(n := E'\\'');");
}

static void what_is_left_out_is_counted_by_its_reason(void **state)
{
    (void)state;
    LogSample *sample = log_of_statements(
        "COMMIT", "SET work_mem = '1GB'", "SELECT pg_terminate_backend(7)", "VACUUM t", "BEGIN",
        "COPY t FROM stdin", "COMMIT", "EXECUTE p(1)", "SELECT $1", "BEGIN", "SET LOCAL a.b = 1",
        "SHOW a.b", "SAVEPOINT s", "ROLLBACK TO s", "COMMIT", "BEGIN", "SELECT 1", NULL);
    static const int64_t expected[OMISSION_COUNT] = {
        [OMISSION_NONE] = 5,       [OMISSION_SESSION] = 2,   [OMISSION_ADMINISTRATION] = 1,
        [OMISSION_UTILITY] = 1,    [OMISSION_COPY] = 3,      [OMISSION_EXECUTE] = 1,
        [OMISSION_PARAMETERS] = 1, [OMISSION_INCOMPLETE] = 3};
    assert_memory_equal(sample->statements, expected, sizeof expected);
    assert_string_equal(replayed(sample, 0),
                        "BEGIN;SET LOCAL a.b = 1;SAVEPOINT s;ROLLBACK TO s;COMMIT;");

    for (LogFormat format = AS_STDERR; format <= AS_JSON; format++) {
        Text log = {0};
        log_add(&log, format, 1, "LOG", "statement: SELECT 1", NULL);
        log_add(&log, format, 1, "ERROR", "syntax error", "SELEC");
        log_add(&log, format, 1, "LOG", "statement: SELECT 1 / 0", NULL);
        log_add(&log, format, 1, "ERROR", "division by zero", "SELECT 1 / 0");
        sample = log_sample_of(&log);
        assert_int_equal(sample->statements[OMISSION_FAILED], 1);
        assert_string_equal(replayed(sample, 0), "SELECT 1;");
    }
}

/* The log's second half has other values, so a sample of its start or of its end would show. */
static void a_long_log_keeps_its_shares_and_its_skew_in_bounded_memory(void **state)
{
    (void)state;
    enum { COUNT = 40000, WIDTH = 1500 };
    Text log = {0};
    for (int i = 0; i < COUNT; i++)
        log_add(&log, AS_STDERR, i, "LOG",
                i % 10 == 0 ? "statement: SELECT 1"
                            : str_format("statement: DELETE FROM t WHERE a = '%c%*s'",
                                         i < COUNT / 2 ? 'e'
                                         : i % 2 == 1  ? 'l'
                                                       : 'm',
                                         WIDTH, ""),
                NULL);
    const LogSample *sample = log_sample_of(&log);
    const TransactionKind *kind = sample->kinds;
    assert_int_equal(kind->count, COUNT * 9 / 10);
    assert_int_equal(sample->kinds[1].count, COUNT / 10);
    assert_in_range(kind->values.row_count, 10000, COUNT / 2);
    size_t early = 0;
    size_t odd = 0;
    for (size_t i = 0; i < kind->values.row_count; i++) {
        early += kind->values.rows[i].values[2] == 'e';
        odd += kind->values.rows[i].values[2] == 'l';
    }
    assert_in_range(1000 * early / kind->values.row_count, 480, 520);
    assert_in_range(1000 * odd / kind->values.row_count, 258, 298);
}

static void made_up_names_and_countless_kinds_do_not_hide_a_late_common_one(void **state)
{
    (void)state;
    Text log = {0};
    for (int i = 0; i < 5000; i++)
        log_add(&log, AS_STDERR, 1, "LOG", str_format("statement: SELECT FROM t%d", i), NULL);
    for (int i = 0; i < 5000; i++) {
        static const char *const statements[] = {"BEGIN",
                                                 "SAVEPOINT \"s#\"",
                                                 "DECLARE c# CURSOR FOR TABLE t",
                                                 "FETCH FORWARD 9 FROM c#",
                                                 "RELEASE SAVEPOINT \"s#\"",
                                                 "END"};
        for (size_t s = 0; s < COUNT_OF(statements); s++)
            log_add(
                &log, AS_STDERR, 1, "LOG",
                str_format("statement: %s", str_replaced(statements[s], "#", str_format("%d", i))),
                NULL);
    }
    const LogSample *sample = log_sample_of(&log);
    assert_int_equal(sample->kinds->count, 5000);
    assert_int_equal(sample->statements[OMISSION_RARE], 5000 - 99);
}

static void a_log_cut_at_any_byte_is_read_with_a_warning_or_refused(void **state)
{
    (void)state;
    for (LogFormat format = AS_STDERR; format <= AS_JSON; format++) {
        Text log = {0};
        for (int i = 0; i < 3; i++)
            log_add(&log, format, 1, "LOG", "statement: SELECT 'a\nb' + 12345", NULL);
        const size_t entry = log.length / 3;
        for (size_t kept = 2 * entry + 1; kept + 1 < log.length; kept++) {
            const LogSample *sample = log_sample_of(&(Text){log.data, kept, 0});
            assert_non_null(sample);
            assert_int_equal(sample->count, 1);
            assert_true(warnings.count == 1 || sample->statements[OMISSION_INCOMPLETE] == 1 ||
                        sample->kinds->count == 3);
            assert_string_equal(replayed(sample, 0), "SELECT 'a\nb' + 12345;");
        }
        const size_t late = entry - 8;
        assert_int_equal(
            log_sample_of(&(Text){log.data + late, log.length - late, 0})->kinds->count, 2);
        sandbox_assert_has(warnings.items[0], "begins in the middle of an entry");
    }
}

static void damage_is_refused_with_its_line(void **state)
{
    (void)state;
    for (LogFormat format = AS_STDERR; format <= AS_JSON; format++) {
        Text log = {0};
        log_add(&log, format, 1, "LOG", "statement: SELECT 1", NULL);
        text_add_bytes(&log, format == AS_STDERR ? "\0\0\0\0\0\n" : "1,{2}\n", 6);
        log_add(&log, format, 1, "LOG", "statement: SELECT 1", NULL);
        assert_null(log_sample_of(&log));
        sandbox_assert_has(err.message, "server.log:2: the log is damaged");
    }
    assert_null(log_sample_of(&(Text){"CREATE TABLE t ();\n", 19, 0}));
    sandbox_assert_has(err.message, "is not a log of PostgreSQL");
    assert_null(log_of_statements("VACUUM", NULL));
    sandbox_assert_has(err.message, "100% are DDL or maintenance");
}

static void sessions_are_found_in_the_usual_prefixes(void **state)
{
    (void)state;
    static const char *const prefixes[] = {
        "2025-03-01 10:00:00 UTC [#]: [3-1] user=a,db=b ",
        "2025-03-01 10:00:00 UTC:10.0.0.1(5120):a@b:[#]:", "[2025-03-01 10:00:00] pid=# ",
        "2025-03-01 10:00:00 UTC-67c2d9f0.#a-"};
    static const char *const statements[] = {"1BEGIN", "2BEGIN", "1END", "2END"};
    for (size_t p = 0; p <= COUNT_OF(prefixes); p++) {
        Text log = {0};
        for (size_t i = 0; i < COUNT_OF(statements); i++)
            text_addf(&log, "%sLOG:  statement: %s\n",
                      p < COUNT_OF(prefixes)
                          ? str_replaced(prefixes[p], "#", str_format("40%c", *statements[i]))
                          : "",
                      statements[i] + 1);
        const LogSample *sample = log_sample_of(&log);
        if (p < COUNT_OF(prefixes))
            assert_int_equal(sample->kinds->count, 2);
        else
            sandbox_assert_has(sample == NULL ? err.message : "", "cannot be told apart");
    }
}

static void a_log_reads_alike_however_it_was_saved(void **state)
{
    (void)state;
    static const char *const ways[] = {"sed 's/$/\\r/'", "gzip", "iconv -f UTF-8 -t UTF-16",
                                       "{ printf '\\357\\273\\277'; cat; echo; }"};
    for (size_t i = 0; i < 3 * COUNT_OF(ways); i++) {
        const Text log = two_sessions((LogFormat)(i % 3));
        const LogSample *clean = log_sample_of(&log);
        sandbox_shell(str_format("%s <server.log >saved.log", ways[i / 3]));
        const LogSample *saved = log_sessions_read("saved.log", &warnings, &err);
        assert_non_null(saved);
        assert_int_equal(warnings.count, 0);
        for (size_t kind = 0; kind < 2; kind++)
            assert_string_equal(replayed(saved, kind), replayed(clean, kind));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(every_format_gives_the_same_transactions),
        SANDBOX_TEST(a_shape_has_no_case_spacing_comments_or_lengths_of_lists),
        SANDBOX_TEST(colons_and_semicolons_stay_sql),
        SANDBOX_TEST(what_is_left_out_is_counted_by_its_reason),
        SANDBOX_TEST(a_long_log_keeps_its_shares_and_its_skew_in_bounded_memory),
        SANDBOX_TEST(made_up_names_and_countless_kinds_do_not_hide_a_late_common_one),
        SANDBOX_TEST(a_log_cut_at_any_byte_is_read_with_a_warning_or_refused),
        SANDBOX_TEST(damage_is_refused_with_its_line),
        SANDBOX_TEST(sessions_are_found_in_the_usual_prefixes),
        SANDBOX_TEST(a_log_reads_alike_however_it_was_saved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
