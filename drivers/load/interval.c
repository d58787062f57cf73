#include "load/interval.h"

#include <math.h>

#include "base/clock.h"

static void add_duration(Moments *moments, int64_t duration, bool first)
{
    const int64_t microseconds = duration / NS_PER_US;
    const double value = (double)microseconds;
    moments->sum += value;
    moments->squares += value * value;
    moments->least = first ? value : fmin(moments->least, value);
    moments->most = fmax(moments->most, value);
}

void interval_add(Interval *interval, const TransactionEnd *end)
{
    const bool first = interval->results[end->result]++ == 0;
    interval->retried += end->retries > 0;
    interval->retries += end->retries;
    if (end->result == TRANSACTION_SUCCEEDED) {
        add_duration(&interval->latency, end->ended - end->scheduled, first);
        add_duration(&interval->lag, end->started - end->scheduled, first);
    }
}
