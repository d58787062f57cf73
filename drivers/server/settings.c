#include "server/settings.h"

#include <string.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/host.h"
#include "base/mem.h"
#include "base/number.h"

#define USUAL_CONNECTIONS 100
#define USUAL_LOCKS 64
/* An entry takes about 500 bytes of shared memory, and time at every start. */
#define MOST_LOCKS_IN_ALL (INT64_C(4) << 20)
#define BYTES_FOR_A_PARTITION (INT64_C(48) << 10)

static bool read_common_settings(Pairs *settings, Error *err)
{
    char *path = assets_path("scripts/server.conf");
    char *text = file_read_text(path, MEGABYTE, err);
    List lines = {0};
    list_add_split(&lines, text != NULL ? text : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        List words = {0};
        lines.items[i][strcspn(lines.items[i], "#")] = '\0';
        list_add_split(&words, lines.items[i], " \t=");
        if (words.count == 2)
            pairs_set(settings, words.items[0], words.items[1]);
        list_free(&words);
    }
    const bool ok = text != NULL;
    list_free(&lines);
    free(text);
    free(path);
    return ok;
}

static bool try_settings(BuildState *member, const Pairs *settings, Error *err)
{
    server_settings_free(&member->found);
    if (server_try_settings(member->server, settings, &member->found, err))
        return true;
    if (err->kind == ERROR_INTERRUPTED || err->kind == ERROR_SYSTEM)
        return false;
    err->kind = ERROR_INPUT;
    error_context(err, "build \"%s\"", member->choice->name);
    if (server_remote(member->server) != NULL)
        error_hint(err, "partbench never reconfigures a running server, so --set and --vary can "
                        "give it only settings that a session may change.");
    else if (settings->count > 0)
        error_hint(err,
                   "Check the names and values given to --set and --vary against this version.");
    return false;
}

/* These say where a server is or whom it talks to, and nothing of its speed. */
static bool is_local_detail(const char *name, const char *value)
{
    static const char *const endings[] = {"_file",     "_directory", "_command", "_conninfo",
                                          "_name",     "_names",     "_prefix",  "_ident",
                                          "_filename", "_path",      "_group",   "_permissions"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (str_ends_with(name, endings[i]))
            return true;
    }
    return cluster_owns_setting(name) || str_starts_with(name, "ssl") || strchr(value, '/') != NULL;
}

/* Where a default differs from that of the first build that has the setting, takes that build's. */
static void follow_earlier_defaults(const RunState *fleet, BuildState *member)
{
    for (size_t i = 0; i < member->found.values.count; i++) {
        const Pair *own = &member->found.values.items[i];
        const char *first = NULL;
        for (const BuildState *earlier = fleet->members; first == NULL && earlier < member;
             earlier++) {
            if (server_remote(earlier->server) == NULL)
                first = pairs_get(&earlier->found.values, own->name);
        }
        if (first != NULL && !str_equal(first, own->value) && !is_local_detail(own->name, first) &&
            server_accepts(member->server, own->name, first))
            pairs_set(&member->settings, own->name, first);
    }
}

static bool try_each_variation(const RunState *fleet, BuildState *member, Error *err)
{
    const Matrix *matrix = &fleet->inputs->matrix;
    List tried = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < matrix->count; i++) {
        if (list_has(&tried, matrix->cells[i].cell.settings))
            continue;
        list_add(&tried, matrix->cells[i].cell.settings);
        Pairs settings = settings_for_cell(member, &matrix->cells[i]);
        ok = try_settings(member, &settings, err);
        pairs_free(&settings);
    }
    list_free(&tried);
    return ok;
}

bool settings_agree(RunState *fleet, Error *err)
{
    Pairs common = {0};
    bool ok = read_common_settings(&common, err);
    for (size_t i = 0; ok && i < fleet->count; i++) {
        BuildState *member = &fleet->members[i];
        ok = try_settings(member, &member->settings, err);
        if (ok && server_remote(member->server) == NULL) {
            follow_earlier_defaults(fleet, member);
            for (size_t s = 0; s < common.count; s++) {
                if (pairs_get(&member->found.values, common.items[s].name) != NULL)
                    pairs_set(&member->settings, common.items[s].name, common.items[s].value);
            }
        }
        pairs_set_all(&member->settings, &member->choice->settings);
    }
    for (size_t i = 0; ok && i < fleet->count; i++)
        ok = try_each_variation(fleet, &fleet->members[i], err);
    pairs_free(&common);
    return ok;
}

int64_t settings_usual_relations(const Matrix *matrix)
{
    return 2 * number_max(matrix->most_parts, 0) + 16;
}

static int64_t largest_fact(const RunState *fleet, const char *name)
{
    int64_t largest = 0;
    for (size_t i = 0; i < fleet->count; i++) {
        for (size_t r = 0; r < fleet->inputs->dataset_spec_count; r++) {
            const Pairs *facts = &fleet->members[i].stocks[r].snapshot.facts;
            largest = number_max(largest, number_int_or(pairs_get(facts, name), 0));
        }
    }
    return largest;
}

