#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "plan/placement.h"

static Placement choose(const Config *config, int32_t clients)
{
    Cpus available;
    Placement placement;
    Error err;
    assert_true(cpus_parse("0-3,8-11", &available));
    assert_true(placement_choose(config, clients, &available, &placement, &err));
    return placement;
}

static void assert_backend_on(const Placement *placement, int32_t thread, const char *expected)
{
    const Cpus cpus = placement_for_backend(placement, thread);
    char *list = cpus_describe(&cpus);
    assert_string_equal(list, expected);
}

static void test_each_backend_shares_its_threads_cpu(void **state)
{
    (void)state;
    if (!cpus_can_pin())
        skip();
    const Config config = config_defaults();
    const Placement one = choose(&config, 1);
    assert_int_equal(one.threads, 1);
    assert_int_equal(cpus_count(&one.driver), 1);
    const Cpus backend = placement_for_backend(&one, 0);
    assert_memory_equal(&backend, &one.driver, sizeof backend);
    const Placement many = choose(&config, 100);
    assert_int_equal(many.threads, 8);
    assert_backend_on(&many, 0, "0");
    assert_backend_on(&many, 4, "8");
}

static void test_nothing_is_pinned_where_pairing_cannot_work(void **state)
{
    (void)state;
    Config config = config_defaults();
    config.threads = 3;
    Placement placement = choose(&config, 100);
    assert_int_equal(placement.threads, 3);
    assert_backend_on(&placement, 0, "");

    config.threads = 0;
    list_add(&config.builds, "a=postgresql:///db");
    placement = choose(&config, 100);
    assert_int_equal(placement.threads, 2);
    assert_int_equal(cpus_count(&placement.driver), 0);
}

static void test_the_user_may_choose_the_cpus(void **state)
{
    (void)state;
    if (!cpus_can_pin())
        skip();
    Config config = config_defaults();
    config.pin = "0,1:8-11";
    Placement placement = choose(&config, 100);
    assert_int_equal(placement.threads, 2);
    assert_backend_on(&placement, 1, "8-11");

    Error err;
    const Cpus only_the_drivers = placement.driver;
    assert_false(placement_choose(&config, 1, &only_the_drivers, &placement, &err));
    assert_string_equal(err.message, "--pin 0,1:8-11: CPU 8 is not available");

    config.pin = "0:1";
    config.driver = "pgbench";
    assert_false(placement_choose(&config, 1, &only_the_drivers, &placement, &err));
    assert_string_equal(err.message,
                        "--pin 0:1 cannot place pgbench, or a running server's backends");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_backend_shares_its_threads_cpu),
        cmocka_unit_test(test_nothing_is_pinned_where_pairing_cannot_work),
        cmocka_unit_test(test_the_user_may_choose_the_cpus),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
