#include "base/host.h"

#include <string.h>
#include <sys/resource.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/platform.h"
#include "base/process.h"

/* What follows `label`, to the end of the line, or NULL. */
static char *line_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    if (found == NULL)
        return NULL;
    found += strlen(label);
    found += strspn(found, " \t:");
    return str_copy_bytes(found, strcspn(found, "\n"));
}

/* The same in a file, which may be missing. */
static char *labelled_line(const char *path, const char *label)
{
    Error ignored;
    Text content = {0};
    char *line = file_read(path, MEGABYTE, &content, &ignored)
                     ? line_after(text_string(&content), label)
                     : NULL;
    text_free(&content);
    return line;
}

static int64_t labelled_number(const char *path, const char *label, int64_t unit)
{
    char *line = labelled_line(path, label);
    const bool numeric = line != NULL && line[0] >= '0' && line[0] <= '9';
    const int64_t value = numeric ? strtoll(line, NULL, 10) * unit : -1;
    mem_free(line);
    return value;
}

/* Linux gives an ARM CPU only numbers, which lscpu knows the names of. */
char *host_cpu_model(const char *cpuinfo)
{
    static const struct {
        const char *command;
        const char *label;
    } sources[] = {{"lscpu", "Model name"},
                   {"sysctl -n machdep.cpu.brand_string", ""},
                   {"sysctl -n hw.model", ""}};
    char *model = labelled_line(cpuinfo, "model name");
    Pairs env = {0};
    pairs_set(&env, "LC_ALL", "C");
    for (size_t i = 0; model == NULL && i < COUNT_OF(sources); i++) {
        Error ignored;
        List argv = {0};
        Text output = {0};
        list_add_split(&argv, sources[i].command, " ");
        if (process_check(&(Command){.argv = &argv, .env = &env}, &output, &ignored))
            model = line_after(text_string(&output), sources[i].label);
        if (model != NULL && (model[0] == '\0' || str_equal(model, "-")))
            model = NULL;
    }
    const char *implementer = labelled_line(cpuinfo, "CPU implementer");
    const char *part = labelled_line(cpuinfo, "CPU part");
    if (model == NULL && implementer != NULL && part != NULL)
        return str_format("ARM implementer %s, part %s", implementer, part);
    return model != NULL ? model : str_copy(HOST_UNKNOWN_CPU);
}

char *host_kernel(void)
{
    struct utsname names;
    if (uname(&names) < 0)
        return str_copy("unknown");
    return str_format("%s %s %s", names.sysname, names.release, names.machine);
}

/* The lowest limit from our control group up to the root of its hierarchy. */
static int64_t group_limit(const char *label, const char *root, const char *file, int64_t limit)
{
    char *group = labelled_line("/proc/self/cgroup", label);
    for (char *slash = group; slash != NULL;) {
        char *path = str_format("%s%s/%s", root, group, file);
        const int64_t found = labelled_number(path, "", 1);
        limit = found > 0 ? number_min(limit, found) : limit;
        mem_free(path);
        slash = strrchr(group, '/');
        if (slash != NULL)
            *slash = '\0';
    }
    mem_free(group);
    return limit;
}

int64_t host_memory(void)
{
    const int64_t physical = (int64_t)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    return group_limit(":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                       group_limit("0::", "/sys/fs/cgroup", "memory.max", physical));
}

int64_t host_set_file_limit(int64_t most)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return -1;
    /* macOS reports no hard limit, yet refuses more than its own maximum. */
    rlim_t want = limit.rlim_max < (rlim_t)most ? limit.rlim_max : (rlim_t)most;
    while (setrlimit(RLIMIT_NOFILE, &(struct rlimit){want, limit.rlim_max}) != 0) {
        want /= 2;
        if (want <= limit.rlim_cur)
            return (int64_t)limit.rlim_cur;
    }
    return (int64_t)want;
}

/* valgrind keeps its own files just below the limit, and cannot at the 2^30 of many containers. */
int64_t host_raise_file_limit(void)
{
    return host_set_file_limit(1 << 20);
}

int64_t host_file_limit(void)
{
    return labelled_number("/proc/sys/fs/file-max", "", 1);
}

#ifdef PLATFORM_LINUX

HostMemory host_memory_now(void)
{
    return (HostMemory){.available = labelled_number("/proc/meminfo", "MemAvailable", 1024),
                        .private_total = labelled_number("/proc/meminfo", "AnonPages", 1024)};
}

