#include "store/manifest.h"

#include <math.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/host.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/privacy.h"
#include "plan/placement.h"
#include "server/settings.h"

static uint64_t digest_pairs(uint64_t digest, const Pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        digest = digest_string(digest_string(digest, pairs->items[i].name), pairs->items[i].value);
    return digest;
}

/* The options that decide what is measured. Limits and the look of the report may change. */
static uint64_t digest_options(const Inputs *inputs)
{
    const Config *config = inputs->config;
    char *method = str_format("%g %g %g %d %s", config->time, config->precision, config->slice_ms,
                              config_uses_pgbench(config), number_int(config->rounds).text);
    uint64_t digest = digest_int(digest_string(DIGEST_START, method), config->seed);
    free(method);
    digest = digest_pairs(digest, &config->defines);
    for (size_t i = 0; i < inputs->builds.count; i++)
        digest = digest_pairs(digest_string(digest, inputs->builds.items[i].name),
                              &inputs->builds.items[i].settings);
    for (size_t i = 0; i < inputs->matrix.count; i++) {
        Cell cell = inputs->matrix.cells[i].cell;
        cell.parts = config->parts.count == 0 && config->setup != NULL ? 0 : cell.parts;
        digest = digest_int(digest_int(digest, (int64_t)cell_digest(&cell)),
                            inputs->matrix.cells[i].shard);
    }
    return digest;
}

/* With a letter first, so that no spreadsheet takes one for a number. */
static void add_digest(Pairs *digests, const char *name, uint64_t digest)
{
    char *text = str_format("d%s", digest_label(digest).text);
    pairs_set(digests, name, text);
    free(text);
}

static Pairs input_digests(const Inputs *inputs)
{
    Pairs digests = {0};
    for (size_t i = 0; i < inputs->workload_count; i++) {
        char *name = str_format("script \"%s\"", inputs->workloads[i].name);
        add_digest(&digests, name, inputs->workloads[i].digest);
        free(name);
    }
    add_digest(&digests, "matrix or method", digest_options(inputs));
    uint64_t tables = DIGEST_START;
    for (size_t i = 0; i < inputs->dataset_spec_count; i++)
        tables = digest_int(tables, (int64_t)inputs->specs[i]->digest);
    add_digest(&digests, "setup or schema", tables);
    return digests;
}

static void set_text(Facts *facts, const char *kind, const char *item, const char *name,
                     const char *value)
{
    if (value != NULL && value[0] != '\0')
        facts_set(facts, kind, item, name, value);
}

static void set_owned(Facts *facts, const char *kind, const char *name, char *value)
{
    set_text(facts, kind, "", name, value);
    free(value);
}

static void set_real(Facts *facts, const char *name, double value)
{
    if (!isnan(value))
        facts_set(facts, "run", "", name, number_real(value).text);
}

static void add_command(Facts *facts, const Config *config)
{
    List command = {0};
    list_add_each(&command, "partbench", "run", NULL);
    for (size_t i = 0; i < config->arguments.count; i++) {
        char *argument = uri_without_password(config->arguments.items[i]);
        facts_set(facts, "argument", "", number_int((int64_t)i + 1).text, argument);
        list_add_owned(&command, argument);
    }
    set_owned(facts, "run", "command", list_shell_command(&command));
    list_free(&command);
}

static void add_placement(Facts *facts, const Inputs *inputs)
{
    const Cpus cpus = cpus_available();
    List places = {0};
    List seen = {0};
    int32_t most_threads = 0;
    for (size_t i = 0; i < inputs->matrix.count; i++) {
        const int32_t clients = inputs->matrix.cells[i].cell.clients;
        Error ignored;
        Placement placement;
        if (!placement_choose(inputs->config, clients, &cpus, &placement, &ignored))
            continue;
        most_threads = placement.threads > most_threads ? placement.threads : most_threads;
        char *place = placement_describe(&placement);
        if (!list_has(&seen, place)) {
            list_add_owned(&places, seen.count == 0
                                        ? str_copy(place)
                                        : str_format("from %d clients %s", clients, place));
            list_add(&seen, place);
        }
        free(place);
    }
    facts_set(facts, "run", "", "threads", number_int(most_threads).text);
    set_owned(facts, "run", "placement", list_join(&places, "; "));
    list_free(&seen);
    list_free(&places);
}

static void add_run(Facts *facts, const RunState *fleet)
{
    const Config *config = fleet->inputs->config;
    const time_t now = time(NULL);
    struct tm utc;
    char started[32];
    strftime(started, sizeof started, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now, &utc));
    const uint64_t id =
        digest_int(digest_int(digest_int(DIGEST_START, now), getpid()), clock_now());
    set_owned(facts, "run", "id", str_format("r%s", digest_label(id).text));
    add_command(facts, config);
    const Label seed = number_int(config->seed);
    const Label rounds = number_int(config->rounds);
    const Label memory = number_int(fleet->memory_limit);
    const char *const texts[][2] = {
        {"partbench_version", PARTBENCH_VERSION},
        {"started", started},
        {"seed", seed.text},
        {"driver", config_uses_pgbench(config) ? "pgbench" : "libpq"},
        {"pgbench_version", fleet->pgbench_version},
        {"rounds", config->rounds > 0 ? rounds.text : NULL},
        {"memory_limit", memory.text},
        {"shard", config->shard},
        {"experiment", config->experiment},
        {"title", config->title},
        {"thread", config->thread},
        {"note", config->note},
        {"shape", config->shape},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        set_text(facts, "run", "", texts[i][0], texts[i][1]);
    set_real(facts, "time", config->time);
    set_real(facts, "precision", config->precision);
    set_real(facts, "slice_ms", config->slice_ms);
    set_real(facts, "margin", config->margin);
    set_real(facts, "fail_if_slower", config->fail_if_slower);
    set_real(facts, "timeout", config->timeout);
    add_placement(facts, fleet->inputs);
}

