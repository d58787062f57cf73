#include "analysis/groups.h"

#include "base/mem.h"

Groups groups_along(const Analysis *analysis, Axes axes)
{
    Groups groups = {.items = mem_alloc(analysis->point_count, sizeof(Group))};
    size_t *first = axis_first_cells(analysis->cells, analysis->point_count,
                                     axes_with_tied(axes, analysis->tied) | analysis->dependent);
    size_t *places = mem_alloc(analysis->point_count, sizeof *places);
    for (size_t i = 0; i < analysis->point_count; i++) {
        places[i] = first[i] == i ? groups.count++ : places[first[i]];
        Group *group = &groups.items[places[i]];
        group->points = mem_grow(group->points, group->count, sizeof(const CellAnalysis *));
        group->points[group->count++] = &analysis->points[i];
    }
    return groups;
}

bool group_has_one_host(const Group *group)
{
    for (size_t i = 1; i < group->count; i++) {
        if (group->points[i]->record != group->points[0]->record)
            return false;
    }
    return true;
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
