#include "base/poller.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/platform.h"

#ifdef PLATFORM_LINUX
#include <sys/epoll.h>
#endif

struct Poller {
    struct pollfd *watched;
    int32_t count;
    int32_t *ready;
#ifdef PLATFORM_LINUX
    int epoll;
    struct epoll_event *events;
#endif
};

#ifdef PLATFORM_LINUX

static bool tell_kernel(Poller *poller, int operation, int32_t index)
{
    const bool output = (poller->watched[index].events & POLLOUT) != 0;
    struct epoll_event event = {.events = EPOLLIN | (output ? EPOLLOUT : 0U),
                                .data.u32 = (uint32_t)index};
    return epoll_ctl(poller->epoll, operation, poller->watched[index].fd, &event) == 0;
}

static bool open_backend(Poller *poller)
{
    poller->events = mem_alloc((size_t)poller->count, sizeof *poller->events);
    poller->epoll = epoll_create1(EPOLL_CLOEXEC);
    bool ok = poller->epoll >= 0;
    for (int32_t i = 0; ok && i < poller->count; i++)
        ok = tell_kernel(poller, EPOLL_CTL_ADD, i);
    return ok;
}

static void close_backend(Poller *poller)
{
    if (poller->epoll >= 0)
        close(poller->epoll);
    mem_free(poller->events);
}

static void update_backend(Poller *poller, int32_t index)
{
    tell_kernel(poller, EPOLL_CTL_MOD, index);
}

static bool enrol_in_backend(Poller *poller, int32_t index, bool watched)
{
    return tell_kernel(poller, watched ? EPOLL_CTL_ADD : EPOLL_CTL_DEL, index);
}

int32_t poller_wait(Poller *poller, int64_t patience, const int32_t **ready)
{
    *ready = poller->ready;
    if (patience > 0) { /* epoll_wait() counts in milliseconds, too coarse for \sleep and --rate */
        const struct timespec span = {.tv_sec = patience / NS_PER_S,
                                      .tv_nsec = patience % NS_PER_S};
        struct pollfd any = {.fd = poller->epoll, .events = POLLIN};
        if (ppoll(&any, 1, &span, NULL) <= 0)
            return 0;
    }
    const int count =
        epoll_wait(poller->epoll, poller->events, poller->count, patience < 0 ? -1 : 0);
    for (int i = 0; i < count; i++)
        poller->ready[i] = (int32_t)poller->events[i].data.u32;
    return count > 0 ? count : 0;
}

#else

static bool open_backend(const Poller *poller)
{
    return poller->count > 0;
}

static void close_backend(const Poller *poller)
{
    (void)poller;
}

static void update_backend(const Poller *poller, int32_t index)
{
    (void)poller;
    (void)index;
}

static bool enrol_in_backend(const Poller *poller, int32_t index, bool watched)
{
    (void)watched;
    return index < poller->count;
}

int32_t poller_wait(Poller *poller, int64_t patience, const int32_t **ready)
{
    *ready = poller->ready;
    const int milliseconds = patience < 0 ? -1 : (int)number_min(patience / NS_PER_MS, INT32_MAX);
    if (poll(poller->watched, (nfds_t)poller->count, milliseconds) <= 0) {
        if (milliseconds == 0) /* short naps, so that an answer is not left waiting */
            clock_sleep(number_min(patience, 50 * NS_PER_US));
        return 0;
    }
    int32_t count = 0;
    for (int32_t i = 0; i < poller->count; i++) {
        if (poller->watched[i].revents != 0)
            poller->ready[count++] = i;
    }
    return count;
}

#endif

Poller *poller_new(const int *fds, int32_t count, Error *err)
{
    Poller *poller = mem_alloc(1, sizeof *poller);
    poller->count = count;
    poller->watched = mem_alloc((size_t)count, sizeof *poller->watched);
    poller->ready = mem_alloc((size_t)count, sizeof *poller->ready);
    for (int32_t i = 0; i < count; i++)
        poller->watched[i] = (struct pollfd){.fd = fds[i], .events = POLLIN};
    if (open_backend(poller))
        return poller;
    error_set_errno(err, "could not watch %d sockets", count);
    poller_free(poller);
    return NULL;
}

void poller_free(Poller *poller)
{
    if (poller == NULL)
        return;
    close_backend(poller);
    mem_free(poller->watched);
    mem_free(poller->ready);
    mem_free(poller);
}

bool poller_put(Poller *poller, int32_t index, int fd, Error *err)
{
    poller->watched[index].fd = fd;
    return enrol_in_backend(poller, index, true) || FAIL_ERRNO(err, "could not watch a socket");
}

void poller_take_out(Poller *poller, int32_t index)
{
    if (poller->watched[index].fd >= 0)
        enrol_in_backend(poller, index, false);
    poller->watched[index].fd = -1;
}

void poller_watch_output(Poller *poller, int32_t index, bool watch)
{
    const short events = watch ? POLLIN | POLLOUT : POLLIN;
    if (poller->watched[index].events == events)
        return;
    poller->watched[index].events = events;
    if (poller->watched[index].fd >= 0)
        update_backend(poller, index);
}
