#include "report/plots.h"

#include <math.h>
#include <unistd.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/parallel.h"
#include "base/process.h"
#include "base/progress.h"
#include "report/charts.h"
#include "report/labels.h"
#include "report/text_width.h"
#include "store/manifest_read.h"

#define DATA_FOLDER "plot-data"
/* Nobody reads more, and a huge matrix must not spend minutes in gnuplot. */
#define MOST_PAGES 4
#define LONGEST_KEY 40
#define LARGEST_FILE (64 * MEGABYTE)

static const char *const formats[] = {"svg", "png"};

typedef struct {
    const View *view;
    const char *folder;
    char *gnuplot; /* NULL when nothing is to be drawn */
    bool show;
    Document *page;
} Plotter;

/* "clients" for page 0, then "clients-2" and so on. */
static char *page_name(const Chart *chart, size_t page)
{
    return page == 0 ? str_copy(chart->name) : str_format("%s-%zu", chart->name, page + 1);
}

static char *data_path(const Plotter *plotter, const char *name)
{
    return str_format("%s/" DATA_FOLDER "/%s.csv", plotter->folder, name);
}

static void remove_pictures(const Plotter *plotter, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        char *path = str_format("%s/%s.%s", plotter->folder, name, formats[i]);
        unlink(path);
    }
}

/* NULL if it cannot be read. */
static char *read_if_there(const char *path)
{
    Error ignored;
    return file_read_text(path, LARGEST_FILE, &ignored);
}

/* Pictures of the same data stay, so that a machine without gnuplot does not lose them. */
static bool save_data(const Plotter *plotter, const char *name, const PlotData *data, Error *err)
{
    char *path = data_path(plotter, name);
    char *earlier = read_if_there(path);
    if (earlier == NULL || !str_equal(earlier, text_string(&data->csv)))
        remove_pictures(plotter, name);
    return file_write_string(path, text_string(&data->csv), err);
}

static void add_program(List *argv, const char *name)
{
    char *relative = str_format("plot/%s.gp", name);
    char *path = assets_path(relative);
    list_add_owned(argv, path_absolute(path));
}

/* gnuplot runs in the folder, so the only text in its commands is our own names. */
static bool run_gnuplot(const Plotter *plotter, const Chart *chart, const char *name,
                        const char *format, Error *err)
{
    List argv = {0};
    list_add_each(&argv, plotter->gnuplot, "--default-settings", "-e", NULL);
    list_add_owned(&argv, str_format("name = '%s'; format = '%s'", name, format));
    add_program(&argv, "common");
    if (chart->kind == CHART_ROWS)
        add_program(&argv, "rows");
    add_program(&argv, chart->name);
    if (chart->kind == CHART_CURVES)
        add_program(&argv, "curves");
    const bool ok = process_check(&(Command){.argv = &argv, .folder = plotter->folder}, NULL, err);
    return ok;
}

typedef struct {
    const Plotter *plotter;
    const Chart *chart;
    const char *name;
    Error failures[COUNT_OF(formats)];
} Drawing;

static void draw_format(void *context, size_t index)
{
    Drawing *drawing = context;
    Error *failure = &drawing->failures[index];
    if (run_gnuplot(drawing->plotter, drawing->chart, drawing->name, formats[index], failure))
        failure->kind = ERROR_NONE;
}

static void draw_page(Plotter *plotter, const Chart *chart, const char *name)
{
    Drawing drawing = {.plotter = plotter, .chart = chart, .name = name};
    if (plotter->gnuplot != NULL)
        parallel_run(COUNT_OF(formats), COUNT_OF(formats), draw_format, &drawing);
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const Error *err = &drawing.failures[i];
        if (err->kind == ERROR_NONE)
            continue;
        progress_warn("could not draw %s.%s: %s%s%s", name, formats[i], err->message,
                      err->detail[0] != '\0' ? "\n" : "", err->detail);
        char *partial = str_format("%s/%s.%s", plotter->folder, name, formats[i]);
        unlink(partial);
        if (err->kind == ERROR_INTERRUPTED)
            str_assign(&plotter->gnuplot, NULL);
    }
}

