#include "plan/matrix.h"

#include <string.h>
#include <math.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "plan/vary.h"
#include "plan/action.h"
#include "plan/workload.h"

typedef struct {
    Axis axis;  /* AXIS_SETTINGS for each --vary */
    char *name; /* as --vary gives it; "" for the other axes */
    List values;
} MatrixAxis;

/* In the order in which they nest: the last changes fastest. */
typedef struct {
    MatrixAxis *items;
    size_t count;
} MatrixAxes;

static List *add_axis(MatrixAxes *axes, Axis axis, const List *given, const char *otherwise)
{
    MatrixAxis *added = MEM_PUSH(axes->items, axes->count);
    *added = (MatrixAxis){.axis = axis, .name = ""};
    List *values = &added->values;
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
            return false;
        }
        pairs_set(names, stem, values->items[i]);
        values->items[i] = stem;
    }
    return true;
}

/* The name for a mix of scripts, such as "read+write". */
static char *mix_name(const List *scripts, Error *err)
{
    Text name = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < scripts->count; i++) {
        ScriptChoice script;
        ok = config_split_script(scripts->items[i], &script, err);
        char *stem = path_stem(script.path);
        text_addf(&name, "%s%s", i > 0 ? "+" : "", stem);
    }
    if (ok)
        return text_take(&name);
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
    }
    char *joined = list_join(&mixes, "-vs-");
    char *name = str_format("%s%s", joined, pairs_get(names, joined) != NULL ? "-script" : "");
    pairs_set(names, name, "");
    list_add_owned(values, name);
    return ok;
}

static bool add_varied_axis(MatrixAxes *axes, const char *choice, Error *err)
{
    List given = {0};
    char *name = vary_parse(choice, &given, err);
    bool ok = name != NULL;
    for (size_t i = 0; ok && i < axes->count; i++)
        ok = !str_equal(axes->items[i].name, name) ||
             FAIL(err, ERROR_INPUT, "--vary names %s twice", name);
    add_axis(axes, AXIS_SETTINGS, &given, "");
    axes->items[axes->count - 1].name = name;
    return ok;
}

/* Several scales, or several actions, are the values of a variable. */
static bool add_implied_axis(MatrixAxes *axes, const char *name, const List *values, Error *err)
{
    if (values->count < 2)
        return true;
    for (size_t i = 0; i < axes->count; i++) {
        if (str_equal(axes->items[i].name, name))
            return FAIL(err, ERROR_INPUT, "both --vary and --%s give %s", name + 1, name);
    }
    add_axis(axes, AXIS_SETTINGS, values, "");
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
    return ok;
}

static int compare_counts(const void *a, const void *b)
{
    const int64_t left = number_int_or(*(char *const *)a, 0);
    const int64_t right = number_int_or(*(char *const *)b, 0);
    return (left > right) - (left < right);
}

static int32_t add_count_axis(MatrixAxes *axes, Axis axis, const List *given, const char *otherwise)
{
    List *values = add_axis(axes, axis, given, otherwise);
    qsort(values->items, values->count, sizeof(char *), compare_counts);
    return (int32_t)number_int_or(values->items[values->count - 1], 0);
}

static bool check_own_setup(const Config *config, bool scripted, Error *err)
{
    if (config->setups.count == 0)
        return config->partition_by.count == 0 ||
               FAIL_HINT(err, ERROR_INPUT, "Add --setup FILE.",
                         "--partition-by needs a setup that makes the table");
    if (!scripted && config->workloads.count == 0)
        return FAIL_HINT(err, ERROR_INPUT, "Add --script FILE.", "--setup has no script to run");
    return config->partition_by.count > 0 ||
           (config->schemes.count == 0 && config->storages.count == 0 && !config->unlogged) ||
           FAIL_HINT(err, ERROR_INPUT,
                     "Say it in the setup file's own SQL, or add --partition-by TABLE:COLUMN.",
                     "--scheme, --storage and --unlogged do not go with --setup");
}

