#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"
#include "store/masking.h"

static Masking *masking_for(const char *option, const char *value)
{
    Facts manifest = {0};
    facts_set(&manifest, "argument", "", "1", option);
    facts_set(&manifest, "argument", "", "2", value);
    return masking_new(&manifest);
}

static void test_arguments(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"--set", "new:work_mem = '4MB'", "new:work_mem = '4MB'"},
        {"--set", "new:primary_conninfo=host=a", "new:primary_conninfo=***"},
        {"--define", "timezone=UTC", "timezone=***"},
        {"--vary", ":k=1,'a, b',c", ":k=1,***1,***2"},
        {"--vary", "plan_cache_mode=auto force_generic_plan",
         "plan_cache_mode=auto force_generic_plan"},
        {"--cflags", "-O2 -march=native -DN=2 -DKEY=\"a b\" -g",
         "-O2 -march=native -DN=2 -DKEY=*** -g"},
        {"--configure", "'--with-ssl=openssl' 'TOKEN=a b' 'CFLAGS=-g -DK=c' X=d",
         "'--with-ssl=openssl' 'TOKEN=***' 'CFLAGS=-g -DK=***' X=***"},
        {"--build", "a=postgresql:///db?port=1&options=-capp.k%3Dv&sslmode=require",
         "a=postgresql:///db?port=1&options=***&sslmode=require"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t given = 1; given <= 2; given++) {
            const Facts *masked = masking_manifest(masking_for(cases[i][0], cases[i][given]));
            assert_string_equal(facts_get(masked, "argument", "", "2"), cases[i][2]);
        }
    }
}

static void test_only_our_own_sql_keeps_its_text(void **state)
{
    (void)state;
    static const char log[] = "DETAIL:  Failing row contains (1, abc).";
    assert_string_equal(masking_log(masking_for("--workload", "insert"), log), log);
    assert_string_equal(masking_log(masking_for("--build", "a=/pg/bin"), log), log);
    assert_true(masking_hides_text(masking_for("--workload", "/bench/insert.sql")));
    assert_true(masking_hides_text(masking_for("--define", "k=abc")));
}

static void test_an_earlier_warning_loses_a_running_servers_values(void **state)
{
    (void)state;
    Record record = {0};
    facts_set(&record.manifest, "warning", "", "1",
              "where a session can set none: port, ext.keys = a, b, wal_level = logical");
    masking_apply(&record);
    assert_string_equal(facts_get(&record.manifest, "warning", "", "1"),
                        "where a session can set none: port, ext.keys = ***, wal_level = logical");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_arguments),
        cmocka_unit_test(test_an_earlier_warning_loses_a_running_servers_values),
        cmocka_unit_test(test_only_our_own_sql_keeps_its_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
