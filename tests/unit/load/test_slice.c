/* The rules of a slice, on a simulated clock. */
#include <math.h>

#include "../common/sandbox.h"
#include "base/clock.h"
#include "simulation.h"

#define EXPECT(window, client, now, action)                                                        \
    assert_int_equal(slice_next(&(window), &(client), now), SLICE_##action)

static void one_client_is_timed_from_the_lead_for_the_length(void **state)
{
    (void)state;
    Slice slice;
    slice_init(&slice, &(Phase){.lead = 10, .length = 20}, 1, 0);
    SliceWindow window = slice_join(&slice, 1, 100);
    SliceClient client = SLICE_CLIENT_NEW;
    EXPECT(window, client, 100, RUN_UNTIMED);
    EXPECT(window, client, 109, RUN_UNTIMED);
    EXPECT(window, client, 110, RUN_TIMED);
    EXPECT(window, client, 129, RUN_TIMED);
    EXPECT(window, client, 130, STOP);
}

static void without_a_lead_the_first_transaction_is_timed(void **state)
{
    (void)state;
    Slice slice;
    slice_init(&slice, &(Phase){.length = 20}, 1, 0);
    SliceWindow window = slice_join(&slice, 1, 100);
    SliceClient client = SLICE_CLIENT_NEW;
    EXPECT(window, client, 100, RUN_TIMED);
    EXPECT(window, client, 5000, STOP);
}

static void a_client_that_misses_the_window_is_timed_once(void **state)
{
    (void)state;
    Slice slice;
    slice_init(&slice, &(Phase){.lead = 1, .length = 10}, 1, 0);
    SliceWindow window = slice_join(&slice, 2, 0);
    SliceClient fast = SLICE_CLIENT_NEW;
    SliceClient slow = SLICE_CLIENT_NEW;
    EXPECT(window, fast, 0, RUN_UNTIMED);
    EXPECT(window, slow, 0, RUN_UNTIMED);
    EXPECT(window, slow, 2, RUN_UNTIMED);
    EXPECT(window, fast, 3, RUN_TIMED);
    EXPECT(window, fast, 13, RUN_UNTIMED);
    EXPECT(window, slow, 50, RUN_TIMED);
    EXPECT(window, fast, 60, RUN_UNTIMED);
    EXPECT(window, slow, 90, STOP);
    EXPECT(window, fast, 91, STOP);
}

static void threads_wait_for_each_other_at_both_ends(void **state)
{
    (void)state;
    Slice slice;
    slice_init(&slice, &(Phase){.lead = 10, .length = 20}, 2, 0);
    SliceClient a = SLICE_CLIENT_NEW;
    SliceClient b = SLICE_CLIENT_NEW;
    SliceWindow early = slice_join(&slice, 1, 0);
    EXPECT(early, a, 0, RUN_UNTIMED);
    EXPECT(early, a, 30, RUN_UNTIMED);
    SliceWindow late = slice_join(&slice, 1, 50);
    EXPECT(late, b, 50, RUN_UNTIMED);
    EXPECT(late, b, 52, RUN_UNTIMED);
    EXPECT(early, a, 59, RUN_UNTIMED);
    EXPECT(early, a, 60, RUN_TIMED);
    EXPECT(late, b, 65, RUN_TIMED);
    EXPECT(early, a, 80, RUN_UNTIMED);
    EXPECT(late, b, 84, RUN_TIMED);
    EXPECT(late, b, 95, STOP);
    EXPECT(early, a, 96, STOP);
}

static void the_lead_starts_once_the_turn_before_has_drained(void **state)
{
    (void)state;
    Slice slice;
    slice_init(&slice, &(Phase){.lead = 10, .length = 20}, 1, 1);
    SliceWindow window = slice_join(&slice, 1, 0);
    SliceClient client = SLICE_CLIENT_NEW;
    EXPECT(window, client, 0, RUN_UNTIMED);
    EXPECT(window, client, 40, RUN_UNTIMED);
    slice_note_drained(&slice, 70);
    EXPECT(window, client, 79, RUN_UNTIMED);
    EXPECT(window, client, 80, RUN_TIMED);
}

static void the_trace_cuts_the_window_in_sixteen(void **state)
{
    (void)state;
    Slice slice;
    slice_init(&slice, &(Phase){.length = 160}, 1, 0);
    SliceWindow window = slice_join(&slice, 1, 1000);
    SliceClient client = SLICE_CLIENT_NEW;
    EXPECT(window, client, 1000, RUN_TIMED);
    for (int64_t offset = 0; offset < 160; offset++)
        assert_int_equal(slice_trace_point(&window, 1000 + offset), offset / 10);
    assert_int_equal(slice_trace_point(&window, 1160), 15);
    assert_int_equal(slice_trace_point(&window, 9000), 15);
}

static void the_promises_hold_for_any_threads_clients_and_latencies(void **state)
{
    (void)state;
    Rng rng = rng_seeded(1);
    for (int32_t i = 0; i < 3000; i++) {
        Simulation simulation = {.phase.kind = PHASE_SLICE};
        simulation.phase.lead = (int64_t)rng_up_to(&rng, 5) * 40;
        simulation.phase.length = (int64_t)rng_up_to(&rng, 2000);
        simulation.threads = 1 + (int32_t)rng_up_to(&rng, MOST_THREADS - 1);
        simulation.clients =
            simulation.threads + (int32_t)rng_up_to(&rng, MOST_CLIENTS - MOST_THREADS);
        simulation.outgoing = (int32_t)rng_up_to(&rng, 2);
        simulation.most_delay = (int64_t)rng_up_to(&rng, 1000);
        simulation.shape = (LatencyShape)rng_up_to(&rng, LATENCY_RARE_SLOW);
        simulation.service = 10 + (int64_t)rng_up_to(&rng, 300);
        simulation.queueing = (Queueing)rng_up_to(&rng, QUEUE_PER_THREAD);
        simulation_run(&simulation, &rng, &(PhaseTotals){0});
    }
}

static Simulation sliced(int32_t threads, int32_t clients, LatencyShape shape, int64_t service_ms,
                         int64_t length_ms)
{
    return (Simulation){
        .phase = {.kind = PHASE_SLICE, .lead = NS_PER_MS / 2, .length = length_ms * NS_PER_MS},
        .threads = threads,
        .clients = clients,
        .most_delay = service_ms * NS_PER_MS,
        .shape = shape,
        .service = service_ms * NS_PER_MS};
}

static void check_rate(Simulation simulation, int64_t transactions, double truth, double tolerance)
{
    Rng rng = rng_seeded(2);
    PhaseTotals totals = {0};
    while (totals.transactions < transactions)
        simulation_run(&simulation, &rng, &totals);
    const double rate =
        (double)totals.transactions * simulation.clients / clock_seconds(totals.busy);
    if (fabs(rate / truth - 1) > tolerance)
        fail_msg("the rate reads %g, and is %g", rate, truth);
}

static void the_rate_is_exact_for_a_constant_latency(void **state)
{
    (void)state;
    check_rate(sliced(1, 1, LATENCY_CONSTANT, 3, 8), 1000, 1 / 0.003, 1e-9);
    check_rate(sliced(2, 5, LATENCY_CONSTANT, 3, 8), 1000, 5 / 0.003, 1e-9);
    check_rate(sliced(2, 5, LATENCY_CONSTANT, 300, 8), 1000, 5 / 0.3, 1e-9);
}

/* The tolerances of the random cases are four standard errors. */
static void the_rate_is_found_for_exponential_latencies(void **state)
{
    (void)state;
    check_rate(sliced(1, 1, LATENCY_EXPONENTIAL, 2, 8), 160000, 1 / 0.002, 0.01);
    check_rate(sliced(3, 8, LATENCY_EXPONENTIAL, 2, 8), 160000, 8 / 0.002, 0.01);
}

static void the_rate_is_found_when_rare_transactions_outlast_the_slice(void **state)
{
    (void)state;
    const double mean = 0.98 * 0.002 + 0.02 * 0.5;
    check_rate(sliced(1, 1, LATENCY_RARE_SLOW, 2, 32), 600000, 1 / mean, 0.03);
    check_rate(sliced(2, 4, LATENCY_RARE_SLOW, 2, 192), 600000, 4 / mean, 0.03);
}

static void the_rate_is_found_for_a_slow_server_and_three_clients_on_two_threads(void **state)
{
    (void)state;
    Simulation shared = sliced(2, 3, LATENCY_CONSTANT, 100, 8);
    shared.queueing = QUEUE_SHARED;
    check_rate(shared, 1000, 10, 1e-9);
    shared.shape = LATENCY_EXPONENTIAL;
    shared.phase.length = 4800 * NS_PER_MS; /* 16 latencies */
    check_rate(shared, 160000, 10, 0.01);

    /* One client has a CPU to itself and two share one, so their latencies differ twofold. */
    Simulation paired = sliced(2, 3, LATENCY_CONSTANT, 100, 2400);
    paired.queueing = QUEUE_PER_THREAD;
    check_rate(paired, 1000, 20, 1e-9);
    paired.shape = LATENCY_EXPONENTIAL;
    check_rate(paired, 160000, 20, 0.01);
}

/*
 * The limit of the pooled rate: it needs clients that are alike, or timed for like spans. With one
 * transaction each, of 0.1, 0.2 and 0.2 s, it reads 3 * 3 / 0.5, and the truth is 20.
 */
static void unlike_clients_read_low_in_a_slice_shorter_than_a_transaction(void **state)
{
    (void)state;
    Simulation paired = sliced(2, 3, LATENCY_CONSTANT, 100, 8);
    paired.queueing = QUEUE_PER_THREAD;
    check_rate(paired, 1000, 18, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_client_is_timed_from_the_lead_for_the_length),
        cmocka_unit_test(without_a_lead_the_first_transaction_is_timed),
        cmocka_unit_test(a_client_that_misses_the_window_is_timed_once),
        cmocka_unit_test(threads_wait_for_each_other_at_both_ends),
        cmocka_unit_test(the_lead_starts_once_the_turn_before_has_drained),
        cmocka_unit_test(the_trace_cuts_the_window_in_sixteen),
        cmocka_unit_test(the_promises_hold_for_any_threads_clients_and_latencies),
        cmocka_unit_test(the_rate_is_exact_for_a_constant_latency),
        cmocka_unit_test(the_rate_is_found_for_exponential_latencies),
        cmocka_unit_test(the_rate_is_found_when_rare_transactions_outlast_the_slice),
        cmocka_unit_test(the_rate_is_found_for_a_slow_server_and_three_clients_on_two_threads),
        cmocka_unit_test(unlike_clients_read_low_in_a_slice_shorter_than_a_transaction),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
