#include "base/list.h"

#include <stdarg.h>
#include <string.h>

#include "base/mem.h"
#include "base/text.h"

void list_add_owned(List *list, char *item)
{
    if (list->items == NULL)
        list->items = mem_grow(NULL, 0, sizeof(char *));
    list->items = mem_grow(list->items, list->count + 1, sizeof(char *));
    list->items[list->count++] = item;
}

void list_add(List *list, const char *item)
{
    list_add_owned(list, str_copy(item));
}

void list_add_each(List *list, ...)
{
    va_list args;
    va_start(args, list);
    for (const char *item = va_arg(args, const char *); item; item = va_arg(args, const char *))
        list_add(list, item);
    va_end(args);
}

void list_add_all(List *list, const List *more)
{
    for (size_t i = 0; i < more->count; i++)
        list_add(list, more->items[i]);
}

void list_add_split(List *list, const char *string, const char *separators)
{
    while (*string != '\0') {
        const size_t length = strcspn(string, separators);
        if (length > 0)
            list_add_owned(list, str_copy_bytes(string, length));
        string += length > 0 ? length : 1;
    }
}

bool list_has(const List *list, const char *item)
{
    for (size_t i = 0; i < list->count; i++) {
        if (str_equal(list->items[i], item))
            return true;
    }
    return false;
}

static int compare_items(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

bool list_add_once(List *list, const char *item)
{
    const bool absent = !list_has(list, item);
    if (absent)
        list_add(list, item);
    return absent;
}

bool lists_equal(const List *a, const List *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = str_equal(a->items[i], b->items[i]);
    return equal;
}

void list_sort(List *list)
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof(char *), compare_items);
}

char *list_join(const List *list, const char *separator)
{
    Text text = {0};
    for (size_t i = 0; i < list->count; i++)
        text_addf(&text, "%s%s", i > 0 ? separator : "", list->items[i]);
    return text_take(&text);
}

char *list_shell_command(const List *list)
{
    Text text = {0};
    for (size_t i = 0; i < list->count; i++) {
        if (i > 0)
            text_add_char(&text, ' ');
        text_add_shell_word(&text, list->items[i]);
    }
    return text_take(&text);
}

void list_free(List *list)
{
    for (size_t i = 0; i < list->count; i++)
        mem_free(list->items[i]);
    mem_free(list->items);
    *list = (List){0};
}

static Pair *find(const Pairs *pairs, const char *name)
{
    for (size_t i = 0; i < pairs->count; i++) {
        if (str_equal(pairs->items[i].name, name))
            return &pairs->items[i];
    }
    return NULL;
}

void pairs_set(Pairs *pairs, const char *name, const char *value)
{
    Pair *pair = find(pairs, name);
    if (pair == NULL) {
        pair = MEM_PUSH(pairs->items, pairs->count);
        pair->name = str_copy(name);
    }
    str_assign(&pair->value, value);
}

void pairs_set_all(Pairs *pairs, const Pairs *more)
{
    for (size_t i = 0; i < more->count; i++)
        pairs_set(pairs, more->items[i].name, more->items[i].value);
}

const char *pairs_get(const Pairs *pairs, const char *name)
{
    const Pair *pair = find(pairs, name);
    return pair != NULL ? pair->value : NULL;
}

void pairs_free(Pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++) {
        mem_free(pairs->items[i].name);
        mem_free(pairs->items[i].value);
    }
    mem_free(pairs->items);
    *pairs = (Pairs){0};
}

bool pairs_equal(const Pairs *a, const Pairs *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++) {
        const char *theirs = pairs_get(b, a->items[i].name);
        equal = theirs != NULL && str_equal(theirs, a->items[i].value);
    }
    return equal;
}
