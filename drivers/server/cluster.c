#include "server/cluster.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/clock.h"
#include "base/disk.h"
#include "base/file.h"
#include "base/host.h"
#include "base/interrupt.h"
#include "base/mem.h"
#include "base/number.h"
#include "preload/confine.h"
#include "server/confinement.h"
#include "server/preload.h"
#include "server/sizes.h"

#define SUPERUSER "partbench"
#define PORT "5432"

struct Cluster {
    const Programs *tools;
    char *home;
    char *socket_folder;
    char *data;
    char *log;
    char *refusals;
    Pairs endpoint;
    pid_t pid; /* 0 when stopped */
    int32_t exit_status;
    int64_t shared_buffers; /* in bytes */
};

/* A NULL value is one that depends on the cluster, or that must stay at its default. */
static const struct {
    const char *name;
    const char *value;
} own_settings[] = {
    {"listen_addresses", ""},
    {"port", PORT},
    {"logging_collector", "off"},
    {"log_destination", "stderr"},
    {"restart_after_crash", "off"},
    {"unix_socket_directories", NULL},
    {"data_directory", NULL},
    {"config_file", NULL},
    {"hba_file", NULL},
    {"ident_file", NULL},
    {"external_pid_file", NULL},
};

bool cluster_owns_setting(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(own_settings); i++) {
        if (strcasecmp(name, own_settings[i].name) == 0)
            return true;
    }
    return false;
}

Cluster *cluster_new(const Programs *tools, Error *err)
{
    Cluster *cluster = mem_alloc(1, sizeof *cluster);
    cluster->tools = tools;
    const bool ok = scratch_new_home(tools->scratch, &cluster->home, &cluster->socket_folder, err);
    cluster->data = path_join(cluster->home, "data");
    cluster->log = str_format("%s.log", cluster->home);
    cluster->refusals = path_join(cluster->socket_folder, CONFINE_OWN_RECORD);
    pairs_set(&cluster->endpoint, "host", cluster->socket_folder);
    pairs_set(&cluster->endpoint, "port", PORT);
    pairs_set(&cluster->endpoint, "user", SUPERUSER);
    pairs_set(&cluster->endpoint, "dbname", "postgres");
    if (ok)
        return cluster;
    cluster_free(cluster);
    return NULL;
}

void cluster_free(Cluster *cluster)
{
    if (cluster == NULL)
        return;
    cluster_halt(cluster);
    char *const paths[] = {cluster->home, cluster->socket_folder, cluster->log};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        tree_remove(paths[i]);
}

/* A development version's number does not tell which options it has yet. */
static bool initdb_accepts(const Cluster *cluster, const char *option)
{
    Error ignored;
    List argv = {0};
    Text help = {0};
    const Command command = programs_command(cluster->tools, "initdb", &argv);
    list_add(&argv, "--help");
    return process_check(&command, &help, &ignored) && strstr(text_string(&help), option) != NULL;
}

bool cluster_initialise(Cluster *cluster, bool without_checksums, Error *err)
{
    List argv = {0};
    Command command = programs_command(cluster->tools, "initdb", &argv);
    command.stop_signal = SIGTERM; /* its backend would die of that, and leave its shared memory */
    list_add_each(&argv, "--no-sync", "--auth=trust", "--username=" SUPERUSER, "--encoding=UTF8",
                  "--locale=C", "-D", cluster->data, NULL);
    /* The option came when they were turned on. */
    if (without_checksums && initdb_accepts(cluster, "--no-data-checksums"))
        list_add(&argv, "--no-data-checksums");
    const bool ok = process_check(&command, NULL, err);
    if (!ok && !str_equal(cluster->tools->bindir, cluster->tools->build->bindir))
        error_hint(err,
                   "The servers' user cannot reach this build, so a copy was tried. Some, such "
                   "as conda's, work only where they were installed: put the build, or "
                   "PARTBENCH_CACHE, in a folder that everyone can enter.");
    return ok;
}

bool cluster_restore(Cluster *cluster, const TreeImage *image, Error *err)
{
    return tree_image_restore(image, cluster->data, scratch_account(cluster->tools->scratch), err);
}

