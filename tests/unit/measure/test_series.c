/* The series of one turn, on a simulated clock. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "measure/series.h"
#include "store/latency_fact.h"

#define BEGAN (7 * NS_PER_S)
#define SERVICE (50 * NS_PER_US)

static Histogram period(const Facts *facts, const char *name)
{
    Histogram histogram = {0};
    latency_fact_merge(&histogram, &(Fact){.value = (char *)facts_get(facts, "action", "1", name)});
    return histogram;
}

/* One a millisecond for two seconds, on one client, which is locked out from 1 s to 1.3 s. */
static void a_lock_of_300_ms_delays_300_transactions(void **state)
{
    (void)state;
    Series *series = series_new(1, 1, 1, BEGAN, 100 * NS_PER_MS);
    int64_t free_at = 0;
    for (int64_t ms = 0; ms < 2000; ms++) {
        const int64_t scheduled = BEGAN + ms * NS_PER_MS;
        if (ms == 1000) {
            series_note_action(series, scheduled, true);
            free_at = scheduled + 300 * NS_PER_MS;
            series_note_action(series, free_at, false);
        }
        free_at = number_max(free_at, scheduled) + SERVICE;
        series_observe(series, &(TransactionEnd){.scheduled = scheduled, .ended = free_at});
    }
    Facts facts = {0};
    series_describe(series, &facts);
    assert_int_equal(facts_number(&facts, "action", "1", "delayed"), 301);
    assert_true(fabs(facts_number(&facts, "action", "1", "stall_ms") - 300.05) < 1e-6);
    assert_int_equal(period(&facts, "before").count, 1000);
    assert_int_equal(period(&facts, "before").max, SERVICE);
    assert_int_equal(period(&facts, "during").max, 300 * NS_PER_MS + SERVICE);
    assert_int_equal(period(&facts, "after").count, 699);

    size_t count = 0;
    SeriesPoint *points = series_take(series, BEGAN + 2001 * NS_PER_MS, true, &count);
    assert_int_equal(count, 20);
    assert_true(fabs(points[19].at_s - 2.001) < 1e-9);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(points[i].transactions, i == 13 ? 400 : i >= 10 && i < 13 ? 0 : 100);
        assert_int_equal(points[i].action, i >= 10 && i <= 13);
    }
    assert_true(isnan(points[11].max_ms));
    assert_true(fabs(points[13].max_ms - 300.05) < 1e-6);
}

static void transactions_that_a_lock_made_too_late_were_delayed(void **state)
{
    (void)state;
    Series *series = series_new(1, 1, 1, BEGAN, NS_PER_S);
    const int64_t locked = BEGAN + 100 * NS_PER_MS;
    const int64_t freed = locked + 50 * NS_PER_MS;
    for (int64_t due = BEGAN; due < locked; due += NS_PER_MS)
        series_observe(series, &(TransactionEnd){.scheduled = due, .ended = due + SERVICE});
    series_note_action(series, locked, true);
    series_note_action(series, freed, false);
    series_observe(series, &(TransactionEnd){.scheduled = locked, .ended = freed});
    for (int64_t ms = 1; ms <= 40; ms++)
        series_observe(series, &(TransactionEnd){.scheduled = locked + ms * NS_PER_MS,
                                                 .ended = freed,
                                                 .result = TRANSACTION_SKIPPED});
    Facts facts = {0};
    series_describe(series, &facts);
    assert_int_equal(facts_number(&facts, "action", "1", "delayed"), 41);
    assert_int_equal(period(&facts, "during").count, 1);
}

static void a_script_that_is_always_slow_is_not_delayed(void **state)
{
    (void)state;
    Series *series = series_new(1, 1, 2, BEGAN, NS_PER_S);
    for (int64_t i = 0; i < 200; i++) {
        const int64_t scheduled = BEGAN + i * 100 * NS_PER_MS;
        if (i == 100)
            series_note_action(series, scheduled, true);
        const size_t script = i % 10 == 0;
        series_observe(series,
                       &(TransactionEnd){.script = script,
                                         .scheduled = scheduled,
                                         .ended = scheduled + (script ? 80 * NS_PER_MS : SERVICE)});
    }
    Facts facts = {0};
    series_describe(series, &facts);
    assert_int_equal(facts_number(&facts, "action", "1", "delayed"), 0);
    assert_true(str_starts_with(facts_get(&facts, "script", "1", "2"), "max=80000000 n=20 "));
}

