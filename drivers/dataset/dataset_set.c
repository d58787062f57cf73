#include "dataset/dataset_set.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/cpus.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "server/confinement.h"
#include "server/mask.h"

#define MOST_BUILDERS 8

static bool is_same_request(const DatasetUse *use, const DatasetSpec *spec, const Pairs *settings)
{
    return use->spec == spec &&
           dataset_settings_digest(&use->settings) == dataset_settings_digest(settings);
}

bool builds_can_share_tables(const Build *a, const Build *b)
{
    return str_equal(a->fingerprint, b->fingerprint) ||
           (a->data_format[0] != '\0' && str_equal(a->data_format, b->data_format));
}

/* A template database can be copied only by the role that made it. */
static bool can_share(const DatasetSet *set, const Installation *a, const Installation *b)
{
    return a->remote == NULL && b->remote == NULL && set->shared &&
           builds_can_share_tables(a->build, b->build);
}

static const DatasetUse *want(DatasetSet *set, const DatasetSpec *spec, const DatasetUse *base,
                              const Installation *installation, const char *build,
                              const Pairs *settings)
{
    Pairs shaping = dataset_shaping_settings(spec, settings);
    const DatasetUse *maker = NULL;
    for (size_t i = 0; i < set->count; i++) {
        const DatasetUse *earlier = set->uses[i];
        if (!is_same_request(earlier, spec, &shaping))
            continue;
        if (earlier->installation == installation)
            return earlier;
        if (maker == NULL && can_share(set, earlier->installation, installation))
            maker = earlier->maker;
    }
    DatasetUse *use = mem_alloc(1, sizeof *use);
    *use = (DatasetUse){.spec = spec,
                        .installation = installation,
                        .build = build,
                        .settings = shaping,
                        .base = base,
                        .maker = maker != NULL ? maker : use};
    set->uses = mem_grow(set->uses, set->count, sizeof(DatasetUse *));
    set->uses[set->count++] = use;
    return use;
}

const DatasetUse *dataset_set_want(DatasetSet *set, const DatasetSpec *spec,
                                   const Installation *installation, const char *build,
                                   const Pairs *settings)
{
    const DatasetUse *base =
        spec->base != NULL ? want(set, spec->base, NULL, installation, build, settings) : NULL;
    return want(set, spec, base, installation, build, settings);
}

/* Designs are made once their bases have the same rows on every build. */
typedef enum { STAGE_BASES, STAGE_DESIGNS } Stage;

static Stage stage_of(const DatasetUse *use)
{
    return use->base != NULL ? STAGE_DESIGNS : STAGE_BASES;
}

typedef struct TaskQueue TaskQueue;

typedef struct {
    TaskQueue *queue;
    DatasetUse *use;
    double cost; /* 0 when the cache has it */
    double share;
} Task;

struct TaskQueue {
    const DatasetSet *set;
    Task *tasks;
    size_t count;
    int64_t began;
    pthread_mutex_t lock; /* guards each task's share, and `stopped` */
    bool stopped;
};

static void report_share(void *context, double share)
{
    Task *task = context;
    TaskQueue *queue = task->queue;
    double done = 0;
    double total = 0;
    pthread_mutex_lock(&queue->lock);
    task->share = share;
    for (size_t i = 0; i < queue->count; i++) {
        done += queue->tasks[i].cost * queue->tasks[i].share;
        total += queue->tasks[i].cost;
    }
    pthread_mutex_unlock(&queue->lock);
    const double elapsed = clock_seconds(clock_now() - queue->began);
    if (done > 0.01 * total)
        progress_update("building tables: %.0f%%, about %s left", 100 * done / total,
                        number_duration(elapsed * (total - done) / done).text);
}

/* Whether it is the user's or the machine's to put right, rather than one build's. */
static bool ends_the_run(const Error *failure)
{
    return failure->kind == ERROR_INPUT || failure->kind == ERROR_SYSTEM ||
           failure->kind == ERROR_INTERRUPTED;
}

static DatasetMaker maker_of(const DatasetSet *set, const DatasetUse *use)
{
    return (DatasetMaker){use->installation,
                          &use->settings,
                          {.spec = use->spec,
                           .bindir = use->installation->build->bindir,
                           .settings = &use->settings,
                           .scratch = set->scratch,
                           .patience = set->patience}};
}

