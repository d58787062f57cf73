/*
 * A library that is preloaded into a server, and stands before libc's calls that connect, look up
 * names, start programs and change files. It is compiled alone, and uses nothing else of partbench.
 * Of these calls a timed statement makes only those on relations' files, which cost a look at the
 * path and no system call.
 */
#include "preload/confine.h"

#include <arpa/inet.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <netinet/in.h>
#include <pwd.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define MOST_ADDRESSES 64
#define MOST_ARGUMENTS 256
#define ITEM_BYTES 320

/* DECLARE makes confined_NAME() take the place of libc's NAME(), which is then LIBC(NAME). */
/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists */
#ifdef __APPLE__
#define LIBC(name) name
#define DECLARE(type, name, parameters)                                                            \
    static type confined_##name parameters;                                                        \
    __attribute__((used,                                                                           \
                   section("__DATA,__interpose"))) static const void *const interpose_##name[] = { \
        (const void *)confined_##name, (const void *)name};
#else
#define LIBC(name) ((__typeof__(&confined_##name))find_next(&next_##name, #name))
#define DECLARE(type, name, parameters)                                                            \
    type confined_##name parameters __asm__(#name);                                                \
    __attribute__((unused)) static void *_Atomic next_##name;

static void *find_next(void *_Atomic *next, const char *name)
{
    if (*next == NULL)
        *next = dlsym(RTLD_NEXT, name);
    return *next;
}
#endif

#define REPLACE(type, name, parameters)                                                            \
    DECLARE(type, name, parameters)                                                                \
    type confined_##name parameters

/* A call that goes on to libc if it is permitted, and else gives `failure`. */
#define GUARD(type, name, parameters, arguments, permitted, failure)                               \
    REPLACE(type, name, parameters)                                                                \
    {                                                                                              \
        return (permitted) ? LIBC(name) arguments : (failure);                                     \
    }

/* A look-up for which the system may ask a daemon or a name server. */
#define LOOK_UP(type, name, parameters, arguments, permitted, failure)                             \
    REPLACE(type, name, parameters)                                                                \
    {                                                                                              \
        if (!(permitted))                                                                          \
            return failure;                                                                        \
        lookups++;                                                                                 \
        type answer = LIBC(name) arguments;                                                        \
        lookups--;                                                                                 \
        return answer;                                                                             \
    }

/* The mode follows the flags only if they create a file. Reading it otherwise does no harm. */
#define GUARD_OPEN(name, parameters, arguments, folder)                                            \
    REPLACE(int, name, parameters)                                                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, flags);                                                                     \
        const int mode = va_arg(rest, int);                                                        \
        va_end(rest);                                                                              \
        const bool writes = (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) != 0;                \
        return !writes || may_change_at(folder, path) ? LIBC(name) arguments : -1;                 \
    }

