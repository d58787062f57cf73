#include "store/hidden_inputs.h"

#include <string.h>
#include <unistd.h>

#include "base/cache.h"
#include "base/digest.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "dataset/sql_mask.h"
#include "store/masking.h"

/* --resume takes the digests before any server can tell which settings are enums. */
static bool is_listed(const char *name, const char *value)
{
    return name[0] == ':' ? privacy_value_is_harmless(value)
                          : privacy_setting_is_listed(name, value);
}

/* `lead` is ":" for variables. */
static Pairs masked_pairs(const Pairs *pairs, const char *lead)
{
    Pairs masked = {0};
    for (size_t i = 0; i < pairs->count; i++) {
        const Pair *one = &pairs->items[i];
        const bool shown = is_listed(str_format("%s%s", lead, one->name), one->value);
        pairs_set(&masked, one->name, shown ? one->value : PRIVACY_MASK);
    }
    return masked;
}

/* A schema's text holds its variables' values, so only its name can stand for it. */
static DatasetSpec *masked_spec(DatasetSpec *spec)
{
    const Pairs variables = masked_pairs(&spec->variables, ":");
    if (pairs_equal(&variables, &spec->variables) &&
        (spec->setup == NULL || spec->setup->public_digest == spec->setup->digest))
        return spec;
    DatasetSpec *masked = mem_alloc(1, sizeof *masked);
    *masked = *spec;
    masked->variables = variables;
    uint64_t digest = spec->setup != NULL ? spec->setup->public_digest : DIGEST_START;
    digest = digest_int(digest_string(digest, spec->description), spec->parts);
    for (size_t i = 0; i < variables.count; i++)
        digest =
            digest_string(digest_string(digest, variables.items[i].name), variables.items[i].value);
    masked->digest = digest;
    return masked;
}

static Workload *masked_workload(Workload *workload)
{
    Workload *masked = mem_alloc(1, sizeof *masked);
    *masked = *workload;
    masked->digest = DIGEST_START;
    bool hides = false;
    for (size_t i = 0; i < workload->script_count; i++) {
        const ScriptSource *script = &workload->scripts[i];
        const char *text = sql_mask_file(script->text);
        hides = hides || !str_equal(text, script->text);
        masked->digest = digest_int(digest_string(masked->digest, text), script->weight);
    }
    return hides ? masked : workload;
}

static Action masked_action(Action action)
{
    action.text = action.text != NULL ? sql_mask_file(action.text) : NULL;
    return action;
}

const Plan *hidden_inputs_left_out(const Plan *plan)
{
    Plan *masked = mem_alloc(1, sizeof *masked);
    *masked = *plan;
    masked->builds.items = mem_alloc(plan->builds.count, sizeof(BuildChoice));
    for (size_t i = 0; i < plan->builds.count; i++) {
        BuildChoice *build = &masked->builds.items[i];
        *build = plan->builds.items[i];
        build->variables = masked_pairs(&build->variables, ":");
        build->settings = masked_pairs(&build->settings, "");
    }
    masked->matrix.cells = mem_alloc(plan->matrix.count, sizeof(Cell));
    for (size_t i = 0; i < plan->matrix.count; i++)
        masked->matrix.cells[i] = plan->matrix.cells[i];
    masking_cells(masked->matrix.cells, plan->matrix.count, is_listed);
    masked->arms.specs = mem_alloc(plan->arms.spec_count, sizeof(DatasetSpec *));
    for (size_t i = 0; i < plan->arms.spec_count; i++)
        masked->arms.specs[i] = masked_spec(plan->arms.specs[i]);
    masked->arms.workloads = mem_alloc(plan->arms.workload_count, sizeof(Workload *));
    for (size_t i = 0; i < plan->arms.workload_count; i++)
        masked->arms.workloads[i] = masked_workload(plan->arms.workloads[i]);
    masked->arms.actions = mem_alloc(plan->arms.action_count, sizeof(Action *));
    for (size_t i = 0; i < plan->arms.action_count; i++) {
        masked->arms.actions[i] = mem_alloc(1, sizeof(Action));
        *masked->arms.actions[i] = masked_action(*plan->arms.actions[i]);
    }
    masked->arms.alongside = masked_action(plan->arms.alongside);
    return masked;
}

static char *path_for(const Facts *manifest)
{
    const char *id = facts_get(manifest, KIND_RUN, "", FACT_ID);
    return str_format("%s/hidden-%s", cache_root(),
                      digest_label(digest_string(DIGEST_START, id != NULL ? id : "")).text);
}

/* "" if the manifest has them all, as it does when nothing is hidden. */
static char *beyond_manifest(const Facts *manifest, const Pairs *digests)
{
    Text text = {0};
    for (size_t i = 0; i < digests->count; i++) {
        const char *public = facts_get(manifest, KIND_INPUT, "", digests->items[i].name);
        if (public == NULL || !str_equal(public, digests->items[i].value))
            text_addf(&text, "%s\n", digests->items[i].value);
    }
    return text_take(&text);
}

bool hidden_inputs_save(const Facts *manifest, const Pairs *digests, Error *err)
{
    const char *text = beyond_manifest(manifest, digests);
    return text[0] == '\0' || (file_make_folders(cache_root(), err) &&
                               file_write_private(path_for(manifest), text, strlen(text), err));
}

HiddenInputs hidden_inputs_compare(const Facts *manifest, const Pairs *digests)
{
    Error ignored;
    Text before = {0};
    const char *now = beyond_manifest(manifest, digests);
    if (!file_read(path_for(manifest), MEGABYTE, &before, &ignored))
        return now[0] == '\0' ? HIDDEN_SAME : HIDDEN_UNKNOWN;
    return str_equal(text_string(&before), now) ? HIDDEN_SAME : HIDDEN_CHANGED;
}

void hidden_inputs_remove(const Facts *manifest)
{
    unlink(path_for(manifest));
}
