#include "plan/matrix.h"

#include <string.h>
#include <math.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "plan/vary.h"
#include "plan/action.h"

typedef struct {
    char *name; /* as --vary gives it; NULL for the fixed axes */
    List values;
} MatrixAxis;

/* In the order in which they nest, with the --vary axes between protocol and parts. */
enum { NESTED_WORKLOAD, NESTED_SCHEME, NESTED_STORAGE, NESTED_PROTOCOL, NESTED_FIRST_SETTING };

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

/* Cells hold a file's stem, so that no path reaches a report. */
static bool name_by_stem(List *values, Pairs *names, Error *err)
{
    for (size_t i = 0; i < values->count; i++) {
        char *stem = path_stem(values->items[i]);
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

/* The caller's name for a mix of scripts, such as "read+write". */
static char *mix_name(const List *scripts, Error *err)
{
    Text name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < scripts->count; i++) {
        ScriptChoice script;
        ok = config_split_script(scripts->items[i], &script, err);
        char *stem = path_stem(script.path);
        text_addf(&name, "%s%s", i > 0 ? "+" : "", stem);
        free(stem);
        free(script.path);
    }
    if (ok)
        return text_take(&name);
    text_free(&name);
    return NULL;
}

/* Builds that have a script each still share a cell, whose workload is "old-vs-new". */
static bool add_script_workload(const BuildChoices *builds, List *values, Pairs *names, Error *err)
{
    List mixes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < builds->count; i++) {
        char *mix = mix_name(&builds->items[i].scripts, err);
        ok = mix != NULL;
        if (ok && !list_has(&mixes, mix))
            list_add(&mixes, mix);
        free(mix);
    }
    char *joined = list_join(&mixes, "-vs-");
    char *name = str_format("%s%s", joined, pairs_get(names, joined) != NULL ? "-script" : "");
    pairs_set(names, name, "");
    list_add_owned(values, name);
    free(joined);
    list_free(&mixes);
    return ok;
}

static bool add_varied_axis(MatrixAxes *axes, const char *choice, Error *err)
{
    List given = {0};
    char *name = vary_parse(choice, &given, err);
    bool ok = name != NULL;
    for (size_t i = NESTED_FIRST_SETTING; ok && i < axes->count; i++)
        ok = !str_equal(axes->items[i].name, name) ||
             FAIL(err, ERROR_INPUT, "--vary names %s twice", name);
    add_axis(axes, &given, "");
    axes->items[axes->count - 1].name = name;
    list_free(&given);
    return ok;
}

/* Several scales, or several actions, are the values of a variable. */
static bool add_implied_axis(MatrixAxes *axes, const char *name, const List *values, Error *err)
{
    if (values->count < 2)
        return true;
    for (size_t i = NESTED_FIRST_SETTING; i < axes->count; i++) {
        if (str_equal(axes->items[i].name, name))
            return FAIL(err, ERROR_INPUT, "both --vary and --%s give %s", name + 1, name);
    }
    add_axis(axes, values, "");
    axes->items[axes->count - 1].name = str_copy(name);
    return true;
}

