#include "plan/designs.h"

#include "base/mem.h"
#include "base/number.h"

/* Beside intervals or rival keys, where the question is what to deploy. */
#define DEPLOYED_COUNTS "16 64"

/* A column for each table, which are partitioned together. */
typedef struct {
    PartitionKey *keys;
    size_t count;
    const int32_t *counts; /* of partitions for each interval; NULL unless all columns are times */
    const char *name;      /* "" if it has no rival */
} KeySet;

typedef struct {
    const Config *config;
    KeySet *sets;
    size_t set_count;
    int32_t partitions; /* the most that any of the tables has now */
    Designs *designs;
} Maker;

/* The places of one table's keys among all. */
typedef struct {
    const char *name;
    size_t *places;
    size_t count;
} TableKeys;

static TableKeys *group_by_table(const PartitionKey *keys, size_t count, const Survey *survey,
                                 size_t *table_count)
{
    TableKeys *tables = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *name = survey->keys != NULL ? survey->keys[i].table : keys[i].table;
        size_t table = 0;
        while (table < *table_count && !str_equal(tables[table].name, name))
            table++;
        if (table == *table_count)
            MEM_PUSH(tables, *table_count)->name = name;
        bool repeated = false;
        for (size_t k = 0; k < tables[table].count; k++)
            repeated = repeated || str_equal(keys[tables[table].places[k]].column, keys[i].column);
        if (!repeated)
            *MEM_PUSH(tables[table].places, tables[table].count) = i;
    }
    return tables;
}

/* Each table's first column goes with the others' first, and so on. A lone one goes with all. */
static void add_set(Maker *maker, const PartitionKey *keys, const Survey *survey,
                    const TableKeys *tables, size_t table_count)
{
    int32_t *unknown = mem_alloc(maker->config->intervals.count, sizeof *unknown);
    for (size_t i = 0; i < maker->config->intervals.count; i++)
        unknown[i] = CELL_PARTS_UNKNOWN;
    const size_t rival = maker->set_count;
    KeySet *set = MEM_PUSH(maker->sets, maker->set_count);
    List columns = {0};
    for (size_t i = 0; i < table_count; i++) {
        const size_t place = tables[i].places[tables[i].count > 1 ? rival : 0];
        const int32_t *counts = survey->keys != NULL ? survey->keys[place].counts : unknown;
        set->counts = i == 0 || counts == NULL ? counts : set->counts;
        *MEM_PUSH(set->keys, set->count) = keys[place];
        if (tables[i].count > 1)
            list_add_once(&columns, keys[place].column);
        if (survey->keys != NULL)
            maker->partitions =
                (int32_t)number_max(maker->partitions, survey->keys[place].partitions);
    }
    set->name = columns.count > 0 ? str_format(" on %s", list_join(&columns, " and ")) : "";
}

static bool find_sets(Maker *maker, const Survey *survey, Error *err)
{
    const List *typed = &maker->config->partition_by;
    PartitionKey *keys = mem_alloc(typed->count, sizeof *keys);
    for (size_t i = 0; i < typed->count; i++) {
        if (!design_read_key(typed->items[i], &keys[i], err))
            return false;
    }
    size_t table_count = 0;
    const TableKeys *tables = group_by_table(keys, typed->count, survey, &table_count);
    size_t rivals = 1;
    for (const TableKeys *table = tables; table < tables + table_count; table++) {
        if (table->count > 1 && rivals > 1 && table->count != rivals)
            return FAIL_HINT(err, ERROR_INPUT,
                             "Give each table one column, or as many as the others, in one order.",
                             "--partition-by has %zu columns for %s, and %zu for another table",
                             table->count, table->name, rivals);
        rivals = table->count > 1 ? table->count : rivals;
    }
    while (maker->set_count < rivals)
        add_set(maker, keys, survey, tables, table_count);
    return true;
}

