#include "server/scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <pwd.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/tree.h"

#define SOCKET_PARENT "/tmp"
#define SOCKET_STEM "partbench-sock."
#define DATA_STEM "partbench-data."
#define STALE_AFTER_SECONDS 60

/* A folder whose `alive` file is locked for as long as its run lasts. */
typedef struct {
    char *path;
    int lock;
} Area;

struct Scratch {
    Area data;
    Area sockets;
    bool drops_root;
    Account account;
    atomic_int serial;
    pid_t cleaner;
    int cleaner_pipe;
    pthread_mutex_t lock;
    pid_t *servers;
    size_t server_count;
};

static bool choose_account(Scratch *scratch, Error *err)
{
    if (geteuid() != 0)
        return true;
    const char *chosen = getenv("PARTBENCH_USER");
    const char *name = chosen != NULL && chosen[0] != '\0' ? chosen : "nobody";
    const struct passwd *user = getpwnam(name);
    if (user == NULL || user->pw_uid == 0)
        return FAIL_HINT(err, ERROR_INPUT,
                         "PostgreSQL does not run as root. Set PARTBENCH_USER to an ordinary user.",
                         "there is no unprivileged user \"%s\"", name);
    scratch->account = (Account){user->pw_uid, user->pw_gid};
    scratch->drops_root = true;
    return true;
}

static bool account_may(const Account *account, const char *path, mode_t wanted)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    const int32_t shift = status.st_uid == account->uid ? 6 : status.st_gid == account->gid ? 3 : 0;
    return (status.st_mode >> shift & wanted) == wanted;
}

bool scratch_can_reach(const Scratch *scratch, const char *folder)
{
    char path[PATH_MAX];
    if (realpath(folder, path) == NULL)
        return false;
    if (!scratch->drops_root)
        return true;
    bool ok = account_may(&scratch->account, path, S_IROTH | S_IXOTH);
    for (char *slash = strrchr(path, '/'); ok && slash > path; slash = strrchr(path, '/')) {
        *slash = '\0';
        ok = account_may(&scratch->account, path, S_IXOTH);
    }
    return ok;
}

static bool is_alive(const char *folder)
{
    char *path = path_join(folder, "alive");
    const int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC);
    const bool alive = fd >= 0 && flock(fd, LOCK_SH | LOCK_NB) != 0;
    if (fd >= 0)
        close(fd);
    free(path);
    return alive;
}

/* Counts the live areas under `parent`, and removes those of ours that a power cut left behind. */
static int32_t survey(const char *parent, const char *stem)
{
    Error ignored;
    List names = {0};
    int32_t alive = 0;
    const bool listed = file_list(parent, &names, &ignored);
    for (size_t i = 0; listed && i < names.count; i++) {
        if (!str_starts_with(names.items[i], stem) || strlen(names.items[i]) != strlen(stem) + 6)
            continue;
        char *path = path_join(parent, names.items[i]);
        struct stat status;
        if (is_alive(path))
            alive++;
        else if (lstat(path, &status) == 0 && status.st_uid == geteuid() &&
                 time(NULL) - status.st_mtime > STALE_AFTER_SECONDS)
            tree_remove(path);
        free(path);
    }
    list_free(&names);
    return alive;
}

static bool open_area(Area *area, const char *parent, const char *stem, Error *err)
{
    survey(parent, stem);
    char *path = str_format("%s/%s%s", parent, stem, "XXXXXX");
    if (mkdtemp(path) == NULL) {
        free(path);
        return FAIL_ERRNO(err, "could not create a folder in \"%s\"", parent);
    }
    area->path = path;
    char *alive = path_join(path, "alive");
    area->lock = open(alive, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
    free(alive);
    /* Others may pass through to the lock, and the servers' account to its own folders. */
    return (area->lock >= 0 && flock(area->lock, LOCK_EX) == 0 && fchmod(area->lock, 0644) == 0 &&
            chmod(path, 0711) == 0) ||
           FAIL_ERRNO(err, "could not set up \"%s\"", path);
}

static void close_area(Area *area)
{
    if (area->path != NULL)
        tree_remove(area->path);
    if (area->lock >= 0)
        close(area->lock);
    free(area->path);
}

static bool open_data_area(Scratch *scratch, Error *err)
{
    const char *const parents[] = {getenv("TMPDIR"), "/var/tmp", "/tmp"};
    char real[PATH_MAX];
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        if (parents[i] != NULL && scratch_can_reach(scratch, parents[i]) &&
            access(parents[i], W_OK) == 0 && realpath(parents[i], real) != NULL)
            return open_area(&scratch->data, real, DATA_STEM, err);
    }
    return FAIL_HINT(err, ERROR_INPUT, "Set TMPDIR to one.",
                     "found no temporary folder that the servers can use");
}