/* Coarse steps, so that shards and similar runs come to the same sizes. */
static int64_t doubled_up_to(int64_t value, int64_t needed)
{
    while (value < needed)
        value *= 2;
    return value;
}

/* The smallest max_locks_per_transaction that the user chose for any build or cell, else 0. */
static int64_t smallest_chosen_locks(const RunState *fleet)
{
    const Matrix *matrix = &fleet->inputs->matrix;
    int64_t smallest = INT64_MAX;
    for (size_t i = 0; i < fleet->count + matrix->count; i++) {
        const Pairs *chosen = i < fleet->count ? &fleet->members[i].choice->settings
                                               : &matrix->cells[i - fleet->count].settings;
        smallest = number_min(
            smallest, number_int_or(pairs_get(chosen, "max_locks_per_transaction"), INT64_MAX));
    }
    return smallest < INT64_MAX ? number_max(smallest, 1) : 0;
}

static Pairs sizes_for(const RunState *fleet)
{
    const Matrix *matrix = &fleet->inputs->matrix;
    const int64_t clients = matrix->most_clients;
    const int64_t relations =
        number_max(settings_usual_relations(matrix), largest_fact(fleet, "relations"));
    const int64_t locks = number_min(clients * relations, MOST_LOCKS_IN_ALL);

    /* The lock table is the product of these two, so if the user fixes one the other must grow. */
    const int64_t chosen_locks = smallest_chosen_locks(fleet);
    int64_t connections = number_max(USUAL_CONNECTIONS, clients + 20);
    const int64_t each = doubled_up_to(USUAL_LOCKS, (locks + connections - 1) / connections);
    if (chosen_locks > 0)
        connections = number_max(connections, number_min(locks / chosen_locks + 1, 20000));

    /* A backend may open a table's heap, free space map and visibility map, and its index. */
    const int64_t system_files = host_file_limit();
    int64_t files = number_min(2 * relations + 200, host_raise_file_limit() - 100);
    if (system_files > 0)
        files = number_min(files, system_files / 2 / (clients * (int64_t)fleet->count));

    const int64_t data =
        number_max(2 * largest_fact(fleet, "bytes"), BYTES_FOR_A_PARTITION * matrix->most_parts);
    const int64_t buffers =
        number_min(doubled_up_to(128 * MEGABYTE, data), host_memory() / 5 / (int64_t)fleet->count);

    Pairs sizes = {0};
    pairs_set(&sizes, "max_connections", number_int(connections).text);
    pairs_set(&sizes, "max_locks_per_transaction", number_int(each).text);
    pairs_set(&sizes, "max_files_per_process", number_int(number_max(files, 1000)).text);
    char *megabytes = str_format("%sMB", number_int(number_max(buffers / MEGABYTE, 16)).text);
    pairs_set(&sizes, "shared_buffers", megabytes);
    free(megabytes);
    return sizes;
}

/* A resumed run builds only the tables that it still needs, so they may suggest smaller sizes. */
static void set_sizes(BuildState *member, const Pairs *sizes, const Facts *earlier)
{
    for (const Pair *size = sizes->items; size < sizes->items + sizes->count; size++) {
        const char *kept = earlier != NULL
                               ? facts_get(earlier, "setting", member->choice->name, size->name)
                               : NULL;
        pairs_set(&member->settings, size->name, kept != NULL ? kept : size->value);
    }
}

bool settings_size(RunState *fleet, const Facts *earlier, Error *err)
{
    Pairs sizes = sizes_for(fleet);
    bool ok = true;
    for (size_t i = 0; ok && i < fleet->count; i++) {
        BuildState *member = &fleet->members[i];
        if (server_remote(member->server) == NULL)
            set_sizes(member, &sizes, earlier);
        pairs_set_all(&member->settings, &member->choice->settings);
        ok = try_settings(member, &member->settings, err);
    }
    pairs_free(&sizes);
    return ok;
}

Pairs settings_for_cell(const BuildState *member, const MatrixCell *cell)
{
    Pairs settings = {0};
    pairs_set_all(&settings, &member->settings);
    pairs_set_all(&settings, &cell->settings);
    return settings;
}

Pairs settings_to_record(const RunState *fleet, const BuildState *member)
{
    const Pairs *varied = &fleet->inputs->matrix.cells[0].settings;
    Pairs recorded = {0};
    /* First as typed, for those of extensions, which the server may not list. */
    pairs_set_all(&recorded, &member->choice->settings);
    for (size_t i = 0; i < member->found.values.count; i++) {
        const Pair *own = &member->found.values.items[i];
        bool notable = false;
        bool chosen = false;
        for (size_t m = 0; m < fleet->count; m++) {
            const BuildState *other = &fleet->members[m];
            const char *theirs = pairs_get(&other->found.values, own->name);
            chosen = chosen || pairs_get(&other->choice->settings, own->name) != NULL;
            notable = notable || list_has(&other->found.modified, own->name) ||
                      (theirs != NULL && !str_equal(theirs, own->value));
        }
        if (chosen || (notable && !is_local_detail(own->name, own->value) &&
                       pairs_get(varied, own->name) == NULL))
            pairs_set(&recorded, own->name, own->value);
    }
    return recorded;
}
