/* Wait events that releases name differently. */
#include "fake_run.h"

#include "analysis/wait_events.h"

static void old_and_new_names_are_one_event(void **state)
{
    (void)state;
    assert_true(wait_events_are_one("LWLock:lock_manager", "LWLock:LockManager"));
    assert_true(wait_events_are_one("LWLock:WALWriteLock", "LWLock:WALWrite"));
    assert_true(wait_events_are_one("IO:WALSync", "IO:WalSync"));
    assert_true(wait_events_are_one("LWLock:CLogControlLock", "LWLock:XactSLRU"));
    assert_true(wait_events_are_one("LWLock:buffer_io", "LWLock:BufferIO"));
}

static void other_events_stay_apart(void **state)
{
    (void)state;
    assert_false(wait_events_are_one("LWLock:WALWrite", "IO:WALWrite"));
    assert_false(wait_events_are_one("Lock:relation", "Lock:tuple"));
    assert_false(wait_events_are_one("LWLock:LockManager", "LWLock:LockFastPath"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(old_and_new_names_are_one_event),
        FIXTURE_TEST(other_events_stay_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
