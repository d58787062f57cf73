#include "../common/sandbox.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/disk.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/cache.h"

static Error err;

static bool fill(CacheEntry *entry, const Pairs *facts, Error *failure)
{
    static const char content[1024];
    char *path = path_join(cache_folder(entry), "data");
    const bool ok = file_write(path, content, sizeof content, failure) &&
                    cache_publish(entry, "a kilobyte", facts, failure);
    mem_free(path);
    return ok;
}

static CacheEntry *acquire(const char *key, bool ready)
{
    CacheEntry *entry = cache_acquire("tables", key, &err);
    assert_non_null(entry);
    assert_int_equal(cache_is_ready(entry), ready);
    return entry;
}

static void store(const char *key)
{
    CacheEntry *entry = acquire(key, false);
    assert_true(fill(entry, NULL, &err));
    cache_release(entry);
}

static void published_entry_is_shared_with_its_facts(void **state)
{
    (void)state;
    Pairs facts = {0};
    pairs_set(&facts, "odd", "a=b\nc");
    pairs_set(&facts, "empty", "");
    CacheEntry *first = acquire("a", false);
    assert_false(cache_seems_ready("tables", "a"));
    assert_true(fill(first, &facts, &err));
    CacheEntry *second = acquire("a", true);
    assert_string_equal(cache_folder(first), cache_folder(second));
    assert_string_equal(pairs_get(cache_facts(second), "odd"), "a=b\nc");
    assert_string_equal(pairs_get(cache_facts(second), "empty"), "");
    cache_release(first);
    cache_release(second);
    pairs_free(&facts);
}

static void unpublished_entry_goes_and_its_log_stays(void **state)
{
    (void)state;
    CacheEntry *entry = acquire("a", false);
    char *log = str_copy(cache_log(entry));
    sandbox_write("cache/tables/a/half", "x");
    sandbox_write(log, "why");
    cache_release(entry);
    assert_true(cache_trim(&err));
    assert_false(file_exists("cache/tables/a"));
    assert_true(file_exists(log));
    mem_free(log);
}

static void what_a_killed_process_left_is_never_used(void **state)
{
    (void)state;
    const pid_t child = fork();
    if (child == 0)
        _exit(cache_acquire("tables", "a", &err) == NULL ||
              cache_acquire("tables", "b", &err) == NULL);
    int status = 1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    sandbox_write("cache/tables/a/half", "x");
    CacheEntry *entry = acquire("a", false);
    assert_false(file_exists("cache/tables/a/half"));
    assert_true(file_exists("cache/tables/b") && cache_trim(&err));
    assert_false(file_exists("cache/tables/b"));
    assert_true(file_exists("cache/tables/a"));
    cache_release(entry);
}

static void any_damage_discards_an_entry(void **state)
{
    (void)state;
    static const char *const damages[] = {
        "echo >>cache/tables/a/data",
        "touch -t 202001010000 cache/tables/a/data",
        "touch cache/tables/a/more",
        "rm -r cache/tables/a",
        "head -c 55 cache/tables/a.*ready >cut && mv cut cache/tables/a.*ready",
    };
    for (size_t i = 0; i < COUNT_OF(damages); i++) {
        store("a");
        sandbox_shell(damages[i]);
        cache_release(acquire("a", false));
    }
}

static atomic_int fills;

static void *want_all(void *failure)
{
    static const char *const keys[] = {"a", "b", "c"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        CacheEntry *entry = cache_acquire("tables", keys[i], failure);
        if (entry == NULL)
            return failure;
        if (!cache_is_ready(entry) && fill(entry, NULL, failure))
            fills++;
        cache_release(entry);
    }
    return NULL;
}

static void threads_fill_each_entry_once(void **state)
{
    (void)state;
    static Error failures[6];
    pthread_t threads[COUNT_OF(failures)];
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, want_all, &failures[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        void *failure = NULL;
        pthread_join(threads[i], &failure);
        assert_null(failure);
    }
    assert_int_equal(fills, 3);
}

static void trim_evicts_the_least_recently_used_that_nobody_holds(void **state)
{
    (void)state;
    store("held");
    store("old");
    store("reused");
    store("newer");
    CacheEntry *held = acquire("held", true);
    sandbox_shell("cd cache/tables; touch -t 201901010000 held.*ready reused.*ready;"
                  "touch -t 202001010000 old.*ready; touch -t 202101010000 newer.*ready");
    cache_release(acquire("reused", true));
    setenv("PARTBENCH_CACHE_SIZE", "3kB", 1);
    assert_true(cache_trim(&err));
    assert_false(cache_seems_ready("tables", "old"));
    assert_true(cache_seems_ready("tables", "held"));
    assert_true(cache_seems_ready("tables", "reused"));
    assert_true(cache_seems_ready("tables", "newer"));
    cache_release(held);

    setenv("PARTBENCH_CACHE_SIZE", "lots", 1);
    assert_false(cache_trim(&err));
    assert_int_equal(err.kind, ERROR_INPUT);
}

static void clear_leaves_held_entries_and_other_peoples_files(void **state)
{
    (void)state;
    Text output = {0};
    store("a");
    store("b");
    sandbox_write("cache/tables/mine/notes.log", "x");
    sandbox_write("cache/thesis.txt", "x");
    CacheEntry *held = acquire("b", true);
    assert_true(cache_list(&output, &err) && cache_clear(&output, &err));
    sandbox_assert_has(text_string(&output), "a kilobyte\n2 entries");
    sandbox_assert_has(text_string(&output), "removed 1 entry");
    sandbox_assert_has(text_string(&output), "left 1 entry in use");
    assert_false(file_exists("cache/tables/a"));
    sandbox_shell("ls cache/tables/b/data cache/tables/mine/notes.log cache/thesis.txt");
    cache_release(held);
    text_free(&output);
}

static void folders_are_open_whatever_the_umask(void **state)
{
    (void)state;
    const mode_t before = umask(077);
    store("a");
    umask(before);
    sandbox_shell("test -z \"$(find cache -type d ! -perm 755)\"");
}

static void unusable_places_are_refused(void **state)
{
    (void)state;
    assert_null(cache_acquire("tables", "../a", &err));
    sandbox_write("cache", "a file");
    assert_null(cache_acquire("tables", "a", &err));
    sandbox_assert_has(err.hint, "PARTBENCH_CACHE");
}

static void free_space_is_known_before_the_cache_exists(void **state)
{
    (void)state;
    assert_true(disk_free_bytes("cache/not/yet") > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SANDBOX_TEST(published_entry_is_shared_with_its_facts),
        SANDBOX_TEST(unpublished_entry_goes_and_its_log_stays),
        SANDBOX_TEST(what_a_killed_process_left_is_never_used),
        SANDBOX_TEST(any_damage_discards_an_entry),
        SANDBOX_TEST(threads_fill_each_entry_once),
        SANDBOX_TEST(trim_evicts_the_least_recently_used_that_nobody_holds),
        SANDBOX_TEST(clear_leaves_held_entries_and_other_peoples_files),
        SANDBOX_TEST(folders_are_open_whatever_the_umask),
        SANDBOX_TEST(unusable_places_are_refused),
        SANDBOX_TEST(free_space_is_known_before_the_cache_exists),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
