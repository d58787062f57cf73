#include "report/differences.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"

/* A setting that only another build has is recorded as absent, and one at its default not at all.
 */
static const char *value_in(const FactSource *source, const char *kind, const char *name)
{
    const char *value = facts_get(source->manifest, kind, source->item, name);
    if (value == NULL && str_equal(kind, KIND_VARIABLE))
        value = facts_get(source->manifest, KIND_SIZE, source->item, name);
    if (value != NULL || !str_equal(kind, KIND_SETTING))
        return value != NULL ? value : "(none)";
    const char *absent = facts_get(source->manifest, KIND_ABSENT, source->item, name);
    return absent != NULL ? "(no such setting)" : "(default)";
}

Table differences_start(const FactSource *sources, size_t count)
{
    Table table = {.wordy = true};
    table_row(&table, "%s", "");
    for (size_t i = 0; i < count; i++)
        table_add(&table, TONE_PLAIN, sources[i].heading);
    return table;
}

static bool differs(const FactSource *sources, size_t count, const char *kind, const char *name)
{
    for (size_t i = 1; i < count; i++) {
        if (!str_equal(value_in(&sources[i], kind, name), value_in(&sources[0], kind, name)))
            return true;
    }
    return false;
}

bool differences_add_fact(Table *table, const FactSource *sources, size_t count, const char *kind,
                          const char *name)
{
    if (!differs(sources, count, kind, name))
        return false;
    table_row(table, "%s%s",
              str_equal(kind, KIND_VARIABLE) ? ":"
              : str_equal(kind, KIND_SETUP)  ? "setup "
                                             : "",
              name);
    const bool is_size =
        !str_equal(kind, KIND_VARIABLE) && str_has_word(FACT_MEMORY " " FACT_MEMORY_LIMIT, name);
    for (size_t i = 0; i < count; i++) {
        const char *value = value_in(&sources[i], kind, name);
        const int64_t bytes = is_size ? number_int_or(value, 0) : 0;
        table_add(table, TONE_PLAIN, bytes > 0 ? number_size(bytes).text : value);
    }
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
        "CACHE/",
        "-fdebug-prefix-map=",
        "-ffile-prefix-map=",
        "-fmacro-prefix-map=",
        "--build=",
        "--host=",
    };
    const bool passed_on = str_starts_with(flag, "-Wp,") || str_starts_with(flag, "-Wl,");
    if (str_starts_with(flag, "-W") && (!passed_on || strstr(flag, "-rpath") != NULL))
        return false;
    if (str_starts_with(flag, "--") && strstr(flag, "dir=") != NULL)
        return false;
    for (size_t i = 0; i < COUNT_OF(idle); i++) {
        if (str_starts_with(flag, idle[i]))
            return false;
    }
    return true;
}

/* A variable gives an item for each flag in its value, as CPPFLAGS=-DA and CPPFLAGS=-DB. */
static void add_argument(List *flags, const char *argument)
{
    const size_t length = strcspn(argument, "=");
    if (argument[0] == '-' || argument[length] != '=') {
        if (argument[0] == '-' && shapes_code(argument))
            list_add(flags, argument);
        return;
    }
    char *name = str_copy_bytes(argument, length);
    List words = {0};
    /* The compiler and its flags have rows of their own. C++ is only for JIT. */
    if (!str_has_word("CC CXX CPP CFLAGS CXXFLAGS PG_SYSROOT build_alias host_alias", name))
        list_add_split(&words, argument + length + 1, " ");
    for (size_t i = 0; i < words.count; i++) {
        if (shapes_code(words.items[i]))
            list_add_owned(flags, str_format("%s=%s", name, words.items[i]));
    }
}

/* Those that shape the code. configure's arguments are recorded in single quotes. */
static List flags_in(const char *line)
{
    List flags = {0};
    while (*(line += strspn(line, " ")) != '\0') {
        const bool quoted = *line == '\'';
        line += quoted;
        const size_t length = strcspn(line, quoted ? "'" : " ");
        char *argument = str_copy_bytes(line, length);
        add_argument(&flags, argument);
        line += length + (line[length] != '\0');
    }
    return flags;
}

