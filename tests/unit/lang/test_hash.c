#include "support.h"

#include "lang/hash.h"

static void permute_is_a_bijection(void **state)
{
    (void)state;
    for (uint64_t size = 1; size <= 300; size++) {
        bool seen[300] = {false};
        for (uint64_t i = 0; i < size; i++) {
            const uint64_t place = hash_permute(i, size, size * 31);
            assert_true(place < size && !seen[place]);
            seen[place] = true;
        }
    }
    assert_true(hash_permute(INT64_MAX - 1, INT64_MAX, 1) < INT64_MAX);
}

static void seeds_spread_a_pair_of_neighbours_evenly(void **state)
{
    (void)state;
    enum { SIZE = 5, EXPECTED = 1000 };
    int32_t counts[SIZE][SIZE] = {{0}};
    for (uint64_t seed = 0; seed < (uint64_t)SIZE * (SIZE - 1) * EXPECTED; seed++)
        counts[hash_permute(0, SIZE, seed)][hash_permute(1, SIZE, seed)]++;
    for (size_t first = 0; first < SIZE; first++) {
        for (size_t second = 0; second < SIZE; second++) {
            if (first != second) /* about five standard deviations */
                assert_in_range(counts[first][second], EXPECTED - 150, EXPECTED + 150);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(permute_is_a_bijection),
        cmocka_unit_test(seeds_spread_a_pair_of_neighbours_evenly),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
