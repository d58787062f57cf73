#include "report/build_conditions.h"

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
    list_free(&words);
}

void build_conditions_add(Document *document, const Analysis *analysis)
{
    const size_t count = analysis->builds->count;
    FactSource *sources = mem_alloc(count, sizeof *sources);
    for (size_t i = 0; i < count; i++)
        sources[i] = (FactSource){analysis->builds->items[i], analysis->manifest,
                                  analysis->builds->items[i]};
    Table table = differences_start(sources, count);
    differences_add_fact(&table, sources, count, "build", "version");
    differences_add_build(&table, sources, count);
    for (size_t build = 0; table.row_count > 1 && build < count; build++) {
        Text item = {0};
        text_add(&item, sources[build].item);
        for (size_t row = 1; row < table.row_count; row++) {
            const char *name = table_entry(&table, row, 0)->text;
            const char *value = table_entry(&table, row, build + 1)->text;
            text_addf(&item, "%s %s ", row > 1 ? ";" : ":", name);
            if (str_equal(name, "configure"))
                add_first_flags(&item, value);
            else
                text_add(&item, value);
        }
        text_add_char(&item, '.');
        document_add_owned(document, BLOCK_ITEM, text_take(&item));
    }
    char *shared = differences_shared(sources, count);
    if (shared[0] != '\0')
        document_add_owned(document, BLOCK_ITEM,
                           str_format("%s: %s.%s",
                                      count == 1   ? sources[0].item
                                      : count == 2 ? "Both builds"
                                                   : "All builds",
                                      shared,
                                      count > 1 && table.row_count == 1
                                          ? " No difference between them was recorded."
                                          : ""));
    free(shared);
    table_free(&table);
    free(sources);
}

/* Each change once, with the builds that it was made on. */
static void add_overridden_defaults(Text *out, const Facts *manifest)
{
    Pairs changes = {0};
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if (!str_equal(fact->kind, "default"))
            continue;
        const char *now = facts_get(manifest, "setting", fact->item, fact->name);
        char *change =
            str_format("%s=%s%s%s", fact->name, fact->value[0] != '\0' ? fact->value : "''",
                       now != NULL ? " became " : "", now != NULL ? now : "");
        const char *earlier = pairs_get(&changes, change);
        char *builds =
            earlier != NULL ? str_format("%s, %s", earlier, fact->item) : str_copy(fact->item);
        pairs_set(&changes, change, builds);
        free(builds);
        free(change);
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
    list_free(&told);
    pairs_free(&changes);
}

char *build_conditions_equalising(const Analysis *analysis)
{
    const Facts *manifest = analysis->manifest;
    Text out = {0};
    bool copied = false;
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        const bool of_build = str_equal(fact->kind, "build");
        if (of_build && str_equal(fact->name, "tables_from"))
            text_addf(&out, "%s shares the tables that %s built. ", fact->item, fact->value);
        copied = copied || (of_build && str_equal(fact->name, "rows"));
    }
    if (copied)
        text_add(
            &out,
            "The setup gave different rows each time, so all sides got a copy of the first's. ");
    add_overridden_defaults(&out, manifest);
    const char *unbroken = NULL;
    for (size_t i = 0; unbroken == NULL && i < analysis->point_count; i++)
        unbroken = facts_get(&analysis->points[i].arms[0].figures.result->evidence, "turns", "",
                             "unbroken");
    if (unbroken != NULL)
        text_addf(&out, "Servers ran alone, in unbroken turns, where %s.", unbroken);
    char *description = str_trimmed(text_string(&out));
    text_free(&out);
    return description;
}