static bool make_axes(MatrixAxes *axes, Matrix *matrix, const Config *config,
                      const BuildChoices *builds, const LogSample *log, Error *err)
{
    const bool own_setup = config->setups.count > 0 && config->partition_by.count == 0;
    const bool scripted = builds->items[0].scripts.count > 0 || log != NULL;
    List *workloads =
        add_axis(axes, AXIS_WORKLOAD, &config->workloads, scripted ? "" : "insert update select");
    bool ok = check_own_setup(config, scripted, err) &&
              name_by_stem(workloads, &matrix->workloads, err) &&
              (!scripted || log != NULL ||
               add_script_workload(builds, workloads, &matrix->workloads, err));
    if (log != NULL) {
        list_add(workloads, WORKLOAD_LOGGED);
        pairs_set(&matrix->workloads, WORKLOAD_LOGGED, "");
    }
    List schemes = {0};
    List counts = {0};
    for (size_t i = 0; i < matrix->designs.count; i++) {
        list_add_once(&schemes, matrix->designs.items[i].name);
        list_add_once(&counts, number_int(matrix->designs.items[i].parts).text);
        pairs_set(&matrix->schemes, matrix->designs.items[i].name, "");
    }
    List *names = add_axis(axes, AXIS_SCHEME, schemes.count > 0 ? &schemes : &config->schemes,
                           own_setup ? "custom" : USUAL_SCHEMES);
    ok = ok && (schemes.count > 0 || name_by_stem(names, &matrix->schemes, err));
    add_axis(axes, AXIS_STORAGE, &config->storages, config->unlogged ? "unlogged" : "logged");
    add_axis(axes, AXIS_PROTOCOL, &config->protocols,
             protocol_name(log != NULL ? log_sample_protocol(log) : PROTOCOL_PREPARED));
    for (size_t i = 0; ok && i < config->varies.count; i++)
        ok = add_varied_axis(axes, config->varies.items[i], err);
    ok = ok && add_implied_axis(axes, ":scale", &config->scales, err) &&
         add_action_axis(axes, builds, err);
    const Label unknown = number_int(CELL_PARTS_UNKNOWN);
    matrix->most_parts =
        add_count_axis(axes, AXIS_PARTS, counts.count > 0 ? &counts : &config->parts,
                       own_setup ? unknown.text : USUAL_COUNTS);
    /* A script with its own rate has its own clients. */
    const bool apart = config_has_rate(config) && isnan(config->rate);
    const Label usual = number_int(2 * (apart ? (int64_t)builds->items[0].scripts.count : 1));
    matrix->most_clients = add_count_axis(axes, AXIS_CLIENTS, &config->clients, usual.text);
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
    Cell cell = {0};
    List settings = {0};
    for (size_t i = 0; i < axes->count; i++) {
        const char *name = axes->items[i].name;
        const bool variable = name[0] == ':';
        if (axes->items[i].axis != AXIS_SETTINGS) {
            cell_set(&cell, axes->items[i].axis, values[i]);
            continue;
        }
        pairs_set(variable ? &varied->variables : &varied->settings, name + variable, values[i]);
        list_add_owned(&settings, str_format("%s=%s", name, values[i]));
    }
    cell.settings = list_join(&settings, CELL_SETTINGS_SEPARATOR);
    return cell;
}

const ProbeFile *matrix_probe(const Matrix *matrix, const Cell *cell)
{
    for (size_t i = 0; i < matrix->probes.count; i++) {
        if (str_equal(matrix->probes.items[i].name, cell->workload))
            return &matrix->probes.items[i];
    }
    return NULL;
}

static void add_probe_cell(Matrix *matrix, const ProbeFile *probe, int32_t parts,
                           const char *settings)
{
    *MEM_PUSH(matrix->cells, matrix->count) = (Cell){.workload = probe->name,
                                                     .scheme = "custom",
                                                     .parts = probe->plain ? 0 : parts,
                                                     .clients = probe->clients,
                                                     .protocol = str_copy(probe->protocol),
                                                     .storage = "logged",
                                                     .settings = str_copy(settings)};
    matrix->most_parts = (int32_t)number_max(matrix->most_parts, parts);
    matrix->most_clients = (int32_t)number_max(matrix->most_clients, probe->clients);
}

/* Every cell that a review may come to: each probe at each count, and screened at both ends. */
static bool make_for_review(Matrix *matrix, const Config *config, Error *err)
{
    if (!probe_files_choose(&matrix->probes, config, err))
        return false;
    pairs_set(&matrix->schemes, "custom", "custom");
    for (size_t p = 0; p < matrix->probes.count; p++) {
        const ProbeFile *probe = &matrix->probes.items[p];
        pairs_set(&matrix->workloads, probe->name, probe->path);
        for (size_t i = 0; i < probe->count_count; i++) {
            add_probe_cell(matrix, probe, probe->counts[i], "");
            if (i == 0 || i + 1 == probe->count_count)
                add_probe_cell(matrix, probe, probe->counts[i], CELL_SCREENED);
        }
    }
    matrix->varied = mem_alloc(matrix->count, sizeof *matrix->varied);
    return true;
}

bool matrix_make(Matrix *matrix, const Config *config, const BuildChoices *builds,
                 const Survey *survey, Error *err)
{
    *matrix = (Matrix){0};
    if (config->review)
        return make_for_review(matrix, config, err);
    MatrixAxes axes = {0};
    bool ok = designs_make(&matrix->designs, config, survey, err) &&
              make_axes(&axes, matrix, config, builds, survey->log, err);
    size_t total = 1;
    for (size_t i = 0; ok && i < axes.count; i++) {
        total *= axes.items[i].values.count;
        ok = total <= CONFIG_MAX_CELLS ||
             FAIL_HINT(err, ERROR_INPUT, "Shorten the lists.",
                       "the matrix has more than the limit of %d cells", CONFIG_MAX_CELLS);
    }
    for (size_t i = 0; ok && i < total; i++) {
        Varied varied = {0};
        const Cell cell = cell_at(&axes, i, &varied);
        if (matrix->designs.count > 0 && designs_find(&matrix->designs, &cell) == NULL)
            continue;
        matrix->varied = mem_grow(matrix->varied, matrix->count, sizeof varied);
        matrix->varied[matrix->count] = varied;
        *MEM_PUSH(matrix->cells, matrix->count) = cell;
    }
    return ok;
}
