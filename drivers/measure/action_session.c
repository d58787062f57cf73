#include "measure/action_session.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "diagnose/lock_waits.h"
#include "server/conn.h"

/* psql takes some 10 ms to start and to connect, so the server's clock times the action. */
#define CLOCK_MARK "partbench-clock "
#define PRINT_CLOCK                                                                                \
    "SELECT extract(epoch FROM pg_catalog.clock_timestamp()) AS partbench_clock \\gset\n"          \
    "\\echo " CLOCK_MARK ":partbench_clock\n"

static char *clock_path(const ActionSession *session)
{
    return path_join(session->copy.folder, "clock.sql");
}

static bool write_copy(ActionSession *session, Error *err)
{
    session->copy = (SetupCopy){.folder = scratch_new_path(session->scratch, "action"),
                                .prefix = "",
                                .own_cluster = session->arm->installation->remote == NULL};
    session->log = path_join(session->copy.folder, "log");
    return setup_copy(session->action->files, &session->copy, err) &&
           file_write_string(clock_path(session), PRINT_CLOCK, err);
}

/* As for a setup, psql reads a clean copy, from the file's own folder. */
bool action_session_start(ActionSession *session, Error *err)
{
    if (session->copy.folder == NULL && !write_copy(session, err))
        return false;
    const ArmState *arm = session->arm;
    List argv = {0};
    char *psql = build_find_client(arm->installation->build, "psql");
    if (psql == NULL)
        return FAIL_HINT(err, ERROR_SYSTEM, "Install PostgreSQL's client programs.",
                         "--during needs psql");
    list_add_each(&argv, psql, "-X", "-q", "-w", "-o", "/dev/null", "-v", "ON_ERROR_STOP=1", "-v",
                  "VERBOSITY=verbose", NULL);
    list_add_each(&argv, "-f", clock_path(session), "-f", "-", "-f", clock_path(session), NULL);
    Pairs variables = arm_action_variables(arm->arm, arm->found);
    pairs_set(&variables, "repetition", number_int(++session->runs).text);
    for (const Pair *one = variables.items; one < variables.items + variables.count; one++)
        list_add_owned(&argv, str_format("--set=%s=%s", one->name, one->value));
    Pairs endpoint = {0};
    Pairs env = {0};
    pairs_set(&env, "LC_ALL", "C");
    pairs_set_all(&endpoint, server_endpoint(arm->server));
    char *name = str_format(LOCK_WAITS_ACTION_PREFIX "%s", session->action->name);
    pairs_set(&endpoint, "application_name", name);
    conn_add_shell_environment(&endpoint, arm->installation->build->bindir, psql, &env);
    list_add(&argv, "-d");
    list_add_owned(&argv, conn_string_for_child(&endpoint, &env));
    char *folder = path_folder(session->action->path);
    char *input = setup_copy_name(session->action->files, &session->copy, 0);
    unlink(session->log);
    session->started = clock_now();
    session->pid = process_start(
        &(Command){
            .argv = &argv, .env = &env, .folder = folder, .input = input, .log = session->log},
        err);
    const bool ok = session->pid > 0;
    session->pid = ok ? session->pid : 0;
    return ok;
}

/* One that stopped at an error has no second reading of the server's clock. */
static double duration_ms(const ActionSession *session, const char *output)
{
    const char *first = strstr(output, CLOCK_MARK);
    const char *second = first != NULL ? strstr(first + 1, CLOCK_MARK) : NULL;
    if (second == NULL)
        return (double)(clock_now() - session->started) / NS_PER_MS;
    return 1000 *
           (strtod(second + strlen(CLOCK_MARK), NULL) - strtod(first + strlen(CLOCK_MARK), NULL));
}

static bool explain_failure(const ActionSession *session, const char *output, int32_t status,
                            Error *err)
{
    const char *clock = strstr(output, CLOCK_MARK);
    const char *said = clock != NULL ? clock + strcspn(clock, "\n") : output;
    char *named = setup_copy_name_originals(
        session->action->files, &session->copy,
        str_replaced(said + strspn(said, "\n"), "psql:<stdin>", path_name(session->action->path)));
    const char *complaint = strstr(named, SETUP_SHELL_FAILED);
    complaint = complaint != NULL ? complaint : strstr(named, "ERROR: ");
    while (complaint != NULL && complaint > named && complaint[-1] != '\n')
        complaint--;
    complaint = complaint != NULL ? complaint : named;
    /* psql's exit status is 2 when its connection went bad. */
    error_set(err, status == 2 ? ERROR_CRASH : ERROR_SQL, "the action failed: %.*s",
              (int)strcspn(complaint, "\n"), complaint);
    error_detail(err, "%s", named);
    if (session->runs > 1)
        error_hint(err, "This was run %s of it; :repetition has that number.",
                   number_int(session->runs).text);
    return false;
}

bool action_session_poll(ActionSession *session, Error *err)
{
    int32_t status = 0;
    if (session->pid == 0 || !process_wait(session->pid, 0, &status))
        return true;
    session->pid = 0;
    Text text = {0};
    bool ok = file_read(session->log, 16 * MEGABYTE, &text, err);
    const char *output = text_string(&text);
    const double ms = duration_ms(session, output);
    session->total_ms += ms;
    session->longest_ms = fmax(session->longest_ms, ms);
    if (ok && status != 0 && strstr(output, " 40P01: ") != NULL)
        session->deadlocks++;
    else if (ok && status != 0 && strstr(output, " 55P03: ") != NULL)
        session->lock_timeouts++;
    else if (ok && status != 0)
        ok = explain_failure(session, output, status, err);
    return ok;
}

void action_session_close(ActionSession *session)
{
    if (session->pid > 0)
        process_end(session->pid);
    *session = (ActionSession){0};
}
