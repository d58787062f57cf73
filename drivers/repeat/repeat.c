#include "repeat/repeat.h"

#include <string.h>

#include "base/file.h"
#include "base/privacy.h"
#include "repeat/run_script.h"
#include "dataset/autovacuum.h"
#include "dataset/collation.h"
#include "dataset/sql_mask.h"
#include "repeat/user_files.h"

static char *settings_of(const Pairs *settings)
{
    Text conf = {0};
    for (const Pair *one = settings->items; one < settings->items + settings->count; one++) {
        const bool harmless = privacy_setting_is_harmless(one->name, one->value);
        text_addf(&conf, "%s%s = ", harmless ? "" : "#", one->name);
        /* The server reads a string as psql does. */
        setup_add_psql_word(&conf, harmless ? one->value : PRIVACY_MASK);
        text_add_char(&conf, '\n');
    }
    return text_take(&conf);
}

/* NULL for a design that this shard has not built, or that a resumed run had finished with. */
static const char *ddl_of(const DatasetSet *datasets, const DatasetSpec *spec)
{
    for (size_t i = 0; i < datasets->count; i++) {
        const DatasetUse *use = datasets->uses[i];
        if (use->spec == spec && use->built.ddl.length > 0)
            return text_string(&use->built.ddl);
    }
    return NULL;
}

/* Bounds come from the rows. Where they are private, the design is worked out again when it runs.
 */
static void add_design(const DatasetSpec *spec, const char *ddl, Text *text)
{
    Text masked = {0};
    if (ddl != NULL && !sql_mask_strings(PIECE_SQL, ddl, &masked)) {
        text_addf(text, "\n%s", ddl);
        return;
    }
    if (ddl != NULL)
        text_addf(text, "\n-- The statements after these comments come to this:\n-- %s\n",
                  str_replaced(str_replaced(str_trimmed(text_string(&masked)), "\r", " "), "\n",
                               "\n-- "));
    for (size_t i = 0; i < spec->design.count; i++)
        text_addf(text, "\n%s", design_as_psql(spec->design.items[i]));
}

static void add_variable(const Pair *variable, const char *hidden, Text *text)
{
    text_addf(text, "\\set %s ", variable->name);
    if (hidden != NULL)
        text_addf(text, "`printf '%%s' \"$%s\"`", hidden);
    else
        setup_add_psql_word(text, variable->value);
    text_add_char(text, '\n');
}

/* A schema's statements hold the values, so it is read again with stand-ins for private ones. */
static bool add_schema(RepeatFolder *folder, const DatasetSpec *spec, Text *text, Error *err)
{
    Pairs variables = {0};
    Pairs stand_ins = {0};
    for (size_t i = 0; i < spec->variables.count; i++) {
        const Pair *one = &spec->variables.items[i];
        const char *hidden = repeat_folder_hide(folder, one->name, one->value);
        const char *value = hidden != NULL ? str_format("partbench_%s_", hidden) : one->value;
        pairs_set(&variables, one->name, value);
        if (hidden != NULL) {
            pairs_set(&stand_ins, one->name, value);
            add_variable(one, hidden, text);
        }
    }
    Schema schema = spec->schema;
    if (stand_ins.count > 0 && !schema_load(&schema, spec->schema_path, &variables, err))
        return false;
    char *sql = schema_as_psql(&schema);
    static const char *const quotes[] = {"'", "\"", ""};
    for (size_t i = 0; i < 3 * stand_ins.count; i++) {
        const Pair *one = &stand_ins.items[i / 3];
        const char *quote = quotes[i % 3];
        sql = str_replaced(sql, str_format("%s%s%s", quote, one->value, quote),
                           str_format(":%s%s%s", quote, one->name, quote));
    }
    text_add(text, sql);
    return true;
}

static void add_includes(RepeatFolder *folder, const DatasetSpec *spec, const SetupCopy *copy,
                         Text *text)
{
    for (size_t i = 0; i < spec->variables.count; i++) {
        const Pair *one = &spec->variables.items[i];
        add_variable(one, repeat_folder_hide(folder, one->name, one->value), text);
    }
    for (size_t i = 0; i < spec->setup->count; i++) {
        if (spec->setup->files[i]->given)
            text_addf(text, "\\ir %s\nRESET ALL;\n", setup_copy_name(spec->setup, copy, i));
    }
}

/* It will be pointed at a server that is not ours, as a run with a running server is. */
static void add_refusal(RepeatFolder *folder, const DatasetSpec *spec, Text *text)
{
    Error refusal;
    const char *unread = dataset_spec_unread_sql(spec);
    if (unread != NULL)
        error_set(&refusal, ERROR_INPUT, "what its setup runs with %s may reach other databases",
                  unread);
    else if (dataset_spec_check_for_running_server(spec, &refusal))
        return;
    const char *sentence =
        str_format("This run cannot be repeated on a running server: %s.", refusal.message);
    repeat_folder_need(folder, "lacks", sentence);
    text_add(text, "\\echo ");
    setup_add_psql_word(text, sentence);
    text_add(text, "\n\\quit\n");
}

