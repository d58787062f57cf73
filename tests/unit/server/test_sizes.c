#include "../common/sandbox.h"

#include "base/number.h"
#include "server/sizes.h"

static int64_t size_of(CellNeeds needs, const char *name, int64_t otherwise)
{
    needs.builds = 1;
    needs.locks_each = 64;
    Pairs sizes = sizes_for_cell(&needs);
    return number_int_or(pairs_get(&sizes, name), otherwise);
}

static int64_t room_for_locks(CellNeeds needs)
{
    return size_of(needs, "max_locks_per_transaction", 64) *
           (size_of(needs, "max_connections", 0) + size_of(needs, "max_prepared_transactions", 0));
}

/* From release 18 it sizes the fast path too. */
static void max_locks_per_transaction_is_the_last_to_be_raised(void **state)
{
    (void)state;
    CellNeeds needs = {.clients = 16, .parts = 10000};
    assert_int_equal(size_of(needs, "max_locks_per_transaction", 64), 64);
    assert_int_equal(size_of(needs, "max_connections", 0), 100);
    assert_true(room_for_locks(needs) >= 320000);

    needs.prepared_chosen = true;
    assert_int_equal(size_of(needs, "max_locks_per_transaction", 64), 64);
    assert_int_equal(size_of(needs, "max_prepared_transactions", 0), 0);
    assert_true(room_for_locks(needs) >= 320000);

    needs = (CellNeeds){.clients = 100, .parts = 10000};
    assert_int_equal(size_of(needs, "max_locks_per_transaction", 64), 128);
    assert_true(room_for_locks(needs) >= 2000000);
    needs.locks_chosen = true;
    assert_int_equal(size_of(needs, "max_locks_per_transaction", 64), 64);
}

static void buffers_that_the_user_chose_count_towards_the_memory(void **state)
{
    (void)state;
    CellNeeds needs = {.clients = 1, .builds = 1, .bytes = INT64_MAX / 8};
    const int64_t usual = sizes_expected_memory(&needs);
    needs.buffers_chosen = sizes_of_buffers("1024TB");
    assert_true(sizes_expected_memory(&needs) > usual);
    assert_in_range(sizes_expected_memory(&needs) - sizes_most_prewarmed(1), 0, 100 * MEGABYTE);
    assert_int_equal(sizes_of_buffers("128"), MEGABYTE);
    assert_int_equal(sizes_of_buffers(NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(max_locks_per_transaction_is_the_last_to_be_raised),
        cmocka_unit_test(buffers_that_the_user_chose_count_towards_the_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