/* Thread 1 is locked out for 300 ms, and thread 0 only for the last 100 ms of those. */
static void a_stall_is_one_of_all_threads(void **state)
{
    (void)state;
    Series *series = series_new(1, 2, 1, BEGAN, NS_PER_S);
    series_note_action(series, BEGAN, true);
    const int64_t both = BEGAN + 200 * NS_PER_MS;
    series_observe(series, &(TransactionEnd){.scheduled = both - SERVICE, .ended = both});
    series_observe(series, &(TransactionEnd){
                               .thread = 1, .scheduled = BEGAN, .ended = both + 100 * NS_PER_MS});
    Facts facts = {0};
    series_describe(series, &facts);
    assert_true(fabs(facts_number(&facts, "action", "1", "stall_ms") - 100) < 1e-6);
}

static void an_idle_threads_transactions_are_in_their_own_stretch(void **state)
{
    (void)state;
    Series *series = series_new(1, 2, 1, BEGAN, NS_PER_S);
    series_observe(series, &(TransactionEnd){.thread = 1, .scheduled = BEGAN, .ended = BEGAN + 1});
    for (int64_t due = BEGAN; due < BEGAN + 3 * NS_PER_S; due += NS_PER_S / 2)
        series_observe(series, &(TransactionEnd){.scheduled = due, .ended = due + SERVICE});
    size_t count = 0;
    const SeriesPoint *points = series_take(series, BEGAN + 3 * NS_PER_S, false, &count);
    assert_int_equal(count, 3);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(points[i].transactions, i == 0 ? 3 : 2);
}

#define THREADS 3
#define EACH 200000

typedef struct {
    Series *series;
    int32_t thread;
    atomic_int *working;
} Writer;

static void *write_many(void *context)
{
    const Writer *writer = context;
    for (int64_t i = 0; i < EACH; i++) {
        const int64_t due = BEGAN + i * SERVICE;
        series_observe(
            writer->series,
            &(TransactionEnd){.thread = writer->thread, .scheduled = due, .ended = due + SERVICE});
    }
    --*writer->working;
    return NULL;
}

static void none_is_lost_or_counted_twice_while_threads_record(void **state)
{
    (void)state;
    Series *series = series_new(1, THREADS, 1, BEGAN, 50 * NS_PER_MS);
    series_note_action(series, BEGAN, true);
    atomic_int working = THREADS;
    Writer writers[THREADS];
    pthread_t threads[THREADS];
    for (int32_t i = 0; i < THREADS; i++) {
        writers[i] = (Writer){series, i, &working};
        assert_int_equal(pthread_create(&threads[i], NULL, write_many, &writers[i]), 0);
    }
    int64_t total = 0;
    for (bool last = false; !last;) {
        last = working == 0;
        size_t count = 0;
        const SeriesPoint *points =
            series_take(series, last ? BEGAN + EACH * SERVICE : BEGAN, last, &count);
        for (size_t i = 0; i < count; i++)
            total += points[i].transactions;
    }
    for (int32_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(total, THREADS * EACH);
    Facts facts = {0};
    series_describe(series, &facts);
    assert_int_equal(period(&facts, "during").count, THREADS * EACH);
}

/* One a millisecond, in slices of 30 ms with the other arm's 70 ms between them. */
static void the_other_arms_slices_are_left_out(void **state)
{
    (void)state;
    Series *series = series_new(1, 1, 1, BEGAN, 100 * NS_PER_MS);
    int64_t now = BEGAN;
    for (int64_t ms = 0; ms < 300; ms++, now += NS_PER_MS) {
        if (ms % 30 == 0) {
            series_skip(series, now, now + 70 * NS_PER_MS);
            now += 70 * NS_PER_MS;
        }
        series_observe(series, &(TransactionEnd){.scheduled = now, .ended = now + SERVICE});
    }
    size_t count = 0;
    const SeriesPoint *points = series_take(series, now, true, &count);
    assert_int_equal(count, 3);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(points[i].transactions, 100);
        assert_true(fabs(points[i].at_s - 0.1 * (double)(i + 1)) < 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lock_of_300_ms_delays_300_transactions),
        cmocka_unit_test(transactions_that_a_lock_made_too_late_were_delayed),
        cmocka_unit_test(a_script_that_is_always_slow_is_not_delayed),
        cmocka_unit_test(the_other_arms_slices_are_left_out),
        cmocka_unit_test(a_stall_is_one_of_all_threads),
        cmocka_unit_test(an_idle_threads_transactions_are_in_their_own_stretch),
        cmocka_unit_test(none_is_lost_or_counted_twice_while_threads_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
