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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(max_locks_per_transaction_is_the_last_to_be_raised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
