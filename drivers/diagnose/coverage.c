#include "diagnose/coverage.h"

#include <signal.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/host.h"
#include "base/interrupt.h"
#include "base/mem.h"

/* As scripts/trace_runtime.c has it. */
#define COUNTS_FOLDER "counts"
/* For processes that may be the workload's, such as a loopback's backends, or autovacuum's. */
#define PATIENCE_WITH_OTHERS (3 * NS_PER_S)

struct Tracing {
    const Change *change;
    pid_t postmaster;
    char *folder;
    HostChild *earlier; /* processes, which are not counted */
    size_t earlier_count;
    ClientSet *clients;
    pid_t *backends; /* none if each transaction has its own */
    size_t backend_count;
    int64_t timeout;
};

/*
 * The first time a backend forgets its counts, and the second time it writes them. It does so
 * before it reads its next message. Any other program ignores this signal.
 */
static void signal_backends(const Tracing *tracing)
{
    for (size_t i = 0; i < tracing->backend_count; i++)
        kill(tracing->backends[i], SIGWINCH);
}

Tracing *coverage_begin(const Server *server, ThreadPool *pool, const ClientSetOptions *options,
                        Error *err)
{
    const Cluster *cluster = server_cluster(server);
    Tracing *tracing = mem_alloc(1, sizeof *tracing);
    *tracing =
        (Tracing){.change = server_installation(server)->build->change,
                  .postmaster = cluster_pid(cluster),
                  .folder = path_join(pairs_get(cluster_endpoint(cluster), "host"), COUNTS_FOLDER),
                  .timeout = options->timeout};
    tracing->earlier = host_children(tracing->postmaster, 0, &tracing->earlier_count);
    /* The server may run as another user. The folder above is private to that user. */
    const mode_t everyone = 0777;
    if (mkdir(tracing->folder, everyone) != 0 || chmod(tracing->folder, everyone) != 0) {
        error_set_errno(err, "could not create \"%s\"", tracing->folder);
        return NULL;
    }
    tracing->clients = client_set_new(pool, options, err);
    if (tracing->clients == NULL) {
        tree_remove(tracing->folder);
        return NULL;
    }
    for (int32_t i = 0; !options->connect_each && i < options->clients; i++) {
        const pid_t pid = PQbackendPID(client_connection(client_set_client(tracing->clients, i)));
        if (pid > 0)
            *MEM_PUSH(tracing->backends, tracing->backend_count) = pid;
    }
    signal_backends(tracing);
    return tracing;
}

ClientSet *coverage_clients(const Tracing *tracing)
{
    return tracing->clients;
}

static bool has_child(const HostChild *children, size_t count, pid_t pid)
{
    for (size_t i = 0; i < count; i++) {
        if (children[i].pid == pid)
            return true;
    }
    return false;
}

/* A process that has ended has written its counts. */
static bool await_ends(const Tracing *tracing, Error *err)
{
    for (const int64_t began = clock_now(); interrupt_check(err); clock_sleep(5 * NS_PER_MS)) {
        size_t count = 0;
        HostChild *children = host_children(tracing->postmaster, 0, &count);
        bool backends = false;
        bool others = false;
        for (size_t i = 0; i < tracing->backend_count; i++)
            backends = backends || has_child(children, count, tracing->backends[i]);
        for (size_t i = 0; i < count; i++)
            others =
                others || !has_child(tracing->earlier, tracing->earlier_count, children[i].pid);
        mem_free(children);
        if (!backends && (!others || interrupt_is_overdue(began, PATIENCE_WITH_OTHERS)))
            return true;
        if (backends && interrupt_is_overdue(began, tracing->timeout))
            return FAIL(err, ERROR_TIMEOUT, "a backend did not write its counts in time");
    }
    return false;
}

/* After a failed phase a backend may be gone, and its number another's, or be busy. */
static bool clients_are_idle(const Tracing *tracing)
{
    for (size_t i = 0; i < tracing->backend_count; i++) {
        const PGconn *conn = client_connection(client_set_client(tracing->clients, (int32_t)i));
        if (PQtransactionStatus(conn) != PQTRANS_IDLE)
            return false;
    }
    return true;
}

int64_t *coverage_end(Tracing *tracing, Error *err)
{
    if (clients_are_idle(tracing))
        signal_backends(tracing);
    client_set_free(tracing->clients);
    int64_t *counts = mem_alloc(tracing->change->line_count, sizeof *counts);
    Arena *arena = arena_begin(); /* gcov's output is megabytes */
    const bool ok = await_ends(tracing, err) &&
                    change_read_counts(tracing->change, tracing->folder, counts, err);
    arena_end(arena);
    tree_remove(tracing->folder);
    return ok ? counts : NULL;
}

FunctionCount *coverage_by_function(const Change *change, const int64_t *counts, size_t *count)
{
    FunctionCount *functions = NULL;
    *count = 0;
    for (size_t i = 0; i < change->line_count; i++) {
        const ChangedLine *line = &change->lines[i];
        if (i == 0 || !str_equal(line->file, line[-1].file) ||
            !str_equal(line->function, line[-1].function))
            *MEM_PUSH(functions, *count) = (FunctionCount){line->file, line->function, 0};
        functions[*count - 1].count = number_max(functions[*count - 1].count, counts[i]);
    }
    return functions;
}
