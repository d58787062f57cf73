#include "../common/sandbox.h"

#include <libpq-fe.h>

#include "base/mem.h"
#include "server/uri.h"

static void assert_becomes(const char *spec, const char *expected)
{
    char *stripped = uri_without_password(spec);
    assert_string_equal(stripped, expected);
}

static void a_password_before_the_host_goes(void **state)
{
    (void)state;
    assert_becomes("postgresql://me:secret@db.invalid:5433/app",
                   "postgresql://me@db.invalid:5433/app");
    assert_becomes("live=postgres://:secret@/app", "live=postgres://@/app");
    assert_becomes("postgresql://me:se?cret@/app?port=1", "postgresql://me@/app?port=1");
    assert_becomes("postgresql://me:se@cret@/app?host=/tmp", "postgresql://me@/app?host=/tmp");
    assert_becomes("git:https://me:s@e@git.invalid/pg@v1", "git:https://me@git.invalid/pg@v1");
}

static void nothing_stays_of_a_uri_that_libpq_would_misread(void **state)
{
    (void)state;
    assert_becomes("a=postgresql://me:s@e/c:ret@db.invalid/app", "a=postgresql://");
    assert_becomes("postgresql://me:se/cret@db.invalid/app", "postgresql://");
    assert_becomes("postgresql://me:se%zz@db.invalid/app", "postgresql://");
    assert_becomes("postgresql:///app?password=se&cret", "postgresql://");
    assert_becomes("postgresql:///app?pasword=secret", "postgresql://");
}

static void a_password_among_the_parameters_goes(void **state)
{
    (void)state;
    assert_becomes("postgresql:///app?password=secret", "postgresql:///app");
    assert_becomes("postgresql:///app?password=s@e&port=1&sslpassword=t&user=me",
                   "postgresql:///app?port=1&user=me");
    assert_becomes("postgresql:///app?pass%77ord=secret&user=m%65", "postgresql:///app?user=m%65");
    /* Only libpq 18 and later know this keyword. */
    char *stripped = uri_without_password("postgresql://me:one@/app?oauth_client_secret=two");
    assert_string_equal(stripped,
                        PQlibVersion() >= 180000 ? "postgresql://me@/app" : "postgresql://");
}

static void text_without_a_password_stays(void **state)
{
    (void)state;
    static const char *const specs[] = {
        "",
        "git:repo@HEAD+a.patch",
        "postgresql://",
        "postgresql://me@[::1]:5433/app",
        "on postgresql://db.invalid:5433 at noon",
        "postgres://a.invalid:1,b.invalid:2/app?options=-c%20jit%3Doff&sslmode=disable",
        "https://list.invalid/?id=a@b&&c",
        "postgresql://db.invalid:5433/app?user=me@corp"};
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        assert_becomes(specs[i], specs[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_password_before_the_host_goes),
        cmocka_unit_test(nothing_stays_of_a_uri_that_libpq_would_misread),
        cmocka_unit_test(a_password_among_the_parameters_goes),
        cmocka_unit_test(text_without_a_password_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
