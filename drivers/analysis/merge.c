#include "analysis/merge.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"
#include "store/masking.h"

static const char *fact_or_none(const Record *record, const Fact *key)
{
    const char *value = facts_get(&record->manifest, key->kind, key->item, key->name);
    return value != NULL ? value : "none";
}

static bool refuse(const Record *first, const Record *other, const char *what, Error *err)
{
    return FAIL_HINT(err, ERROR_INPUT,
                     "Give only the shards of one run. To compare two runs, use `partbench diff`.",
                     "\"%s\" and \"%s\" are not shards of one run: they differ in %s",
                     first->folder, other->folder, what);
}

static bool same_matrix(const Record *first, const Record *other)
{
    bool same = first->cell_count == other->cell_count;
    for (size_t i = 0; same && i < first->cell_count; i++)
        same = record_find(other, &first->cells[i].cell) != NULL;
    return same;
}

/* Each host compiles or installs its own binaries, so their fingerprints may well differ. */
static const char *what_must_match(const Fact *fact)
{
    static const char *const rules[][3] = {
        {KIND_RUN, FACT_DRIVER, "their driver"},
        {KIND_RUN, FACT_PRECISION, "--precision"},
        {KIND_BUILD, FACT_VERSION, "a build's version"},
        {KIND_BUILD, FACT_SOURCE, "a build's source"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        if (str_equal(fact->kind, rules[i][0]) && str_equal(fact->name, rules[i][1]))
            return rules[i][2];
    }
    return NULL;
}

static void add_once(List *list, char *item)
{
    if (!list_has(list, item))
        list_add(list, item);
}

static bool check_facts(Analysis *analysis, const Record *first, const Record *other, Error *err)
{
    for (size_t i = 0; i < first->manifest.count; i++) {
        const Fact *fact = &first->manifest.items[i];
        const char *theirs = fact_or_none(other, fact);
        if (str_equal(fact->value, theirs))
            continue;
        const char *what = what_must_match(fact);
        if (what != NULL && !refuse(first, other, what, err)) {
            error_detail(err, "The first has %s, and the second has %s.", fact->value, theirs);
            return false;
        }
        /* A size that varies among a shard's cells is in its evidence, and not here. */
        const bool flags =
            str_equal(fact->name, FACT_CFLAGS) || str_equal(fact->name, FACT_ASSERTIONS);
        if ((str_equal(fact->kind, KIND_SETTING) &&
             (first->version == 1 || !str_equal(theirs, "none"))) ||
            (str_equal(fact->kind, KIND_BUILD) && flags))
            add_once(&analysis->warnings, str_format("the shards differ in %s for the build %s",
                                                     fact->name, fact->item));
    }
    return true;
}

/* Each value that the command gave to an option. */
static char *values_of(const Record *record, const char *option)
{
    List values = {0};
    const char *previous = "";
    for (size_t i = 0; i < record->manifest.count; i++) {
        const Fact *fact = &record->manifest.items[i];
        if (!str_equal(fact->kind, KIND_ARGUMENT))
            continue;
        if (str_equal(previous, option))
            list_add(&values, fact->value);
        previous = fact->value;
    }
    return values.count > 0 ? list_join(&values, " ") : str_copy("none");
}

static bool check_same(const Record *first, const Record *other, const char *what, const char *ours,
                       const char *theirs, Error *err)
{
    if (str_equal(ours, theirs) || refuse(first, other, what, err))
        return true;
    error_detail(err, "The first has %s, and the second has %s.", ours, theirs);
    return false;
}

static const char *run_fact(const Record *record, const char *name)
{
    const char *value = facts_get(&record->manifest, KIND_RUN, "", name);
    return value != NULL ? value : "none";
}

static const char *shard_count(const Record *record)
{
    const char *slash = strchr(run_fact(record, FACT_SHARD), '/');
    return slash != NULL ? slash + 1 : "1";
}

/* One digest covers the method, the scripts and the tables. The other facts tell which differs. */
static bool check_inputs(const Record *first, const Record *other, Error *err)
{
    static const char *const recorded[][2] = {{FACT_SEED, "--seed"},
                                              {FACT_TIME, "--time"},
                                              {FACT_ROUNDS, "--rounds"},
                                              {FACT_SLICE_MS, "--slice"}};
    static const char *const typed[] = {"--set", "--define", "--compare", "--tables"};
    if (str_equal(run_fact(first, FACT_INPUTS), run_fact(other, FACT_INPUTS)))
        return true;
    bool ok = check_same(first, other, "the number of shards", shard_count(first),
                         shard_count(other), err);
    for (size_t i = 0; ok && i < COUNT_OF(recorded); i++)
        ok = check_same(first, other, recorded[i][1], run_fact(first, recorded[i][0]),
                        run_fact(other, recorded[i][0]), err);
    for (size_t i = 0; ok && i < COUNT_OF(typed); i++) {
        char *ours = values_of(first, typed[i]);
        char *theirs = values_of(other, typed[i]);
        ok = check_same(first, other, typed[i], ours, theirs, err);
    }
    for (size_t i = 0; ok && i < first->manifest.count; i++) {
        const Fact *fact = &first->manifest.items[i];
        if (!str_equal(fact->kind, KIND_INPUT))
            continue;
        char *what = str_format("the %s", fact->name);
        ok = check_same(first, other, what, fact->value, fact_or_none(other, fact), err);
    }
    return ok && refuse(first, other, "their scripts, tables or method", err);
}

static bool check_together(Analysis *analysis, const Record *one, const Record *another, Error *err)
{
    return (lists_equal(&one->builds, &another->builds) ||
            refuse(one, another, "their builds", err)) &&
           (same_matrix(one, another) || refuse(one, another, "their matrix", err)) &&
           check_facts(analysis, one, another, err) && check_facts(analysis, another, one, err) &&
           check_inputs(one, another, err);
}

static void add_warnings(Analysis *analysis, const Record *record)
{
    for (size_t i = 0; i < record->manifest.count; i++) {
        if (str_equal(record->manifest.items[i].kind, KIND_WARNING))
            add_once(&analysis->warnings, str_copy(record->manifest.items[i].value));
    }
    for (size_t i = 0; i < record->warnings.count; i++)
        add_once(&analysis->warnings, str_copy(record->warnings.items[i]));
    /* A report is for the public, and the same wherever its folder lies. */
    char *prefix =
        str_format("%s%s", record->folder, str_ends_with(record->folder, "/") ? "" : "/");
    for (size_t i = 0; i < record->notes.count; i++)
        add_once(&analysis->warnings, str_replaced(record->notes.items[i], prefix, ""));
}

/* The number of the only shard that was given, or 0. */
static int64_t lone_shard(const Analysis *analysis)
{
    return analysis->record_count == 1 ? strtoll(analysis_fact(analysis, FACT_SHARD), NULL, 10) : 0;
}

static void place_cell(Analysis *analysis, const CellRecord *wanted, int64_t shard)
{
    size_t holders = 0;
    for (size_t i = 0; i < analysis->record_count; i++) {
        const Record *record = analysis->records[i];
        const CellRecord *held = record_find(record, &wanted->cell);
        if (held->finished && holders++ == 0)
            *MEM_PUSH(analysis->points, analysis->point_count) =
                (CellAnalysis){&held->cell, record, NULL};
    }
    if (holders > 1)
        list_add_owned(&analysis->doubled, cell_describe(&wanted->cell));
    else if (holders == 0 && shard > 0 && wanted->shard != shard)
        analysis->elsewhere++;
    else if (holders == 0)
        list_add_owned(&analysis->missing, cell_describe(&wanted->cell));
}

bool merge_folders(Analysis *analysis, const List *folders, Error *err)
{
    if (folders->count == 0)
        return FAIL(err, ERROR_INPUT, "no run was given to report on");
    analysis->records = mem_alloc(folders->count, sizeof(Record *));
    for (size_t i = 0; i < folders->count; i++) {
        Record *record = record_read(folders->items[i], err);
        if (record == NULL)
            return false;
        masking_apply(record);
        analysis->records[analysis->record_count++] = record;
        if (i > 0 && !check_together(analysis, analysis->records[0], record, err))
            return false;
        add_warnings(analysis, record);
        analysis->lacks_rows = analysis->lacks_rows || record->lacks_rows;
    }
    const Record *first = analysis->records[0];
    if (first->builds.count == 0)
        return FAIL(err, ERROR_INPUT, "the manifest of \"%s\" names no build", first->folder);
    analysis->manifest = &first->manifest;
    analysis->builds = &first->builds;
    const int64_t shard = lone_shard(analysis);
    for (size_t i = 0; i < first->cell_count; i++)
        place_cell(analysis, &first->cells[i], shard);
    return true;
}
