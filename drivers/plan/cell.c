#include "plan/cell.h"

#include <string.h>

#include "base/digest.h"
#include "base/mem.h"
#include "base/text.h"

static const AxisInfo axes[AXIS_FIRST_VARIED] = {
    [AXIS_BUILD] = {"build", .heading = "build"},
    [AXIS_PARTS] = {"parts", "partitions", offsetof(Cell, parts), "partition", .least = 0},
    [AXIS_CLIENTS] = {"clients", "clients", offsetof(Cell, clients), "client", .least = 1},
    [AXIS_SCHEME] = {"scheme", "scheme", .field = offsetof(Cell, scheme)},
    [AXIS_PROTOCOL] = {"protocol", "protocol", .field = offsetof(Cell, protocol)},
    [AXIS_STORAGE] = {"storage", "storage", .field = offsetof(Cell, storage)},
    [AXIS_WORKLOAD] = {"workload", "workload", .field = offsetof(Cell, workload)},
    [AXIS_SETTINGS] = {"settings", "settings", .field = offsetof(Cell, settings)},
};

const Axis cell_key[] = {AXIS_WORKLOAD, AXIS_SCHEME,  AXIS_PARTS,   AXIS_CLIENTS,
                         AXIS_PROTOCOL, AXIS_STORAGE, AXIS_SETTINGS};

const AxisInfo *axis_info(Axis axis)
{
    return &axes[axis < AXIS_FIRST_VARIED ? axis : AXIS_SETTINGS];
}

int32_t cell_number(const Cell *cell, Axis axis)
{
    return *(const int32_t *)((const char *)cell + axes[axis].field);
}

const char *cell_text(const Cell *cell, Axis axis)
{
    return *(char *const *)((const char *)cell + axes[axis].field);
}

void cell_set(Cell *cell, Axis axis, const char *value)
{
    void *field = (char *)cell + axes[axis].field;
    if (axes[axis].counted != NULL)
        *(int32_t *)field = (int32_t)number_int_or(value, 0);
    else
        *(char **)field = str_copy(value);
}

bool cell_is_screened(const Cell *cell)
{
    return str_equal(cell->settings, CELL_SCREENED);
}

Cell cell_copy(const Cell *cell)
{
    Cell copy = *cell;
    for (size_t i = 0; i < CELL_KEY_SIZE; i++) {
        if (axes[cell_key[i]].counted == NULL)
            cell_set(&copy, cell_key[i], cell_text(cell, cell_key[i]));
    }
    return copy;
}

static int compare_along(const Cell *a, const Cell *b, Axis axis)
{
    if (axes[axis].counted == NULL)
        return strcmp(cell_text(a, axis), cell_text(b, axis));
    return (cell_number(a, axis) > cell_number(b, axis)) -
           (cell_number(a, axis) < cell_number(b, axis));
}

int cell_compare(const Cell *a, const Cell *b)
{
    int order = 0;
    for (Axis axis = AXIS_PARTS; order == 0 && axis < AXIS_FIRST_VARIED; axis++)
        order = compare_along(a, b, axis);
    return order;
}

bool cell_equal(const Cell *a, const Cell *b)
{
    return cell_compare(a, b) == 0;
}

/* Saved runs hold it, so the numbers stay before the texts. */
uint64_t cell_digest(const Cell *cell)
{
    uint64_t digest = DIGEST_START;
    for (size_t i = 0; i < CELL_KEY_SIZE; i++) {
        if (axes[cell_key[i]].counted != NULL)
            digest = digest_int(digest, cell_number(cell, cell_key[i]));
    }
    for (size_t i = 0; i < CELL_KEY_SIZE; i++) {
        if (axes[cell_key[i]].counted == NULL)
            digest = digest_string(digest, cell_text(cell, cell_key[i]));
    }
    return digest;
}

char *cell_describe(const Cell *cell)
{
    Text text = {0};
    text_addf(&text, "%s, %s, ", cell->workload, cell->scheme);
    if (cell->parts != CELL_PARTS_UNKNOWN)
        text_addf(&text, "%d partition%s, ", cell->parts, cell->parts == 1 ? "" : "s");
    text_addf(&text, "%d client%s, %s%s%s%s", cell->clients, cell->clients == 1 ? "" : "s",
              cell->protocol, str_equal(cell->storage, "unlogged") ? ", unlogged" : "",
              cell->settings[0] != '\0' ? ", " : "", cell->settings);
    return text_take(&text);
}

bool cell_is_no_smaller(const Cell *larger, const Cell *cell)
{
    Cell resized = *larger;
    resized.parts = cell->parts;
    resized.clients = cell->clients;
    return larger->parts >= cell->parts && larger->clients >= cell->clients &&
           cell_equal(&resized, cell);
}

const char *axis_evidence_item(Axis axis)
{
    const char *name = axis == AXIS_BUILD ? "" : axis_info(axis)->name;
    return axis < AXIS_FIRST_VARIED ? name
                                    : str_format("%s %d", name, axis - AXIS_FIRST_VARIED + 1);
}
