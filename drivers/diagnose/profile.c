#include "diagnose/profile.h"

#include <signal.h>
#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "store/repeat.h"

#define PROFILE_TIME (2 * NS_PER_S)
#define MOST_BACKENDS 8 /* they all do the same, and perf maps a buffer for each */
#define TOP_FUNCTIONS 20

typedef struct {
    const char *text;
    int64_t count;
} Counted;

static int compare_counted(const void *a, const void *b)
{
    const Counted *left = a;
    const Counted *right = b;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return strcmp(left->text, right->text);
}

/* The caller's array of the distinct items, most frequent first. It points into the list. */
static Counted *count_items(List *list, size_t *distinct)
{
    Counted *counted = mem_alloc(list->count, sizeof *counted);
    list_sort(list);
    *distinct = 0;
    for (size_t i = 0; i < list->count; i++) {
        if (i == 0 || !str_equal(list->items[i], list->items[i - 1]))
            counted[(*distinct)++].text = list->items[i];
        counted[*distinct - 1].count++;
    }
    qsort(counted, *distinct, sizeof *counted, compare_counted);
    return counted;
}

/* perf script gives "ADDRESS FUNCTION" for each frame, innermost first, then an empty line. */
static void read_stacks(const char *output, List *stacks, List *leaves)
{
    List frames = {0};
    for (bool more = true; more;) {
        const char *end = output + strcspn(output, "\n");
        const char *address = output + strspn(output, " \t");
        const char *name = address + strspn(address, "0123456789abcdef");
        more = *end != '\0';
        if (name > address && *name == ' ') {
            list_add_owned(&frames, str_copy_bytes(name + 1, (size_t)(end - name - 1)));
        } else if (frames.count > 0) {
            Text stack = {0};
            for (size_t i = frames.count; i-- > 0;)
                text_addf(&stack, "%s%s", frames.items[i], i > 0 ? ";" : "");
            list_add_owned(stacks, text_take(&stack));
            list_add(leaves, frames.items[0]);
            list_free(&frames);
        }
        output = end + 1;
    }
    list_free(&frames);
}

static bool save_stacks(const Target *target, const char *run_folder, List *stacks, Error *err)
{
    size_t count = 0;
    Counted *counted = count_items(stacks, &count);
    Text folded = {0};
    for (size_t i = 0; i < count; i++)
        text_addf(&folded, "%s %s\n", counted[i].text, number_int(counted[i].count).text);
    char *build = repeat_file_stem(target->arm->build->name);
    char *name = str_format("profiles/cell%zu-build%zu-%s.folded", target->arm->cell_index + 1,
                            target->arm->build_index + 1, build);
    char *path = path_join(run_folder, name);
    char *folder = path_folder(path);
    const bool ok =
        file_make_folders(folder, err) && file_write_string(path, text_string(&folded), err);
    facts_set(target->evidence, "profile", "", "stacks", name);
    free(folder);
    free(path);
    free(name);
    free(build);
    text_free(&folded);
    free(counted);
    return ok;
}

static void note_top_functions(const Target *target, List *leaves)
{
    size_t count = 0;
    Counted *counted = count_items(leaves, &count);
    for (size_t i = 0; i < count && i < TOP_FUNCTIONS; i++)
        facts_set(target->evidence, "profile", counted[i].text, "share",
                  number_real((double)counted[i].count / (double)leaves->count).text);
    free(counted);
}

static bool record(const Target *target, const char *perf, const char *data, Error *err)
{
    /* perf follows what the postmaster starts from now on, which takes in parallel workers. */
    Text pids = {0};
    text_addf(&pids, "%d", cluster_pid(server_cluster(target->server)));
    for (int32_t i = 0; i < target->arm->cell->clients && i < MOST_BACKENDS; i++)
        text_addf(&pids, ",%d", target_backend(target, i));
    List argv = {0};
    /* DWARF, since few builds keep frame pointers; cpu-clock, since few VMs count cycles. */
    list_add_each(&argv, perf, "record", "--no-buildid", "-e", "cpu-clock", "-F", "499",
                  "--call-graph", "dwarf,8192", "-o", data, "-p", text_string(&pids), NULL);
    const pid_t pid = process_start(&(Command){.argv = &argv}, err);
    list_free(&argv);
    text_free(&pids);
    if (pid < 0)
        return false;
    PhaseTotals totals;
    int32_t status = 0;
    const bool ok =
        client_set_run(target->clients, &(Phase){.kind = PHASE_WARM_UP, .length = PROFILE_TIME},
                       &target->monitor, &totals, err);
    kill(pid, SIGINT);
    if (!ok || !process_wait(pid, 30 * NS_PER_S, &status))
        process_end(pid);
    return ok;
}

static bool profile_with(const Target *target, const char *run_folder, const char *perf, Error *err)
{
    char *data = scratch_new_path(server_installation(target->server)->programs.scratch, "perf");
    List argv = {0};
    list_add_each(&argv, perf, "script", "--no-inline", "-F", "ip,sym", "-i", data, NULL);
    Text output = {0};
    int32_t status = 0;
    bool ok = record(target, perf, data, err) &&
              process_run(&(Command){.argv = &argv}, &output, &status, err);
    List stacks = {0};
    List leaves = {0};
    read_stacks(text_string(&output), &stacks, &leaves);
    if (ok && stacks.count == 0) {
        list_add_owned(target->warnings,
                       str_copy("perf recorded nothing, so there is no profile: it may need "
                                "`sysctl kernel.perf_event_paranoid=1`"));
    } else if (ok) {
        note_top_functions(target, &leaves);
        ok = save_stacks(target, run_folder, &stacks, err);
    }
    tree_remove(data);
    list_free(&leaves);
    list_free(&stacks);
    text_free(&output);
    list_free(&argv);
    free(data);
    return ok;
}

bool profile_take(const Target *target, const char *run_folder, Error *err)
{
    char *perf = path_find_program("perf");
    bool ok = true;
    if (server_cluster(target->server) == NULL)
        list_add_owned(target->warnings, str_copy("--profile leaves out running servers"));
    else if (perf == NULL)
        list_add_owned(target->warnings,
                       str_copy("--profile needs perf, which is not on PATH: install "
                                "linux-perf, linux-tools-generic or perf"));
    else
        ok = profile_with(target, run_folder, perf, err);
    free(perf);
    return ok;
}
