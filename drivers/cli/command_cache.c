#include "cli/commands.h"
#include "base/cache.h"

const OptionTable cache_options = {
    .command = "cache",
    .usage = "list | clear",
    .summary = "list or clear the cache of builds and tables",
    .description = "`list` shows the [cache of builds and tables](builds.md#the-cache), and "
                   "`clear` removes the entries that no run is using. `PARTBENCH_CACHE` moves it, "
                   "and `PARTBENCH_CACHE_SIZE` caps it.",
};

ExitStatus command_cache(const Choices *choices)
{
    const char *action = choices->operands.count == 1 ? choices->operands.items[0] : "";
    Text output = {0};
    Error err;
    bool ok = false;
    if (str_equal(action, "list"))
        ok = cache_list(&output, &err);
    else if (str_equal(action, "clear"))
        ok = cache_clear(&output, &err);
    else
        error_set(&err, ERROR_INPUT, "cache takes one word, list or clear, not \"%s\"", action);
    const ExitStatus status = exit_with_output(&output, EXIT_DONE);
    return ok ? status : exit_with_error(&err, EXIT_BAD_INPUT);
}
