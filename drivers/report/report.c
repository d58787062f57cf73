#include "report/report.h"

#include <math.h>
#include <sys/stat.h>

#include "analysis/analysis_read.h"
#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "report/plots.h"
#include "report/sections.h"
#include "report/summary.h"
#include "report/as_json.h"

static bool check_gate(const Analysis *analysis, Error *err)
{
    if (analysis->axes.main == 0 && analysis->point_count > 0)
        return FAIL_HINT(err, ERROR_INPUT, "It needs a run of two builds, or one with --compare.",
                         "--fail-if-slower has nothing to compare");
    return !str_equal(analysis_fact(analysis, "rounds"), "1") ||
           FAIL_HINT(err, ERROR_INPUT, "Measure again with more rounds.",
                     "--fail-if-slower needs an interval, and a run with --rounds 1 has none");
}

static ReportTotals totals_of(const Analysis *analysis, bool gated)
{
    ReportTotals totals = {.finished = (int32_t)analysis->point_count,
                           .missing = (int32_t)analysis->missing.count,
                           .slower = gated ? (int32_t)analysis->too_slow : 0,
                           .unjudged = gated ? (int32_t)analysis->unjudged : 0};
    for (size_t i = 0; i < analysis->point_count; i++) {
        bool ok = true;
        for (size_t build = 0; build < analysis->builds->count; build++) {
            const Status status = analysis->points[i].arms[build].figures.result->status;
            ok = ok && (status == STATUS_OK || status == STATUS_SKIPPED);
        }
        totals.failed += !ok;
    }
    return totals;
}

static void add_answer(Document *document, const Analysis *analysis, bool logs)
{
    section_title(document, analysis);
    section_answers(document, analysis);
    section_failures(document, analysis, logs);
    section_verdicts(document, analysis);
    section_warnings(document, analysis);
}

static char *mail_of(const View *view, ReportFormat format)
{
    Document document = {0};
    add_answer(&document, view->analysis, false);
    section_tables(&document, view);
    section_conditions(&document, view->analysis);
    Text text = {0};
    (format == FORMAT_MARKDOWN ? document_as_markdown : document_as_text)(&document, &text);
    document_free(&document);
    return text_take(&text);
}

/* Takes over `content`. */
static bool save(const char *folder, const char *name, char *content, Error *err)
{
    char *path = path_join(folder, name);
    const bool ok = file_write_string(path, content, err);
    free(path);
    free(content);
    return ok;
}

static bool save_page(const View *view, const ReportRequest *request, Error *err)
{
    const Analysis *analysis = view->analysis;
    Document page = {0};
    add_answer(&page, analysis, true);
    if (analysis->point_count > 0)
        document_add(&page, BLOCK_HEADING, "Tables");
    section_tables(&page, view);
    section_conditions(&page, analysis);
    bool ok = plots_make(view, request->out, !request->skip_plots, &page, err);
    section_evidence(&page, analysis);
    section_repeat(&page, analysis);
    char *path = assets_path("plot/report.css");
    char *css = ok ? file_read_text(path, MEGABYTE, err) : NULL;
    ok = css != NULL;
    if (ok) {
        Text html = {0};
        document_as_html(&page, css, &html);
        ok = save(request->out, "report.html", text_take(&html), err);
    }
    free(css);
    free(path);
    document_free(&page);
    return ok;
}

static bool save_all(const View *view, const ReportRequest *request, Error *err)
{
    const char *out = request->out;
    return file_make_folders(out, err) &&
           save(out, "summary.csv", summary_csv(view->analysis), err) &&
           save(out, "ratios.csv", summary_ratios_csv(view->analysis), err) &&
           save(out, "statements.csv", summary_statements_csv(view->analysis), err) &&
           (*analysis_fact(view->analysis, "thread") == '\0' ||
            save(out, "published-ratios.csv", published_csv(view->published), err)) &&
           save(out, "report.txt", mail_of(view, FORMAT_TEXT), err) &&
           save_page(view, request, err);
}

static bool is_same_folder(const char *one, const char *other)
{
    struct stat first;
    struct stat second;
    return stat(one, &first) == 0 && stat(other, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

/* A run's derived files must tell of its own raw files. */
static bool check_out(const ReportRequest *request, Error *err)
{
    const List *folders = request->folders;
    if (request->out == NULL ||
        (folders->count == 1 && is_same_folder(folders->items[0], request->out)))
        return true;
    char *manifest = path_join(request->out, "manifest.csv");
    const bool taken = file_exists(manifest);
    free(manifest);
    return !taken ||
           FAIL_HINT(err, ERROR_INPUT, "Name another folder with --out.",
                     "\"%s\" holds another run, whose report would be overwritten", request->out);
}

bool report_make(const ReportRequest *request, Text *output, ReportTotals *totals, Error *err)
{
    *totals = (ReportTotals){0};
    Analysis *analysis =
        check_out(request, err)
            ? analysis_read(request->folders, request->fail_if_slower, request->shape, err)
            : NULL;
    Published *published = analysis != NULL ? published_read(analysis, err) : NULL;
    View view;
    const bool gated = !isnan(request->fail_if_slower);
    bool ok = published != NULL && (!gated || check_gate(analysis, err)) &&
              shape_choose(analysis, published, request->shape, &view, err);
    if (ok) {
        *totals = totals_of(analysis, gated);
        char *text = request->format == FORMAT_JSON  ? analysis_as_json(analysis)
                     : request->format == FORMAT_CSV ? summary_csv(analysis)
                                                     : mail_of(&view, request->format);
        text_add(output, text);
        free(text);
        ok = request->out == NULL || save_all(&view, request, err);
    }
    published_free(published);
    analysis_free(analysis);
    return ok;
}
