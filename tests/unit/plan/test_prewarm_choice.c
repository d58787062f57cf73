#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/mem.h"
#include "plan/prewarm_choice.h"

#define RELATIONS(array) ((Relations){array, COUNT_OF(array)})

static void assert_relation(const RelationUse *relation, int64_t oid, int64_t blocks)
{
    assert_int_equal(relation->oid, oid);
    assert_int_equal(relation->blocks, blocks);
}

static void a_table_is_used_if_any_part_was_fetched_from_or_a_script_names_it(void **state)
{
    (void)state;
    /* Idle since the setup; two partitions, one of them met; dropped; in a rare branch. */
    RelationUse before[] = {
        {1, 10, 5, 5}, {2, 20, 1, 1}, {3, 30, 0, 1}, {4, 40, 0, 0}, {5, 50, 0, 0, true}};
    RelationUse after[] = {{1, 10, 5, 5}, {2, 20, 8, 8}, {3, 30, 0, 8}, {5, 50, 0, 0, true}};
    const Relations used = prewarm_used(RELATIONS(before), RELATIONS(after));
    assert_int_equal(used.count, 3);
    assert_int_equal(prewarm_blocks(used), 20 + 30 + 50);
    assert_int_equal(used.items[0].fetched, 7);
}

static void the_blocks_fetched_most_often_get_the_room(void **state)
{
    (void)state;
    /* A heap, its index, and a partition that was not met. */
    RelationUse relations[] = {{1, 1000, 60, 90}, {2, 100, 30, 90}, {3, 500, 0, 90}};
    const Relations chosen = prewarm_choose(RELATIONS(relations), 400);
    assert_int_equal(chosen.count, 2);
    assert_relation(&chosen.items[0], 1, 300);
    assert_relation(&chosen.items[1], 2, 100);
    assert_int_equal(prewarm_blocks(prewarm_choose(RELATIONS(relations), INT64_MAX)), 1600);
}

static void without_counts_the_newest_relations_get_it(void **state)
{
    (void)state;
    RelationUse relations[] = {{1, 100, 0, 0}, {2, 100, 0, 0}, {3, 100, 0, 0}};
    const Relations all = prewarm_used(RELATIONS(relations), RELATIONS(relations));
    const Relations chosen = prewarm_choose(all, 200);
    assert_int_equal(chosen.count, 2);
    assert_relation(&chosen.items[0], 2, 100);
    assert_relation(&chosen.items[1], 3, 100);
    assert_int_equal(prewarm_choose(all, 0).count, 0);
    assert_int_equal(prewarm_choose((Relations){0}, 200).count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_is_used_if_any_part_was_fetched_from_or_a_script_names_it),
        cmocka_unit_test(the_blocks_fetched_most_often_get_the_room),
        cmocka_unit_test(without_counts_the_newest_relations_get_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