/* Adds the line that run.sh creates the database by, and what follows the spec's own SQL. */
static bool write_setup(RepeatFolder *folder, const char *name, const DatasetSpec *spec,
                        const DatasetSet *datasets, Text *text, Error *err)
{
    const DatasetUse *use = &(DatasetUse){0};
    for (size_t i = datasets->count; i-- > 0;) {
        if (datasets->uses[i]->spec == spec && datasets->uses[i]->built.facts.count > 0)
            use = datasets->uses[i];
    }
    const Pairs *facts = &use->built.facts;
    const char *clause = pairs_get(facts, COLLATION_CLAUSE);
    if (clause != NULL)
        text_addf(text, "\n-- run.sh creates the database with: %s\n",
                  str_replaced(clause, "\n", " "));
    if (spec->preparation.frozen) {
        text_add(text, "\nVACUUM (FREEZE, ANALYZE);\n");
        return repeat_folder_write(folder, name, text_string(text), err);
    }
    const Pairs settings = tables_autovacuum_settings(facts, &use->settings);
    const char *query = autovacuum_query(&settings, err);
    const char *analyses = pairs_get(facts, TABLES_AFTER_DESIGN);
    if (query == NULL)
        return false;
    text_addf(text, "\n\\connect\n%s%s\\gexec\n", analyses != NULL ? analyses : "", query);
    return repeat_folder_write(folder, name, text_string(text), err);
}

/* The user's own files are saved once, as file1-NAME.sql and so on, for the specs to include. */
static bool save_setup(RepeatFolder *folder, const Arms *arms, size_t index,
                       const DatasetSet *datasets, Error *err)
{
    const DatasetSpec *spec = arms->specs[index];
    const char *name = repeat_setup_name(arms, spec);
    Text text = {0};
    add_refusal(folder, spec, &text);
    if (spec->setup == NULL)
        return add_schema(folder, spec, &text, err) &&
               write_setup(folder, name, spec, datasets, &text, err);
    size_t first = 0;
    while (arms->specs[first]->setup != spec->setup)
        first++;
    const SetupCopy copy = {.prefix = first == 0 ? "file" : str_format("setup%zu-file", first + 1),
                            .relative = true};
    const char *ddl = ddl_of(datasets, spec);
    add_includes(folder, spec, &copy, &text);
    if (spec->design.count > 0)
        add_design(spec, ddl, &text);
    const bool kept =
        spec->design.count > 0 && ddl == NULL && file_exists(path_join(folder->path, name));
    return (first < index || user_files_save(folder, spec->setup, &copy, NULL, err)) &&
           (kept || write_setup(folder, name, spec, datasets, &text, err));
}

static bool save_action(RepeatFolder *folder, const Arms *arms, const Action *action, Error *err)
{
    const char *name = repeat_action_name(arms, action);
    const SetupCopy copy = {.prefix = str_format("%.*s-file", (int)strcspn(name, "-"), name),
                            .relative = true};
    return user_files_save(folder, action->files, &copy, name, err);
}

static bool save_readme(const RepeatFolder *folder, Error *err)
{
    Text text = {0};
    text_add(&text, "These files repeat a run of partbench with psql and pgbench alone.\n"
                    "Start a server with one of the .conf files, name it in PGHOST and PGPORT, and "
                    "run ./run.sh.\n");
    if (folder->needs.count > 0)
        text_add(&text,
                 "\nWhat may be private was kept out. run.sh first checks for what it needs:\n");
    for (size_t i = 0; i < folder->needs.count; i++)
        text_addf(&text, "- %s\n", folder->needs.items[i]);
    return repeat_folder_write(folder, "README", text_string(&text), err);
}

bool repeat_save(const Plan *plan, const FoundSizes *found, const Pairs *settings,
                 const DatasetSet *datasets, const char *run_folder, Error *err)
{
    const Arms *arms = &plan->arms;
    RepeatFolder folder = {.path = path_join(run_folder, "repeat")};
    bool ok = file_make_folders(folder.path, err);
    for (size_t i = 0; ok && i < arms->spec_count; i++)
        ok = save_setup(&folder, arms, i, datasets, err);
    for (size_t i = 0; ok && i < arms->workload_count; i++) {
        const Workload *workload = arms->workloads[i];
        if (workload->log != NULL)
            repeat_folder_need(&folder, "lacks",
                               "The scripts' values came from a log, and pgbench cannot draw them. "
                               "Repeat the run with partbench, the setup and that log.");
        for (size_t s = 0; ok && s < workload->script_count; s++)
            ok = user_files_save_script(&folder, repeat_script_name(arms, workload, s),
                                        workload->scripts[s].text, err);
    }
    for (size_t i = 0; ok && i <= arms->action_count; i++) {
        const Action *action = i < arms->action_count ? arms->actions[i] : &arms->alongside;
        ok = action->text == NULL || save_action(&folder, arms, action, err);
    }
    for (size_t i = 0; ok && i < plan->builds.count; i++)
        ok = repeat_folder_write(
            &folder, repeat_file_name("build", i + 1, plan->builds.items[i].name, "conf"),
            settings_of(&settings[i]), err);
    return ok && run_script_save(&folder, plan, found, err) && save_readme(&folder, err);
}