static void do_task(void *context, size_t index)
{
    TaskQueue *queue = context;
    Task *task = &queue->tasks[index];
    pthread_mutex_lock(&queue->lock);
    const bool stopped = queue->stopped;
    pthread_mutex_unlock(&queue->lock);
    if (stopped)
        return;

    DatasetUse *use = task->use;
    DatasetMaker maker = maker_of(queue->set, use);
    char *psql = use->spec->setups.count > 0 && use->base == NULL
                     ? build_find_client(use->installation->build, "psql")
                     : str_copy("");
    maker.job.psql = psql;
    maker.job.report = report_share;
    maker.job.context = task;
    Error err;
    const bool ok =
        (psql != NULL || FAIL_HINT(&err, ERROR_INPUT, "Install PostgreSQL's client.",
                                   "--setup needs psql, and found none")) &&
        (use->base != NULL ? dataset_redesign(&use->built, dataset_in_use(use->base), &maker, &err)
                           : dataset_build(&use->built, &maker, &err));
    if (ok) {
        report_share(task, 1);
        return;
    }
    dataset_release(&use->built);
    if (error_lack_of_space(&err) != NULL)
        err.kind = ERROR_SYSTEM;
    if (err.kind == ERROR_TIMEOUT)
        error_hint(&err, "PARTBENCH_SETUP_TIMEOUT sets the limit, in seconds.");
    if (err.kind != ERROR_INTERRUPTED)
        error_context(&err, "building %s on \"%s\"", use->spec->description, use->build);
    use->failure = mem_alloc(1, sizeof err);
    *use->failure = err;
    pthread_mutex_lock(&queue->lock);
    queue->stopped = queue->stopped || ends_the_run(&err);
    pthread_mutex_unlock(&queue->lock);
}

/* The longest first, so that the builders finish together. */
static int compare_tasks(const void *a, const void *b)
{
    const double left = ((const Task *)a)->cost;
    const double right = ((const Task *)b)->cost;
    return (left < right) - (left > right);
}

/* Builds what has been neither built nor tried. Gives whether the run can go on. */
static bool build_pending(const DatasetSet *set, Stage stage)
{
    int32_t builders = (int32_t)number_min(cpus_usable(), MOST_BUILDERS);
    TaskQueue queue = {.set = set, .began = clock_now()};
    size_t uncached = 0;
    for (size_t i = 0; i < set->count; i++) {
        DatasetUse *use = set->uses[i];
        if (stage_of(use) != stage || use->maker != use || use->failure != NULL ||
            use->built.facts.count > 0)
            continue;
        if (use->base != NULL && use->base->failure != NULL) {
            use->failure = mem_alloc(1, sizeof *use->failure);
            *use->failure = *use->base->failure;
            continue;
        }
        if (use->base == NULL && use->spec->setups.count > 0 &&
            !dataset_spec_is_repeatable(use->spec))
            builders = 1; /* it may write a file and read it back */
        const bool cached =
            use->installation->remote == NULL &&
            dataset_seems_cached(use->installation->build, use->spec, &use->settings);
        const double cost = dataset_expected_seconds(use->spec, use->installation->build);
        *MEM_PUSH(queue.tasks, queue.count) = (Task){&queue, use, cached ? 0 : cost, 0};
        uncached += !cached;
    }
    if (queue.count == 0)
        return true;
    if (uncached > 0)
        progress_step("building %zu set%s of tables", uncached, uncached == 1 ? "" : "s");
    qsort(queue.tasks, queue.count, sizeof *queue.tasks, compare_tasks);
    pthread_mutex_init(&queue.lock, NULL);
    parallel_run(queue.count, builders, do_task, &queue);
    pthread_mutex_destroy(&queue.lock);
    return !queue.stopped;
}

/* SQL that no build takes, under any setting, is a mistake in the SQL. */
static const Error *find_fatal_failure(const DatasetSet *set)
{
    const Error *mistake = NULL;
    for (size_t i = 0; i < set->count; i++) {
        const DatasetUse *use = set->uses[i];
        if (use->failure != NULL && ends_the_run(use->failure))
            return use->failure;
        bool refused = mistake == NULL && use->failure != NULL;
        for (size_t j = 0; refused && j < set->count; j++) {
            const DatasetUse *other = set->uses[j];
            refused = other->spec != use->spec ||
                      (other->failure != NULL && other->failure->kind == ERROR_SQL);
        }
        mistake = refused ? use->failure : mistake;
    }
    return mistake;
}

static bool fact_differs(const Dataset *a, const Dataset *b, const char *name)
{
    return str_known_to_differ(pairs_get(&a->facts, name), pairs_get(&b->facts, name));
}

/* A setup that reads a setting may mean its rows to depend on it. */
static bool should_have_same_rows(const DatasetUse *first, const DatasetUse *use)
{
    return use->maker == use && use->failure == NULL && use->spec == first->spec &&
           (is_same_request(use, first->spec, &first->settings) ||
            !(dataset_spec_mentions(use->spec, "current_setting") ||
              dataset_spec_mentions(use->spec, "pg_settings") ||
              dataset_spec_mentions(use->spec, "SHOW")));
}

