#include "../common/sandbox.h"

#include <math.h>

#include "measure/background.h"

/* Beside an arm that had the other usage, over ten seconds of CPU each. */
static const char *reason_for(ServerUsage one, ServerUsage other, bool own_server)
{
    Background arms[2] = {0};
    background_add(&arms[0], &one, 10, own_server);
    background_add(&arms[1], &other, 10, own_server);
    assert_null(background_reason(arms, 1));
    return background_reason(arms, 2);
}

static void only_unequal_work_outside_the_turns_counts(void **state)
{
    (void)state;
    const ServerUsage idle = {0};
    const ServerUsage writing = {.other_cpu = 1};
    const ServerUsage vacuuming = {.autovacuums = 1, .ended_cpu = 1};
    sandbox_assert_has(reason_for(idle, writing, true), "background processes");
    sandbox_assert_has(reason_for(vacuuming, idle, true), "background processes");
    assert_null(reason_for(writing, vacuuming, true));
    assert_null(reason_for(idle, (ServerUsage){.other_cpu = 0.15}, true));
    assert_null(reason_for(idle, (ServerUsage){.client_cpu = 5, .ended_cpu = 5}, true));
}

static void work_that_cannot_be_weighed_counts_too(void **state)
{
    (void)state;
    const ServerUsage unknown = {.other_cpu = NAN, .ended_cpu = NAN};
    const ServerUsage checkpoint = {.checkpoints = 1};
    sandbox_assert_has(reason_for(unknown, checkpoint, true), "checkpoint");
    assert_null(reason_for(unknown, checkpoint, false));
    sandbox_assert_has(
        reason_for(unknown, (ServerUsage){.autovacuums = 1, .other_cpu = NAN}, false),
        "autovacuum");
}

static void unequal_waits_for_the_disk_count(void **state)
{
    (void)state;
    const ServerUsage waiting = {.client_cpu = 2, .wal_bytes = 1e6, .fsync = true};
    ServerUsage other = waiting;
    other.client_cpu = 2.5;
    assert_null(reason_for(waiting, other, true));
    other.client_cpu = 7;
    sandbox_assert_has(reason_for(waiting, other, true), "disk");
    const ServerUsage reading = {.client_cpu = 2, .fsync = true};
    const ServerUsage unflushed = {.client_cpu = 7, .wal_bytes = 1e6};
    assert_null(reason_for(reading, unflushed, true));
}

static void a_writer_waits_for_a_short_naptime(void **state)
{
    (void)state;
    const ServerUsage writer = {.wal_bytes = 1e6};
    assert_true(background_lead(&writer, 100000, 1) == 3);
    assert_true(background_lead(&writer, 100000, 60) == 0);
    assert_true(background_lead(&writer, 100000, INFINITY) == 0);
    assert_true(background_lead(&(ServerUsage){.wal_bytes = 56}, 10, 1) == 0);
    assert_true(background_lead(&(ServerUsage){.wal_bytes = 1120}, 10, 1) == 3);
    assert_true(background_lead(&(ServerUsage){.wal_bytes = NAN, .transaction_ids = 10}, 10, 1) ==
                3);
    assert_true(background_lead(&(ServerUsage){.wal_bytes = NAN, .transaction_ids = 2}, 1000, 1) ==
                0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_unequal_work_outside_the_turns_counts),
        cmocka_unit_test(work_that_cannot_be_weighed_counts_too),
        cmocka_unit_test(unequal_waits_for_the_disk_count),
        cmocka_unit_test(a_writer_waits_for_a_short_naptime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