static void add_design(const Maker *maker, const KeySet *set, const char *name, const char *scheme,
                       int32_t parts)
{
    *MEM_PUSH(maker->designs->items, maker->designs->count) = (Design){
        .name = name, .keys = set->keys, .key_count = set->count, .scheme = scheme, .parts = parts};
}

static List given_or(const List *given, const char *otherwise)
{
    List values = {0};
    list_add_all(&values, given);
    list_add_split(&values, given->count == 0 ? otherwise : "", " ");
    return values;
}

static void add_counts(const Maker *maker, const KeySet *set, const char *scheme,
                       const List *counts, int64_t least)
{
    for (size_t i = 0; i < counts->count; i++) {
        const int64_t parts = number_int_or(counts->items[i], 0);
        if (parts >= least)
            add_design(maker, set, str_format("%s%s", scheme, set->name), scheme, (int32_t)parts);
    }
}

/* One key, each scheme at each count, and after them the layout that the table has. */
static void add_matrix(const Maker *maker, const List *schemes)
{
    const Config *config = maker->config;
    const bool decides = config->production != NULL || config->workload_from != NULL;
    List counts = given_or(&config->parts, decides ? DEPLOYED_COUNTS : USUAL_COUNTS);
    if (decides && config->actions.count == 0)
        list_add_once(&counts, "0");
    for (size_t i = 0; i < schemes->count; i++)
        add_counts(maker, maker->sets, schemes->items[i], &counts, 0);
    /* An action names the partitions of a design, which the table's own need not have. */
    maker->designs->tied = maker->partitions > 0 && config->actions.count == 0;
    if (maker->designs->tied)
        add_design(maker, maker->sets, DESIGN_AS_IS, DESIGN_AS_IS, maker->partitions);
}

static void add_intervals(const Maker *maker, const KeySet *set)
{
    const List *intervals = &maker->config->intervals;
    for (size_t i = 0; i < intervals->count; i++) {
        add_design(maker, set, str_format("range%s by %s", set->name, intervals->items[i]), "range",
                   set->counts[i]);
        maker->designs->items[maker->designs->count - 1].interval = intervals->items[i];
    }
}

/*
 * Beside --interval and without --scheme, a time gets ranges, and any other column a hash. Where
 * all seem to be times, one may be a large id, so all get a hash too.
 */
static bool is_wanted(const Maker *maker, const KeySet *set, const char *scheme)
{
    const Config *config = maker->config;
    if (config->schemes.count > 0 || config->intervals.count == 0)
        return true;
    bool all_times = true;
    for (size_t i = 0; i < maker->set_count; i++)
        all_times = all_times && maker->sets[i].counts != NULL;
    return str_equal(scheme, "range")
               ? set->counts != NULL
               : set->counts == NULL ||
                     (all_times && (config->parts.count > 0 || maker->set_count > 1));
}

/* The table as it is, then the plain one, and then each key's designs. */
static void add_list(const Maker *maker, const List *schemes)
{
    const Config *config = maker->config;
    const bool named = list_has(schemes, DESIGN_AS_IS);
    const bool acts = config->actions.count > 0;
    const List counts = given_or(&config->parts, DEPLOYED_COUNTS);
    const char *usual = config->intervals.count > 0 ? "range"
                        : named && schemes->count > 1 && str_equal(schemes->items[0], DESIGN_AS_IS)
                            ? schemes->items[1]
                        : schemes->count > named ? schemes->items[0]
                                                 : "range";
    maker->designs->tied = true;
    if (named || (maker->partitions > 0 && !acts))
        add_design(maker, maker->sets, DESIGN_AS_IS, DESIGN_AS_IS, maker->partitions);
    if (list_has(&counts, "0") || !(named || acts))
        add_design(maker, maker->sets, usual, usual, 0);
    for (const KeySet *set = maker->sets; set < maker->sets + maker->set_count; set++) {
        for (size_t i = 0; i < schemes->count; i++) {
            const char *scheme = schemes->items[i];
            if (str_equal(scheme, DESIGN_AS_IS) || !is_wanted(maker, set, scheme))
                continue;
            if (str_equal(scheme, "range") && set->counts != NULL && config->intervals.count > 0)
                add_intervals(maker, set);
            else
                add_counts(maker, set, scheme, &counts, 1);
        }
    }
}

