#include "diagnose/callgrind.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"

#define LARGEST_DUMP (512 * MEGABYTE)

List callgrind_wrapper(const char *valgrind, const char *folder)
{
    List argv = {0};
    list_add_each(&argv, valgrind, "--tool=callgrind", "--quiet", "--vgdb=no",
                  "--separate-callers=12", "--separate-recs=1", "--dump-line=no",
                  "--compress-strings=no", "--compress-pos=no",
                  "--dump-before=pg_postmaster_start_time", "--zero-before=ParallelWorkerMain",
                  "--dump-after=ParallelWorkerMain", NULL);
    /*
     * Two things follow the clock and not the transactions: whether a backend must wait for its
     * client's next message, and how often it reports statistics and then starts them afresh.
     * Counting is off inside those.
     */
    list_add_each(&argv, "--toggle-collect=secure_read", "--toggle-collect=pgstat_report_stat",
                  "--toggle-collect=pgstat_assoc_relation", "--collect-atstart=yes", NULL);
    char *escaped = str_replaced(folder, "%", "%%");
    list_add_owned(&argv, str_format("--callgrind-out-file=%s/%%p", escaped));
    return argv;
}

void callgrind_explain(Error *failure)
{
    if (strstr(failure->detail, "debuginfo reader") != NULL)
        error_hint(failure, "valgrind cannot read this build's debug information. Compile it with "
                            "-gdwarf-4, or install a later valgrind.");
}

/* callgrind names a function "inner'caller'outer". */
static void set_frames(Text *frames, const char *name)
{
    List names = {0};
    list_add_split(&names, name, "'");
    text_clear(frames);
    for (size_t i = names.count; i-- > 0;) {
        /* One without a symbol goes by its address, which is another in each build. */
        text_add(frames, str_starts_with(names.items[i], "0x") ? "[unknown]" : names.items[i]);
        text_add(frames, i > 0 ? ";" : "");
    }
}

void callgrind_parse(char *dump, Stacks *stacks)
{
    Text frames = {0};
    bool of_call = false; /* such a cost is the callee's, which has it again under its own name */
    char *rest = NULL;
    for (char *line = strtok_r(dump, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        const char *cost = strrchr(line, ' ');
        if (str_starts_with(line, "fn="))
            set_frames(&frames, line + strlen("fn="));
        else if (isdigit((unsigned char)line[0]) && cost != NULL && !of_call)
            stacks_add(stacks, text_string(&frames), number_int_or(cost + 1, 0));
        of_call = str_starts_with(line, "calls=");
    }
    stacks_combine(stacks);
}

/* A dump that was asked for is PID.NUMBER. What a process leaves when it ends is just PID. */
bool callgrind_collect(const char *folder, Stacks *stacks, Error *err)
{
    List names = {0};
    bool ok = file_list(folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        Text dump = {0};
        ok = strchr(names.items[i], '.') == NULL || file_read(path, LARGEST_DUMP, &dump, err);
        if (ok && dump.length > 0) {
            callgrind_parse(dump.data, stacks);
            unlink(path);
        }
    }
    return ok;
}
