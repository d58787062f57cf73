/* Reading callgrind's dumps. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "diagnose/callgrind.h"

static void each_instruction_is_counted_once_under_its_callers(void **state)
{
    (void)state;
    char dump[] = "version: 1\npid: 77\npositions: line\nevents: Ir\nsummary: 155\n\n"
                  "fl=???\nfn=outer'main\n0 10\n"
                  "cfn=inner'outer'main\ncalls=3 0\n0 100\n"
                  "0 5\n\n"
                  "fn=inner'outer'main\n0 100\n\n"
                  "fn=0x00000000004012a0'main\n0 30\n"
                  "fn=0x00000000004099b0'main\n0 10\n\n"
                  "totals: 155\n";
    Stacks stacks = {0};
    callgrind_parse(dump, &stacks);
    assert_int_equal(stacks.count, 3);
    assert_int_equal(stacks_total(&stacks), 155);
    assert_string_equal(stacks.items[0].frames, "main;[unknown]");
    assert_int_equal(stacks.items[0].count, 40);
    assert_string_equal(stacks.items[1].frames, "main;outer");
    assert_int_equal(stacks.items[1].count, 15);
    assert_string_equal(stacks.items[2].frames, "main;outer;inner");
}

static void dumps_add_up(void **state)
{
    (void)state;
    char empty[] = "events: Ir\ntotals: 0\n";
    char backend[] = "fn=scan'main\n0 5000000000\n";
    char worker[] = "fn=scan'main\n0 7";
    Stacks stacks = {0};
    callgrind_parse(empty, &stacks);
    assert_int_equal(stacks.count, 0);
    callgrind_parse(backend, &stacks);
    callgrind_parse(worker, &stacks);
    assert_int_equal(stacks.count, 1);
    assert_int_equal(stacks.items[0].count, INT64_C(5000000007));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_is_counted_once_under_its_callers),
        cmocka_unit_test(dumps_add_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
