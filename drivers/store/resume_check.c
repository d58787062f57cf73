#include "store/resume_check.h"

#include "base/host.h"
#include "base/mem.h"
#include "base/privacy.h"
#include "store/hidden_inputs.h"
#include "store/manifest.h"
#include "store/masking.h"

static bool refuse(const char *what, const char *name, Error *err)
{
    return FAIL_HINT(err, ERROR_INPUT,
                     "New samples could not stand beside the old. Put it back, or start a new run.",
                     "the %s%s%s%s has changed since the run began", what, name[0] ? " \"" : "",
                     name, name[0] ? "\"" : "");
}

static bool is_saved_as(const Record *saved, const char *kind, const char *item, const char *name,
                        const char *value)
{
    const char *before = facts_get(&saved->manifest, kind, item, name);
    return str_equal(before != NULL ? before : "", value != NULL ? value : "");
}

static bool check_hidden(const Plan *plan, const Record *saved, List *warnings, Error *err)
{
    const Pairs digests = manifest_input_digests(plan);
    const HiddenInputs hidden = hidden_inputs_compare(&saved->manifest, &digests);
    if (hidden == HIDDEN_UNKNOWN)
        list_add(warnings, "the run was resumed without the cache that it began with, so nothing "
                           "shows that its hidden values stayed the same");
    return hidden != HIDDEN_CHANGED ||
           refuse("value of a hidden setting, variable or string", "", err);
}

bool resume_check_inputs(const Plan *plan, const Record *saved, List *warnings, Error *err)
{
    const bool masked = masking_was_applied(&saved->manifest);
    Pairs digests = manifest_input_digests(masked ? hidden_inputs_left_out(plan) : plan);
    bool ok = is_saved_as(saved, KIND_RUN, "", FACT_SHARD, plan->config->shard) ||
              refuse("shard", "", err);
    for (size_t i = 0; ok && i < digests.count; i++)
        ok = is_saved_as(saved, KIND_INPUT, "", digests.items[i].name, digests.items[i].value) ||
             refuse(digests.items[i].name, "", err);
    ok = ok && (!masked || check_hidden(plan, saved, warnings, err));
    return ok && ((saved->cell_count == plan->matrix.count &&
                   saved->builds.count == plan->builds.count) ||
                  refuse("list of cells or builds", "", err));
}

/* These stay out of the digests, which shards on unlike hosts must share. */
bool resume_check_cpus(const Plan *plan, const Record *saved, Error *err)
{
    static const char *const kept[][3] = {
        {KIND_HOST, FACT_CPU, "CPU model"},
        {KIND_HOST, FACT_CORES, "number of available CPUs"},
        {KIND_RUN, FACT_THREADS, "number of driver threads (--threads, --pin)"},
        {KIND_RUN, FACT_PLACEMENT, "placement on CPUs (--pin, --threads)"},
    };
    Facts facts = {0};
    manifest_add_cpus(&facts, plan);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(kept); i++) {
        const char *before = facts_get(&saved->manifest, kept[i][0], "", kept[i][1]);
        const char *found = facts_get(&facts, kept[i][0], "", kept[i][1]);
        char *now = privacy_scrub(found != NULL ? found : "");
        ok = before == NULL || str_equal(before, HOST_UNKNOWN_CPU) || str_equal(before, now) ||
             refuse(kept[i][2], "", err);
        if (!ok)
            error_detail(err, "It was \"%s\", and is \"%s\".", before, now);
    }
    return ok;
}

bool resume_check_build(const char *name, const Build *build, const Record *saved, Error *err)
{
    return is_saved_as(saved, KIND_BUILD, name, FACT_FINGERPRINT, build->fingerprint) ||
           refuse("build", name, err);
}