int64_t host_process_cpu(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used;
    if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
        return -1;
    return used.tv_sec * NS_PER_S + used.tv_nsec;
}

/* proc(5) numbers cutime and cstime 16 and 17, after a name that may hold any character. */
int64_t host_ended_children_cpu(pid_t pid)
{
    char *path = str_format("/proc/%d/stat", (int)pid);
    char *line = labelled_line(path, "");
    const char *name_end = line != NULL ? strrchr(line, ')') : NULL;
    List fields = {0};
    list_add_split(&fields, name_end != NULL ? name_end + 1 : "", " ");
    const int64_t used =
        fields.count > 14
            ? (number_int_or(fields.items[13], 0) + number_int_or(fields.items[14], 0)) *
                  (NS_PER_S / sysconf(_SC_CLK_TCK))
            : -1;
    list_free(&fields);
    mem_free(line);
    mem_free(path);
    return used;
}

static int64_t status_number(pid_t pid, const char *label, int64_t unit)
{
    char *path = str_format("/proc/%d/status", (int)pid);
    const int64_t value = labelled_number(path, label, unit);
    mem_free(path);
    return value;
}

int64_t host_process_memory(pid_t pid)
{
    return status_number(pid, "RssAnon", 1024);
}

int64_t host_process_peak_memory(pid_t pid)
{
    const int64_t resident = status_number(pid, "VmRSS", 1024);
    const int64_t own = host_process_memory(pid);
    return own < 0 ? -1 : own + number_max(status_number(pid, "VmHWM", 1024) - resident, 0);
}

bool host_process_forget_peak(pid_t pid)
{
    FILE *file = fopen(str_format("/proc/%d/clear_refs", (int)pid), "we");
    if (file == NULL)
        return false;
    fputs("5", file); /* which resets only the high-water mark */
    return fclose(file) == 0;
}

HostChild *host_children(pid_t parent, int64_t shared, size_t *count)
{
    (void)shared;
    Error ignored;
    List names = {0};
    HostChild *children = NULL;
    *count = 0;
    const bool listed = file_list("/proc", &names, &ignored);
    for (size_t i = 0; listed && i < names.count; i++) {
        const pid_t pid = (pid_t)number_int_or(names.items[i], 0);
        if (pid > 0 && status_number(pid, "PPid", 1) == parent)
            *MEM_PUSH(children, *count) = (HostChild){pid, number_max(host_process_memory(pid), 0)};
    }
    list_free(&names);
    return children;
}

#else

/* The words that a program prints, or none when it fails. */
static List words_from(const List *argv)
{
    Error ignored;
    Text output = {0};
    List words = {0};
    if (process_check(&(Command){.argv = argv}, &output, &ignored))
        list_add_split(&words, text_string(&output), " \t\n");
    text_free(&output);
    return words;
}

HostMemory host_memory_now(void)
{
    return (HostMemory){.available = -1, .private_total = -1};
}

int64_t host_process_cpu(pid_t pid)
{
    (void)pid;
    return -1;
}

int64_t host_ended_children_cpu(pid_t pid)
{
    (void)pid;
    return -1;
}

int64_t host_process_memory(pid_t pid)
{
    (void)pid;
    return -1;
}

int64_t host_process_peak_memory(pid_t pid)
{
    (void)pid;
    return -1;
}

bool host_process_forget_peak(pid_t pid)
{
    (void)pid;
    return false;
}

HostChild *host_children(pid_t parent, int64_t shared, size_t *count)
{
    List argv = {0};
    list_add_each(&argv, "ps", "-A", "-o", "pid=", "-o", "ppid=", "-o", "rss=", NULL);
    List words = words_from(&argv);
    HostChild *children = NULL;
    *count = 0;
    for (size_t i = 0; i + 2 < words.count; i += 3) {
        const pid_t pid = (pid_t)number_int_or(words.items[i], 0);
        const int64_t resident = number_int_or(words.items[i + 2], 0) * 1024;
        if (pid > 0 && number_int_or(words.items[i + 1], 0) == parent)
            *MEM_PUSH(children, *count) = (HostChild){pid, number_max(resident - shared, 0)};
    }
    list_free(&words);
    list_free(&argv);
    return children;
}

#endif