static void show_page(const Plotter *plotter, const Chart *chart, const char *name)
{
    char *path = str_format("%s/%s.svg", plotter->folder, name);
    char *svg = read_if_there(path);
    if (svg != NULL)
        document_add_image(plotter->page, chart->heading, svg);
}

static PlotData fill_data(const View *view, const Chart *chart, const Panel *panels, size_t count)
{
    PlotData data = {0};
    for (size_t i = 0; chart->kind == CHART_CURVES && i < view->analysis->builds->count; i++) {
        char *name = text_shortened(label_build(view->analysis, i), LONGEST_KEY);
        plot_data_add_text(&data, "series", i + 1, NAN, NAN, name);
    }
    for (size_t i = 0; i < count && i < chart->per_page; i++)
        chart->fill(&data, view, &panels[i]);
    return data;
}

/* The page has the tables themselves. */
static bool belongs_on_page(const Analysis *analysis, const Chart *chart)
{
    /* A series has the course of time in more detail. */
    if (chart == &chart_timeline)
        return analysis->points[0].arms[0].figures.result->series_count == 0;
    return chart != &chart_table;
}

static bool make_page(Plotter *plotter, const Chart *chart, const Panels *panels, size_t page,
                      Error *err)
{
    const size_t first = page * chart->per_page;
    char *name = page_name(chart, page);
    bool ok = true;
    if (first < panels->count) {
        PlotData data =
            fill_data(plotter->view, chart, panels->items + first, panels->count - first);
        ok = save_data(plotter, name, &data, err);
        if (ok)
            draw_page(plotter, chart, name);
        if (ok && plotter->show && belongs_on_page(plotter->view->analysis, chart))
            show_page(plotter, chart, name);
    } else {
        char *stale = data_path(plotter, name);
        unlink(stale);
        remove_pictures(plotter, name);
    }
    return ok;
}

static bool make_chart(Plotter *plotter, const Chart *chart, Error *err)
{
    Panels panels = chart->select(plotter->view);
    const size_t shown_before = plotter->page->count;
    bool ok = true;
    for (size_t page = 0; ok && page < MOST_PAGES; page++)
        ok = make_page(plotter, chart, &panels, page, err);
    if (panels.count > MOST_PAGES * chart->per_page && plotter->page->count > shown_before)
        document_add_owned(plotter->page, BLOCK_NOTE,
                           str_format("%s: only the first %zu of %zu panels are drawn.",
                                      chart->heading, MOST_PAGES * chart->per_page, panels.count));
    return ok;
}

bool plots_make(const View *view, const char *folder, bool draw, Document *answer, Document *page,
                Error *err)
{
    static const Chart *const charts[] = {
        &chart_table,      &chart_ratios,  &chart_cause,   &chart_series,     &chart_heatmap,
        &chart_partitions, &chart_clients, &chart_latency, &chart_statements, &chart_timeline,
    };
    const bool wanted = draw && view->analysis->point_count > 0;
    Plotter plotter = {view, folder, wanted ? path_find_program("gnuplot") : NULL, wanted, page};
    if (wanted && plotter.gnuplot == NULL)
        progress_warn("gnuplot is not on PATH, so no plots were drawn. Install it (`make deps` "
                      "does), then run `partbench report` on the run's folder.");
    if (wanted)
        document_add(page, BLOCK_HEADING, "Plots");
    const size_t shown_before = page->count;
    char *data = path_join(folder, DATA_FOLDER);
    bool ok = file_make_folders(data, err);
    const bool review = manifest_is_of_review(view->analysis->manifest);
    for (size_t i = 0; ok && i < (review ? 1 : COUNT_OF(charts)); i++) {
        plotter.page = charts[i] == &chart_ratios ? answer : page;
        ok = make_chart(&plotter, review ? &chart_probes : charts[i], err);
    }
    if (wanted && page->count == shown_before)
        document_add(page, BLOCK_NOTE,
                     "No plots were drawn. With gnuplot installed, `partbench report` adds them.");
    return ok;
}
