#include "measure/run_state.h"

#include <string.h>

#include "base/file.h"
#include "base/host.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/privacy.h"
#include "base/progress.h"
#include "base/cache.h"
#include "server/conn.h"
#include "server/settings.h"

/* Beside the clients: one to watch them, and one to create and drop databases. */
#define SPARE_CONNECTIONS 2

static bool open_member(RunState *fleet, BuildState *member, Error *err)
{
    const Config *config = fleet->inputs->config;
    const SourceOptions options = {.configure = config->configure, .cflags = config->cflags};
    progress_update("getting the build \"%s\" ready", member->choice->name);
    member->stocks = mem_alloc(fleet->inputs->dataset_spec_count, sizeof *member->stocks);
    member->server = server_open(member->choice->spec, &options, fleet->scratch, err);
    if (member->server == NULL)
        error_context(err, "build \"%s\"", member->choice->name);
    return member->server != NULL;
}

static bool check_room(const RunState *fleet, const BuildState *member, Error *err)
{
    Remote *remote = server_remote(member->server);
    if (remote == NULL)
        return true;
    int64_t sharers = 0;
    for (size_t i = 0; i < fleet->count; i++) {
        const Remote *other = server_remote(fleet->members[i].server);
        sharers += other != NULL && remote_is_same_server(remote, other);
    }
    const Matrix *matrix = &fleet->inputs->matrix;
    if (remote_check_room(remote, sharers * (matrix->most_clients + SPARE_CONNECTIONS),
                          matrix->most_clients * settings_usual_relations(matrix), err))
        return true;
    error_context(err, "build \"%s\"", member->choice->name);
    return false;
}

static bool check_file_limit(const RunState *fleet, Error *err)
{
    const int64_t clients = fleet->inputs->matrix.most_clients;
    const int64_t needed = (int64_t)fleet->count * (clients + 64) + 64;
    const int64_t limit = host_raise_file_limit();
    if (limit < 0 || limit >= needed)
        return true;
    error_set(err, ERROR_INPUT, "the run needs %s open files, and the limit is %s",
              number_int(needed).text, number_int(limit).text);
    error_hint(err, "Raise the hard limit (ulimit -Hn), or ask for fewer clients.");
    return false;
}

/* The newest build's, as older ones lack parts of the language and cannot count deadlocks. */
static bool find_pgbench(RunState *fleet, Error *err)
{
    const Build *newest = NULL;
    for (size_t i = 0; i < fleet->count; i++) {
        const Build *build = server_build(fleet->members[i].server);
        if (build->bindir[0] != '\0' && build->major >= (newest != NULL ? newest->major : 15))
            newest = build;
    }
    const char *chosen = fleet->inputs->config->pgbench;
    fleet->pgbench = chosen != NULL ? str_copy(chosen) : build_find_client(newest, "pgbench");
    for (size_t i = 0; fleet->pgbench == NULL && i < fleet->count; i++)
        fleet->pgbench = build_find_client(server_build(fleet->members[i].server), "pgbench");
    if (fleet->pgbench == NULL)
        return FAIL_HINT(err, ERROR_INPUT, "Name one with --pgbench PATH.", "found no pgbench");
    List argv = {0};
    list_add_each(&argv, fleet->pgbench, "--version", NULL);
    Text output = {0};
    const bool ok = process_check(&(Command){.argv = &argv}, &output, err);
    const char *version = strstr(text_string(&output), ") ");
    version = version != NULL ? version + 2 : "";
    fleet->pgbench_version = str_copy_bytes(version, strcspn(version, " \n"));
    text_free(&output);
    list_free(&argv);
    return ok;
}

/* An idle server keeps its memory while another works, so they must all fit at once. */
static int64_t default_memory_limit(size_t servers)
{
    const int64_t available = host_memory_now().available;
    const int64_t usable = available > 0 ? number_min(available, host_memory()) : host_memory();
    return number_min(usable / 2, usable * 2 / 3 / (int64_t)servers);
}

bool run_state_open(RunState *fleet, Inputs *inputs, Error *err)
{
    const Config *config = inputs->config;
    *fleet = (RunState){.inputs = inputs, .count = inputs->builds.count};
    fleet->members = mem_alloc(fleet->count, sizeof *fleet->members);
    fleet->memory_limit =
        config->memory_limit >= 0 ? config->memory_limit : default_memory_limit(fleet->count);
    if (!check_file_limit(fleet, err) || (fleet->scratch = scratch_new(err)) == NULL)
        return false;
    privacy_add_secret(scratch_folder(fleet->scratch), "SCRATCH");
    char *cache = cache_root(); /* which is in the flags of every build that was made there */
    privacy_add_secret(cache, "CACHE");
    free(cache);

    bool ok = true;
    for (size_t i = 0; ok && i < fleet->count; i++) {
        fleet->members[i].choice = &inputs->builds.items[i];
        ok = open_member(fleet, &fleet->members[i], err);
    }
    conn_forget_environment();
    for (size_t i = 0; ok && i < fleet->count; i++)
        ok = check_room(fleet, &fleet->members[i], err);
    return ok && (!config_uses_pgbench(config) || find_pgbench(fleet, err)) &&
           settings_agree(fleet, err);
}

static void close_server(void *context, size_t index)
{
    server_close(((RunState *)context)->members[index].server);
}

void run_state_close(RunState *fleet)
{
    /* Removing thousands of files mostly waits for the disk. */
    parallel_run(fleet->count, (int32_t)fleet->count, close_server, fleet);
    for (size_t i = 0; i < fleet->count; i++) {
        BuildState *member = &fleet->members[i];
        for (size_t r = 0; member->stocks != NULL && r < fleet->inputs->dataset_spec_count; r++) {
            snapshot_release(&member->stocks[r].snapshot);
            free(member->stocks[r].failure);
        }
        free(member->stocks);
        server_settings_free(&member->found);
        pairs_free(&member->settings);
    }
    scratch_free(fleet->scratch);
    free(fleet->members);
    free(fleet->pgbench);
    free(fleet->pgbench_version);
    *fleet = (RunState){0};
}
