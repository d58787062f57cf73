/* URLs are only taken apart here. Nothing is asked of any repository. */
#include "../common/sandbox.h"

#include "base/mem.h"
#include "base/text.h"
#include "builds/source_mirror.h"

static void a_url_ends_at_its_ref_and_is_shown_without_secrets(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"https://example.invalid/pg.git@cf/1^1+a@b", "https://example.invalid/pg.git"},
        {"https://me:p@ss@example.invalid:8443/pg@main", "https://example.invalid:8443/pg"},
        {"https://token@example.invalid/pg?key=x", "https://example.invalid/pg"},
        {"ssh://git:pass@example.invalid/pg@main", "ssh://git@example.invalid/pg"},
        {"git@example.invalid:me/pg.git@main", "git@example.invalid:me/pg.git"},
        {"file:///a/b@main", "file:///a/b"},
        {"https://me:pa/ss@example.invalid/pg", ""},
        {"nowhere@HEAD", ""},
        {"nowhere@HEAD+a:b", ""},
        {"-x@example.invalid:pg", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *url = str_copy_bytes(cases[i][0], mirror_url_length(cases[i][0]));
        char *shown = mirror_public_url(url);
        assert_string_equal(shown, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_url_ends_at_its_ref_and_is_shown_without_secrets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
