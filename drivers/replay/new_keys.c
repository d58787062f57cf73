#include "replay/new_keys.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/arena.h"
#include "base/mem.h"
#include "lang/names.h"

/* A shorter value may equal a key by chance. */
#define SHORTEST_REFERENCE 3

/* One INSERT of the script, whose rows are written out. */
typedef struct {
    const Word *rows; /* the first bracket, the variable that holds them all, or a SELECT */
    size_t statement;
    const KeyColumn **renewed; /* by place in a row; NULL for those that stay */
    size_t width;
} Insert;

/* One row of logged values, while its keys are found. */
typedef struct {
    const TransactionKind *kind;
    const LoggedRow *row;
    const char **values;
    NewKey *keys;
    size_t count;
    Names names;     /* the text of each key that later statements may refer to */
    NewKey *by_name; /* by its slot there */
    size_t named;
} Marking;

static char *column_name(const Word *word)
{
    if (word->kind == WORD_QUOTED_NAME)
        return str_replaced(str_copy_bytes(word->text + 1, word->length - 2), "\"\"", "\"");
    char *name = str_copy_bytes(word->text, word->length);
    for (char *at = name; *at != '\0'; at++)
        *at = (char)tolower((unsigned char)*at);
    return name;
}

/* SIZE_MAX if the statement gives it no value. `names` is empty where it names no columns. */
static size_t place_of(const KeyColumn *column, const List *names)
{
    for (size_t i = 0; i < names->count; i++) {
        if (str_equal(names->items[i], column->name))
            return i;
    }
    return names->count == 0 ? (size_t)column->place : SIZE_MAX;
}

/* One column of each key is enough, and none is needed if the server fills in one of them. */
static void choose_columns(Insert *insert, const KeyColumns *columns, const List *names)
{
    const KeyColumn *end = columns->items + columns->count;
    for (const KeyColumn *column = columns->items; column < end;) {
        const KeyColumn *chosen = NULL;
        bool served = false;
        for (const int32_t key = column->key; column < end && column->key == key; column++) {
            const size_t place = place_of(column, names);
            served = served || (place == SIZE_MAX && column->has_default) ||
                     (insert->renewed != NULL && place < insert->width &&
                      insert->renewed[place] != NULL);
            if (chosen == NULL && place != SIZE_MAX && column->source != NULL)
                chosen = column;
        }
        if (chosen == NULL || served)
            continue;
        const size_t place = place_of(chosen, names);
        for (; insert->renewed == NULL || insert->width <= place; insert->width++)
            insert->renewed = mem_grow(insert->renewed, insert->width, sizeof(KeyColumn *));
        insert->renewed[place] = chosen;
    }
}

/* Of the list after a SELECT. */
static const Word *list_end(const Word *at)
{
    for (at++; at->kind != WORD_END && !word_is(at, "from where on returning ) ; \\"); at++)
        at = word_is(at, "( [") && word_closing(at)->kind != WORD_END ? word_closing(at) : at;
    return at;
}

/* `at` follows INSERT INTO. insert->width stays 0 if nothing is to be replaced. */
static bool read_insert(const Word *at, Insert *insert, KeyFinder *find, void *context, Error *err)
{
    const Word *last = at;
    while (last->kind != WORD_END && word_is(last + 1, ".") && last[2].kind != WORD_END)
        last += 2;
    const char *table = str_copy_bytes(at->text, (size_t)(last->text - at->text) + last->length);
    List names = {0};
    for (at = last; at->kind != WORD_END && !word_is(at, "values select with ;"); at++) {
        if (at > last && word_is(at - 1, "( ,"))
            list_add_owned(&names, column_name(at));
    }
    if (!word_is(at, "values select") || (word_is(at, "select") && word_is(list_end(at), "from")))
        return true;
    insert->rows = at + word_is(at, "values");
    for (; at->kind != WORD_END && !word_is(at, "; insert"); at++) {
        if (word_is(at, "on") && word_is(at + 1, "conflict"))
            return true;
    }
    KeyColumns columns = {0};
    if (!find(context, table, &columns, err))
        return false;
    choose_columns(insert, &columns, &names);
    return true;
}

/* The place in the row of the value that a $1 or a :v1 stands for. */
static int32_t value_of(const Marking *marking, const Word *word, size_t statement)
{
    const bool bound = word->kind == WORD_PARAMETER;
    const int32_t first = bound ? marking->kind->values.bindings[statement].first : 0;
    return first + (int32_t)strtol(word->text + (bound ? 1 : 2), NULL, 10) - 1;
}

static NewKey key_at(const Marking *marking, const char *text, size_t length)
{
    return (NewKey){.at = (uint32_t)(text - marking->row->values), .length = (uint32_t)length};
}

static NewKey key_in_constant(const Marking *marking, const Word *word)
{
    const bool quoted = word->kind == WORD_STRING;
    return key_at(marking, word->text + (quoted ? word->quote : 0),
                  word->length - (quoted ? word->quote + word->unquote : 0));
}

static void add_key(Marking *marking, NewKey key, const KeyColumn *column)
{
    key.source = column->source;
    key.number = (uint32_t)marking->count;
    *MEM_PUSH(marking->keys, marking->count) = key;
    const char *text = marking->row->values + key.at;
    if (column->alone && key.length >= SHORTEST_REFERENCE &&
        (size_t)names_add(&marking->names, text, key.length) == marking->named)
        *MEM_PUSH(marking->by_name, marking->named) = key;
}

