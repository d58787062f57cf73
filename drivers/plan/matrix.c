#include "plan/matrix.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "plan/build_choice.h"

typedef struct {
    char *setting; /* NULL for the fixed axes */
    List values;
} MatrixAxis;

/* In the order in which they nest, with the --vary axes between protocol and parts. */
enum { AXIS_WORKLOAD, AXIS_SCHEME, AXIS_STORAGE, AXIS_PROTOCOL, AXIS_FIRST_SETTING };

typedef struct {
    MatrixAxis *items;
    size_t count;
} MatrixAxes;

static List *add_axis(MatrixAxes *axes, const List *given, const char *otherwise)
{
    List *values = &MEM_PUSH(axes->items, axes->count)->values;
    for (size_t i = 0; i < given->count; i++) {
        if (!list_has(values, given->items[i]))
            list_add(values, given->items[i]);
    }
    if (values->count == 0)
        list_add_split(values, otherwise, " ");
    return values;
}

static char *stem_of(const char *path)
{
    const char *name = path_name(path);
    const char *dot = strrchr(name, '.');
    return str_copy_bytes(name, dot != NULL && dot > name ? (size_t)(dot - name) : strlen(name));
}

/* Cells hold a file's stem, so that no path reaches a report. */
static bool name_by_stem(List *values, Pairs *names, Error *err)
{
    for (size_t i = 0; i < values->count; i++) {
        char *stem = stem_of(values->items[i]);
        if (pairs_get(names, stem) != NULL) {
            error_set(err, ERROR_INPUT, "\"%s\" and \"%s\" would both be called \"%s\"",
                      pairs_get(names, stem), values->items[i], stem);
            error_hint(err, "Rename one of the files.");
            free(stem);
            return false;
        }
        pairs_set(names, stem, values->items[i]);
        free(values->items[i]);
        values->items[i] = stem;
    }
    return true;
}

static bool add_script_workload(const Config *config, List *values, Pairs *names, Error *err)
{
    Text name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < config->scripts.count; i++) {
        char *path = NULL;
        int64_t weight = 0;
        ok = config_split_script(config->scripts.items[i], &path, &weight, err);
        char *stem = stem_of(path);
        text_addf(&name, "%s%s", i > 0 ? "+" : "", stem);
        free(stem);
        free(path);
    }
    if (pairs_get(names, text_string(&name)) != NULL)
        text_add(&name, "-script");
    pairs_set(names, text_string(&name), "");
    list_add_owned(values, text_take(&name));
    return ok;
}

static bool add_setting_axis(MatrixAxes *axes, const char *choice, Error *err)
{
    const size_t length = strcspn(choice, "=");
    char *name = choice[length] == '=' ? build_choices_setting_name(choice, length) : NULL;
    List given = {0};
    if (name != NULL)
        list_add_split(&given, choice + length + 1, ", ");
    bool ok = given.count > 0 || FAIL_HINT(err, ERROR_INPUT, "Write --vary SETTING=VALUE,VALUE.",
                                           "--vary cannot take \"%s\"", choice);
    for (size_t i = AXIS_FIRST_SETTING; ok && name != NULL && i < axes->count; i++)
        ok = !str_equal(axes->items[i].setting, name) ||
             FAIL(err, ERROR_INPUT, "--vary names %s twice", name);
    add_axis(axes, &given, "");
    axes->items[axes->count - 1].setting = name;
    list_free(&given);
    return ok;
}

static int compare_counts(const void *a, const void *b)
{
    const int64_t left = number_int_or(*(char *const *)a, 0);
    const int64_t right = number_int_or(*(char *const *)b, 0);
    return (left > right) - (left < right);
}

static int32_t add_count_axis(MatrixAxes *axes, const List *given, const char *otherwise)
{
    List *values = add_axis(axes, given, otherwise);
    qsort(values->items, values->count, sizeof(char *), compare_counts);
    return (int32_t)number_int_or(values->items[values->count - 1], 0);
}

static bool check_own_setup(const Config *config, Error *err)
{
    if (config->setup == NULL)
        return true;
    if (config->scripts.count == 0 && config->workloads.count == 0)
        return FAIL_HINT(err, ERROR_INPUT, "Add --script FILE.", "--setup has no script to run");
    return (config->schemes.count == 0 && config->storages.count == 0 && !config->unlogged) ||
           FAIL_HINT(err, ERROR_INPUT, "Say it in the setup file's own SQL.",
                     "--scheme, --storage and --unlogged do not go with --setup");
}

