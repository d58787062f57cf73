#include "base/cpus.h"

#include <errno.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/list.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/platform.h"
#include "base/text.h"

#ifdef PLATFORM_LINUX
#include <sys/syscall.h>
#endif

bool cpus_has(const Cpus *cpus, int32_t cpu)
{
    return cpu < CPUS_MAX && (cpus->words[cpu / 64] >> (cpu % 64) & 1) != 0;
}

void cpus_add(Cpus *cpus, int32_t cpu)
{
    cpus->words[cpu / 64] |= UINT64_C(1) << (cpu % 64);
}

int32_t cpus_count(const Cpus *cpus)
{
    int32_t count = 0;
    for (size_t i = 0; i < CPUS_MAX / 64; i++)
        count += __builtin_popcountll(cpus->words[i]);
    return count;
}

Cpus cpus_pick(const Cpus *cpus, int32_t index)
{
    Cpus one = {0};
    int32_t left = index % (int32_t)number_max(cpus_count(cpus), 1);
    for (int32_t cpu = 0; cpu < CPUS_MAX; cpu++) {
        if (cpus_has(cpus, cpu) && left-- == 0)
            cpus_add(&one, cpu);
    }
    return one;
}

/* The number that one of a CPU's files starts with. */
static int64_t cpu_fact(const char *topology, int32_t cpu, const char *name, int64_t fallback)
{
    Error ignored;
    char *path = str_format("%s/cpu%d/%s", topology, cpu, name);
    char *text = file_read_text(path, MEGABYTE, &ignored);
    const int64_t value = text != NULL ? strtoll(text, NULL, 10) : fallback;
    mem_free(text);
    mem_free(path);
    return value;
}

Cpus cpus_best(const Cpus *cpus, int32_t count, const char *topology)
{
    int64_t merits[CPUS_MAX] = {0};
    for (int32_t cpu = 0; cpu < CPUS_MAX; cpu++) {
        if (!cpus_has(cpus, cpu))
            continue;
        const bool first = cpu_fact(topology, cpu, "topology/thread_siblings_list", cpu) == cpu;
        merits[cpu] =
            (first ? INT32_MAX : 1) + cpu_fact(topology, cpu, "cpufreq/cpuinfo_max_freq", 0);
    }
    Cpus best = {0};
    for (int64_t left = number_min(count, cpus_count(cpus)); left > 0; left--) {
        int32_t chosen = 0;
        for (int32_t cpu = 1; cpu < CPUS_MAX; cpu++) /* ties go up, as 0 takes the interrupts */
            chosen = merits[cpu] >= merits[chosen] ? cpu : chosen;
        cpus_add(&best, chosen);
        merits[chosen] = 0;
    }
    return best;
}

bool cpus_parse(const char *list, Cpus *cpus)
{
    List ranges = {0};
    list_add_split(&ranges, list, ", ");
    *cpus = (Cpus){0};
    bool ok = ranges.count > 0;
    for (size_t i = 0; ok && i < ranges.count; i++) {
        char *dash = strchr(ranges.items[i], '-');
        if (dash != NULL)
            *dash = '\0';
        const int64_t first = number_int_or(ranges.items[i], -1);
        const int64_t last = dash != NULL ? number_int_or(dash + 1, -1) : first;
        ok = first >= 0 && first <= last && last < CPUS_MAX;
        for (int64_t cpu = first; ok && cpu <= last; cpu++)
            cpus_add(cpus, (int32_t)cpu);
    }
    list_free(&ranges);
    return ok;
}

char *cpus_describe(const Cpus *cpus)
{
    Text text = {0};
    for (int32_t cpu = 0; cpu < CPUS_MAX; cpu++) {
        if (!cpus_has(cpus, cpu))
            continue;
        text_addf(&text, "%s%d", text.length > 0 ? "," : "", cpu);
        const int32_t first = cpu;
        while (cpus_has(cpus, cpu + 1))
            cpu++;
        if (cpu > first)
            text_addf(&text, "-%d", cpu);
    }
    return text_take(&text);
}

Cpus cpus_available(void)
{
    Cpus cpus = {0};
#ifdef PLATFORM_LINUX
    cpu_set_t set;
    if (sched_getaffinity(getpid(), sizeof set, &set) == 0) {
        for (size_t cpu = 0; cpu < CPUS_MAX; cpu++) {
            if (CPU_ISSET(cpu, &set))
                cpus_add(&cpus, (int32_t)cpu);
        }
        return cpus;
    }
#endif
    const int64_t online = number_min(number_max(sysconf(_SC_NPROCESSORS_ONLN), 1), CPUS_MAX);
    for (int32_t cpu = 0; cpu < online; cpu++)
        cpus_add(&cpus, cpu);
    return cpus;
}