static void add_inputs(Facts *facts, const Inputs *inputs)
{
    Pairs digests = input_digests(inputs);
    for (size_t i = 0; i < digests.count; i++)
        facts_set(facts, "input", "", digests.items[i].name, digests.items[i].value);
    set_owned(facts, "run", "inputs",
              str_format("d%s", digest_label(digest_pairs(DIGEST_START, &digests)).text));
    pairs_free(&digests);

    for (size_t i = 0; i < inputs->matrix.count; i++) {
        const Job *job = &inputs->jobs[i];
        Error ignored;
        Program *program = i == 0 || job->workload != job[-1].workload
                               ? inputs_program(inputs, job, &ignored)
                               : NULL;
        for (size_t s = 0; program != NULL && s < program_statement_count(program); s++)
            facts_set(facts, "statement", job->workload->name, number_int((int64_t)s + 1).text,
                      program_statement(program, s)->source);
        if (program != NULL)
            program_free(program);
    }
}

/* The last -O flag is the one that holds. NULL when the flags are not known. */
static const char *is_optimised(const char *cflags)
{
    List flags = {0};
    list_add_split(&flags, cflags, " ");
    const char *answer = flags.count > 0 ? "no" : NULL;
    for (size_t i = 0; i < flags.count; i++) {
        if (str_starts_with(flags.items[i], "-O"))
            answer =
                str_equal(flags.items[i], "-O0") || str_equal(flags.items[i], "-Og") ? "no" : "yes";
    }
    list_free(&flags);
    return answer;
}

static void add_build(Facts *facts, const RunState *fleet, const BuildState *member)
{
    const Build *build = server_build(member->server);
    const char *name = member->choice->name;
    const char *optimised = is_optimised(build->cflags);
    char *spec = uri_without_password(member->choice->spec ? member->choice->spec : "");
    const char *const texts[][2] = {
        {"version", build->version},
        {"spec", spec},
        {"server", server_remote(member->server) != NULL ? "running" : "own"},
        {"fingerprint", build->fingerprint},
        {"source", build->source},
        {"configure", build->configure},
        {"cc", build->cc},
        {"cflags", build->cflags},
        {"assertions", member->found.assertions ? "on" : "off"},
        {"optimised", optimised},
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        set_text(facts, "build", name, texts[i][0], texts[i][1]);
    free(spec);
    Pairs settings = settings_to_record(fleet, member);
    for (size_t i = 0; i < settings.count; i++)
        facts_set(facts, "setting", name, settings.items[i].name, settings.items[i].value);
    pairs_free(&settings);
}

static void add_cpus(Facts *facts)
{
    const Cpus cpus = cpus_available();
    set_owned(facts, "host", "cpu", host_cpu_model());
    facts_set(facts, "host", "", "cores", number_int(cpus_count(&cpus)).text);
}

Facts manifest_make(const RunState *fleet)
{
    const Inputs *inputs = fleet->inputs;
    Facts facts = {0};
    add_run(&facts, fleet);
    add_cpus(&facts);
    facts_set(&facts, "host", "", "memory", number_int(host_memory()).text);
    set_owned(&facts, "host", "kernel", host_kernel());
    for (size_t i = 0; i < fleet->count; i++)
        add_build(&facts, fleet, &fleet->members[i]);
    add_inputs(&facts, inputs);
    for (size_t i = 0; i < inputs->warnings.count; i++)
        facts_set(&facts, "warning", "", number_int((int64_t)i + 1).text,
                  inputs->warnings.items[i]);
    return facts;
}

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

bool manifest_check_inputs(const Inputs *inputs, const Record *saved, Error *err)
{
    Pairs digests = input_digests(inputs);
    bool ok =
        is_saved_as(saved, "run", "", "shard", inputs->config->shard) || refuse("shard", "", err);
    for (size_t i = 0; ok && i < digests.count; i++)
        ok = is_saved_as(saved, "input", "", digests.items[i].name, digests.items[i].value) ||
             refuse(digests.items[i].name, "", err);
    pairs_free(&digests);
    return ok;
}

/* These stay out of the digests, which shards on unlike hosts must share. */
bool manifest_check_cpus(const Inputs *inputs, const Record *saved, Error *err)
{
    static const char *const kept[][3] = {
        {"host", "cpu", "CPU model"},
        {"host", "cores", "number of available CPUs"},
        {"run", "threads", "number of driver threads (--threads, --pin)"},
        {"run", "placement", "placement on CPUs (--pin, --threads)"},
    };
    Facts facts = {0};
    add_cpus(&facts);
    add_placement(&facts, inputs);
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

bool manifest_check_builds(const RunState *fleet, const Record *saved, Error *err)
{
    for (size_t i = 0; i < fleet->count; i++) {
        const char *name = fleet->members[i].choice->name;
        if (!is_saved_as(saved, "build", name, "fingerprint",
                         server_build(fleet->members[i].server)->fingerprint))
            return refuse("build", name, err);
    }
    return true;
}
