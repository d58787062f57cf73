#include "diagnose/profile.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/mem.h"
#include "store/stacks.h"

#define PROFILE_TIME (2 * NS_PER_S)
#define ATTACH_PATIENCE (5 * NS_PER_S)
#define MOST_BACKENDS 8 /* they all do the same, and perf maps a buffer for each */
#define TOP_FUNCTIONS 20
#define COMPLAINT_LINES 5

/* perf script gives "ADDRESS FUNCTION" for each frame, innermost first, then an empty line. */
static void read_stacks(const char *output, Stacks *stacks)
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
            stacks_add(stacks, text_string(&stack), 1);
            frames = (List){0};
        }
        output = end + 1;
    }
    stacks_combine(stacks);
}

static int compare_counts(const void *a, const void *b)
{
    const Stack *left = a;
    const Stack *right = b;
    if (left->count != right->count)
        return left->count < right->count ? 1 : -1;
    return strcmp(left->frames, right->frames);
}

static void note_top_functions(const Target *target, const Stacks *stacks)
{
    Stacks leaves = {0};
    for (size_t i = 0; i < stacks->count; i++)
        stacks_add(&leaves, stack_leaf(&stacks->items[i]), stacks->items[i].count);
    stacks_combine(&leaves);
    qsort(leaves.items, leaves.count, sizeof(Stack), compare_counts);
    for (size_t i = 0; i < leaves.count && i < TOP_FUNCTIONS; i++)
        facts_set_real(target->evidence, KIND_PROFILE, leaves.items[i].frames, FACT_SHARE,
                       (double)leaves.items[i].count / (double)stacks_total(stacks));
}

/* perf writes its file's header once it has attached, which is slow on a busy machine. */
static bool ends_before_attaching(pid_t perf, const char *data)
{
    const int64_t deadline = clock_now() + ATTACH_PATIENCE;
    struct stat file;
    int32_t status = 0;
    while ((stat(data, &file) != 0 || file.st_size == 0) && clock_now() < deadline) {
        if (process_wait(perf, 10 * NS_PER_MS, &status))
            return true;
    }
    return false;
}

static bool record(const Target *target, const char *perf, const char *data, const char *log,
                   Error *err)
{
    /* perf follows what the postmaster starts from now on, which takes in parallel workers. */
    Text pids = {0};
    text_addf(&pids, "%d", cluster_pid(server_cluster(target->server)));
    for (int32_t i = 0; i < target->arm->cell->clients && i < MOST_BACKENDS; i++)
        text_addf(&pids, ",%d", target_backend(target, i));
    List argv = {0};
    /* DWARF, since few builds keep frame pointers; cpu-clock, since few VMs count cycles. */
    list_add_each(&argv, perf, "record", "--no-buildid", "-e", "cpu-clock", "-F", "1499",
                  "--call-graph", "dwarf,8192", "-o", data, "-p", text_string(&pids), NULL);
    const pid_t pid = process_start(&(Command){.argv = &argv, .log = log}, err);
    if (pid < 0)
        return false;
    if (ends_before_attaching(pid, data))
        return true;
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

/* The first lines that perf printed, without its notes of progress, which are in brackets. */
static char *complaint_in(const char *output)
{
    List lines = {0};
    List kept = {0};
    list_add_split(&lines, output, "\n");
    for (size_t i = 0; i < lines.count && kept.count < COMPLAINT_LINES; i++) {
        if (lines.items[i][0] != '[')
            list_add_owned(&kept, str_trimmed(lines.items[i]));
    }
    return list_join(&kept, " ");
}

static char *explain_no_profile(const char *record_log, const char *script_output)
{
    Error ignored;
    const char *logged = file_read_text(record_log, MEGABYTE, &ignored);
    const char *complaint = complaint_in(logged != NULL ? logged : "");
    if (complaint[0] == '\0')
        complaint = complaint_in(script_output);
    return str_format("perf recorded nothing, so there is no profile%s%s",
                      complaint[0] != '\0' ? ". It said: " : "", complaint);
}

static bool profile_with(const Target *target, const char *run_folder, const char *perf, Error *err)
{
    char *data = scratch_new_path(server_installation(target->server)->programs.scratch, "perf");
    char *log = str_format("%s.log", data);
    List argv = {0};
    list_add_each(&argv, perf, "script", "--no-inline", "-F", "ip,sym", "-i", data, NULL);
    Text output = {0};
    int32_t status = 0;
    bool ok = record(target, perf, data, log, err) &&
              process_run(&(Command){.argv = &argv}, &output, &status, err);
    Stacks stacks = {0};
    read_stacks(text_string(&output), &stacks);
    if (ok && stacks.count == 0) {
        list_add_owned(target->warnings, explain_no_profile(log, text_string(&output)));
    } else if (ok) {
        note_top_functions(target, &stacks);
        ok = stacks_save(&stacks, run_folder, target->arm, KIND_PROFILE, target->evidence, err);
    }
    tree_remove(data);
    tree_remove(log);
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
    return ok;
}
