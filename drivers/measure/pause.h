/* Notices that this process or the whole machine stood still, which would be charged to one arm. */
#ifndef PARTBENCH_MEASURE_PAUSE_H
#define PARTBENCH_MEASURE_PAUSE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int32_t continuations; /* when the watch began */
    int64_t looked_at;     /* 0 while nothing is timed */
    int64_t longest_gap;   /* ns between two looks, in this stretch of timing */
    bool stalled;
} PauseWatch;

PauseWatch pause_watch_new(void);
void pause_watch_begin_timing(PauseWatch *watch, int64_t now);
/* Call it at least every 50 ms of timing. `done` is when the work that came with this look ended.
 */
void pause_watch_look(PauseWatch *watch, int64_t now, int64_t done);
/* With the longest transaction of the stretch, and the latency of the slowest arm, all in ns. */
void pause_watch_end_timing(PauseWatch *watch, int64_t now, int64_t longest, int64_t latency);

/* Whether we were stopped and continued, as by Ctrl-Z and fg. That is certain. */
bool pause_watch_saw_stop(const PauseWatch *watch);
/* Or whether the machine seems to have stood still. */
bool pause_watch_saw_pause(const PauseWatch *watch);

#endif
