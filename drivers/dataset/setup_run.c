#include "dataset/setup_run.h"

#include <string.h>

#include "base/file.h"
#include "base/number.h"
#include "base/tree.h"

#define DATABASE_MARK "partbench-database="

static bool is_own_cluster(const TablesJob *job)
{
    return job->bindir[0] != '\0';
}

static bool psql_restricts(const char *psql)
{
    Error ignored;
    List argv = {0};
    Text help = {0};
    list_add_each(&argv, psql, "--help=commands", NULL);
    return process_check(&(Command){.argv = &argv}, &help, &ignored) &&
           strstr(text_string(&help), "\\restrict") != NULL;
}

/* Before release 15 the server names only the control file that it did not find. */
static const char *missing_extension(const char *output)
{
    const char *unavailable = strstr(output, "\" is not available");
    const char *end =
        unavailable != NULL && strstr(output, "ERROR:  extension \"") != NULL ? unavailable
        : strstr(output, "extension control file") != NULL ? strstr(output, ".control\"")
                                                           : NULL;
    const char *start = end;
    while (start != NULL && start > output && strchr("\"/", start[-1]) == NULL)
        start--;
    return start != NULL ? str_copy_bytes(start, (size_t)(end - start)) : NULL;
}

static bool explain_failure(const TablesJob *job, const SetupCopy *copy, const char *path,
                            const char *output, int32_t status, Error *err)
{
    const char *first = output + number_max(0, (int64_t)strlen(output) - 2000);
    const char *error = strstr(output, "ERROR: ");
    if (error != NULL && strstr(output, SETUP_SHELL_FAILED) == NULL) {
        for (first = error; first > output && first[-1] != '\n';)
            first--;
    }
    char *named = setup_copy_name_originals(job->spec->setup, copy,
                                            str_replaced(first, "psql:<stdin>", path));
    /* psql's exit status is 2 when its connection went bad. */
    error_set(err, status == 2 ? ERROR_CRASH : ERROR_SQL, "the setup file \"%s\" failed", path);
    error_detail(err, "%s", named);
    const char *extension = missing_extension(named);
    if (extension != NULL)
        error_hint(err,
                   "This PostgreSQL lacks the extension \"%s\". Install its package for this "
                   "release, or give --build a PostgreSQL that has it. If your tables do not need "
                   "it, pg_dump 17 and later leave it out with --exclude-extension.",
                   extension);
    if (!is_own_cluster(job) && strstr(named, "ERROR:  role \"") != NULL)
        error_hint(err, "partbench creates no role on a running server. Create it there, or give "
                        "the build as a path.");
    return false;
}

/*
 * psql reads the copy as its input, from the original's folder, so that it finds any other file.
 * Behind a pooler the session outlives it, and a dump leaves the search_path empty.
 */
static bool run_file(const TablesJob *job, const SetupCopy *copy, size_t index, Pairs *endpoint,
                     Error *err)
{
    const DatasetSpec *spec = job->spec;
    const SetupFile *file = spec->setup->files[index];
    char *input = setup_copy_name(spec->setup, copy, index);
    Pairs env = {0};
    pairs_set(&env, "LC_ALL", "C");
    conn_add_shell_environment(endpoint, job->bindir, job->psql, &env);
    List argv = {0};
    list_add_each(&argv, job->psql, "-X", "-q", "-w", "-o", "/dev/null", "-c", TABLES_SET_SEED,
                  "-f", "-", "-c", "RESET ALL", "-c", "\\echo " DATABASE_MARK ":DBNAME", "-v",
                  "ON_ERROR_STOP=1", NULL);
    for (size_t i = 0; i < spec->variables.count; i++)
        list_add_owned(&argv, str_format("--set=%s=%s", spec->variables.items[i].name,
                                         spec->variables.items[i].value));
    list_add(&argv, "-d");
    list_add_owned(&argv, conn_string_for_child(endpoint, &env));

    const Command command = {.argv = &argv,
                             .env = &env,
                             .folder = file->folder,
                             .input = input,
                             .patience = job->patience};
    Text output = {0};
    int32_t status = 0;
    const bool ok =
        process_run(&command, &output, &status, err) &&
        (status == 0 || explain_failure(job, copy, file->path, text_string(&output), status, err));
    char *mark = ok && output.data != NULL ? strstr(output.data, DATABASE_MARK) : NULL;
    if (mark != NULL) {
        mark[strcspn(mark, "\n")] = '\0';
        pairs_set(endpoint, "dbname", mark + strlen(DATABASE_MARK));
    }
    return ok;
}

bool setup_run(const TablesJob *job, Pairs *endpoint, Error *err)
{
    const Setup *setup = job->spec->setup;
    const DumpNeeds *needs = &setup->needs;
    const bool prepares = is_own_cluster(job) && needs->roles.count > 0;
    char *folder = scratch_new_path(job->scratch, "setup");
    const SetupCopy copy = {.folder = folder,
                            .prefix = "",
                            .own_cluster = is_own_cluster(job),
                            .restricts = psql_restricts(job->psql)};
    PGconn *conn = prepares ? conn_open(endpoint, 60 * NS_PER_S, err) : NULL;
    bool ok = (!prepares || (conn != NULL && dump_prepare(conn, needs, err))) &&
              setup_copy(setup, &copy, err);
    for (size_t i = 0; ok && i < setup->count; i++)
        ok = !setup->files[i]->given || run_file(job, &copy, i, endpoint, err);
    ok = ok && (!prepares || dump_finish(conn, needs, err));
    PQfinish(conn);
    tree_remove(folder);
    return ok;
}