/* `flags` has a list for each side, and `known` of the sides recorded theirs. */
static char *own_flags(const List *flags, size_t count, size_t known, size_t side)
{
    List own = {0};
    for (size_t i = 0; i < flags[side].count; i++) {
        const char *flag = flags[side].items[i];
        size_t holders = 0;
        for (size_t other = 0; other < count; other++)
            holders += list_has(&flags[other], flag);
        if (holders < known && !list_has(&own, flag))
            list_add(&own, flag);
    }
    return list_join(&own, " ");
}

static const char *flag_line(const FactSource *source, const char *name)
{
    return facts_get(source->manifest, KIND_BUILD, source->item, name);
}

static void add_flags(Table *table, const FactSource *sources, size_t count, const char *name)
{
    List *flags = mem_alloc(count, sizeof *flags);
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        const char *line = flag_line(&sources[i], name);
        flags[i] = flags_in(line != NULL ? line : "");
        known += line != NULL;
    }
    List own = {0};
    bool any = known > 0 && known < count;
    for (size_t i = 0; i < count; i++) {
        list_add_owned(&own, own_flags(flags, count, known, i));
        any = any || own.items[i][0] != '\0';
    }
    if (any)
        table_row(table, "%s", name);
    for (size_t i = 0; i < count; i++) {
        const char *blank = flag_line(&sources[i], name) == NULL ? "(not known)"
                            : known == 1                         ? "(in the manifest)"
                                                                 : "(no others)";
        if (any)
            table_add(table, TONE_PLAIN, own.items[i][0] != '\0' ? own.items[i] : blank);
    }
}

static void add_all_of_kind(Table *table, const FactSource *sources, size_t count, const char *kind)
{
    List names = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t f = 0; f < sources[i].manifest->count; f++) {
            const Fact *fact = &sources[i].manifest->items[f];
            if (str_equal(fact->kind, kind) && str_equal(fact->item, sources[i].item) &&
                !list_has(&names, fact->name))
                list_add(&names, fact->name);
        }
    }
    list_sort(&names);
    for (size_t i = 0; i < names.count; i++)
        differences_add_fact(table, sources, count, kind, names.items[i]);
}

/* Files of one name may hold different text. `kind` and `name` are the fact that names them. */
static void add_texts(Table *table, const FactSource *sources, size_t count, const char *what,
                      const char *kind, const char *name)
{
    char *fact = str_format("%s_digest", what);
    bool hidden = false;
    for (const FactSource *one = sources; one < sources + count; one++) {
        for (const FactSource *other = sources; other < one; other++)
            hidden = hidden || (str_known_to_differ(flag_line(one, fact), flag_line(other, fact)) &&
                                str_equal(value_in(one, kind, name), value_in(other, kind, name)));
    }
    if (hidden)
        table_row(table, "text of %s", what);
    List digests = {0};
    for (size_t i = 0; hidden && i < count; i++) {
        const char *digest = value_in(&sources[i], KIND_BUILD, fact);
        list_add_once(&digests, digest);
        size_t place = 0;
        while (!str_equal(digests.items[place], digest))
            place++;
        char *variant = str_format("(variant %zu)", place + 1);
        table_add(table, TONE_PLAIN, flag_line(&sources[i], fact) != NULL ? variant : "(none)");
    }
}

void differences_add_scripts(Table *table, const FactSource *sources, size_t count)
{
    differences_add_fact(table, sources, count, KIND_BUILD, FACT_SCRIPTS);
    add_texts(table, sources, count, "scripts", KIND_BUILD, FACT_SCRIPTS);
}

/* Only where every side has one: its absence may mean that the run is older than the fact. */
static void add_sizes(Table *table, const FactSource *sources, size_t count)
{
    static const char *const names[] = {FACT_ROWS, FACT_SCALE};
    for (size_t n = 0; n < COUNT_OF(names); n++) {
        bool everywhere = true;
        for (size_t i = 0; i < count; i++)
            everywhere = everywhere && facts_get(sources[i].manifest, KIND_SIZE, sources[i].item,
                                                 names[n]) != NULL;
        if (everywhere)
            differences_add_fact(table, sources, count, KIND_VARIABLE, names[n]);
    }
}

