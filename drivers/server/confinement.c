#include "server/confinement.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/privacy.h"
#include "preload/confine.h"
#include "server/preload.h"

/* The terminal shows where a dump leads, and the run's files do not. */
static void keep_hosts_private(const List *items)
{
    for (size_t i = 0; i < items->count; i++) {
        const char *item = items->items[i];
        const char *host = item + (item[0] == '[');
        const bool has_port = item[0] != '/' && strchr(item, ':') == strrchr(item, ':');
        const char *end = item[0] == '[' ? "]" : has_port ? ":" : "";
        if (!str_equal(item, CONFINE_PROGRAMS) && !str_equal(item, CONFINE_FILES))
            privacy_add_secret(str_copy_bytes(host, strcspn(host, end)), "HOST");
    }
}

bool confinement_open(Confinement *confinement, Scratch *scratch, const List *allowed, Error *err)
{
    keep_hosts_private(allowed);
    confinement->library =
        preload_install(scratch, "confine.so", confine_library, confine_library_size, err);
    if (confinement->library == NULL)
        return false;
    confinement->record = path_join(path_folder(confinement->library), CONFINE_OWN_RECORD);

    Pairs *env = &confinement->env;
    preload_add(env, confinement->library);
    pairs_set(env, CONFINE_ALLOWED, str_format("%s\n", list_join(allowed, "\n")));
    pairs_set(env, CONFINE_FOLDER, scratch_folder(scratch));
    pairs_set(env, CONFINE_RECORD, confinement->record);
    return true;
}

bool confinement_apply(const Confinement *confinement, Programs *tools)
{
    Pairs env = {0};
    pairs_set_all(&env, &tools->env);
    pairs_set_all(&env, &confinement->env);
    pairs_set(&env, CONFINE_PROBE, "");
    List argv = {0};
    Command command = programs_command(tools, "postgres", &argv);
    list_add(&argv, "--version");
    command.env = &env;
    command.patience = 60 * NS_PER_S;
    Error ignored;
    Text output = {0};
    const bool loads = process_check(&command, &output, &ignored) &&
                       strstr(text_string(&output), CONFINE_PROBE) != NULL;
    if (loads)
        pairs_set_all(&tools->env, &confinement->env);
    return loads;
}

List confinement_refusals(const char *record)
{
    Error ignored;
    Text text = {0};
    List lines = {0};
    List refusals = {0};
    if (record != NULL && file_read(record, INT32_MAX, &text, &ignored))
        list_add_split(&lines, text_string(&text), "\n");
    for (size_t i = 0; i < lines.count; i++) /* two backends may write the same at once */
        list_add_once(&refusals, lines.items[i]);
    return refusals;
}

static const char *describe(const char *item)
{
    return str_equal(item, CONFINE_PROGRAMS) ? "starting a program"
           : str_equal(item, CONFINE_FILES)  ? "changing a file outside the run"
                                             : "connecting outside the run";
}

void confinement_add_warnings(const List *refusals, List *warnings)
{
    keep_hosts_private(refusals);
    for (size_t i = 0; i < refusals->count; i++) {
        const char *item = refusals->items[i];
        list_add_owned(warnings, str_format("a server was kept from %s, so no figure includes "
                                            "that work. --allow-outside %s would let it",
                                            describe(item), item));
    }
}

void confinement_explain(const List *refusals, Error *failure)
{
    keep_hosts_private(refusals);
    List attempts = {0};
    for (size_t i = 0; i < refusals->count; i++)
        list_add_once(&attempts, describe(refusals->items[i]));
    error_hint(failure,
               "partbench kept the server from %s. Take out what does that, or let the benchmark "
               "really do it with --allow-outside %s.",
               list_join(&attempts, ", and from "), list_join(refusals, ","));
}