static bool check_intervals(const Maker *maker, const List *schemes, Error *err)
{
    const List *intervals = &maker->config->intervals;
    bool has_time = intervals->count == 0;
    for (const KeySet *set = maker->sets; set < maker->sets + maker->set_count; set++) {
        has_time = has_time || set->counts != NULL;
        for (size_t i = 0; set->counts != NULL && i < intervals->count; i++) {
            if (set->counts[i] > CONFIG_MAX_PARTS)
                return FAIL_HINT(err, ERROR_INPUT, "Choose a longer --interval.",
                                 "%s spans %d partitions of one %s, and the limit is %d",
                                 set->keys->column, set->counts[i], intervals->items[i],
                                 CONFIG_MAX_PARTS);
        }
    }
    if (intervals->count > 0 && !list_has(schemes, "range"))
        return FAIL_HINT(err, ERROR_INPUT, "Add range to --scheme.", "--interval is for ranges");
    return has_time ||
           FAIL_HINT(err, ERROR_INPUT,
                     "It needs rows, with a date, a timestamp, or an integer that counts seconds, "
                     "milliseconds or microseconds since 1970. Give any other column --parts.",
                     "--interval is for times, and %s holds none",
                     list_join(&maker->config->partition_by, " or "));
}

bool designs_make(Designs *designs, const Config *config, const Survey *survey, Error *err)
{
    *designs = (Designs){0};
    Maker maker = {.config = config, .designs = designs};
    const List schemes = given_or(&config->schemes, USUAL_SCHEMES);
    for (size_t i = 0; config->partition_by.count > 0 && i < schemes.count; i++) {
        if (!str_is_among(schemes.items[i], "range hash list " DESIGN_AS_IS))
            return FAIL_HINT(err, ERROR_INPUT, "Choose from range, hash, list and as-is.",
                             "--partition-by cannot make the scheme \"%s\"", schemes.items[i]);
    }
    if (config->partition_by.count == 0)
        return !list_has(&schemes, DESIGN_AS_IS) ||
               FAIL_HINT(err, ERROR_INPUT, "Add --setup FILE and --partition-by TABLE:COLUMN.",
                         "--scheme as-is is for a table of your own");
    if (!find_sets(&maker, survey, err) || !check_intervals(&maker, &schemes, err))
        return false;
    /* The table as it is cannot be made unlogged. */
    if (config->unlogged || list_has(&config->storages, "unlogged")) {
        maker.partitions = 0;
        if (list_has(&schemes, DESIGN_AS_IS))
            return FAIL_HINT(err, ERROR_INPUT, "Keep one of the two.",
                             "--scheme as-is does not go with unlogged tables");
    }
    if (config->intervals.count > 0 || maker.set_count > 1 || list_has(&schemes, DESIGN_AS_IS))
        add_list(&maker, &schemes);
    else
        add_matrix(&maker, &schemes);
    return true;
}

const Design *designs_find(const Designs *designs, const Cell *cell)
{
    for (const Design *design = designs->items; design < designs->items + designs->count;
         design++) {
        if (str_equal(design->name, cell->scheme) && design->parts == cell->parts)
            return design;
    }
    return NULL;
}

int32_t design_presence(const Cell *cell)
{
    return str_equal(cell->scheme, DESIGN_AS_IS) ? 2 : cell->parts == 0;
}

bool designs_have_rivals(const Designs *designs)
{
    bool present = false;
    bool differ = false;
    for (const Design *design = designs->items; design < designs->items + designs->count;
         design++) {
        const bool as_is = str_equal(design->scheme, DESIGN_AS_IS);
        present = present || as_is || design->parts == 0;
        differ = differ || design->parts != designs->items->parts || (as_is && designs->count > 1);
    }
    return present && differ;
}
