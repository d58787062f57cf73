#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"
#include "plan/prewarm_choice.h"

static void assert_chosen(const RelationUse *relation, int64_t oid, int64_t blocks)
{
    assert_int_equal(relation->oid, oid);
    assert_int_equal(relation->blocks, blocks);
}

static void a_used_table_is_kept_with_the_partitions_that_were_not_met(void **state)
{
    (void)state;
    RelationUse relations[] = {{1, 100, 0, 0}, {2, 100, 7, 7}, {3, 100, 0, 7}};
    assert_int_equal(prewarm_choose(relations, COUNT_OF(relations), 1000), 2);
    assert_chosen(&relations[0], 3, 100);
    assert_chosen(&relations[1], 2, 100);
}

static void the_blocks_fetched_most_often_get_the_room(void **state)
{
    (void)state;
    /* A heap, its index, and a partition that was not met. */
    RelationUse relations[] = {{1, 1000, 60, 90}, {2, 100, 30, 90}, {3, 500, 0, 90}};
    assert_int_equal(prewarm_choose(relations, COUNT_OF(relations), 400), 2);
    assert_chosen(&relations[0], 1, 300);
    assert_chosen(&relations[1], 2, 100);
}

static void without_counts_the_newest_relations_get_it(void **state)
{
    (void)state;
    RelationUse relations[] = {{1, 100, 0, 0}, {2, 100, 0, 0}, {3, 100, 0, 0}};
    assert_int_equal(prewarm_choose(relations, COUNT_OF(relations), 200), 2);
    assert_chosen(&relations[0], 2, 100);
    assert_chosen(&relations[1], 3, 100);
    assert_int_equal(prewarm_choose(relations, 2, 0), 0);
    assert_int_equal(prewarm_choose(NULL, 0, 200), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_used_table_is_kept_with_the_partitions_that_were_not_met),
        cmocka_unit_test(the_blocks_fetched_most_often_get_the_room),
        cmocka_unit_test(without_counts_the_newest_relations_get_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
