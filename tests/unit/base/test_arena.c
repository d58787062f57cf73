#include "base/arena.h"
#include "base/parallel.h"
#include "scratch.h"

/* What an arena fails to release, or releases too soon, is for the sanitizers to find. */
static void test_memory_belongs_to_the_current_arena(void **state)
{
    (void)state;
    Arena *run = arena_current();
    Arena *comparison = arena_begin();
    char *kept = str_copy("kept");
    Arena *round = arena_begin();
    assert_ptr_equal(arena_of(str_copy("gone")), round);
    mem_free(str_copy("early"));
    arena_end(round);
    assert_ptr_equal(arena_current(), comparison);
    assert_string_equal(kept, "kept");
    arena_end(comparison);
    assert_ptr_equal(arena_current(), run);
}

static void test_resized_memory_keeps_its_arena(void **state)
{
    (void)state;
    Text text = {0};
    text_add(&text, "a");
    Arena *inner = arena_begin();
    for (int i = 0; i < 100000; i++)
        text_add(&text, "b");
    arena_end(inner);
    assert_ptr_equal(arena_of(text.data), arena_current());
    assert_int_equal(strlen(text_string(&text)), 100001);
}

static void note_arena(void *context, size_t index)
{
    for (int i = 0; i < 1000; i++)
        mem_free(mem_resize(mem_alloc(1, 8), 64, 8));
    ((Arena **)context)[index] = arena_of(mem_alloc(1, 1));
}

static void test_parallel_tasks_share_their_callers_arena(void **state)
{
    (void)state;
    Arena *arena = arena_begin();
    Arena *seen[32];
    parallel_run(COUNT_OF(seen), 4, note_arena, seen);
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        assert_ptr_equal(seen[i], arena);
    arena_end(arena);
}

static void test_memory_of_no_arena_outlasts_all(void **state)
{
    (void)state;
    Arena *arena = arena_begin();
    arena_switch(NULL);
    char *own = str_copy("own");
    arena_end(arena);
    assert_null(arena_of(own));
    assert_string_equal(own, "own");
    mem_free(own);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_memory_belongs_to_the_current_arena),
        cmocka_unit_test(test_resized_memory_keeps_its_arena),
        cmocka_unit_test(test_parallel_tasks_share_their_callers_arena),
        cmocka_unit_test(test_memory_of_no_arena_outlasts_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
