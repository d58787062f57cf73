#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"
#include "base/rng.h"
#include "review/attribution.h"

#define PROBE(change, ...)                                                                         \
    {                                                                                              \
        change, (double[]){__VA_ARGS__}, false                                                     \
    }

static void test_a_probe_that_is_unaffected_clears_the_busier_function(void **state)
{
    (void)state;
    const ProbeChange probes[] = {PROBE(1.0, 900, 1), PROBE(0.01, 1000, 0), PROBE(0, 500, 0)};
    const Attribution fit = attribution_fit(probes, COUNT_OF(probes), 2);
    const Suspects suspects = attribution_suspects(&fit, 0);
    assert_true(suspects.settled);
    assert_int_equal(suspects.functions[0], 1);
    assert_int_equal(attribution_clearest(&fit, 0), SIZE_MAX);
    assert_int_equal(attribution_clearest(&fit, 1), 0);
}

static void test_functions_that_always_run_together_are_not_settled(void **state)
{
    (void)state;
    const ProbeChange probes[] = {PROBE(1.0, 10, 20, 0), PROBE(0.5, 5, 10, 0), PROBE(0, 0, 0, 7)};
    const Attribution fit = attribution_fit(probes, COUNT_OF(probes), 3);
    const Suspects suspects = attribution_suspects(&fit, 0);
    assert_false(suspects.settled);
    assert_int_equal(suspects.count, 2);
    assert_int_equal(suspects.functions[0] + suspects.functions[1], 1);
    assert_true(attribution_suspects(&fit, 2).settled);
}

static void test_a_quick_probe_is_preferred_to_a_slow_one(void **state)
{
    (void)state;
    ProbeChange probes[] = {PROBE(20, 20), PROBE(2, 2), PROBE(1, 1)};
    Attribution fit = attribution_fit(probes, COUNT_OF(probes), 1);
    assert_int_equal(attribution_clearest(&fit, 0), 0);
    probes[0].slow = true;
    assert_int_equal(attribution_clearest(&fit, 0), 1);
}

/* Of 24 changed functions the even ones cost something. A probe runs about four, with 5% noise. */
static void test_a_dozen_costly_functions_are_told_from_a_dozen_harmless_ones(void **state)
{
    (void)state;
    enum { FUNCTIONS = 24, PROBES = 200 };
    Rng rng = rng_seeded(1);
    ProbeChange probes[PROBES];
    for (size_t i = 0; i < PROBES; i++) {
        double time = 1;
        probes[i] = (ProbeChange){.runs = mem_alloc(FUNCTIONS, sizeof(double))};
        for (size_t f = 0; f < FUNCTIONS; f++) {
            probes[i].runs[f] = rng_up_to(&rng, 5) == 0 ? (double)(1 << rng_up_to(&rng, 6)) : 0;
            time += f % 2 == 0 ? 0.02 * probes[i].runs[f] : 0;
        }
        const double change = time * (0.95 + 0.001 * (double)rng_up_to(&rng, 100)) - 1;
        probes[i].change = change > 0 ? change : 0;
    }
    const Attribution fit = attribution_fit(probes, PROBES, FUNCTIONS);
    for (size_t f = 0; f < FUNCTIONS; f++) {
        const size_t clearest = attribution_clearest(&fit, f);
        assert_int_equal(clearest != SIZE_MAX, f % 2 == 0);
        if (clearest == SIZE_MAX)
            continue;
        const Suspects suspects = attribution_suspects(&fit, clearest);
        assert_true(suspects.settled);
        assert_int_equal(suspects.functions[0], f);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_probe_that_is_unaffected_clears_the_busier_function),
        cmocka_unit_test(test_functions_that_always_run_together_are_not_settled),
        cmocka_unit_test(test_a_quick_probe_is_preferred_to_a_slow_one),
        cmocka_unit_test(test_a_dozen_costly_functions_are_told_from_a_dozen_harmless_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