char *differences_shared_variables(const FactSource *sources, size_t count)
{
    const Facts *manifest = sources[0].manifest;
    List shared = {0};
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if ((str_equal(fact->kind, KIND_VARIABLE) || str_equal(fact->kind, KIND_SIZE)) &&
            str_equal(fact->item, sources[0].item) &&
            !differs(sources, count, KIND_VARIABLE, fact->name))
            list_add_owned(&shared, str_format(":%s=%s", fact->name, fact->value));
    }
    return list_join(&shared, ", ");
}

/* Format version 1 has only the compiler's command. */
static const char *compiler_fact(const FactSource *sources, size_t count)
{
    bool known = true;
    for (size_t i = 0; i < count; i++)
        known = known && flag_line(&sources[i], FACT_COMPILER) != NULL;
    return known ? FACT_COMPILER : FACT_CC;
}

void differences_add_build(Table *table, const FactSource *sources, size_t count)
{
    static const char *const plain[] = {FACT_SOURCE,    FACT_SERVER,  FACT_ASSERTIONS,
                                        FACT_OPTIMISED, FACT_LAYOUTS, FACT_ACTION};
    const size_t rows_before = table->row_count;
    differences_add_fact(table, sources, count, KIND_BUILD, compiler_fact(sources, count));
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        differences_add_fact(table, sources, count, KIND_BUILD, plain[i]);
    add_flags(table, sources, count, FACT_CONFIGURE);
    add_flags(table, sources, count, FACT_CFLAGS);
    /* When nothing else tells two binaries apart, this does. */
    if (table->row_count == rows_before && !differs(sources, count, KIND_BUILD, FACT_VERSION))
        differences_add_fact(table, sources, count, KIND_BUILD, FACT_FINGERPRINT);
    add_all_of_kind(table, sources, count, KIND_SETTING);
    add_all_of_kind(table, sources, count, KIND_VARIABLE);
    add_sizes(table, sources, count);
    add_all_of_kind(table, sources, count, KIND_SETUP);
    add_texts(table, sources, count, "setup", KIND_SETUP, "1");
    add_texts(table, sources, count, "action", KIND_BUILD, FACT_ACTION);
}

/* Those that choose the optimisation, the CPU or a macro. PostgreSQL adds the same others to all.
 */
static char *shared_flags(const FactSource *sources, size_t count, const char *name)
{
    const char *line = flag_line(&sources[0], name);
    List flags = flags_in(line != NULL ? line : "");
    List shown = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.items[i];
        bool everywhere = str_starts_with(flag, "-O") || str_starts_with(flag, "-march") ||
                          str_starts_with(flag, "-flto") || str_starts_with(flag, "-fsanitize") ||
                          str_starts_with(flag, "-D");
        for (size_t side = 1; everywhere && side < count; side++) {
            const char *theirs = flag_line(&sources[side], name);
            List own = flags_in(theirs != NULL ? theirs : "");
            everywhere = list_has(&own, flag);
        }
        if (everywhere)
            list_add_once(&shown, flag);
    }
    return list_join(&shown, " ");
}

char *differences_shared(const FactSource *sources, size_t count)
{
    const char *const facts[][3] = {
        {FACT_VERSION, "version ", ""},          {FACT_SOURCE, "source ", ""},
        {compiler_fact(sources, count), "", ""}, {FACT_CFLAGS, "", ""},
        {FACT_ASSERTIONS, "assertions ", ""},    {FACT_LAYOUTS, "", " code layouts"}};
    List parts = {0};
    for (size_t i = 0; i < COUNT_OF(facts); i++) {
        const char *name = facts[i][0];
        const char *own =
            differs(sources, count, KIND_BUILD, name) ? NULL : flag_line(&sources[0], name);
        char *value = str_equal(name, FACT_CFLAGS) ? shared_flags(sources, count, name)
                                                   : str_copy(own != NULL ? own : "");
        if (value[0] != '\0')
            list_add_owned(&parts, str_format("%s%s%s", facts[i][1], value, facts[i][2]));
    }
    return list_join(&parts, ", ");
}