static bool make_axes(MatrixAxes *axes, Matrix *matrix, const Config *config, Error *err)
{
    const bool own_setup = config->setup != NULL;
    const bool scripted = config->scripts.count > 0;
    List *workloads = add_axis(axes, &config->workloads, scripted ? "" : "insert update select");
    bool ok = check_own_setup(config, err) && name_by_stem(workloads, &matrix->workloads, err) &&
              (!scripted || add_script_workload(config, workloads, &matrix->workloads, err));
    ok = ok && name_by_stem(add_axis(axes, &config->schemes, own_setup ? "custom" : "hash range"),
                            &matrix->schemes, err);
    add_axis(axes, &config->storages, config->unlogged ? "unlogged" : "logged");
    add_axis(axes, &config->protocols, "prepared");
    for (size_t i = 0; ok && i < config->varies.count; i++)
        ok = add_setting_axis(axes, config->varies.items[i], err);
    const Label unknown = number_int(MATRIX_PARTS_UNKNOWN);
    matrix->most_parts =
        add_count_axis(axes, &config->parts, own_setup ? unknown.text : "0 100 1000");
    matrix->most_clients = add_count_axis(axes, &config->clients, "2");
    return ok;
}

static MatrixCell cell_at(const MatrixAxes *axes, size_t index)
{
    char **values = mem_alloc(axes->count, sizeof *values);
    for (size_t i = axes->count; i-- > 0;) {
        const List *axis = &axes->items[i].values;
        values[i] = axis->items[index % axis->count];
        index /= axis->count;
    }
    MatrixCell made = {0};
    Text settings = {0};
    text_add(&settings, "");
    for (size_t i = AXIS_FIRST_SETTING; i + 2 < axes->count; i++) {
        pairs_set(&made.settings, axes->items[i].setting, values[i]);
        text_addf(&settings, "%s%s=%s", settings.length > 0 ? "; " : "", axes->items[i].setting,
                  values[i]);
    }
    made.cell = cell_copy(&(Cell){.workload = values[AXIS_WORKLOAD],
                                  .scheme = values[AXIS_SCHEME],
                                  .storage = values[AXIS_STORAGE],
                                  .protocol = values[AXIS_PROTOCOL],
                                  .settings = settings.data,
                                  .parts = (int32_t)number_int_or(values[axes->count - 2], 0),
                                  .clients = (int32_t)number_int_or(values[axes->count - 1], 0)});
    text_free(&settings);
    free(values);
    return made;
}

static bool read_shard(const char *choice, int64_t *shard, int64_t *shards, Error *err)
{
    List numbers = {0};
    list_add_split(&numbers, choice != NULL ? choice : "1/1", "/");
    *shard = numbers.count == 2 ? number_int_or(numbers.items[0], 0) : 0;
    *shards = numbers.count == 2 ? number_int_or(numbers.items[1], 0) : 0;
    list_free(&numbers);
    return (*shard >= 1 && *shard <= *shards && *shards <= CONFIG_MAX_CELLS) ||
           FAIL_HINT(err, ERROR_INPUT, "Write I/N, with I from 1 to N, such as 1/4.",
                     "--shard cannot take \"%s\"", choice != NULL ? choice : "");
}

bool matrix_make(Matrix *matrix, const Config *config, Error *err)
{
    *matrix = (Matrix){0};
    MatrixAxes axes = {0};
    int64_t shard = 0;
    int64_t shards = 0;
    bool ok =
        make_axes(&axes, matrix, config, err) && read_shard(config->shard, &shard, &shards, err);
    size_t total = 1;
    for (size_t i = 0; ok && i < axes.count; i++) {
        total *= axes.items[i].values.count;
        ok = total <= CONFIG_MAX_CELLS ||
             FAIL_HINT(err, ERROR_INPUT, "Shorten the lists.",
                       "the matrix has more than the limit of %d cells", CONFIG_MAX_CELLS);
    }
    matrix->shard = (int32_t)shard;
    for (size_t i = 0; ok && i < total; i++) {
        MatrixCell *cell = MEM_PUSH(matrix->cells, matrix->count);
        *cell = cell_at(&axes, i);
        cell->shard = (int32_t)((int64_t)i % shards + 1);
    }
    for (size_t i = 0; i < axes.count; i++) {
        free(axes.items[i].setting);
        list_free(&axes.items[i].values);
    }
    free(axes.items);
    return ok;
}

void matrix_free(Matrix *matrix)
{
    for (size_t i = 0; i < matrix->count; i++) {
        cell_free(&matrix->cells[i].cell);
        pairs_free(&matrix->cells[i].settings);
    }
    free(matrix->cells);
    pairs_free(&matrix->workloads);
    pairs_free(&matrix->schemes);
    *matrix = (Matrix){0};
}

bool matrix_is_no_smaller(const Cell *larger, const Cell *cell)
{
    Cell resized = *larger;
    resized.parts = cell->parts;
    resized.clients = cell->clients;
    return larger->parts >= cell->parts && larger->clients >= cell->clients &&
           cell_equal(&resized, cell);
}
