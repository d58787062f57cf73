#include "report/report.h"

#include <math.h>
#include <sys/stat.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "report/plots.h"
#include "report/sections.h"
#include "report/summary.h"

static bool check_gate(const Study *study, Error *err)
{
    if (study->builds->count < 2)
        return FAIL_HINT(err, ERROR_INPUT, "It needs a run of two builds.",
                         "--fail-if-slower has nothing to compare");
    return !str_equal(study_fact(study, "rounds"), "1") ||
           FAIL_HINT(err, ERROR_INPUT, "Measure again with more rounds.",
                     "--fail-if-slower needs an interval, and a run with --rounds 1 has none");
}

static ReportTotals totals_of(const Study *study, bool gated)
{
    ReportTotals totals = {.finished = (int32_t)study->point_count,
                           .missing = (int32_t)study->missing.count,
                           .slower = gated ? (int32_t)study->too_slow : 0,
                           .unjudged = gated ? (int32_t)study->unjudged : 0};
    for (size_t i = 0; i < study->point_count; i++) {
        bool ok = true;
        for (size_t build = 0; build < study->builds->count; build++)
            ok = ok && study->points[i].outcomes[build].figures.ok;
        totals.failed += !ok;
    }
    return totals;
}

static char *mail_of(const View *view, ReportFormat format)
{
    Document document = {0};
    section_title(&document, view->study);
    section_builds(&document, view->study);
    section_warnings(&document, view->study);
    section_verdicts(&document, view->study);
    section_tables(&document, view);
    section_gaps(&document, view->study, false);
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
    const Study *study = view->study;
    Document page = {0};
    section_title(&page, study);
    document_add(&page, BLOCK_HEADING, "Verdicts");
    section_verdicts(&page, study);
    section_movers(&page, study);
    section_builds(&page, study);
    section_warnings(&page, study);
    section_gaps(&page, study, true);
    if (study->point_count > 0)
        document_add(&page, BLOCK_HEADING, "Tables");
    section_tables(&page, view);
    bool ok = plots_make(view, request->out, !request->skip_plots, &page, err);
    section_evidence(&page, study);
    section_repeat(&page, study);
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
    return file_make_folders(out, err) && save(out, "summary.csv", summary_csv(view->study), err) &&
           save(out, "statements.csv", summary_statements_csv(view->study), err) &&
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
    Study *study =
        check_out(request, err) ? study_read(request->folders, request->fail_if_slower, err) : NULL;
    Published *published = study != NULL ? published_read(study->manifest, err) : NULL;
    View view;
    const bool gated = !isnan(request->fail_if_slower);
    bool ok = published != NULL && (!gated || check_gate(study, err)) &&
              shape_choose(study, published, request->shape, &view, err);
    if (ok) {
        *totals = totals_of(study, gated);
        char *text =
            request->format == FORMAT_CSV ? summary_csv(study) : mail_of(&view, request->format);
        text_add(output, text);
        free(text);
        ok = request->out == NULL || save_all(&view, request, err);
    }
    published_free(published);
    study_free(study);
    return ok;
}
