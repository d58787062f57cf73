#include "../common/sandbox.h"

#include "base/digest.h"
#include "base/mem.h"
#include "dataset/sql_mask.h"

typedef bool Mask(PieceKind kind, const char *piece, Text *out);

/* Each case is a piece and what it becomes, or NULL if it stays as it is. */
static void assert_masks(Mask *mask, const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Text out = {0};
        const bool masked =
            mask(cases[i][0][0] == '\\' ? PIECE_COMMAND : PIECE_SQL, cases[i][0], &out);
        assert_string_equal(text_string(&out), cases[i][cases[i][1] != NULL]);
        assert_int_equal(masked, cases[i][1] != NULL);
    }
}

static void a_dump_keeps_only_harmless_strings(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"FROM ('2024-01-01') TO ('10') nextval('s'::regclass) \"it's\"", NULL},
        {"\\gexec\n", NULL},
        {"OPTIONS (\"user\" 'a''b', password E'\\'')", "OPTIONS (\"user\" '***', password E'***')"},
        {"f() LANGUAGE sql AS $$SELECT 'a' -- b\n$$",
         "f() LANGUAGE sql AS $$SELECT '***' -- ***\n$$"},
        {"LANGUAGE plpython3u AS $$key = \"a\"$$", "LANGUAGE plpython3u AS $$***$$"},
        {"SELECT 'never closed", "SELECT '***"},
        {"\\set a b\n", "\\set '***'\n"},
    };
    assert_masks(sql_mask_strings, cases, COUNT_OF(cases));
}

static void written_sql_loses_only_credentials(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"SELECT 'text' FROM t WHERE key = 'a' AND t.b = 'c' AND token = :'t' AND password = b",
         NULL},
        {"SET app.tenant = '42'; SET app.x TO DEFAULT; SET search_path = 'a'; SET app.y = :y",
         NULL},
        {"UPDATE t SET a = 'b'; SELECT set_config('role', 'a', true)", NULL},
        {"\\set token random(1, 10)\n", NULL},
        {"ALTER ROLE a PASSWORD '1234'", "ALTER ROLE a PASSWORD '***'"},
        {"CREATE USER MAPPING FOR a SERVER s OPTIONS (user 'b'); SELECT 'c'",
         "CREATE USER MAPPING FOR a SERVER s OPTIONS (user '***'); SELECT 'c'"},
        {"ALTER DATABASE d SET a.b.c TO word", "ALTER DATABASE d SET a.b.c TO '***'"},
        {"SET LOCAL \"a.b\" = 'c'", "SET LOCAL \"a.b\" = '***'"},
        {"dblink($$port=1 password=a$$)", "dblink($$port=1 password=***$$)"},
        {"\\! PGPASSWORD=a psql\n", "\\! PGPASSWORD=*** psql\n"},
    };
    assert_masks(sql_mask_credentials, cases, COUNT_OF(cases));
}

static void the_checksum_is_that_of_cksum(void **state)
{
    (void)state;
    Cksum sum = {0};
    assert_int_equal(cksum_value(&sum), 4294967295U);
    cksum_add(&sum, "1234", 4);
    cksum_add(&sum, "56789", 5);
    assert_int_equal(cksum_value(&sum), 930766865U);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dump_keeps_only_harmless_strings),
        cmocka_unit_test(written_sql_loses_only_credentials),
        cmocka_unit_test(the_checksum_is_that_of_cksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