/* An item that is an expression, such as nextval('s') or DEFAULT, is the server's to work out. */
static void mark_item(Marking *marking, const Word *item, const Insert *insert,
                      const KeyColumn *column)
{
    while (word_is(item, "( cast uuid timestamp timestamptz"))
        item++;
    const char *row = marking->row->values;
    if (word_is_constant(item) && item->text >= row && item->text < row + marking->row->length)
        add_key(marking, key_in_constant(marking, item), column);
    if (item->kind != WORD_PARAMETER && item->kind != WORD_VARIABLE)
        return;
    const char *value = marking->values[value_of(marking, item, insert->statement)];
    Words words = {0};
    if (item->kind == WORD_VARIABLE) {
        words_split(&words, value, false);
        add_key(marking, key_in_constant(marking, words.items), column);
    } else if (value[-1] != LOGGED_NULL) {
        add_key(marking, key_at(marking, value, strlen(value)), column);
    }
}

static void mark_insert(Marking *marking, const Insert *insert)
{
    const Word *at = insert->rows;
    if (at->kind == WORD_VARIABLE) {
        Words words = {0};
        words_split(&words, marking->values[value_of(marking, at, insert->statement)], false);
        at = words.items;
    }
    while (word_is(at, "( select")) {
        const Word *end = word_is(at, "(") ? word_closing(at) : list_end(at);
        for (size_t place = 0; at < end; place++) {
            if (place < insert->width && insert->renewed[place] != NULL)
                mark_item(marking, at + 1, insert, insert->renewed[place]);
            for (at++; at < end && !word_is(at, ",");)
                at = word_is(at, "( [") && word_closing(at) < end ? word_closing(at) + 1 : at + 1;
        }
        at = end->kind != WORD_END && word_is(end + 1, ",") ? end + 2 : end;
    }
}

static void add_if_reference(Marking *marking, NewKey key, uint32_t statement_start)
{
    const int32_t slot = names_find(&marking->names, marking->row->values + key.at, key.length);
    if (slot < 0 || marking->by_name[slot].at >= statement_start)
        return;
    key.source = marking->by_name[slot].source;
    key.number = marking->by_name[slot].number;
    *MEM_PUSH(marking->keys, marking->count) = key;
}

/* A later statement that has a new row's key, as a child's INSERT does, gets the new key too. */
static void mark_references(Marking *marking)
{
    const LoggedValues *values = &marking->kind->values;
    Words words = {0};
    size_t statement = 0;
    for (int32_t i = 0; i < values->width; i++) {
        while (statement + 1 < marking->kind->statement_count &&
               values->bindings[statement + 1].first <= i)
            statement++;
        const Binding *binding = &values->bindings[statement];
        const uint32_t start = key_at(marking, marking->values[binding->first], 0).at;
        const char *value = marking->values[i];
        words_split(&words, i < binding->first + binding->count ? "" : value, false);
        if (words.count == 0)
            add_if_reference(marking, key_at(marking, value, strlen(value)), start);
        for (const Word *word = words.items; word->kind != WORD_END; word++) {
            if (word_is_constant(word))
                add_if_reference(marking, key_in_constant(marking, word), start);
        }
    }
}

/* At one place, a statement's own key has the higher number, and wins over a reference. */
static int compare_keys(const void *a, const void *b)
{
    const NewKey *left = a;
    const NewKey *right = b;
    if (left->at != right->at)
        return left->at < right->at ? -1 : 1;
    return (left->number < right->number) - (left->number > right->number);
}

static void mark_row(const TransactionKind *kind, LoggedRow *row, const Insert *inserts,
                     size_t count)
{
    Arena *kept = arena_current();
    Arena *arena = arena_begin();
    Marking marking = {
        .kind = kind, .row = row, .values = mem_alloc((size_t)kind->values.width, sizeof(char *))};
    const char *at = row->values;
    for (int32_t i = 0; i < kind->values.width; i++, at += strlen(at) + 1)
        marking.values[i] = at + 1;
    for (size_t i = 0; i < count; i++)
        mark_insert(&marking, &inserts[i]);
    if (marking.named > 0 && kind->statement_count > 1)
        mark_references(&marking);

    if (marking.count > 0)
        qsort(marking.keys, marking.count, sizeof *marking.keys, compare_keys);
    arena_switch(kept);
    row->keys = mem_alloc(marking.count, sizeof *row->keys);
    for (size_t i = 0; i < marking.count; i++) {
        if (i == 0 || marking.keys[i].at != marking.keys[i - 1].at)
            row->keys[row->key_count++] = marking.keys[i];
    }
    arena_end(arena);
}

bool new_keys_mark(TransactionKind *kind, KeyFinder *find, void *context, Error *err)
{
    Words words = {0};
    words_split(&words, kind->script, true);
    Insert *inserts = NULL;
    size_t count = 0;
    size_t statement = 0;
    for (const Word *at = words.items; at->kind != WORD_END; at++) {
        statement += at > words.items && word_ends_command(at);
        Insert insert = {.statement = statement};
        if (word_is(at, "insert") && word_is(at + 1, "into") &&
            !read_insert(at + 2, &insert, find, context, err))
            return false;
        if (insert.width > 0)
            *MEM_PUSH(inserts, count) = insert;
    }
    for (size_t i = 0; count > 0 && i < kind->values.row_count; i++)
        mark_row(kind, &kind->values.rows[i], inserts, count);
    return true;
}
