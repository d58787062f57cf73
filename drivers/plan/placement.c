#include "plan/placement.h"

#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "server/uri.h"

/* A backend takes about three times the CPU of its client, so unpaired a quarter of them drive. */
#define CPUS_FOR_A_THREAD 4

static bool read_pin(const char *pin, const Cpus *available, Placement *placement, Error *err)
{
    const size_t colon = strcspn(pin, ":");
    char *driver = str_copy_bytes(pin, colon);
    const bool parsed = pin[colon] == ':' && cpus_parse(driver, &placement->driver) &&
                        cpus_parse(pin + colon + 1, &placement->server);
    if (!parsed)
        return FAIL_HINT(err, ERROR_INPUT,
                         "Write auto, none, or the driver's CPUs and the backends', such as 0:1-3.",
                         "--pin cannot take \"%s\"", pin);
    if (!cpus_can_pin())
        return FAIL_HINT(err, ERROR_INPUT, "Leave out --pin.", "this system cannot pin processes");
    for (int32_t cpu = 0; cpu < CPUS_MAX; cpu++) {
        if ((cpus_has(&placement->driver, cpu) || cpus_has(&placement->server, cpu)) &&
            !cpus_has(available, cpu)) {
            char *list = cpus_describe(available);
            error_set(err, ERROR_INPUT, "--pin %s: CPU %d is not available", pin, cpu);
            error_hint(err, "These are: %s.", list);
            return false;
        }
    }
    return true;
}

/* Only our own driver, with servers of our own, can be placed. */
static bool can_place(const Config *config)
{
    for (size_t i = 0; i < config->builds.count; i++) {
        const char *spec = config_build_spec(config->builds.items[i]);
        if (uri_names_server(spec))
            return false;
    }
    return !config_uses_pgbench(config);
}

/*
 * A client and its backend take turns, so one CPU serves both. Apart, each has to wake an idle CPU
 * for every statement, and that wait is the noisiest part of a transaction.
 */
static void pair(const Cpus *available, Placement *placement)
{
    placement->driver = cpus_best(available, placement->threads, CPUS_TOPOLOGY);
    placement->server = placement->driver;
    placement->paired = true;
}

Cpus placement_cpus(const Config *config)
{
    const Cpus available = cpus_available();
    const bool named = config->pin != NULL && strchr(config->pin, ':') != NULL;
    const int32_t usable = (int32_t)cpus_usable();
    return named || usable >= cpus_count(&available) ? available
                                                     : cpus_best(&available, usable, CPUS_TOPOLOGY);
}

bool placement_choose(const Config *config, int32_t clients, const Cpus *available,
                      Placement *placement, Error *err)
{
    const char *pin = config->pin != NULL ? config->pin : "auto";
    /*
     * On a schedule, a client must not wait for the CPU of another's backend while one is idle. And
     * a backend that lasts for one transaction cannot be placed.
     */
    const bool paired = str_equal(pin, "auto") && cpus_can_pin() && can_place(config) &&
                        !config_has_rate(config) && !config->connect;
    *placement = (Placement){0};
    int64_t threads = number_max(1, cpus_count(available) / (paired ? 1 : CPUS_FOR_A_THREAD));
    if (!str_equal(pin, "auto") && !str_equal(pin, "none")) {
        if (!read_pin(pin, available, placement, err))
            return false;
        if (!can_place(config))
            return FAIL_HINT(err, ERROR_INPUT, "Leave out --pin.",
                             "--pin %s cannot place pgbench, or a running server's backends", pin);
        if (config->connect)
            return FAIL_HINT(err, ERROR_INPUT, "Leave out --pin.",
                             "--pin %s cannot place the backends of -C", pin);
        threads = cpus_count(&placement->driver);
    }
    placement->threads =
        (int32_t)number_min(config->threads > 0 ? config->threads : threads, clients);
    /* With too few threads, pairing would leave CPUs idle while backends queue. */
    if (paired && placement->threads >= number_min(threads, clients))
        pair(available, placement);
    return true;
}

Cpus placement_for_backend(const Placement *placement, int32_t thread)
{
    return placement->paired ? cpus_pick(&placement->server, thread) : placement->server;
}

char *placement_describe(const Placement *placement)
{
    if (cpus_count(&placement->driver) == 0)
        return str_copy("not pinned");
    if (placement->paired)
        return str_copy("each thread on one CPU, with its clients' backends");
    char *driver = cpus_describe(&placement->driver);
    char *server = cpus_describe(&placement->server);
    return str_format("driver on CPU %s, backends on CPU %s", driver, server);
}
