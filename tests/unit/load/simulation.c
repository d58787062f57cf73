/* A discrete-event simulation of threads, their clients and a server. */
#include "simulation.h"

#include <math.h>

#include "../common/sandbox.h"
#include "base/number.h"

#define NEVER INT64_MAX

typedef struct {
    int32_t thread;
    SliceClient stage;
    SliceAction action;
    int64_t began;
    int64_t next_event; /* its start, then the end of each transaction */
    int64_t started;
    int64_t timed;
} SimulatedClient;

typedef struct {
    const Simulation *simulation;
    Rng *rng;
    Slice slice;
    SliceWindow windows[MOST_THREADS];
    SimulatedClient clients[MOST_CLIENTS];
    int64_t drains_at[MOST_THREADS];
    int64_t queue_ends[MOST_THREADS];
    int64_t first_timed[MOST_THREADS];
    int64_t last_arrival;
    int64_t last_timed_end;
    int64_t first_stop;
} State;

static int64_t draw_end(State *state, int32_t thread, int64_t now)
{
    const Simulation *simulation = state->simulation;
    int64_t service = simulation->service;
    if (simulation->shape == LATENCY_EXPONENTIAL)
        service = 1 + (int64_t)(-log(1 - rng_real(state->rng)) * (double)service);
    if (simulation->shape == LATENCY_RARE_SLOW && rng_real(state->rng) < 0.02)
        service *= 250;
    if (simulation->queueing == QUEUE_NONE)
        return now + service;
    int64_t *queue_end = &state->queue_ends[simulation->queueing == QUEUE_SHARED ? 0 : thread];
    *queue_end = number_max(*queue_end, now) + service;
    return *queue_end;
}

static int64_t draw_arrival(State *state)
{
    const int64_t at = (int64_t)rng_up_to(state->rng, (uint64_t)state->simulation->most_delay);
    state->last_arrival = number_max(state->last_arrival, at);
    return at;
}

static void set_up(State *state)
{
    const Simulation *simulation = state->simulation;
    slice_init(&state->slice, &simulation->phase, simulation->threads, simulation->outgoing);
    for (int32_t thread = 0; thread < simulation->threads; thread++) {
        const int32_t first = simulation->clients * thread / simulation->threads;
        const int32_t end = simulation->clients * (thread + 1) / simulation->threads;
        const int64_t joins_at = draw_arrival(state);
        state->windows[thread] = slice_join(&state->slice, end - first, joins_at);
        state->first_timed[thread] = NEVER;
        for (int32_t i = first; i < end; i++)
            state->clients[i] = (SimulatedClient){.thread = thread, .next_event = joins_at};
    }
    for (int32_t i = 0; i < simulation->outgoing; i++)
        state->drains_at[i] = draw_arrival(state);
}

static void check_ramp_is_over(const State *state, int64_t now)
{
    const Simulation *simulation = state->simulation;
    assert_true(now >= state->last_arrival + simulation->phase.lead);
    for (int32_t i = 0; i < simulation->clients; i++)
        assert_true(state->clients[i].started >= 2);
}

static void step(State *state, SimulatedClient *client, PhaseTotals *totals)
{
    const Phase *phase = &state->simulation->phase;
    const int64_t now = client->next_event;
    if (client->action == SLICE_RUN_TIMED) {
        totals->transactions++;
        totals->busy += now - client->began;
        state->last_timed_end = now;
    }
    client->action = slice_next(&state->windows[client->thread], &client->stage, now);
    client->began = now;
    client->started++;

    int64_t *first_timed = &state->first_timed[client->thread];
    if (client->action == SLICE_RUN_TIMED && *first_timed == NEVER) {
        *first_timed = now;
        if (phase->lead > 0)
            check_ramp_is_over(state, now);
    }
    if (*first_timed != NEVER)
        assert_int_equal(client->action == SLICE_RUN_TIMED,
                         now < *first_timed + phase->length || client->timed == 0);
    client->timed += client->action == SLICE_RUN_TIMED;
    if (client->action == SLICE_STOP) {
        state->first_stop = number_min(state->first_stop, now);
        client->next_event = NEVER;
    } else {
        assert_true(state->first_stop == NEVER);
        client->next_event = draw_end(state, client->thread, now);
    }
}

void simulation_run(const Simulation *simulation, Rng *rng, PhaseTotals *totals)
{
    State state = {.simulation = simulation, .rng = rng, .first_stop = NEVER};
    set_up(&state);
    for (int64_t events = 0;; events++) {
        assert_true(events < 10000000);
        SimulatedClient *next = &state.clients[0];
        for (int32_t i = 1; i < simulation->clients; i++)
            next = state.clients[i].next_event < next->next_event ? &state.clients[i] : next;
        if (next->next_event == NEVER)
            break;
        for (int32_t i = 0; i < simulation->outgoing; i++) {
            if (state.drains_at[i] <= next->next_event) {
                slice_note_drained(&state.slice, state.drains_at[i]);
                state.drains_at[i] = NEVER;
            }
        }
        step(&state, next, totals);
    }
    /* The load is whole until the last timed transaction ends, and no longer. */
    assert_int_equal(state.first_stop, state.last_timed_end);
    for (int32_t i = 0; i < simulation->clients; i++)
        assert_true(state.clients[i].timed > 0);
}
