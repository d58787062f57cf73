#include "analysis/profile_change.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"

/* Hundreds of functions are looked at, so a change must be this many standard errors. */
#define SURE_ERRORS 3.5
#define NOTABLE_SHARE 0.03 /* of the whole change */
#define MOST_SHARE 0.7
#define PATH_LENGTH 3

/* The counts under one name, on both sides. */
typedef struct {
    const char *name;
    double counts[2];
} Entry;

typedef struct {
    Stacks sides[2]; /* which hold the names */
    Entry *items;
    size_t count;
} Entries;

typedef struct {
    const Stacks *stacks[2];
    double scales[2]; /* from a count to a cost */
    bool sampled;
} Profiles;

/* Adds a stack's count under each name that it stands for. `frames` are its own. */
typedef void Naming(const List *frames, const List *path, List *names);

static void name_leaf(const List *frames, const List *path, List *names)
{
    (void)path;
    list_add(names, frames->items[frames->count - 1]);
}

static void name_every_frame(const List *frames, const List *path, List *names)
{
    (void)path;
    for (size_t i = 0; i < frames->count; i++)
        list_add_once(names, frames->items[i]);
}

static bool has_path_at(const List *frames, size_t at, const List *path)
{
    bool same = at + path->count <= frames->count;
    for (size_t i = 0; same && i < path->count; i++)
        same = str_equal(frames->items[at + i], path->items[i]);
    return same;
}

static void name_caller(const List *frames, const List *path, List *names)
{
    for (size_t at = 1; names->count == 0 && at < frames->count; at++) {
        if (has_path_at(frames, at, path) && !str_equal(frames->items[at - 1], path->items[0]))
            list_add(names, frames->items[at - 1]);
    }
}

static Stacks counts_by_name(const Stacks *stacks, Naming *naming, const List *path)
{
    Stacks named = {0};
    for (const Stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        if (path != NULL && strstr(stack->frames, path->items[0]) == NULL)
            continue;
        List frames = {0};
        List names = {0};
        list_add_split(&frames, stack->frames, ";");
        if (frames.count > 0)
            naming(&frames, path, &names);
        for (size_t i = 0; i < names.count; i++)
            stacks_add(&named, names.items[i], stack->count);
    }
    stacks_combine(&named);
    return named;
}

static Entries entries_of(const Profiles *profiles, Naming *naming, const List *path)
{
    Entries entries = {.sides = {counts_by_name(profiles->stacks[0], naming, path),
                                 counts_by_name(profiles->stacks[1], naming, path)}};
    const Stacks *sides = entries.sides;
    for (size_t at[2] = {0, 0}; at[0] < sides[0].count || at[1] < sides[1].count;) {
        const int order = at[0] == sides[0].count ? 1
                          : at[1] == sides[1].count
                              ? -1
                              : strcmp(sides[0].items[at[0]].frames, sides[1].items[at[1]].frames);
        Entry *entry = MEM_PUSH(entries.items, entries.count);
        for (size_t side = 0; side < 2; side++) {
            if (side == 0 ? order > 0 : order < 0)
                continue;
            const Stack *own = &sides[side].items[at[side]++];
            entry->name = own->frames;
            entry->counts[side] = (double)own->count;
        }
    }
    return entries;
}

/* 0 where chance explains it, and for code without a name. A count of samples is a Poisson one. */
static double sure_change(const Profiles *profiles, const Entry *entry)
{
    const double *scales = profiles->scales;
    const double change = scales[1] * entry->counts[1] - scales[0] * entry->counts[0];
    const double error = sqrt(scales[0] * scales[1] * (entry->counts[0] + entry->counts[1]));
    return str_equal(entry->name, "[unknown]") ||
                   (profiles->sampled && fabs(change) < SURE_ERRORS * error)
               ? 0
               : change;
}

