#include "report/as_run.h"

#include "base/digest.h"
#include "base/mem.h"
#include "store/manifest_read.h"

#define VARIES "varies by cell"
#define MOST_VALUES 4

bool as_run_varies(const char *value)
{
    return str_starts_with(value, VARIES);
}

/* partbench fits these to each cell, alike for every build. */
static bool is_room(const char *name)
{
    return str_has_word("max_connections max_prepared_transactions max_locks_per_transaction "
                        "max_files_per_process shared_buffers",
                        name);
}

static List settings_in_evidence(const Analysis *analysis)
{
    List names = {0};
    for (size_t i = 0; i < analysis->point_count; i++) {
        for (size_t build = 0; build < analysis->builds->count; build++) {
            const Facts *evidence = &analysis->points[i].arms[build].figures.result->evidence;
            for (size_t f = 0; f < evidence->count; f++) {
                if (str_equal(evidence->items[f].kind, KIND_SETTING))
                    list_add_once(&names, evidence->items[f].name);
            }
        }
    }
    return names;
}

/*
 * An arm that kept partbench's own value has no evidence of it, and the manifest lacks a setting
 * that differs by cell. So a value may be `unrecorded`, and it is then not PostgreSQL's default.
 */
static void settle(Facts *facts, const Analysis *analysis, size_t build, const char *name)
{
    const char *item = analysis->builds->items[build];
    const bool listed = facts_get(facts, KIND_SETTING, item, name) != NULL;
    List values = {0};
    bool unrecorded = false;
    for (size_t i = 0; i < analysis->point_count; i++) {
        const CellAnalysis *point = &analysis->points[i];
        const Figures *figures = &point->arms[build].figures;
        const char *value = facts_get(&figures->result->evidence, KIND_SETTING, "", name);
        if (value == NULL && figures->ok)
            value = facts_get(&point->record->manifest, KIND_SETTING, item, name);
        if (value != NULL)
            list_add_once(&values, value);
        unrecorded = unrecorded || (value == NULL && figures->ok);
    }
    const bool varies = values.count > 1 || (values.count == 1 && unrecorded);
    char *joined = list_join(&values, ", ");
    char *value = !varies                                    ? str_copy(joined)
                  : unrecorded || values.count > MOST_VALUES ? str_copy(VARIES)
                                                             : str_format(VARIES " (%s)", joined);
    if (is_room(name) ? listed && varies : values.count > 0)
        facts_set(facts, KIND_SETTING, item, name, value);
    else if (!is_room(name) && !listed && !unrecorded)
        facts_set(facts, KIND_SETTING, item, name, "(not known)");
}

/* The input's digest also covers what is no statement, such as a \set or a weight. */
static uint64_t digest_workload(uint64_t digest, const Facts *manifest, const char *workload,
                                const char *build)
{
    char *own = str_format("script \"%s:%s\"", build, workload);
    char *shared = str_format("script \"%s\"", workload);
    const char *input = facts_get(manifest, KIND_INPUT, "", own);
    input = input != NULL ? input : facts_get(manifest, KIND_INPUT, "", shared);
    digest = digest_string(digest, input != NULL ? input : "");
    for (size_t i = 0;; i++) {
        const char *sql = manifest_workload_fact(manifest, KIND_STATEMENT, workload, build, i);
        if (sql == NULL)
            return digest;
        digest = digest_string(digest, sql);
    }
}

static void add_scripts(Facts *facts, const Analysis *analysis, const char *build)
{
    const Facts *manifest = analysis->manifest;
    List workloads = {0};
    List names = {0};
    uint64_t digest = DIGEST_START;
    for (size_t i = 0; i < analysis->point_count; i++) {
        const char *workload = analysis->points[i].cell->workload;
        if (!list_add_once(&workloads, workload))
            continue;
        digest = digest_workload(digest, manifest, workload, build);
        for (size_t s = 0;; s++) {
            const char *name = manifest_workload_fact(manifest, KIND_SCRIPT, workload, build, s);
            if (name == NULL)
                break;
            list_add_once(&names, name);
        }
    }
    char *joined = list_join(&names, ", ");
    facts_set(facts, KIND_BUILD, build, FACT_SCRIPTS, joined);
    facts_set(facts, KIND_BUILD, build, FACT_SCRIPTS_DIGEST, digest_label(digest).text);
}

Facts as_run_facts(const Analysis *analysis)
{
    const Facts *manifest = analysis->manifest;
    Facts facts = {0};
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++)
        *MEM_PUSH(facts.items, facts.count) = (Fact){str_copy(fact->kind), str_copy(fact->item),
                                                     str_copy(fact->name), str_copy(fact->value)};
    List names = settings_in_evidence(analysis);
    for (size_t build = 0; build < analysis->builds->count; build++) {
        for (size_t i = 0; i < names.count; i++)
            settle(&facts, analysis, build, names.items[i]);
        add_scripts(&facts, analysis, analysis->builds->items[build]);
    }
    return facts;
}
