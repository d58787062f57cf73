#include "choices.h"

#include "base/mem.h"
#include "base/text.h"
#include "plan/build_choice.h"

static Error err;

static bool make(BuildChoices *chosen, const char *builds, const char *sets)
{
    Config config = config_defaults();
    choose(&config.builds, builds);
    choose(&config.sets, sets);
    return build_choices_make(chosen, &config, &err);
}

static void assert_builds(const char *builds, const char *sets, const char *expected)
{
    BuildChoices chosen;
    Text text = {0};
    assert_true(make(&chosen, builds, sets));
    for (size_t i = 0; i < chosen.count; i++) {
        const BuildChoice *build = &chosen.items[i];
        text_addf(&text, "[%s %s", build->name, build->spec ? build->spec : "(none)");
        for (size_t s = 0; s < build->settings.count; s++)
            text_addf(&text, " %s=%s", build->settings.items[s].name,
                      build->settings.items[s].value);
        text_add(&text, "]");
    }
    assert_string_equal(text_string(&text), expected);
}

static void assert_refused(const char *builds, const char *sets, const char *part)
{
    BuildChoices chosen;
    assert_false(make(&chosen, builds, sets));
    assert_refusal(&err, part);
}

static void builds_without_names_are_named_by_their_place(void **state)
{
    (void)state;
    assert_builds("", "", "[postgres (none)]");
    assert_builds("/a|/b|/c", "", "[master /a][patched /b][build3 /c]");
    assert_builds("old=/a|/b", "", "[old /a][patched /b]");
}

static void a_setting_for_one_build_wins_in_either_order(void **state)
{
    (void)state;
    assert_builds("a=/x|b=/x", "jit=on|b:jit=off", "[a /x jit=on][b /x jit=off]");
    assert_builds("a=/x|b=/x", "b:jit=off|jit=on", "[a /x jit=on][b /x jit=off]");
    assert_builds("a=/x", "jit=on|jit=off", "[a /x jit=off]");
}

static void the_longest_name_owns_a_setting(void **state)
{
    (void)state;
    assert_builds("v=/x|v:2=/y", "v:2:jit=off", "[v /x][v:2 /y jit=off]");
}

static void settings_read_as_in_a_configuration_file(void **state)
{
    (void)state;
    assert_builds("a=/x", " Work_Mem = 4MB ", "[a /x work_mem=4MB]");
    assert_builds("a=/x", "my.text='it''s a:b=c'", "[a /x my.text=it's a:b=c]");
    assert_builds("a=/x", "search_path=", "[a /x search_path=]");
}

static void mistakes_are_named(void **state)
{
    (void)state;
    assert_refused("a=/x|a=/y", "", "two builds are named \"a\"");
    assert_refused("patched=/x|/y", "", "two builds are named \"patched\"");
    assert_refused("a=", "", "has no SPEC");
    assert_refused("a\nb=/x", "", "on one line");
    assert_refused("a =/x", "", "no space at either end");
    assert_refused("a=/x", "b:jit=off", "there is no build \"b\"");
    assert_refused("a=/x", "jit", "cannot take \"jit\"");
    assert_refused("a=/x", "work mem=1", "cannot take \"work mem=1\"");
}

static void the_limits_are_exact(void **state)
{
    (void)state;
    BuildChoices chosen;
    Text builds = {0};
    for (int32_t i = 0; i < CONFIG_MAX_BUILDS; i++)
        text_addf(&builds, "%064d=/x|", i);
    assert_true(make(&chosen, text_string(&builds), ""));
    assert_int_equal(chosen.count, 32);
    text_add(&builds, "/x");
    assert_refused(text_string(&builds), "", "33 builds");

    text_clear(&builds);
    text_addf(&builds, "%065d=/x", 0);
    assert_refused(text_string(&builds), "", "1 to 64 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(builds_without_names_are_named_by_their_place),
        cmocka_unit_test(a_setting_for_one_build_wins_in_either_order),
        cmocka_unit_test(the_longest_name_owns_a_setting),
        cmocka_unit_test(settings_read_as_in_a_configuration_file),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_limits_are_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
