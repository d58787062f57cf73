#include "report/contrast.h"

#include <string.h>

#include "base/mem.h"

static const char *value_in(const Column *column, const char *kind, const char *name)
{
    const char *value = facts_get(column->manifest, kind, column->item, name);
    return value != NULL ? value : str_equal(kind, "setting") ? "(default)" : "(none)";
}

Table contrast_start(const Column *columns, size_t count)
{
    Table table = {.wordy = true};
    table_row(&table, "%s", "");
    for (size_t i = 0; i < count; i++)
        table_add(&table, TONE_PLAIN, columns[i].heading);
    return table;
}

static bool differs(const Column *columns, size_t count, const char *kind, const char *name)
{
    for (size_t i = 1; i < count; i++) {
        if (!str_equal(value_in(&columns[i], kind, name), value_in(&columns[0], kind, name)))
            return true;
    }
    return false;
}

bool contrast_add_fact(Table *table, const Column *columns, size_t count, const char *kind,
                       const char *name)
{
    if (!differs(columns, count, kind, name))
        return false;
    table_row(table, "%s", name);
    for (size_t i = 0; i < count; i++)
        table_add(table, TONE_PLAIN, value_in(&columns[i], kind, name));
    return true;
}

/* Builds always differ in where they lie, and warnings change no code. */
static bool shapes_code(const char *flag)
{
    static const char *const idle[] = {
        "--prefix=",
        "--with-includes=",
        "--with-libraries=",
        "--with-system-tzdata=",
        "-I",
        "-L",
        "-isystem",
        "/",
        "~",
        "-fdebug-prefix-map=",
        "-ffile-prefix-map=",
        "-fmacro-prefix-map=",
        "--build=",
        "--host=",
    };
    if (str_starts_with(flag, "-W") && !str_starts_with(flag, "-Wp,"))
        return false;
    if (str_starts_with(flag, "--") && strstr(flag, "dir=") != NULL)
        return false;
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        if (str_starts_with(flag, idle[i]))
            return false;
    }
    /* What else configure records are variables of the environment, mostly paths. */
    return flag[0] == '-';
}

static char *own_flags(const List *flags, size_t count, size_t side)
{
    List own = {0};
    for (size_t i = 0; i < flags[side].count; i++) {
        const char *flag = flags[side].items[i];
        size_t holders = 0;
        for (size_t other = 0; other < count; other++)
            holders += list_has(&flags[other], flag);
        if (holders < count && shapes_code(flag) && !list_has(&own, flag))
            list_add(&own, flag);
    }
    char *joined = list_join(&own, " ");
    list_free(&own);
    return joined;
}

static void add_flags(Table *table, const Column *columns, size_t count, const char *name)
{
    List *flags = mem_alloc(count, sizeof *flags);
    for (size_t i = 0; i < count; i++)
        list_add_split(&flags[i], value_in(&columns[i], "build", name), " '");
    List own = {0};
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        list_add_owned(&own, own_flags(flags, count, i));
        any = any || own.items[i][0] != '\0';
    }
    if (any)
        table_row(table, "%s", name);
    for (size_t i = 0; i < count; i++) {
        if (any)
            table_add(table, TONE_PLAIN, own.items[i][0] != '\0' ? own.items[i] : "(no others)");
        list_free(&flags[i]);
    }
    list_free(&own);
    free(flags);
}

static void add_settings(Table *table, const Column *columns, size_t count)
{
    List names = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t f = 0; f < columns[i].manifest->count; f++) {
            const Fact *fact = &columns[i].manifest->items[f];
            if (str_equal(fact->kind, "setting") && str_equal(fact->item, columns[i].item) &&
                !list_has(&names, fact->name))
                list_add(&names, fact->name);
        }
    }
    list_sort(&names);
    for (size_t i = 0; i < names.count; i++)
        contrast_add_fact(table, columns, count, "setting", names.items[i]);
    list_free(&names);
}

void contrast_add_build(Table *table, const Column *columns, size_t count)
{
    static const char *const plain[] = {"source", "server", "cc", "assertions", "optimised"};
    const size_t rows_before = table->row_count;
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        contrast_add_fact(table, columns, count, "build", plain[i]);
    add_flags(table, columns, count, "configure");
    add_flags(table, columns, count, "cflags");
    /* When nothing else tells two binaries apart, this does. */
    if (table->row_count == rows_before && !differs(columns, count, "build", "version"))
        contrast_add_fact(table, columns, count, "build", "fingerprint");
    add_settings(table, columns, count);
}
