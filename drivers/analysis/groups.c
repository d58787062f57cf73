#include "analysis/groups.h"

#include "base/mem.h"

/* Borrows the cell's strings. */
static Cell key_of(const Cell *cell, Axes axes)
{
    static char blank[] = "";
    Cell key = *cell;
    if (axes & AXES_OF(AXIS_PARTS))
        key.parts = 0;
    if (axes & AXES_OF(AXIS_CLIENTS))
        key.clients = 0;
    if (axes & AXES_OF(AXIS_SETTINGS))
        key.settings = blank;
    if (axes & AXES_OF(AXIS_WORKLOAD))
        key.workload = blank;
    return key;
}

static int compare_points(const void *a, const void *b)
{
    const CellAnalysis *left = *(const CellAnalysis *const *)a;
    const CellAnalysis *right = *(const CellAnalysis *const *)b;
    if (left->cell->parts != right->cell->parts)
        return left->cell->parts < right->cell->parts ? -1 : 1;
    if (left->cell->clients != right->cell->clients)
        return left->cell->clients < right->cell->clients ? -1 : 1;
    return (left > right) - (left < right);
}

/* `slots` is an open hash table of group numbers, from 1, which is never full. */
static Group *find_group(Groups *groups, size_t *slots, size_t slot_count, const Cell *cell,
                         Axes axes)
{
    const Cell key = key_of(cell, axes);
    size_t at = (size_t)(cell_digest(&key) % slot_count);
    for (; slots[at] != 0; at = (at + 1) % slot_count) {
        Group *group = &groups->items[slots[at] - 1];
        const Cell theirs = key_of(group->points[0]->cell, axes);
        if (cell_equal(&key, &theirs))
            return group;
    }
    slots[at] = ++groups->count;
    return &groups->items[groups->count - 1];
}

Groups groups_along(const Analysis *analysis, Axes axes)
{
    Groups groups = {.items = mem_alloc(analysis->point_count + 1, sizeof(Group))};
    const size_t slot_count = 2 * analysis->point_count + 1;
    size_t *slots = mem_alloc(slot_count, sizeof *slots);
    for (size_t i = 0; i < analysis->point_count; i++) {
        Group *group = find_group(&groups, slots, slot_count, analysis->points[i].cell, axes);
        group->points = mem_grow(group->points, group->count, sizeof(const CellAnalysis *));
        group->points[group->count++] = &analysis->points[i];
    }
    free(slots);
    for (size_t i = 0; i < groups.count; i++)
        qsort(groups.items[i].points, groups.items[i].count, sizeof(const CellAnalysis *),
              compare_points);
    return groups;
}

void groups_free(Groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->items[i].points);
    free(groups->items);
    *groups = (Groups){0};
}

bool group_has_one_host(const Group *group)
{
    for (size_t i = 1; i < group->count; i++) {
        if (group->points[i]->record != group->points[0]->record)
            return false;
    }
    return true;
}

char *group_describe_shards(const Group *group, Axis axis)
{
    if (group_has_one_host(group))
        return str_copy("");
    Text text = {0};
    text_add(&text, "These cells come from different shards, so a change in tps between them may "
                    "be the hosts':");
    for (size_t i = 0; i < group->count; i++) {
        const char *shard = facts_get(&group->points[i]->record->manifest, "run", "", "shard");
        char *place = axis_phrase(group->points[i]->cell, axis);
        text_addf(&text, " %s from %s%c", place, shard != NULL ? shard : "1/1",
                  i + 1 < group->count ? ',' : '.');
        free(place);
    }
    return text_take(&text);
}

size_t group_statement_count(const Analysis *analysis, const Group *group)
{
    size_t most = 0;
    for (size_t i = 0; i < group->count; i++) {
        for (size_t build = 0; build < analysis->builds->count; build++) {
            const Latencies *latencies = group->points[i]->arms[build].figures.latencies;
            if (latencies != NULL && latencies->statement_count > most)
                most = latencies->statement_count;
        }
    }
    return most;
}

const char *axis_name(Axis axis)
{
    static const char *const names[AXIS_COUNT] = {"partitions", "clients", "settings", "workload"};
    return names[axis];
}

char *axis_value(const Cell *cell, Axis axis)
{
    if (axis == AXIS_PARTS || axis == AXIS_CLIENTS)
        return str_format("%d", axis == AXIS_PARTS ? cell->parts : cell->clients);
    return str_copy(axis == AXIS_SETTINGS ? cell->settings : cell->workload);
}

char *axis_phrase(const Cell *cell, Axis axis)
{
    if (axis == AXIS_PARTS)
        return str_format("%d partition%s", cell->parts, cell->parts == 1 ? "" : "s");
    if (axis == AXIS_CLIENTS)
        return str_format("%d client%s", cell->clients, cell->clients == 1 ? "" : "s");
    return axis_value(cell, axis);
}

static void add_part(List *parts, const Cell *cell, Axis axis, Axes without)
{
    char *phrase = axis_phrase(cell, axis);
    if (!(without & AXES_OF(axis)) && phrase[0] != '\0')
        list_add(parts, phrase);
    free(phrase);
}

static char *name_of(const Cell *cell, Axes without, bool protocol, bool storage)
{
    List parts = {0};
    add_part(&parts, cell, AXIS_WORKLOAD, without);
    if (!str_equal(cell->scheme, "custom"))
        list_add(&parts, cell->scheme);
    /* The user's own setup has 0 here when it was given no count, whatever it creates. */
    if (cell->parts > 0 || !str_equal(cell->scheme, "custom"))
        add_part(&parts, cell, AXIS_PARTS, without);
    add_part(&parts, cell, AXIS_CLIENTS, without);
    if (protocol)
        list_add(&parts, cell->protocol);
    if (storage)
        list_add(&parts, cell->storage);
    add_part(&parts, cell, AXIS_SETTINGS, without);
    char *name = list_join(&parts, ", ");
    list_free(&parts);
    return name;
}

char *cell_name(const Cell *cell, Axes without)
{
    return name_of(cell, without, true, !str_equal(cell->storage, "logged"));
}

char *cell_short_name(const Analysis *analysis, const Cell *cell, Axes without)
{
    return name_of(cell, without, analysis->protocols_differ, analysis->storage_differs);
}
