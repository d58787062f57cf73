#include "report/build_conditions.h"

#include <string.h>

#include "base/mem.h"
#include "report/differences.h"

#define MOST_FLAGS 5

/* Two packagers' lists differ in dozens. */
static void add_first_flags(Text *out, const char *flags)
{
    List words = {0};
    list_add_split(&words, flags, " ");
    for (size_t i = 0; i < words.count && i < MOST_FLAGS; i++)
        text_addf(out, "%s%s", i > 0 ? " " : "", words.items[i]);
    if (words.count > MOST_FLAGS)
        text_add(out, " and more, in manifest.csv");
}

static FactSource *sources_of(const List *builds, const Facts *manifest)
{
    FactSource *sources = mem_alloc(builds->count, sizeof *sources);
    for (size_t i = 0; i < builds->count; i++)
        sources[i] = (FactSource){builds->items[i], manifest, builds->items[i]};
    return sources;
}

/* Where the builds differ only by patches on the baseline's source, that source is given once. */
static bool add_patches(Text *out, const Table *table)
{
    static const char plus[] = " + ";
    if (table->row_count != 2 || !str_equal(table_entry(table, 1, 0)->text, "source"))
        return false;
    const char *base = table_entry(table, 1, 1)->text;
    for (size_t column = 2; column < table->column_count; column++) {
        const char *source = table_entry(table, 1, column)->text;
        if (!str_starts_with(source, base) || !str_starts_with(source + strlen(base), plus))
            return false;
    }
    text_addf(out, "Source: %s", base);
    for (size_t column = 2; column < table->column_count; column++)
        text_addf(out, "; %s adds %s", table_entry(table, 0, column)->text,
                  table_entry(table, 1, column)->text + strlen(base) + strlen(plus));
    text_add(out, ". ");
    return true;
}

static void add_own(Document *document, const Table *table)
{
    for (size_t build = 0; table->row_count > 1 && build + 1 < table->column_count; build++) {
        Text item = {0};
        text_add(&item, table_entry(table, 0, build + 1)->text);
        for (size_t row = 1; row < table->row_count; row++) {
            const char *name = table_entry(table, row, 0)->text;
            const char *value = table_entry(table, row, build + 1)->text;
            text_addf(&item, "%s %s ", row > 1 ? ";" : ":", name);
            if (str_equal(name, FACT_CONFIGURE))
                add_first_flags(&item, value);
            else
                text_add(&item, value);
        }
        text_add_char(&item, '.');
        document_add_owned(document, BLOCK_ITEM, text_take(&item));
    }
}

static void add_shared_tables(Text *out, const Facts *manifest)
{
    bool copied = false;
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        const bool of_build = str_equal(fact->kind, KIND_BUILD);
        if (of_build && str_equal(fact->name, FACT_TABLES_FROM))
            text_addf(out, "%s shares the tables that %s built. ", fact->item, fact->value);
        copied = copied || (of_build && str_equal(fact->name, FACT_ROWS));
    }
    if (copied)
        text_add(
            out,
            "The setup gave different rows each time, so all sides got a copy of the first's. ");
}

void build_conditions_add(Document *document, const Analysis *analysis, const Facts *manifest)
{
    const size_t count = analysis->builds->count;
    FactSource *sources = sources_of(analysis->builds, manifest);
    Table table = differences_start(sources, count);
    differences_add_fact(&table, sources, count, KIND_BUILD, FACT_VERSION);
    differences_add_build(&table, sources, count);
    differences_add_scripts(&table, sources, count);
    Text out = {0};
    if (!add_patches(&out, &table))
        add_own(document, &table);
    char *shared = differences_shared(sources, count);
    if (shared[0] != '\0')
        text_addf(&out, "%s: %s. %s",
                  count == 1   ? "Build"
                  : count == 2 ? "Both builds"
                               : "All builds",
                  shared,
                  count > 1 && table.row_count == 1 ? "No difference between them was recorded. "
                                                    : "");
    add_shared_tables(&out, manifest);
    document_add_owned(document, BLOCK_ITEM, str_trimmed(text_string(&out)));
}

char *build_conditions_variables(const Analysis *analysis)
{
    FactSource *sources = sources_of(analysis->builds, analysis->manifest);
    return differences_shared_variables(sources, analysis->builds->count);
}

/* Each change once, with the builds that it was made on. */
static void add_overridden_defaults(Text *out, const Facts *manifest)
{
    Pairs changes = {0};
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if (!str_equal(fact->kind, KIND_DEFAULT))
            continue;
        const char *now = facts_get(manifest, KIND_SETTING, fact->item, fact->name);
        char *change =
            str_format("%s=%s%s%s", fact->name, fact->value[0] != '\0' ? fact->value : "''",
                       now != NULL ? " became " : "", now != NULL ? now : "");
        const char *earlier = pairs_get(&changes, change);
        char *builds =
            earlier != NULL ? str_format("%s, %s", earlier, fact->item) : str_copy(fact->item);
        pairs_set(&changes, change, builds);
    }
    List told = {0};
    for (const Pair *first = changes.items; first < changes.items + changes.count; first++) {
        if (!list_add_once(&told, first->value))
            continue;
        text_addf(out, "Defaults overridden on %s: ", first->value);
        for (const Pair *change = first; change < changes.items + changes.count; change++) {
            if (str_equal(change->value, first->value))
                text_addf(out, "%s%s", change > first ? ", " : "", change->name);
        }
        text_add(out, ". ");
    }
}

char *build_conditions_equalising(const Analysis *analysis)
{
    const Facts *manifest = analysis->manifest;
    Text out = {0};
    add_overridden_defaults(&out, manifest);
    const char *unbroken = NULL;
    for (size_t i = 0; unbroken == NULL && i < analysis->point_count; i++)
        unbroken = facts_get(&analysis->points[i].arms[0].figures.result->evidence, KIND_TURNS, "",
                             FACT_UNBROKEN);
    if (unbroken != NULL)
        text_addf(&out, "Servers ran alone, in unbroken turns, where %s.", unbroken);
    return str_trimmed(text_string(&out));
}
