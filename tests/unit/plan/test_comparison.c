#include "choices.h"

#include "base/mem.h"
#include "base/text.h"
#include "plan/plan.h"

#define PLAN_TEST(test) cmocka_unit_test_setup(test, start)
/* Planning connects to nothing. */
#define TWO_BUILDS "a=postgresql:///a|b=postgresql:///b"

static Error err;
static Config config;
static Plan plan;

static int start(void **state)
{
    (void)state;
    config = config_defaults();
    choose(&config.builds, "a=postgresql:///a");
    choose(&config.workloads, "select");
    choose(&config.schemes, "hash");
    choose(&config.parts, "0|4|8");
    return 0;
}

static bool make(void)
{
    plan = (Plan){0};
    return plan_make(&plan, &config, &err);
}

static void add_arm(Text *text, const Arm *arm)
{
    text_addf(text, "%s:%c%d", arm->build->name, arm->cell->scheme[0], arm->cell->parts);
}

/* Each comparison's ratios, as "[a:h4/a:h0 ]" for 4 hash partitions over none on the build a. */
static void assert_ratios(const char *expected)
{
    assert_true(make());
    Text text = {0};
    for (size_t i = 0; i < plan.comparisons.count; i++) {
        const Comparison *comparison = &plan.comparisons.items[i];
        text_add(&text, "[");
        for (size_t p = 0; p < comparison->pair_count; p++) {
            add_arm(&text, comparison->arms[comparison->pairs[p].arm]);
            text_add(&text, "/");
            add_arm(&text, comparison->arms[comparison->pairs[p].baseline]);
            text_add(&text, " ");
        }
        text_add(&text, "]");
    }
    assert_string_equal(text_string(&text), expected);
}

static void arms_that_are_divided_take_turns(void **state)
{
    (void)state;
    assert_ratios("[a:h4/a:h0 a:h8/a:h0 ]");
    choose(&config.builds, TWO_BUILDS);
    assert_ratios("[b:h0/a:h0 ][b:h4/a:h4 ][b:h8/a:h8 ]");
    choose(&config.parts, "0|4");
    choose(&config.compares, "parts");
    assert_ratios("[b:h0/a:h0 b:h4/a:h4 a:h4/a:h0 b:h4/b:h0 ]");
}

static void schemes_share_a_plain_table_that_is_the_same(void **state)
{
    (void)state;
    choose(&config.parts, "0|4");
    choose(&config.schemes, "hash|list|range");
    assert_ratios("[a:h4/a:h0 a:r4/a:h0 ][a:l4/a:l0 ]");
    assert_int_equal(plan.comparisons.items[0].arm_count, 3);
    assert_int_equal(plan.comparisons.measured_as[4], 0);

    config.format_1 = true;
    assert_ratios("[][][][][][]");
}

static void a_gate_needs_a_ratio_to_judge(void **state)
{
    (void)state;
    config.fail_if_slower = 5;
    choose(&config.schemes, "hash|range");
    choose(&config.compares, "scheme");
    assert_true(make());
    choose(&config.parts, "0");
    assert_false(make());
    assert_refusal(&err, "nothing to compare");
}

static bool fits_in(void *context, const size_t *arms, size_t count)
{
    (void)arms;
    return count <= *(size_t *)context;
}

/* Arms by their places, with ! on a block that does not fit. */
static void assert_blocks(size_t room, const char *expected)
{
    assert_true(make());
    size_t count = 0;
    Block *blocks = comparison_blocks(plan.comparisons.items, fits_in, &room, &count);
    Text text = {0};
    for (const Block *block = blocks; block < blocks + count; block++) {
        for (size_t i = 0; i < block->count; i++)
            text_addf(&text, "%zu", block->arms[i]);
        text_add(&text, block->fits ? " " : "! ");
    }
    assert_string_equal(text_string(&text), expected);
}

static void each_block_has_the_baseline_of_its_arms(void **state)
{
    (void)state;
    choose(&config.parts, "0|1|2|3");
    assert_blocks(4, "0123 ");
    assert_blocks(3, "012 03 ");
    assert_blocks(2, "01 02 03 ");
    assert_blocks(1, "01! 02! 03! ");
    choose(&config.parts, "1");
    assert_blocks(0, "0 ");

    choose(&config.parts, "0|1|2");
    choose(&config.builds, TWO_BUILDS);
    choose(&config.compares, "parts");
    assert_blocks(4, "0123 4501 ");
}

static void comparisons_are_dealt_in_turn_and_alike_on_every_host(void **state)
{
    (void)state;
    static const char *const choices[] = {"1/2", "2/2"};
    choose(&config.workloads, "insert|update|select");
    for (size_t host = 0; host < COUNT_OF(choices); host++) {
        char dealt[10] = "";
        str_assign(&config.shard, choices[host]);
        assert_true(make());
        assert_int_equal(plan.shard, host + 1);
        for (size_t i = 0; i < 9; i++)
            dealt[i] = (char)('0' + plan_shard_of(&plan, plan.comparisons.of_cell[i]));
        assert_string_equal(dealt, "111222111");
    }
}

static void a_bad_shard_is_refused(void **state)
{
    (void)state;
    static const char *const choices[] = {"0/2", "3/2", "1", "1/0", "a/b", "1/2/3", "1/100001"};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        str_assign(&config.shard, choices[i]);
        assert_false(make());
        assert_refusal(&err, choices[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAN_TEST(arms_that_are_divided_take_turns),
        PLAN_TEST(schemes_share_a_plain_table_that_is_the_same),
        PLAN_TEST(a_gate_needs_a_ratio_to_judge),
        PLAN_TEST(each_block_has_the_baseline_of_its_arms),
        PLAN_TEST(comparisons_are_dealt_in_turn_and_alike_on_every_host),
        PLAN_TEST(a_bad_shard_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
