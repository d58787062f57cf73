#include "load/schedule.h"

#include <math.h>

#include "base/digest.h"
#include "base/mem.h"

/* A rate far above the server's leaves a backlog that would take longer to draw than the run. */
#define MOST_DRAWS 100000
/* About 30 years, so that no rate, however low, overflows the clock. */
#define LONGEST_GAP 1e18

void poisson_start(Poisson *schedule, double rate, int64_t now)
{
    schedule->mean_gap = rate > 0 ? 1e9 / rate : 0;
    schedule->due = now;
}

int64_t poisson_next(Poisson *schedule)
{
    const double gap = -log(1 - rng_real(&schedule->rng)) * schedule->mean_gap;
    if (schedule->due < INT64_MAX / 2)
        schedule->due += llround(fmin(gap, LONGEST_GAP));
    return schedule->due;
}

int64_t poisson_count_until(Poisson *schedule, int64_t end)
{
    int64_t count = 0;
    while (schedule->mean_gap > 0 && poisson_next(schedule) < end) {
        if (++count == MOST_DRAWS) {
            count += llround((double)(end - schedule->due) / schedule->mean_gap);
            schedule->due = end;
        }
    }
    return count;
}

struct Schedule {
    const Program *program;
    size_t scripts;
    ClientRange clients;
    uint64_t seed;
    const Phase *phase;
    Poisson *due_times; /* one for each script; a rate for the whole mix uses the first */
};

Schedule *schedule_new(const Program *program, ClientRange clients, uint64_t seed)
{
    Schedule *schedule = mem_alloc(1, sizeof *schedule);
    schedule->program = program;
    schedule->scripts = program_script_count(program);
    schedule->clients = clients;
    schedule->seed = seed;
    schedule->due_times = mem_alloc(schedule->scripts, sizeof *schedule->due_times);
    for (size_t i = 0; i < schedule->scripts; i++)
        schedule->due_times[i].rng = rng_seeded(seed + i);
    return schedule;
}

void schedule_free(Schedule *schedule)
{
    mem_free(schedule->due_times);
    mem_free(schedule);
}

/* Of the clients numbered below `end`, how many run a script that has its own rate. */
static int64_t clients_of_script(size_t script, size_t scripts, int32_t end)
{
    return (int64_t)(((size_t)end + scripts - 1 - script) / scripts);
}

/* The thread takes the share of each rate that it has of the clients. */
void schedule_start(Schedule *schedule, const Phase *phase, int64_t now)
{
    const ClientRange clients = schedule->clients;
    const size_t scripts = schedule->scripts;
    schedule->phase = phase;
    for (size_t i = 0; i < scripts; i++) {
        double rate = i == 0 ? phase->rate * clients.count / clients.all : 0;
        if (phase->script_rates != NULL) {
            const int64_t own = clients_of_script(i, scripts, clients.first + clients.count) -
                                clients_of_script(i, scripts, clients.first);
            rate = phase->script_rates[i] * (double)own /
                   (double)clients_of_script(i, scripts, clients.all);
        }
        if (phase->arrivals != 0)
            schedule->due_times[i].rng =
                rng_seeded(digest_int(schedule->seed + i, phase->arrivals));
        poisson_start(&schedule->due_times[i], rate, now);
    }
}

static size_t own_script(const Schedule *schedule, int32_t index)
{
    return (size_t)(schedule->clients.first + index) % schedule->scripts;
}

size_t schedule_choose_script(const Schedule *schedule, int32_t index, ClientActivity *activity)
{
    const Phase *phase = schedule->phase;
    if (phase->only_script != NULL)
        return *phase->only_script;
    if (phase->script_rates != NULL)
        return own_script(schedule, index);
    if (phase->scripts_in_turn)
        return (size_t)activity->started % schedule->scripts;
    size_t script = 0;
    do
        script = program_choose_script(schedule->program, &activity->script_rng);
    while (phase->scripts != NULL && !phase->scripts[script]);
    return script;
}

Poisson *schedule_due_times(Schedule *schedule, int32_t index)
{
    const Phase *phase = schedule->phase;
    Poisson *times =
        &schedule->due_times[phase->script_rates != NULL ? own_script(schedule, index) : 0];
    return phase->kind != PHASE_SLICE && times->mean_gap > 0 ? times : NULL;
}

int64_t schedule_count_until(Schedule *schedule, int64_t end)
{
    int64_t count = 0;
    for (size_t i = 0; i < schedule->scripts; i++)
        count += poisson_count_until(&schedule->due_times[i], end);
    return count;
}