static bool add_action_axis(MatrixAxes *axes, const BuildChoices *builds, Error *err)
{
    const List *actions = &builds->items[0].actions;
    for (size_t i = 1; i < builds->count; i++) {
        const List *other = &builds->items[i].actions;
        if ((actions->count > 1 || other->count > 1) && !lists_equal(actions, other))
            return FAIL_HINT(err, ERROR_INPUT,
                             "Give several without BUILD:, or one for each build.",
                             "the builds have different lists of --during files");
    }
    List names = {0};
    Pairs paths = {0};
    list_add_all(&names, actions);
    bool ok = name_by_stem(&names, &paths, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = strstr(names.items[i], CELL_SETTINGS_SEPARATOR) == NULL ||
             FAIL_HINT(err, ERROR_INPUT, "Rename it.",
                       "the name of a --during file cannot hold a semicolon: \"%s\"",
                       names.items[i]);
    ok = ok && add_implied_axis(axes, ":" ACTION_VARIABLE, &names, err);
    pairs_free(&paths);
    list_free(&names);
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

static bool check_own_setup(const Config *config, bool scripted, Error *err)
{
    if (config->setups.count == 0)
        return config->partition_by == NULL ||
               FAIL_HINT(err, ERROR_INPUT, "Add --setup FILE.",
                         "--partition-by needs a setup that makes the table");
    if (!scripted && config->workloads.count == 0)
        return FAIL_HINT(err, ERROR_INPUT, "Add --script FILE.", "--setup has no script to run");
    return config->partition_by != NULL ||
           (config->schemes.count == 0 && config->storages.count == 0 && !config->unlogged) ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Say it in the setup file's own SQL, or add --partition-by TABLE:COLUMN.",
                     "--scheme, --storage and --unlogged do not go with --setup");
}

static bool make_axes(MatrixAxes *axes, Matrix *matrix, const Config *config,
                      const BuildChoices *builds, Error *err)
{
    const bool own_setup = config->setups.count > 0 && config->partition_by == NULL;
    const bool scripted = builds->items[0].scripts.count > 0;
    List *workloads = add_axis(axes, &config->workloads, scripted ? "" : "insert update select");
    bool ok = check_own_setup(config, scripted, err) &&
              name_by_stem(workloads, &matrix->workloads, err) &&
              (!scripted || add_script_workload(builds, workloads, &matrix->workloads, err));
    ok = ok && name_by_stem(add_axis(axes, &config->schemes, own_setup ? "custom" : "hash range"),
                            &matrix->schemes, err);
    add_axis(axes, &config->storages, config->unlogged ? "unlogged" : "logged");
    add_axis(axes, &config->protocols, "prepared");
    for (size_t i = 0; ok && i < config->varies.count; i++)
        ok = add_varied_axis(axes, config->varies.items[i], err);
    ok = ok && add_implied_axis(axes, ":scale", &config->scales, err) &&
         add_action_axis(axes, builds, err);
    const Label unknown = number_int(CELL_PARTS_UNKNOWN);
    matrix->most_parts =
        add_count_axis(axes, &config->parts, own_setup ? unknown.text : "0 100 1000");
    /* A script with its own rate has its own clients. */
    const bool apart = config_has_rate(config) && isnan(config->rate);
    const Label usual = number_int(2 * (apart ? (int64_t)builds->items[0].scripts.count : 1));
    matrix->most_clients = add_count_axis(axes, &config->clients, usual.text);
    return ok;
}

static Cell cell_at(const MatrixAxes *axes, size_t index, Varied *varied)
{
    char **values = mem_alloc(axes->count, sizeof *values);
    for (size_t i = axes->count; i-- > 0;) {
        const List *axis = &axes->items[i].values;
        values[i] = axis->items[index % axis->count];
        index /= axis->count;
    }
    Text settings = {0};
    text_add(&settings, "");
    for (size_t i = NESTED_FIRST_SETTING; i + 2 < axes->count; i++) {
        const char *name = axes->items[i].name;
        const bool variable = name[0] == ':';
        pairs_set(variable ? &varied->variables : &varied->settings, name + variable, values[i]);
        text_addf(&settings, "%s%s=%s", settings.length > 0 ? CELL_SETTINGS_SEPARATOR : "", name,
                  values[i]);
    }
    const Cell cell =
        cell_copy(&(Cell){.workload = values[NESTED_WORKLOAD],
                          .scheme = values[NESTED_SCHEME],
                          .storage = values[NESTED_STORAGE],
                          .protocol = values[NESTED_PROTOCOL],
                          .settings = settings.data,
                          .parts = (int32_t)number_int_or(values[axes->count - 2], 0),
                          .clients = (int32_t)number_int_or(values[axes->count - 1], 0)});
    text_free(&settings);
    free(values);
    return cell;
}

bool matrix_make(Matrix *matrix, const Config *config, const BuildChoices *builds, Error *err)
{
    *matrix = (Matrix){0};
    MatrixAxes axes = {0};
    bool ok = make_axes(&axes, matrix, config, builds, err);
    size_t total = 1;
    for (size_t i = 0; ok && i < axes.count; i++) {
        total *= axes.items[i].values.count;
        ok = total <= CONFIG_MAX_CELLS ||
             FAIL_HINT(err, ERROR_INPUT, "Shorten the lists.",
                       "the matrix has more than the limit of %d cells", CONFIG_MAX_CELLS);
    }
    matrix->count = ok ? total : 0;
    matrix->cells = mem_alloc(matrix->count, sizeof *matrix->cells);
    matrix->varied = mem_alloc(matrix->count, sizeof *matrix->varied);
    for (size_t i = 0; i < matrix->count; i++)
        matrix->cells[i] = cell_at(&axes, i, &matrix->varied[i]);
    for (size_t i = 0; i < axes.count; i++) {
        free(axes.items[i].name);
        list_free(&axes.items[i].values);
    }
    free(axes.items);
    return ok;
}

void matrix_free(Matrix *matrix)
{
    for (size_t i = 0; i < matrix->count; i++) {
        cell_free(&matrix->cells[i]);
        pairs_free(&matrix->varied[i].settings);
        pairs_free(&matrix->varied[i].variables);
    }
    free(matrix->varied);
    free(matrix->cells);
    pairs_free(&matrix->workloads);
    pairs_free(&matrix->schemes);
    *matrix = (Matrix){0};
}
