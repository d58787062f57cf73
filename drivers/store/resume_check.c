#include "store/resume_check.h"

#include "base/mem.h"
#include "base/privacy.h"
#include "store/manifest.h"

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

bool resume_check_inputs(const Plan *plan, const Record *saved, Error *err)
{
    Pairs digests = manifest_input_digests(plan);
    bool ok =
        is_saved_as(saved, "run", "", "shard", plan->config->shard) || refuse("shard", "", err);
    for (size_t i = 0; ok && i < digests.count; i++)
        ok = is_saved_as(saved, "input", "", digests.items[i].name, digests.items[i].value) ||
             refuse(digests.items[i].name, "", err);
    pairs_free(&digests);
    return ok && ((saved->cell_count == plan->matrix.count &&
                   saved->builds.count == plan->builds.count) ||
                  refuse("list of cells or builds", "", err));
}

/* These stay out of the digests, which shards on unlike hosts must share. */
bool resume_check_cpus(const Plan *plan, const Record *saved, Error *err)
{
    static const char *const kept[][3] = {
        {"host", "cpu", "CPU model"},
        {"host", "cores", "number of available CPUs"},
        {"run", "threads", "number of driver threads (--threads, --pin)"},
        {"run", "placement", "placement on CPUs (--pin, --threads)"},
    };
    Facts facts = {0};
    manifest_add_cpus(&facts, plan);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(kept); i++) {
        const char *before = facts_get(&saved->manifest, kept[i][0], "", kept[i][1]);
        const char *found = facts_get(&facts, kept[i][0], "", kept[i][1]);
        char *now = privacy_scrub(found != NULL ? found : "");
        ok = before == NULL || str_equal(before, now) || refuse(kept[i][2], "", err);
        if (!ok)
            error_detail(err, "It was \"%s\", and is \"%s\".", before, now);
        free(now);
    }
    facts_free(&facts);
    return ok;
}

bool resume_check_build(const char *name, const Build *build, const Record *saved, Error *err)
{
    return is_saved_as(saved, "build", name, "fingerprint", build->fingerprint) ||
           refuse("build", name, err);
}
