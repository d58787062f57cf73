#include "plan/axis.h"

#include <string.h>
#include <strings.h>

#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"

/* A cell's NAME=VALUE for each --vary. */
static List varied_of(const Cell *cell)
{
    List varied = {0};
    for (const char *at = cell->settings; *at != '\0';) {
        const char *end = strstr(at, CELL_SETTINGS_SEPARATOR);
        const size_t length = end != NULL ? (size_t)(end - at) : strlen(at);
        list_add_owned(&varied, str_copy_bytes(at, length));
        at += length + (end != NULL ? strlen(CELL_SETTINGS_SEPARATOR) : 0);
    }
    return varied;
}

Axis axis_count(const Cell *cell)
{
    List varied = varied_of(cell);
    const int64_t count = AXIS_FIRST_VARIED + (varied.count > 1 ? (int64_t)varied.count : 0);
    return (Axis)number_min(count, AXIS_LIMIT);
}

static bool is_one_setting(const Cell *cell, Axis axis)
{
    return axis >= AXIS_FIRST_VARIED || (axis == AXIS_SETTINGS && cell->settings[0] != '\0' &&
                                         strstr(cell->settings, CELL_SETTINGS_SEPARATOR) == NULL);
}

char *axis_value(const Cell *cell, Axis axis)
{
    if (axis == AXIS_BUILD)
        return str_copy("");
    if (axis_info(axis)->counted != NULL)
        return str_format("%d", cell_number(cell, axis));
    if (axis < AXIS_FIRST_VARIED)
        return str_copy(cell_text(cell, axis));
    List varied = varied_of(cell);
    const size_t index = (size_t)(axis - AXIS_FIRST_VARIED);
    return str_copy(index < varied.count ? varied.items[index] : "");
}

char *axis_bare_value(const Cell *cell, Axis axis)
{
    char *value = axis_value(cell, axis);
    const char *equals = strchr(value, '=');
    if (is_one_setting(cell, axis) && equals != NULL)
        memmove(value, equals + 1, strlen(equals + 1) + 1);
    return value;
}

char *axis_option_name(const Cell *cell, Axis axis)
{
    if (!is_one_setting(cell, axis))
        return str_copy(axis_info(axis)->name);
    char *name = axis_value(cell, axis);
    name[strcspn(name, "=")] = '\0';
    return name;
}

Axis axis_find(const Cell *cell, const char *name)
{
    Axis found = str_equal(name, axis_info(AXIS_SETTINGS)->name) ? AXIS_SETTINGS : AXIS_NONE;
    Axis without_colon = AXIS_NONE;
    for (Axis axis = 0; found == AXIS_NONE && axis < axis_count(cell); axis++) {
        char *own = axis_option_name(cell, axis);
        if (own[0] == ':' ? str_equal(own, name) : strcasecmp(own, name) == 0)
            found = axis;
        else if (own[0] == ':' && str_equal(own + 1, name))
            without_colon = axis;
    }
    return found != AXIS_NONE ? found : without_colon;
}

Cell cell_without(const Cell *cell, Axes axes)
{
    Cell rest = cell_copy(cell);
    for (size_t i = 0; i < CELL_KEY_SIZE; i++) {
        if (axes & AXES_OF(cell_key[i]))
            cell_set(&rest, cell_key[i], "");
    }
    if (axes >> AXIS_FIRST_VARIED == 0)
        return rest;
    List varied = varied_of(&rest);
    List kept = {0};
    for (size_t i = 0; i < varied.count; i++) {
        if (i + AXIS_FIRST_VARIED >= AXIS_LIMIT || !(axes & AXES_OF(i + AXIS_FIRST_VARIED)))
            list_add(&kept, varied.items[i]);
    }
    rest.settings = list_join(&kept, CELL_SETTINGS_SEPARATOR);
    return rest;
}

Axes axes_with_tied(Axes axes, bool tied)
{
    return tied && (axes & DESIGN_AXES) != 0 ? axes | DESIGN_AXES : axes;
}

bool cells_are_rivals(const Cell *a, const Cell *b)
{
    Cell like = *a;
    like.scheme = b->scheme;
    like.parts = b->parts;
    return cell_equal(&like, b);
}

typedef struct {
    Cell key;
    size_t index;
} KeyedCell;

static int compare_keyed(const void *a, const void *b)
{
    const KeyedCell *left = a;
    const KeyedCell *right = b;
    const int order = cell_compare(&left->key, &right->key);
    return order != 0 ? order : (left->index > right->index) - (left->index < right->index);
}