static void add_setting(List *argv, const char *name, const char *value)
{
    list_add(argv, "-c");
    list_add_owned(argv, str_format("%s=%s", name, value));
}

bool cluster_launch(Cluster *cluster, const ClusterLaunch *launch, Error *err)
{
    const Pairs *settings = launch->settings;
    List argv = {0};
    if (launch->wrapper != NULL)
        list_add_all(&argv, launch->wrapper);
    Command command = programs_command(
        cluster->tools, launch->program != NULL ? launch->program : "postgres", &argv);
    /* postgres_fdw and dblink then reach this server by default, and not the machine's own. */
    Pairs env = {0};
    pairs_set_all(&env, command.env);
    pairs_set(&env, "PGHOST", cluster->socket_folder);
    pairs_set(&env, "PGPORT", PORT);
    pairs_set(&env, "PGUSER", SUPERUSER);
    pairs_set(&env, "PGDATABASE", "postgres");
    if (launch->preload != NULL)
        preload_add(&env, launch->preload);
    command.env = &env;
    command.address_seed = launch->address_seed;
    command.log = cluster->log;
    command.stop_signal = SIGQUIT;
    list_add_each(&argv, "-D", cluster->data, "-k", cluster->socket_folder, NULL);
    for (size_t i = 0; i < settings->count; i++)
        add_setting(&argv, settings->items[i].name, settings->items[i].value);
    for (size_t i = 0; i < COUNT_OF(own_settings); i++) {
        if (own_settings[i].value != NULL)
            add_setting(&argv, own_settings[i].name, own_settings[i].value);
    }
    unlink(cluster->refusals);
    unlink(cluster->log);
    const int private_log = open(cluster->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (private_log >= 0)
        close(private_log);
    if (launch->evicted && !disk_evict_tree(path_join(cluster->data, "base"), err))
        return false;
    const pid_t pid = process_start(&command, err);
    if (pid < 0)
        return false;
    cluster->pid = pid;
    cluster->shared_buffers = sizes_of_buffers(pairs_get(settings, "shared_buffers"));
    return true;
}

bool cluster_accepts(const Cluster *cluster, const char *name, const char *value)
{
    Error ignored;
    List argv = {0};
    const Command command = programs_command(cluster->tools, "postgres", &argv);
    list_add_each(&argv, "-C", name, "-D", cluster->data, NULL);
    add_setting(&argv, name, value);
    return process_check(&command, NULL, &ignored);
}

/* Unlike process_run(), it also works once we have been interrupted. */
static void run_briefly(const Command *command)
{
    Error ignored;
    const pid_t pid = process_start(command, &ignored);
    int32_t status = 0;
    if (pid > 0 && !process_wait(pid, 10 * NS_PER_S, &status))
        process_end(pid);
}

/* Run as the servers' account, which may be unable to open the script itself. */
static void kill_orphans(const Cluster *cluster)
{
    List argv = {0};
    list_add_each(&argv, "/bin/sh", "-s", cluster->data, NULL);
    run_briefly(&(Command){.argv = &argv,
                           .folder = "/",
                           .input = assets_path("scripts/shell/kill_orphans.sh"),
                           .account = scratch_account(cluster->tools->scratch)});
}

/*
 * Only a new postmaster can find the segments that a killed one left. It removes them, and then
 * fails for want of a pg_hba.conf, before any recovery.
 */
static void release_shared_memory(const Cluster *cluster)
{
    List argv = {0};
    Command command = programs_command(cluster->tools, "postgres", &argv);
    command.stop_signal = SIGQUIT;
    list_add_each(&argv, "-D", cluster->data, "-k", cluster->socket_folder, "-p", PORT, NULL);
    add_setting(&argv, "listen_addresses", "");
    add_setting(&argv, "hba_file", path_join(cluster->home, "absent"));
    if (file_exists(path_join(cluster->data, "postmaster.pid")))
        run_briefly(&command);
}

bool cluster_has_ended(Cluster *cluster, int64_t patience)
{
    if (cluster->pid > 0 && process_wait(cluster->pid, patience, &cluster->exit_status)) {
        cluster->pid = 0;
        if (cluster->exit_status > 128) { /* killed, so it did not see its backends out */
            kill_orphans(cluster);
            release_shared_memory(cluster);
        }
    }
    return cluster->pid == 0;
}

static bool fail_with_log(const Cluster *cluster, ErrorKind kind, const char *message, Error *err)
{
    char *tail = file_tail(cluster->log, 8);
    error_set(err, kind, "%s", message);
    error_detail(err, "%s", tail);
    if (error_lack_of_space(err) != NULL)
        err->kind = ERROR_SYSTEM;
    return false;
}

/* The last line of postmaster.pid is the server's state, which is how pg_ctl waits too. */
static bool is_ready(const Cluster *cluster)
{
    char *path = path_join(cluster->data, "postmaster.pid");
    char *state = file_tail(path, 1);
    return str_starts_with(state, "ready");
}

bool cluster_await(Cluster *cluster, int64_t patience, Error *err)
{
    const int64_t began = clock_now();
    while (!is_ready(cluster)) {
        if (!interrupt_check(err))
            return false;
        if (cluster_has_ended(cluster, NS_PER_MS))
            return fail_with_log(cluster, ERROR_CRASH, "the server did not start", err);
        if (interrupt_is_overdue(began, patience))
            return fail_with_log(cluster, ERROR_TIMEOUT, "the server did not start in time", err);
    }
    return true;
}

void cluster_halt(Cluster *cluster)
{
    if (cluster_has_ended(cluster, 0))
        return;
    kill(cluster->pid, SIGQUIT);
    kill(cluster->pid, SIGCONT);
    if (cluster_has_ended(cluster, 500 * NS_PER_MS))
        return;
    /* The children first: a postmaster that ends by itself removes its shared memory. */
    size_t count = 0;
    HostChild *children = host_children(cluster->pid, 0, &count);
    for (size_t i = 0; i < count; i++)
        kill(children[i].pid, SIGKILL);
    if (cluster_has_ended(cluster, 6 * NS_PER_S))
        return;
    kill(cluster->pid, SIGKILL);
    cluster_has_ended(cluster, 60 * NS_PER_S);
}

static bool shut_down(Cluster *cluster, Error *err)
{
    if (cluster->pid > 0)
        kill(cluster->pid, SIGINT);
    const int64_t began = clock_now();
    while (!cluster_has_ended(cluster, 100 * NS_PER_MS)) {
        if (!interrupt_check(err))
            return false;
        if (interrupt_is_overdue(began, 600 * NS_PER_S))
            return fail_with_log(cluster, ERROR_TIMEOUT, "the server did not shut down", err);
    }
    return cluster->exit_status == 0 ||
           fail_with_log(cluster, ERROR_CRASH, "the server did not shut down cleanly", err);
}

bool cluster_save(Cluster *cluster, const char *target, Error *err)
{
    /* pg_resetwal refuses a cluster that was not shut down cleanly, which is one more check. */
    List argv = {0};
    const Command reset = programs_command(cluster->tools, "pg_resetwal", &argv);
    list_add_each(&argv, "-D", cluster->data, NULL);
    return shut_down(cluster, err) &&
           (!file_exists(argv.items[0]) || process_check(&reset, NULL, err)) &&
           tree_move(cluster->data, target, err);
}

const Pairs *cluster_endpoint(const Cluster *cluster)
{
    return &cluster->endpoint;
}

pid_t cluster_pid(const Cluster *cluster)
{
    return cluster->pid;
}

const char *cluster_log(const Cluster *cluster)
{
    return cluster->log;
}

List cluster_refusals(const Cluster *cluster)
{
    return confinement_refusals(cluster->refusals);
}

int64_t cluster_memory(const Cluster *cluster)
{
    size_t count = 0;
    HostChild *children =
        cluster->pid > 0 ? host_children(cluster->pid, cluster->shared_buffers, &count) : NULL;
    int64_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += children[i].memory;
    return total;
}
