#include "plan/cell_name.h"

#include "base/mem.h"
#include "base/text.h"

const char *axis_name(Axis axis)
{
    static const char *const names[AXIS_FIRST_VARIED] = {
        "build", "partitions", "clients", "scheme", "protocol", "storage", "workload", "settings"};
    return names[axis < AXIS_FIRST_VARIED ? axis : AXIS_SETTINGS];
}

char *axis_phrase(const Cell *cell, Axis axis)
{
    if (axis == AXIS_PARTS)
        return str_format("%d partition%s", cell->parts, cell->parts == 1 ? "" : "s");
    if (axis == AXIS_CLIENTS)
        return str_format("%d client%s", cell->clients, cell->clients == 1 ? "" : "s");
    return axis_value(cell, axis);
}

static char *name_of(const Cell *cell, Axes without)
{
    static const Axis order[] = {AXIS_WORKLOAD, AXIS_SCHEME,  AXIS_PARTS,   AXIS_CLIENTS,
                                 AXIS_PROTOCOL, AXIS_STORAGE, AXIS_SETTINGS};
    /* The user's own setup has no count here when it was given none and made no partitions. */
    if (str_equal(cell->scheme, "custom"))
        without |= AXES_OF(AXIS_SCHEME) | (cell->parts <= 0 ? AXES_OF(AXIS_PARTS) : 0);
    Cell rest = cell_without(cell, without);
    List parts = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        char *phrase = axis_phrase(&rest, order[i]);
        if (!(without & AXES_OF(order[i])) && phrase[0] != '\0')
            list_add(&parts, phrase);
        free(phrase);
    }
    char *name = list_join(&parts, ", ");
    list_free(&parts);
    cell_free(&rest);
    return name;
}

char *cell_name(const Cell *cell, Axes without)
{
    return name_of(cell,
                   without | (str_equal(cell->storage, "logged") ? AXES_OF(AXIS_STORAGE) : 0));
}

char *cell_short_name(const Cell *cell, Axes without, Axes varying)
{
    return name_of(cell, without | ((AXES_OF(AXIS_PROTOCOL) | AXES_OF(AXIS_STORAGE)) & ~varying));
}