size_t *axis_first_cells(const Cell *cells, size_t count, Axes axes)
{
    KeyedCell *keyed = mem_alloc(count, sizeof *keyed);
    for (size_t i = 0; i < count; i++)
        keyed[i] = (KeyedCell){cell_without(&cells[i], axes), i};
    qsort(keyed, count, sizeof *keyed, compare_keyed);
    size_t *first = mem_alloc(count, sizeof *first);
    for (size_t i = 0; i < count; i++) {
        const bool same = i > 0 && cell_equal(&keyed[i].key, &keyed[i - 1].key);
        first[keyed[i].index] = same ? first[keyed[i - 1].index] : keyed[i].index;
    }
    return first;
}

/* How many tables there would be, if they ran along the axis. */
static size_t table_count(const AxisRequest *request, Axis axis)
{
    size_t *first =
        axis_first_cells(request->cells, request->cell_count,
                         axes_with_tied(AXES_OF(axis), request->tied) | request->dependent);
    size_t count = 0;
    for (size_t i = 0; i < request->cell_count; i++)
        count += first[i] == i;
    return count;
}

Axes axes_varying(const AxisRequest *request)
{
    Axes varying = request->build_count > 1 ? AXES_OF(AXIS_BUILD) : 0;
    const Axis count = request->cell_count > 0 ? axis_count(request->cells) : 0;
    for (Axis axis = AXIS_PARTS; axis < count; axis++) {
        if (table_count(request, axis) < request->cell_count)
            varying |= AXES_OF(axis);
    }
    return varying;
}

static Axis axis_of_shape(const AxisRequest *request)
{
    const char *shape = request->shape != NULL ? request->shape : "";
    if (str_equal(shape, "deadlocks"))
        return AXIS_WORKLOAD;
    if (str_equal(shape, "builds") || str_equal(shape, "latency"))
        return AXIS_PARTS;
    return str_equal(shape, "clients") ||
                   table_count(request, AXIS_CLIENTS) < table_count(request, AXIS_PARTS)
               ? AXIS_CLIENTS
               : AXIS_PARTS;
}

static bool add_named(const AxisRequest *request, const char *name, Axes varying,
                      ComparedAxes *axes, Error *err)
{
    const Axis axis = axis_find(request->cells, name);
    if (axis == AXIS_NONE) {
        Text names = {0};
        for (Axis known = 0; known < AXIS_SETTINGS; known++)
            text_addf(&names, "%s, ", axis_info(known)->name);
        error_set(err, ERROR_INPUT, "--compare cannot take \"%.100s\"", name);
        error_hint(err, "Choose from %sor a name given to --vary.", text_string(&names));
        return false;
    }
    if (!(varying & AXES_OF(axis)))
        return FAIL_HINT(err, ERROR_INPUT, "Give it two or more; the first is the baseline.",
                         "--compare %s has only one value to compare", name);
    /* The first that is named gets the tables, unless a shape asks for another of them. */
    const bool first = (axes->main & ~AXES_OF(AXIS_BUILD)) == 0;
    const bool shaped = request->shape != NULL && axis == axis_of_shape(request);
    if (axis != AXIS_BUILD && (first || shaped))
        axes->of_tables = axis;
    axes->main |= AXES_OF(axis);
    return true;
}

bool axes_choose(const AxisRequest *request, ComparedAxes *axes, Error *err)
{
    const Axes varying = axes_varying(request);
    *axes = (ComparedAxes){.of_tables = axis_of_shape(request)};
    /* One table across the settings says more than a table of one cell for each. */
    if (!(varying & AXES_OF(axes->of_tables)) && (varying & AXES_OF(AXIS_SETTINGS)))
        axes->of_tables = AXIS_SETTINGS;

    if (request->names->count == 0) {
        const bool one_build = request->build_count == 1;
        axes->main = varying & AXES_OF(one_build ? axes->of_tables : AXIS_BUILD);
        axes->all = varying & (AXES_OF(AXIS_SETTINGS) | (one_build ? AXES_OF(AXIS_PARTS) : 0));
    }
    for (size_t i = 0; request->cell_count > 0 && i < request->names->count; i++) {
        if (!add_named(request, request->names->items[i], varying, axes, err))
            return false;
    }
    axes->all |= axes->main | (varying & AXES_OF(AXIS_BUILD));
    return true;
}