/*
 * The first is loaded again too. Loading packs tables and indexes otherwise than a setup does, and
 * that must not be what tells the sides apart.
 */
static bool copy_rows(const DatasetSet *set, size_t from, Error *err)
{
    const DatasetUse *first = set->uses[from];
    char *rows = scratch_new_path(set->scratch, "rows");
    DatasetMaker maker = maker_of(set, first);
    progress_step("giving every side the rows of %s on \"%s\"", first->spec->description,
                  first->build);
    bool ok = dataset_dump_rows(&first->built, &maker, rows, err);
    for (size_t i = from; ok && i < set->count; i++) {
        DatasetUse *use = set->uses[i];
        maker = maker_of(set, use);
        if (should_have_same_rows(first, use) && !use->rows_copied)
            ok = dataset_reload(&use->reloaded, &use->built, &maker, rows,
                                pairs_get(&first->built.facts, "row_order"), err);
    }
    for (size_t i = from; i < set->count; i++) {
        DatasetUse *use = set->uses[i];
        if (should_have_same_rows(first, use) && !use->rows_copied && !(use->rows_copied = ok))
            dataset_release(&use->reloaded);
    }
    tree_remove(rows);
    return ok;
}

static bool make_rows_equal(const DatasetSet *set, Stage stage, List *warnings, Error *err)
{
    for (size_t i = 0; i < set->count; i++) {
        const DatasetUse *first = set->uses[i];
        bool differ = false;
        for (size_t j = i + 1; first->maker == first && !first->rows_copied && j < set->count; j++)
            differ = differ || (should_have_same_rows(first, set->uses[j]) &&
                                fact_differs(&first->built, &set->uses[j]->built, "row_order"));
        if (stage_of(first) != stage || !differ || copy_rows(set, i, err))
            continue;
        if (err->kind == ERROR_SYSTEM || err->kind == ERROR_INTERRUPTED)
            return false;
        list_add_owned(warnings,
                       str_format("%s gave the sides different rows, which could not be copied "
                                  "from one to the others: %s",
                                  first->spec->description, mask_error(err)));
    }
    return true;
}

static bool build_stage(const DatasetSet *set, Stage stage, List *warnings, Error *err)
{
    if (build_pending(set, stage)) {
        /* One build's failure says nothing of another's. */
        for (size_t i = 0; i < set->count; i++) {
            if (set->uses[i]->maker->failure != NULL)
                set->uses[i]->maker = set->uses[i];
        }
        build_pending(set, stage);
    }
    const Error *fatal = find_fatal_failure(set);
    if (fatal != NULL) {
        *err = *fatal;
        return false;
    }
    return make_rows_equal(set, stage, warnings, err);
}

bool dataset_set_build(DatasetSet *set, List *warnings, Error *err)
{
    const int64_t began = clock_now();
    if (set->built == set->count)
        return true;
    set->built = set->count;
    if (!build_stage(set, STAGE_BASES, warnings, err) ||
        !build_stage(set, STAGE_DESIGNS, warnings, err))
        return false;
    List refusals = {0};
    for (size_t i = 0; i < set->count; i++) {
        dataset_add_sentences(&set->uses[i]->built, TABLES_WARNING, warnings);
        dataset_add_sentences(&set->uses[i]->built, DATASET_REFUSAL, &refusals);
    }
    confinement_add_warnings(&refusals, warnings);
    progress_step("tables ready after %.1f s", clock_seconds(clock_now() - began));
    return cache_trim(err);
}

List dataset_set_changes(const DatasetSet *set)
{
    List changes = {0};
    for (size_t i = 0; i < set->count; i++)
        dataset_add_sentences(&set->uses[i]->built, TABLES_CHANGE, &changes);
    return changes;
}

void dataset_set_free(DatasetSet *set)
{
    for (size_t i = 0; i < set->count; i++) {
        DatasetUse *use = set->uses[i];
        dataset_release(&use->built);
        dataset_release(&use->reloaded);
    }
    *set = (DatasetSet){0};
}

const Dataset *dataset_in_use(const DatasetUse *use)
{
    return use->maker->rows_copied ? &use->maker->reloaded : &use->maker->built;
}

bool datasets_differ_by_chance(const DatasetUse *a, const DatasetUse *b)
{
    return fact_differs(dataset_in_use(a), dataset_in_use(b), "rows") &&
           (dataset_spec_is_volatile(a->spec) || dataset_spec_is_volatile(b->spec));
}
