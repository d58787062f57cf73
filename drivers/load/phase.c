/* Sums the threads' totals of a phase. */
#include "load/phase.h"

#include "base/number.h"

void phase_totals_add_thread(PhaseTotals *into, const PhaseTotals *from)
{
    into->transactions += from->transactions;
    into->deadlocks += from->deadlocks;
    into->serialization_failures += from->serialization_failures;
    into->other_failures += from->other_failures;
    into->retried += from->retried;
    into->retries += from->retries;
    into->busy += from->busy;
    into->succeeded += from->succeeded;
    into->ended += from->ended;
    into->skipped += from->skipped;
    into->unstarted += from->unstarted;
    into->late += from->late;
    into->lag += from->lag;
    into->lag_max = number_max(into->lag_max, from->lag_max);
    into->longest = number_max(into->longest, from->longest);
    into->slowest_pace = number_max(into->slowest_pace, from->slowest_pace);
    into->wall = number_max(into->wall, from->wall);
    into->open = number_max(into->open, from->open);
    into->connecting += from->connecting;
    into->cpu += from->cpu;
    into->busiest_cpu = number_max(into->busiest_cpu, from->busiest_cpu);
    for (size_t i = 0; i < PHASE_TRACE_POINTS; i++) {
        into->trace[i].transactions += from->trace[i].transactions;
        into->trace[i].busy += from->trace[i].busy;
    }
}
