#include "base/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

#include "base/clock.h"

static atomic_bool pending;
static atomic_int continuations;
static atomic_llong continued_at;

static void note_signal(int number)
{
    if (number == SIGCONT) {
        continued_at = clock_now();
        continuations++;
    } else {
        pending = true;
    }
}

void interrupt_install(void)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGCONT, &action, NULL);

    struct sigaction hangup; /* nohup asks us to outlive the terminal */
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN)
        sigaction(SIGHUP, &action, NULL);

    action.sa_handler = SIG_IGN;
    sigaction(SIGPIPE, &action, NULL);
    sigaction(SIGXFSZ, &action, NULL);
}

bool interrupt_pending(void)
{
    return pending;
}

bool interrupt_check(Error *err)
{
    return !pending || FAIL(err, ERROR_INTERRUPTED, "interrupted");
}

int32_t interrupt_continuations(void)
{
    return continuations;
}

bool interrupt_is_overdue(int64_t began, int64_t patience)
{
    const int64_t now = clock_now();
    return now - began > patience && now - continued_at > patience;
}
