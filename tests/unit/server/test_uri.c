#include "../common/sandbox.h"

#include "base/mem.h"
#include "server/uri.h"

static void assert_becomes(const char *spec, const char *expected)
{
    char *stripped = uri_without_password(spec);
    assert_string_equal(stripped, expected);
    free(stripped);
}

static void a_password_before_the_host_goes(void **state)
{
    (void)state;
    assert_becomes("postgresql://me:secret@db.invalid:5433/app",
                   "postgresql://me@db.invalid:5433/app");
    assert_becomes("live=postgres://:secret@/app", "live=postgres://@/app");
    assert_becomes("postgresql://me:se?cret@/app?port=1", "postgresql://me@/app?port=1");
    assert_becomes("postgresql://me:s@e/c:ret@db.invalid/app", "postgresql://me@db.invalid/app");
}

static void a_password_among_the_parameters_goes(void **state)
{
    (void)state;
    assert_becomes("postgresql:///app?password=secret", "postgresql:///app");
    assert_becomes("postgresql:///app?password=s@e&port=1&sslpassword=t&user=me",
                   "postgresql:///app?port=1&user=me");
    assert_becomes("postgresql://me:one@/app?oauth_client_secret=two", "postgresql://me@/app");
}

static void text_without_a_password_stays(void **state)
{
    (void)state;
    static const char *const specs[] = {"", "git:repo@HEAD+a.patch", "postgresql://",
                                        "postgresql://me@[::1]:5433/app",
                                        "postgresql://db.invalid:5433/app?user=me@corp"};
    for (size_t i = 0; i < COUNT_OF(specs); i++)
        assert_becomes(specs[i], specs[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_password_before_the_host_goes),
        cmocka_unit_test(a_password_among_the_parameters_goes),
        cmocka_unit_test(text_without_a_password_stays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
