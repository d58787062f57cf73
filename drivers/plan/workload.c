#include "plan/workload.h"

#include <string.h>

#include "base/assets.h"
#include "base/digest.h"
#include "base/directive.h"
#include "base/file.h"
#include "base/mem.h"
#include "plan/config.h"

/* A workload's own, and then those of a probe, which is a script like any other here. */
#define DIRECTIVES "table, key, rows, count, " PROBE_DIRECTIVES

static bool add_script(Workload *workload, const char *path, int64_t weight, Error *err)
{
    char *text = file_read_text(path, PROGRAM_MAX_SCRIPT_BYTES, err);
    if (text == NULL)
        return false;
    char *name =
        workload->shipped ? path_join("scripts/workloads", path_name(path)) : str_copy(path);
    *MEM_PUSH(workload->scripts, workload->script_count) =
        (ScriptSource){.name = name, .text = text, .weight = weight};
    if (weight > workload->scripts[workload->main_script].weight)
        workload->main_script = workload->script_count - 1;
    workload->digest = digest_int(digest_string(workload->digest, text), weight);
    if (!directives_read(path, text, DIRECTIVES, &workload->directives, err))
        return false;
    const char *rows = pairs_get(&workload->directives, "rows");
    return rows == NULL || str_is_among(rows, "required optional") ||
           FAIL(err, ERROR_INPUT,
                "%s: the directive \"rows\" takes only \"required\" or \"optional\"", path);
}

static bool is_path(const char *choice)
{
    return strchr(choice, '/') != NULL || strchr(choice, '.') != NULL;
}

static char *find_shipped(const char *folder, const char *kind, const char *name, Error *err)
{
    char *place = assets_path(folder);
    char *path = str_format("%s/%s.sql", place, name);
    List files = {0};
    if (!file_exists(path) && file_list(place, &files, err)) {
        Text known = {0};
        for (size_t i = 0; i < files.count; i++) {
            if (str_ends_with(files.items[i], ".sql"))
                text_addf(&known, "%.*s, ", (int)strlen(files.items[i]) - 4, files.items[i]);
        }
        error_set(err, ERROR_INPUT, "there is no %s \"%s\"", kind, name);
        error_hint(err, "Choose from %sor give the path of a .sql file.", text_string(&known));
    }
    if (!file_exists(path))
        str_assign(&path, NULL);
    return path;
}

/* Users' own may lie in scripts/ itself. */
static char *find_workload(const char *name, Error *err)
{
    char *path = find_shipped("scripts", "workload", name, err);
    return path != NULL ? path : find_shipped("scripts/workloads", "workload", name, err);
}

bool workload_load(Workload *workload, const char *name, const char *choice, Error *err)
{
    *workload =
        (Workload){.name = str_copy(name), .digest = DIGEST_START, .shipped = !is_path(choice)};
    char *path = workload->shipped ? find_workload(choice, err) : str_copy(choice);
    return path != NULL && add_script(workload, path, 1, err);
}

bool workload_load_scripts(Workload *workload, const char *name, const List *choices, Error *err)
{
    *workload = (Workload){.name = str_copy(name), .digest = DIGEST_START};
    size_t rated = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < choices->count; i++) {
        ScriptChoice script;
        ok = config_split_script(choices->items[i], &script, err) &&
             add_script(workload, script.path, script.weight, err);
        if (script.rate > 0) {
            *MEM_PUSH(workload->rates, rated) = script.rate;
            workload->digest = digest_string(workload->digest, "/s");
        }
    }
    return ok && (rated == 0 || rated == choices->count ||
                  FAIL_HINT(err, ERROR_INPUT, "Write FILE@TPS/s for each.",
                            "some scripts have a rate and others have none"));
}

Workload workload_from_log(const LogSample *log)
{
    Workload workload = {.name = WORKLOAD_LOGGED, .log = log, .digest = DIGEST_START};
    const int64_t divisor = log->kinds->count / INT32_MAX + 1;
    for (const TransactionKind *kind = log->kinds; kind < log->kinds + log->count; kind++) {
        const ScriptSource script = {str_format("transaction %zu", workload.script_count + 1),
                                     kind->script, kind->count / divisor, &kind->values};
        *MEM_PUSH(workload.scripts, workload.script_count) = script;
        workload.digest = digest_int(digest_string(workload.digest, script.text), script.weight);
    }
    return workload;
}

char *workload_builtin_script(const char *choice, const char **title, Error *err)
{
    static const struct {
        const char *name;
        const char *title;
    } builtins[] = {{"tpcb-like", "<builtin: TPC-B (sort of)>"},
                    {"simple-update", "<builtin: simple update>"},
                    {"select-only", "<builtin: select only>"}};
    const size_t length = strcspn(choice, "@");
    size_t found = 0;
    size_t matches = 0;
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (strncmp(builtins[i].name, choice, length) == 0 && matches++ == 0)
            found = i;
    }
    if (matches != 1) {
        error_set(err, ERROR_INPUT, "--builtin cannot take \"%.100s\"", choice);
        error_hint(err, "Choose from tpcb-like, simple-update and select-only.");
        return NULL;
    }
    if (title != NULL)
        *title = builtins[found].title;
    char *folder = assets_path("scripts/workloads");
    return str_format("%s/%s.sql%s", folder, builtins[found].name, choice + length);
}

double workload_share(const Workload *workload, size_t script)
{
    /* A script without a rate, beside others that have one, runs as often as it can. */
    bool by_rate = workload->rates != NULL;
    for (size_t i = 0; by_rate && i < workload->script_count; i++)
        by_rate = workload->rates[i] > 0;
    double own = 0;
    double total = 0;
    for (size_t i = 0; i < workload->script_count; i++) {
        const double part = by_rate ? workload->rates[i] : (double)workload->scripts[i].weight;
        own = i == script ? part : own;
        total += part;
    }
    return own / total;
}

const char *workload_table(const Workload *workload)
{
    return pairs_get(&workload->directives, "table");
}

const char *workload_key_variable(const Workload *workload)
{
    return pairs_get(&workload->directives, "key");
}

const char *workload_count_query(const Workload *workload)
{
    /* One script's query knows nothing of what the others do. */
    return workload->script_count == 1 ? pairs_get(&workload->directives, "count") : NULL;
}

bool workload_is_probe(const Workload *workload)
{
    return pairs_get(&workload->directives, "setup") != NULL;
}

bool workload_requires_rows(const Workload *workload)
{
    return workload->script_count == 1 && pairs_get(&workload->directives, "rows") != NULL &&
           !workload_rows_are_optional(workload);
}

bool workload_rows_are_optional(const Workload *workload)
{
    const char *rows = pairs_get(&workload->directives, "rows");
    return rows != NULL && str_equal(rows, "optional");
}

char *workload_schema_path(const Workload *workload, const char *scheme, Error *err)
{
    if (is_path(scheme))
        return str_copy(scheme);
    const char *table = workload_table(workload);
    char *folder = table != NULL ? path_join("schemas", table) : str_copy("schemas");
    char *path = find_shipped(folder, "scheme", scheme, err);
    if (path == NULL && table != NULL)
        error_context(err, "the table \"%s\" of the workload \"%s\"", table, workload->name);
    return path;
}
