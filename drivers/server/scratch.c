#include "server/scratch.h"

#include <fcntl.h>
#include <limits.h>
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
    char *own; /* a folder in the data area that only we can enter */
    bool drops_root;
    Account account;
    atomic_int serial;
    pid_t cleaner;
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
    }
    return alive;
}

static bool open_area(Area *area, const char *parent, const char *stem, Error *err)
{
    survey(parent, stem);
    char *path = str_format("%s/%s%s", parent, stem, "XXXXXX");
    if (mkdtemp(path) == NULL)
        return FAIL_ERRNO(err, "could not create a folder in \"%s\"", parent);
    area->path = path;
    char *alive = path_join(path, "alive");
    area->lock = open(alive, O_RDWR | O_CREAT | O_CLOEXEC, 0644);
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

static bool make_private(const char *path, const Account *account, Error *err)
{
    return (mkdir(path, 0700) == 0 &&
            (account == NULL || chown(path, account->uid, account->gid) == 0)) ||
           FAIL_ERRNO(err, "could not create the folder \"%s\"", path);
}

static bool make_own_folder(Scratch *scratch, Error *err)
{
    scratch->own = path_join(scratch->data.path, "own");
    return make_private(scratch->own, NULL, err);
}

static bool start_cleaner(Scratch *scratch, Error *err)
{
    List argv = {0};
    list_add(&argv, "/bin/sh");
    list_add_owned(&argv, assets_path("scripts/shell/clean_up.sh"));
    list_add_each(&argv, scratch->data.path, scratch->sockets.path, NULL);
    scratch->cleaner = process_start_survivor(&(Command){.argv = &argv, .folder = "/"}, err);
    return scratch->cleaner > 0;
}

Scratch *scratch_new(Error *err)
{
    Scratch *scratch = mem_alloc(1, sizeof *scratch);
    scratch->data.lock = scratch->sockets.lock = -1;
    if (choose_account(scratch, err) && open_data_area(scratch, err) &&
        make_own_folder(scratch, err) &&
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
        kill(scratch->cleaner, SIGKILL);
        process_wait(scratch->cleaner, 15 * NS_PER_S, &status);
    }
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
    return str_format("%s/%s.%d", scratch->own, stem, ++scratch->serial);
}

char *scratch_new_shared_path(Scratch *scratch, const char *stem)
{
    return str_format("%s/%s.%d", scratch->data.path, stem, ++scratch->serial);
}

bool scratch_new_home(Scratch *scratch, char **home, char **socket_folder, Error *err)
{
    const Account *account = scratch_account(scratch);
    *home = scratch_new_shared_path(scratch, "server");
    *socket_folder = path_join(scratch->sockets.path, path_name(*home));
    return make_private(*home, account, err) && make_private(*socket_folder, account, err);
}

int32_t scratch_other_runs(const Scratch *scratch)
{
    return survey(SOCKET_PARENT, SOCKET_STEM) - is_alive(scratch->sockets.path);
}