#define GUARD_EXEC_LIST(name, with_array)                                                          \
    REPLACE(int, name, (const char *path, const char *first, ...))                                 \
    {                                                                                              \
        char *argv[MOST_ARGUMENTS + 1] = {(char *)first};                                          \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        for (size_t i = 1; i < MOST_ARGUMENTS && argv[i - 1] != NULL; i++)                         \
            argv[i] = va_arg(rest, char *);                                                        \
        va_end(rest);                                                                              \
        return confined_##with_array(path, argv);                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* All are false in a program that is not the server, such as one that starts it. */
static bool confines_connections, confines_programs, confines_files;
static const char *allowed, *run_folder, *run_record, *own_sockets;
static bool works_inside; /* whether the working folder is the run's */
static _Thread_local int32_t lookups;

typedef struct {
    char host[INET6_ADDRSTRLEN];
    int32_t port;
} Address;

/* What allowed names have stood for lately. */
static Address resolved[MOST_ADDRESSES];
static atomic_uint resolved_count;

static bool may_change_at(int folder, const char *path);
GUARD_OPEN(open, (const char *path, int flags, ...), (path, flags, mode), AT_FDCWD)

static void record(const char *path, const char *line)
{
    char known[CONFINE_RECORD_BYTES + 2] = "\n";
    const int fd = LIBC(open)(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        return;
    const ssize_t length = read(fd, known + 1, CONFINE_RECORD_BYTES);
    if (length >= 0 && length < CONFINE_RECORD_BYTES && strstr(known, line) == NULL)
        (void)!write(fd, line + 1, strlen(line + 1));
    close(fd);
}

/* `item` is what would have allowed the call. Gives false. */
static bool refuse(const char *item)
{
    char line[ITEM_BYTES + 2];
    char own_record[PATH_MAX];
    snprintf(line, sizeof line, "\n%.*s\n", ITEM_BYTES - 1, item);
    for (char *at = line + 1; at[1] != '\0'; at++)
        *at = (char)((unsigned char)*at < ' ' ? '?' : *at);
    snprintf(own_record, sizeof own_record, "%s/" CONFINE_OWN_RECORD, own_sockets);
    record(own_record, line);
    record(run_record, line);
    errno = EPERM;
    return false;
}

static bool is_same_folder(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return strcmp(a, b) == 0 || (a[0] == '/' && stat(a, &first) == 0 && stat(b, &second) == 0 &&
                                 first.st_dev == second.st_dev && first.st_ino == second.st_ino);
}

static bool is_same_name(const char *a, const char *b)
{
    return strcasecmp(a, b) == 0;
}

static bool is_allowed(const char *wanted, bool (*is_same)(const char *, const char *))
{
    for (const char *at = allowed, *end; (end = strchr(at, '\n')) != NULL; at = end + 1) {
        char item[ITEM_BYTES];
        snprintf(item, sizeof item, "%.*s", (int)(end - at), at);
        if (is_same(item, wanted))
            return true;
    }
    return false;
}

/* Leaves the narrowest item for the host in `item`. A port of 0 is not known. */
static bool is_allowed_host(const char *host, int32_t port, char item[ITEM_BYTES])
{
    const char *format = port == 0 ? "%.255s" : strchr(host, ':') ? "[%.255s]:%d" : "%.255s:%d";
    snprintf(item, ITEM_BYTES, format, host, (int)port);
    return !is_same_name(host, CONFINE_PROGRAMS) && !is_same_name(host, CONFINE_FILES) &&
           (is_allowed(host, is_same_name) || is_allowed(item, is_same_name));
}

/* Connections */

static Address address_of(const struct sockaddr *target)
{
    const struct sockaddr_in *v4 = (const void *)target;
    const struct sockaddr_in6 *v6 = (const void *)target;
    Address address = {"", 0};
    if (target->sa_family == AF_INET && inet_ntop(AF_INET, &v4->sin_addr, address.host, 16))
        address.port = ntohs(v4->sin_port);
    if (target->sa_family == AF_INET6 &&
        inet_ntop(AF_INET6, &v6->sin6_addr, address.host, sizeof address.host))
        address.port = ntohs(v6->sin6_port);
    return address;
}

static bool may_reach_socket(const struct sockaddr_un *target, socklen_t length)
{
    char folder[sizeof target->sun_path + 1] = "";
    const size_t bytes = length - offsetof(struct sockaddr_un, sun_path);
    memcpy(folder, target->sun_path, bytes < sizeof folder ? bytes : sizeof folder - 1);
    if (folder[0] == '\0') /* an abstract name, as libpq writes it */
        folder[0] = '@';
    char *slash = strrchr(folder, '/');
    if (slash != NULL)
        slash[slash == folder] = '\0';
    return is_same_folder(own_sockets, folder) || is_allowed(folder, is_same_folder) ||
           refuse(folder);
}

static bool may_reach(int fd, const struct sockaddr *target, socklen_t length)
{
    if (!confines_connections || lookups > 0 || target == NULL)
        return true;
    if (target->sa_family == AF_UNIX)
        return may_reach_socket((const void *)target, length);
    const Address address = address_of(target);
    if (address.host[0] == '\0') /* not a network's */
        return true;
    for (size_t i = 0; i < MOST_ADDRESSES; i++) {
        if (strcmp(resolved[i].host, address.host) == 0 &&
            (resolved[i].port == 0 || resolved[i].port == address.port))
            return true;
    }
    /* Before 15, the statistics collector's socket is connected to itself. */
    struct sockaddr_storage own = {0};
    socklen_t own_length = sizeof own;
    char item[ITEM_BYTES];
    return (getsockname(fd, (void *)&own, &own_length) == 0 && own_length == length &&
            memcmp(&own, target, length) == 0) ||
           is_allowed_host(address.host, address.port, item) || refuse(item);
}

GUARD(int, connect, (int fd, const struct sockaddr *to, socklen_t length), (fd, to, length),
      may_reach(fd, to, length), -1)
GUARD(ssize_t, sendto,
      (int fd, const void *data, size_t size, int flags, const struct sockaddr *to,
       socklen_t length),
      (fd, data, size, flags, to, length), may_reach(fd, to, length), -1)
GUARD(ssize_t, sendmsg, (int fd, const struct msghdr *message, int flags), (fd, message, flags),
      may_reach(fd, message->msg_name, message->msg_namelen), -1)

/* Names */

/* An address needs no look-up, and is judged when it is used. The collector asks for localhost. */
static bool may_look_up(const char *host, int32_t port)
{
    struct in6_addr ignored;
    char item[ITEM_BYTES];
    return !confines_connections || lookups > 0 || host == NULL ||
           inet_pton(AF_INET, host, &ignored) == 1 || strchr(host, ':') != NULL ||
           (port == 0 && strcmp(host, "localhost") == 0) || is_allowed_host(host, port, item) ||
           refuse(item);
}

REPLACE(int, getaddrinfo,
        (const char *host, const char *service, const struct addrinfo *hints,
         struct addrinfo **found))
{
    const int32_t port = service != NULL ? (int32_t)strtol(service, NULL, 10) : 0;
    if (!(hints != NULL && (hints->ai_flags & AI_NUMERICHOST)) && !may_look_up(host, port))
        return EAI_FAIL;
    lookups++;
    const int status = LIBC(getaddrinfo)(host, service, hints, found);
    lookups--;
    char item[ITEM_BYTES];
    if (status == 0 && confines_connections && host != NULL && is_allowed_host(host, port, item)) {
        for (const struct addrinfo *one = *found; one != NULL; one = one->ai_next)
            resolved[resolved_count++ % MOST_ADDRESSES] = address_of(one->ai_addr);
    }
    return status;
}

LOOK_UP(struct hostent *, gethostbyname, (const char *host), (host), may_look_up(host, 0), NULL)
LOOK_UP(struct passwd *, getpwuid, (uid_t user), (user), true, NULL)
LOOK_UP(int, getpwuid_r,
        (uid_t user, struct passwd *entry, char *room, size_t size, struct passwd **found),
        (user, entry, room, size, found), true, 0)

/* Programs */

static bool may_run(void)
{
    return !confines_programs || refuse(CONFINE_PROGRAMS);
}

#define SPAWN_PARAMETERS                                                                           \
    (pid_t * pid, const char *path, const posix_spawn_file_actions_t *actions,                     \
     const posix_spawnattr_t *attributes, char *const *argv, char *const *env)
#define SPAWN_ARGUMENTS (pid, path, actions, attributes, argv, env)

GUARD(FILE *, popen, (const char *command, const char *mode), (command, mode), may_run(), NULL)
GUARD(int, system, (const char *command), (command), may_run(), -1)
GUARD(int, posix_spawn, SPAWN_PARAMETERS, SPAWN_ARGUMENTS, may_run(), EPERM)
GUARD(int, posix_spawnp, SPAWN_PARAMETERS, SPAWN_ARGUMENTS, may_run(), EPERM)
GUARD(int, execv, (const char *path, char *const *argv), (path, argv), may_run(), -1)
GUARD(int, execvp, (const char *path, char *const *argv), (path, argv), may_run(), -1)
GUARD(int, execve, (const char *path, char *const *argv, char *const *env), (path, argv, env),
      may_run(), -1)
GUARD_EXEC_LIST(execl, execv)
GUARD_EXEC_LIST(execlp, execvp)

/* Files */

static bool is_under(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

/* A file that does not exist goes by the nearest folder above it that does. */
static bool is_inside(int folder, const char *path)
{
    char whole[PATH_MAX];
    char real[PATH_MAX];
    if (path[0] == '/' || folder == AT_FDCWD)
        snprintf(whole, sizeof whole, "%s%s", path[0] == '/' ? "" : "./", path);
    else
        snprintf(whole, sizeof whole, "/dev/fd/%d/%s", folder, path);
    while (realpath(whole, real) == NULL) {
        char *slash = strrchr(whole, '/');
        if (slash == NULL)
            return false;
        *slash = '\0';
    }
    return is_under(real, run_folder) || is_same_folder(own_sockets, real) ||
           strcmp(real, "/dev/null") == 0;
}

static bool may_change_at(int folder, const char *path)
{
    static const char shared_memory[] = "/dev/shm/PostgreSQL."; /* an old shm_open() opens these */
    if (!confines_files)
        return true;
    const bool plain = strstr(path, "..") == NULL;
    if (plain && (path[0] == '/' ? is_under(path, own_sockets) ||
                                       strncmp(path, shared_memory, sizeof shared_memory - 1) == 0
                                 : works_inside && folder == AT_FDCWD))
        return true;
    const int before = errno;
    const bool inside = lookups > 0 || is_inside(folder, path);
    errno = before;
    return inside || refuse(CONFINE_FILES);
}

static bool may_change(const char *path)
{
    return may_change_at(AT_FDCWD, path);
}

static bool may_open(const char *path, const char *mode)
{
    return strpbrk(mode, "wa+") == NULL || may_change(path);
}

REPLACE(int, chdir, (const char *path))
{
    const int status = LIBC(chdir)(path);
    if (status == 0 && confines_files)
        works_inside = is_inside(AT_FDCWD, ".");
    return status;
}

GUARD_OPEN(openat, (int folder, const char *path, int flags, ...), (folder, path, flags, mode),
           folder)
GUARD(FILE *, fopen, (const char *path, const char *mode), (path, mode), may_open(path, mode), NULL)
GUARD(int, creat, (const char *path, mode_t mode), (path, mode), may_change(path), -1)
GUARD(int, mkdir, (const char *path, mode_t mode), (path, mode), may_change(path), -1)
GUARD(int, chmod, (const char *path, mode_t mode), (path, mode), may_change(path), -1)
GUARD(int, truncate, (const char *path, off_t size), (path, size), may_change(path), -1)
GUARD(int, rmdir, (const char *path), (path), may_change(path), -1)
GUARD(int, remove, (const char *path), (path), may_change(path), -1)
GUARD(int, unlink, (const char *path), (path), may_change(path), -1)
GUARD(int, unlinkat, (int folder, const char *path, int flags), (folder, path, flags),
      may_change_at(folder, path), -1)
/* With no link that leads out, a path below the working folder is inside. */
GUARD(int, rename, (const char *a, const char *b), (a, b), may_change(a) && may_change(b), -1)
GUARD(int, link, (const char *a, const char *b), (a, b), may_change(a) && may_change(b), -1)
GUARD(int, symlink, (const char *a, const char *b), (a, b), may_change(a) && may_change(b), -1)

#ifdef __GLIBC__
GUARD_OPEN(open64, (const char *path, int flags, ...), (path, flags, mode), AT_FDCWD)
GUARD_OPEN(openat64, (int folder, const char *path, int flags, ...), (folder, path, flags, mode),
           folder)
GUARD(FILE *, fopen64, (const char *path, const char *mode), (path, mode), may_open(path, mode),
      NULL)
GUARD(int, truncate64, (const char *path, int64_t size), (path, size), may_change(path), -1)
LOOK_UP(int, gethostbyname_r,
        (const char *host, struct hostent *entry, char *room, size_t size, struct hostent **found,
         int *why),
        (host, entry, room, size, found, why), may_look_up(host, 0),
        (*found = NULL, *why = NO_RECOVERY, EPERM))
#endif

/* A copy, since a server writes its title over its environment. */
static const char *variable(const char *name)
{
    const char *value = getenv(name);
    const char *copy = value != NULL ? strdup(value) : NULL;
    return copy != NULL ? copy : "";
}

__attribute__((constructor)) static void start(void)
{
    if (dlsym(RTLD_DEFAULT, "PostmasterMain") == NULL)
        return;
    allowed = variable(CONFINE_ALLOWED);
    run_folder = variable(CONFINE_FOLDER);
    run_record = variable(CONFINE_RECORD);
    own_sockets = variable("PGHOST");
    /* Without a socket it only answers a question, such as its version. */
    confines_connections = own_sockets[0] != '\0';
    confines_programs = confines_connections && !is_allowed(CONFINE_PROGRAMS, is_same_name);
    confines_files = confines_connections && !is_allowed(CONFINE_FILES, is_same_name);
    if (getenv(CONFINE_PROBE) != NULL)
        puts(CONFINE_PROBE);
}
