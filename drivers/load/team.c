#include "load/team.h"

#include "base/interrupt.h"
#include "base/mem.h"
#include "server/conn.h"

#define LOOK_INTERVAL (50 * NS_PER_MS)

struct Team {
    Crew *crew;
    Client **clients;
    int32_t client_count;
    Squad **squads; /* one for each thread */
    int32_t squad_count;
    int64_t timeout;
    Watch watch; /* the caller's */
};

static bool connect_clients(Team *team, const TeamOptions *options, const MachineSeed *seeds,
                            Error *err)
{
    for (; team->client_count < options->clients; team->client_count++) {
        PGconn *conn = conn_open(options->endpoint, options->timeout, err);
        if (conn == NULL) {
            error_context(err, "client %d of %d", team->client_count + 1, options->clients);
            return false;
        }
        team->clients[team->client_count] =
            client_new(conn, options->program, &seeds[team->client_count], options->rows_required);
    }
    return true;
}

static int32_t first_client(const Team *team, int32_t thread)
{
    return team->client_count * thread / crew_size(team->crew);
}

Team *team_new(Crew *crew, const TeamOptions *options, Error *err)
{
    const int32_t threads = crew_size(crew);
    Team *team = mem_alloc(1, sizeof *team);
    team->crew = crew;
    team->timeout = options->timeout;
    team->clients = mem_alloc((size_t)options->clients, sizeof(Client *));
    team->squads = mem_alloc((size_t)threads, sizeof(Squad *));
    MachineSeed *seeds = mem_alloc((size_t)options->clients, sizeof *seeds);
    machine_seeds(options->seed, options->clients, seeds);

    bool ok = connect_clients(team, options, seeds, err);
    for (int32_t i = 0; ok && i < threads; i++) {
        const int32_t first = first_client(team, i);
        const int32_t count = first_client(team, i + 1) - first;
        team->squads[i] = squad_new(team->clients + first, seeds + first, count, options->program,
                                    crew_alarm(crew, i), err);
        ok = team->squads[team->squad_count++] != NULL;
    }
    free(seeds);
    if (ok)
        return team;
    team_free(team);
    return NULL;
}

void team_free(Team *team)
{
    if (team == NULL)
        return;
    for (int32_t i = 0; i < team->squad_count; i++)
        squad_free(team->squads[i]);
    for (int32_t i = 0; i < team->client_count; i++)
        client_free(team->clients[i]);
    free(team->squads);
    free(team->clients);
    free(team);
}

/* The threads wait without a timer, which is cheaper, so the timeout is kept from here. */
static bool look(void *context, Error *err)
{
    const Team *team = context;
    const int64_t limit = clock_now() - team->timeout;
    for (int32_t i = 0; i < team->squad_count; i++) {
        if (squad_oldest_start(team->squads[i]) < limit)
            return FAIL_HINT(err, ERROR_TIMEOUT, "--timeout sets the limit.",
                             "a transaction took longer than %g s", clock_seconds(team->timeout));
    }
    return interrupt_check(err) &&
           (team->watch.look == NULL || team->watch.look(team->watch.context, err));
}

void team_join(Team *team, const Watch *watch, Party *party)
{
    team->watch = watch != NULL ? *watch : (Watch){.interval = LOOK_INTERVAL};
    party->squads = team->squads;
    party->clients = team->client_count;
    party->watch = (Watch){look, team, team->watch.interval};
}

bool team_work(Team *team, const Shift *shift, const Watch *watch, ShiftTotals *totals, Error *err)
{
    if (!interrupt_check(err))
        return false;
    Party party = {0};
    team_join(team, watch, &party);
    size_t culprit = 0;
    const bool ok =
        crew_work(team->crew, &party, 1, &(Relay){shift, &(size_t){0}, 1}, &culprit, err);
    *totals = party.totals;
    return ok;
}

Client *team_client(const Team *team, int32_t index)
{
    return team->clients[index];
}

int32_t team_thread_of(const Team *team, int32_t index)
{
    int32_t thread = 0;
    while (index >= first_client(team, thread + 1))
        thread++;
    return thread;
}

void team_add_latencies(const Team *team, Histogram *transactions, Histogram *statements)
{
    for (int32_t i = 0; i < team->squad_count; i++)
        squad_add_latencies(team->squads[i], transactions, statements);
}

double team_rate(const Team *team)
{
    double rate = 0;
    for (int32_t i = 0; i < team->squad_count; i++)
        rate += squad_rate(team->squads[i]);
    return rate;
}

bool team_never_found_rows(const Team *team, size_t statement)
{
    int64_t found = 0;
    int64_t missed = 0;
    for (int32_t i = 0; i < team->squad_count; i++)
        squad_add_row_counts(team->squads[i], statement, &found, &missed);
    return found == 0 && missed > 0;
}