static List file_words(const char *folder, const char *name, const char *separators)
{
    Error ignored;
    Text text = {0};
    List words = {0};
    char *path = str_format("%s/%s", folder, name);
    if (file_read(path, MEGABYTE, &text, &ignored))
        list_add_split(&words, text_string(&text), separators);
    mem_free(path);
    text_free(&text);
    return words;
}

/* The folders of our cgroup and of each above it, in version 2 and version 1's cpu controller. */
static List cgroup_folders(const char *root)
{
    List folders = {0};
    List lines = file_words(root, "proc/self/cgroup", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *controllers = strchr(lines.items[i], ':');
        char *group = controllers != NULL ? strchr(++controllers, ':') : NULL;
        if (group == NULL)
            continue;
        *group++ = '\0';
        if (controllers[0] != '\0' && !str_has_word(controllers, "cpu"))
            continue;
        if (str_equal(group, "/"))
            group++;
        for (char *slash = group; slash != NULL;) {
            list_add_owned(&folders, str_format("%s/sys/fs/cgroup%s%s", root,
                                                controllers[0] != '\0' ? "/cpu" : "", group));
            slash = strrchr(group, '/');
            if (slash != NULL)
                *slash = '\0';
        }
    }
    list_free(&lines);
    return folders;
}

static int64_t file_number(const char *folder, const char *name, size_t index)
{
    List words = file_words(folder, name, " \n");
    const int64_t value = index < words.count ? number_int_or(words.items[index], -1) : -1;
    list_free(&words);
    return value;
}

int64_t cpus_quota_under(const char *root)
{
    int64_t lowest = -1;
    List folders = cgroup_folders(root);
    for (size_t i = 0; i < folders.count; i++) {
        const char *folder = folders.items[i];
        const int64_t quota = number_max(file_number(folder, "cpu.max", 0),
                                         file_number(folder, "cpu.cfs_quota_us", 0));
        const int64_t period = number_max(file_number(folder, "cpu.max", 1),
                                          file_number(folder, "cpu.cfs_period_us", 0));
        if (quota <= 0 || period <= 0)
            continue;
        const int64_t cpus = (quota - 1) / period + 1;
        lowest = lowest < 0 ? cpus : number_min(lowest, cpus);
    }
    list_free(&folders);
    return lowest;
}

/* A group counts only what its own quota held back, so the levels add up. */
int64_t cpus_throttled_under(const char *root)
{
    int64_t total = -1;
    List folders = cgroup_folders(root);
    for (size_t i = 0; i < folders.count; i++) {
        List words = file_words(folders.items[i], "cpu.stat", " \n");
        for (size_t w = 0; w + 1 < words.count; w += 2) {
            const bool in_us = str_equal(words.items[w], "throttled_usec");
            if (in_us || str_equal(words.items[w], "throttled_time"))
                total = number_max(total, 0) +
                        number_int_or(words.items[w + 1], 0) * (in_us ? NS_PER_US : 1);
        }
        list_free(&words);
    }
    list_free(&folders);
    return total;
}

int32_t cpus_usable(void)
{
    const Cpus available = cpus_available();
    const int64_t quota = cpus_quota_under("");
    return (int32_t)number_min(cpus_count(&available), quota > 0 ? quota : CPUS_MAX);
}

int64_t cpus_throttled(void)
{
    return cpus_throttled_under("");
}

#ifdef PLATFORM_LINUX

bool cpus_can_pin(void)
{
    return true;
}

bool cpus_pin(pid_t pid, const Cpus *cpus, Error *err)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (size_t cpu = 0; cpu < CPUS_MAX; cpu++) {
        if (cpus_has(cpus, (int32_t)cpu))
            CPU_SET(cpu, &set);
    }
    return cpus_count(cpus) == 0 || sched_setaffinity(pid, sizeof set, &set) == 0 ||
           errno == ESRCH || FAIL_ERRNO(err, "could not pin a process to its CPUs");
}

void cpus_wait_turns(pid_t pid)
{
    /* musl's sched_setscheduler() always fails. */
    syscall(SYS_sched_setscheduler, pid, SCHED_BATCH, &(struct sched_param){0});
}

#else

void cpus_wait_turns(pid_t pid)
{
    (void)pid;
}

bool cpus_can_pin(void)
{
    return false;
}

bool cpus_pin(pid_t pid, const Cpus *cpus, Error *err)
{
    (void)pid;
    return cpus_count(cpus) == 0 || FAIL(err, ERROR_INPUT, "this system cannot pin processes");
}

#endif