/* Puts before a path the caller that most of `change` came through, and gives how much did. */
static double extend(const Profiles *profiles, List *path, double change)
{
    Entries callers = entries_of(profiles, name_caller, path);
    const Entry *best = NULL;
    double through = 0;
    for (const Entry *entry = callers.items; entry < callers.items + callers.count; entry++) {
        if (sure_change(profiles, entry) / change > fmax(0.5, through / change)) {
            best = entry;
            through = sure_change(profiles, entry);
        }
    }
    if (best != NULL) {
        List longer = {0};
        list_add(&longer, best->name);
        list_add_all(&longer, path);
        *path = longer;
    }
    return through;
}

static void find_functions(const Profiles *profiles, ProfileChange *change)
{
    Entries leaves = entries_of(profiles, name_leaf, NULL);
    while (change->count < PROFILE_CHANGE_FUNCTIONS) {
        Entry *best = NULL;
        double most = NOTABLE_SHARE * fabs(change->total);
        for (Entry *entry = leaves.items; entry < leaves.items + leaves.count; entry++) {
            if (fabs(sure_change(profiles, entry)) > most) {
                best = entry;
                most = fabs(sure_change(profiles, entry));
            }
        }
        if (best == NULL)
            break;
        List path = {0};
        list_add(&path, best->name);
        extend(profiles, &path, sure_change(profiles, best));
        change->functions[change->count++] = (FunctionChange){
            str_copy(best->name), str_copy(path.count > 1 ? path.items[0] : ""),
            profiles->scales[0] * best->counts[0], profiles->scales[1] * best->counts[1]};
        best->counts[0] = best->counts[1] = 0;
    }
}

/* Every caller up to main() holds the change too, so the one with least else in it tells most. */
static void find_path(const Profiles *profiles, ProfileChange *change)
{
    Entries all = entries_of(profiles, name_every_frame, NULL);
    const Entry *best = NULL;
    for (const Entry *entry = all.items; entry < all.items + all.count; entry++) {
        if (sure_change(profiles, entry) / change->total >= MOST_SHARE &&
            (best == NULL ||
             entry->counts[0] + entry->counts[1] < best->counts[0] + best->counts[1]))
            best = entry;
    }
    if (best != NULL) {
        list_add(&change->path, best->name);
        change->path_change = sure_change(profiles, best);
    }
    for (size_t length = 1; change->path.count == length && length < PATH_LENGTH; length++) {
        const double through = extend(profiles, &change->path, change->path_change);
        change->path_change = through != 0 ? through : change->path_change;
    }
}

ProfileChange profile_change_between(Profile before, Profile after, Metric unit)
{
    ProfileChange change = {.unit = unit, .total = after.cost - before.cost};
    const Profiles profiles = {{before.stacks, after.stacks},
                               {before.cost / (double)stacks_total(before.stacks),
                                after.cost / (double)stacks_total(after.stacks)},
                               unit != METRIC_INSTRUCTIONS};
    if (before.stacks->count > 0 && after.stacks->count > 0 && fabs(change.total) > 0) {
        find_functions(&profiles, &change);
        find_path(&profiles, &change);
    }
    return change;
}

ProfileChange profile_change_of(const Ratio *ratio)
{
    const bool counted = ratio->metric == METRIC_INSTRUCTIONS;
    const Metric unit = counted ? METRIC_INSTRUCTIONS : METRIC_SERVER_CPU;
    const Figures *sides[] = {&ratio_baseline_arm(ratio)->figures, &ratio_arm(ratio)->figures};
    const double costs[] = {sides[0]->metrics[unit].value, sides[1]->metrics[unit].value};
    /* A cost that moved against the verdict is not its cause. */
    if (!ratio_is_a_change(ratio) || (costs[1] > costs[0]) != (ratio->verdict == VERDICT_SLOWER))
        return (ProfileChange){0};
    Stacks stacks[2];
    for (size_t side = 0; side < 2; side++)
        stacks[side] = stacks_read(ratio->point->record->folder, &sides[side]->result->evidence,
                                   counted ? KIND_INSTRUCTIONS : KIND_PROFILE);
    const ProfileChange change = profile_change_between((Profile){&stacks[0], costs[0]},
                                                        (Profile){&stacks[1], costs[1]}, unit);
    return change;
}
