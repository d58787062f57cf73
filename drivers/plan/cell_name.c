#include "plan/cell_name.h"

#include "base/mem.h"
#include "base/text.h"

const char *axis_name(Axis axis)
{
    return axis_info(axis)->heading;
}

char *axis_phrase(const Cell *cell, Axis axis)
{
    const char *counted = axis_info(axis)->counted;
    if (counted == NULL)
        return axis_value(cell, axis);
    const int32_t count = cell_number(cell, axis);
    return str_format("%d %s%s", count, counted, count == 1 ? "" : "s");
}

static char *name_of(const Cell *cell, Axes without)
{
    /* The user's own setup has no count here when it was given none and made no partitions. */
    if (str_equal(cell->scheme, "custom"))
        without |= AXES_OF(AXIS_SCHEME) | (cell->parts <= 0 ? AXES_OF(AXIS_PARTS) : 0);
    Cell rest = cell_without(cell, without);
    List parts = {0};
    for (size_t i = 0; i < CELL_KEY_SIZE; i++) {
        char *phrase = axis_phrase(&rest, cell_key[i]);
        if (!(without & AXES_OF(cell_key[i])) && phrase[0] != '\0')
            list_add(&parts, phrase);
    }
    return list_join(&parts, ", ");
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