static bool start_cleaner(Scratch *scratch, Error *err)
{
    List argv = {0};
    list_add(&argv, "/bin/sh");
    list_add_owned(&argv, assets_path("scripts/shell/clean_up.sh"));
    list_add_each(&argv, scratch->data.path, scratch->sockets.path, NULL);
    const Command command = {.argv = &argv, .folder = "/", .orphan_signal = SIGCONT};
    scratch->cleaner = process_start_fed(&command, &scratch->cleaner_pipe, err);
    list_free(&argv);
    return scratch->cleaner > 0;
}

Scratch *scratch_new(Error *err)
{
    Scratch *scratch = mem_alloc(1, sizeof *scratch);
    scratch->data.lock = scratch->sockets.lock = -1;
    pthread_mutex_init(&scratch->lock, NULL);
    if (choose_account(scratch, err) && open_data_area(scratch, err) &&
        open_area(&scratch->sockets, SOCKET_PARENT, SOCKET_STEM, err) &&
        start_cleaner(scratch, err))
        return scratch;
    scratch_free(scratch);
    return NULL;
}

void scratch_free(Scratch *scratch)
{
    if (scratch == NULL)
        return;
    close_area(&scratch->data);
    close_area(&scratch->sockets);
    if (scratch->cleaner > 0) {
        int32_t status = 0;
        close(scratch->cleaner_pipe);
        process_wait(scratch->cleaner, 15 * NS_PER_S, &status);
    }
    pthread_mutex_destroy(&scratch->lock);
    free(scratch->servers);
    free(scratch);
}

const char *scratch_folder(const Scratch *scratch)
{
    return scratch->data.path;
}

const Account *scratch_account(const Scratch *scratch)
{
    return scratch->drops_root ? &scratch->account : NULL;
}

char *scratch_new_path(Scratch *scratch, const char *stem)
{
    return str_format("%s/%s.%d", scratch->data.path, stem, ++scratch->serial);
}

static bool make_private(const Scratch *scratch, const char *path, Error *err)
{
    const Account *account = scratch_account(scratch);
    return (mkdir(path, 0700) == 0 &&
            (account == NULL || chown(path, account->uid, account->gid) == 0)) ||
           FAIL_ERRNO(err, "could not create the folder \"%s\"", path);
}

bool scratch_new_home(Scratch *scratch, char **home, char **socket_folder, Error *err)
{
    *home = scratch_new_path(scratch, "server");
    *socket_folder = path_join(scratch->sockets.path, path_name(*home));
    return make_private(scratch, *home, err) && make_private(scratch, *socket_folder, err);
}

void scratch_note_server(Scratch *scratch, pid_t pid, bool running)
{
    pthread_mutex_lock(&scratch->lock);
    if (running)
        *MEM_PUSH(scratch->servers, scratch->server_count) = pid;
    Text line = {0};
    size_t kept = 0;
    for (size_t i = 0; i < scratch->server_count; i++) {
        if (running || scratch->servers[i] != pid) {
            text_addf(&line, " %d", (int)scratch->servers[i]);
            scratch->servers[kept++] = scratch->servers[i];
        }
    }
    scratch->server_count = kept;
    text_add_char(&line, '\n');
    if (scratch->cleaner_pipe >= 0 &&
        !file_write_all(scratch->cleaner_pipe, line.data, line.length)) {
        /* Someone ended the cleanup process. We still stop our own servers. */
        close(scratch->cleaner_pipe);
        scratch->cleaner_pipe = -1;
    }
    text_free(&line);
    pthread_mutex_unlock(&scratch->lock);
}

int32_t scratch_other_runs(const Scratch *scratch)
{
    return survey(SOCKET_PARENT, SOCKET_STEM) - is_alive(scratch->sockets.path);
}
