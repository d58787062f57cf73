/* Waits for many sockets at once: epoll on Linux, poll() elsewhere. One thread uses a poller. */
#ifndef PARTBENCH_BASE_POLLER_H
#define PARTBENCH_BASE_POLLER_H

#include <stdint.h>

#include "base/error.h"

#define POLLER_FOREVER INT64_C(-1)

typedef struct Poller Poller;

/* Watches each descriptor for input. From here on they are known by their index. */
MUST_CHECK Poller *poller_new(const int *fds, int32_t count, Error *err);
void poller_free(Poller *poller);
/* Puts another descriptor at an index that was emptied. Take one out before closing it. */
MUST_CHECK bool poller_put(Poller *poller, int32_t index, int fd, Error *err);
void poller_take_out(Poller *poller, int32_t index);
/* Whether to wake also when there is room to write. */
void poller_watch_output(Poller *poller, int32_t index, bool watch);
/* Gives how many are ready within `patience` ns, and their indexes, valid until the next wait. */
int32_t poller_wait(Poller *poller, int64_t patience, const int32_t **ready);

#endif
