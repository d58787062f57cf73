#include "report/report.h"

#include <math.h>
#include <sys/stat.h>

#include "analysis/analysis_read.h"
#include "base/assets.h"
#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"
#include "report/patch_coverage.h"
#include "report/plots.h"
#include "report/review_text.h"
#include "report/sections.h"
#include "store/manifest_read.h"
#include "report/work_text.h"
#include "report/summary.h"
#include "report/as_json.h"

#define MAIL_LINES 60

static bool check_gate(const Analysis *analysis, Error *err)
{
    if (analysis->axes.main == 0 && analysis->point_count > 0)
        return FAIL_HINT(err, ERROR_INPUT, "It needs a run of two builds, or one with --compare.",
                         "--fail-if-slower has nothing to compare");
    return !str_equal(analysis_fact(analysis, FACT_ROUNDS), "1") ||
           FAIL_HINT(err, ERROR_INPUT, "Measure again with more rounds.",
                     "--fail-if-slower needs an interval, and a run with --rounds 1 has none");
}

static ReportTotals totals_of(const Analysis *analysis, bool gated)
{
    ReportTotals totals = {.finished = (int32_t)analysis->point_count,
                           .missing = (int32_t)analysis->missing.count,
                           .slower = gated ? (int32_t)analysis->too_slow : 0,
                           .unjudged =
                               gated ? (int32_t)analysis->unjudged + analysis->lacks_rows : 0};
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
    section_choice(document, analysis);
    section_work(document, analysis);
    section_failures(document, analysis, logs);
    section_coverage(document, analysis);
    section_verdicts(document, analysis);
    section_scope(document, analysis);
    section_warnings(document, analysis);
}

static bool is_a_little_too_long(const Document *document)
{
    Text text = {0};
    document_as_text(document, &text);
    size_t lines = 0;
    for (const char *at = text_string(&text); *at != '\0'; at++)
        lines += *at == '\n';
    return lines > MAIL_LINES && lines <= MAIL_LINES + MAIL_LINES / 3;
}

static char *mail_of(const View *view, ReportFormat format)
{
    Document document = {0};
    if (manifest_is_of_review(view->analysis->manifest)) {
        review_text_mail(&document, view->analysis);
    } else {
        add_answer(&document, view->analysis, false);
        section_tables(&document, view);
        section_conditions(&document, view->analysis);
    }
    if (is_a_little_too_long(&document))
        document = document_in_brief(&document);
    Text text = {0};
    (format == FORMAT_MARKDOWN ? document_as_markdown : document_as_text)(&document, &text);
    return text_take(&text);
}

/* Takes over `content`. */
static bool save(const char *folder, const char *name, char *content, Error *err)
{
    char *path = path_join(folder, name);
    return file_write_string(path, content, err);
}

static bool save_page(const View *view, const ReportRequest *request, Error *err)
{
    const Analysis *analysis = view->analysis;
    Document page = {0};
    const bool review = manifest_is_of_review(analysis->manifest);
    if (review)
        review_text_page(&page, analysis);
    else
        add_answer(&page, analysis, true);
    Document plots = {0};
    bool ok = plots_make(view, request->out, !request->skip_plots, &page, &plots, err);
    if (!review) {
        if (analysis->point_count > 0)
            document_add(&page, BLOCK_HEADING, "Tables");
        section_tables(&page, view);
        section_conditions(&page, analysis);
    }
    for (size_t i = 0; i < plots.count; i++)
        *MEM_PUSH(page.blocks, page.count) = plots.blocks[i];
    section_changed_lines(&page, analysis);
    section_evidence(&page, analysis);
    if (!review)
        section_repeat(&page, analysis);
    char *path = assets_path("plot/report.css");
    char *css = ok ? file_read_text(path, MEGABYTE, err) : NULL;
    ok = css != NULL;
    if (ok) {
        Text html = {0};
        document_as_html(&page, css, &html);
        ok = save(request->out, "report.html", text_take(&html), err);
    }
    return ok;
}

static bool save_all(const View *view, const ReportRequest *request, Error *err)
{
    const char *out = request->out;
    char *coverage = patch_coverage_csv(view->analysis);
    return file_make_folders(out, err) &&
           save(out, "summary.csv", summary_csv(view->analysis), err) &&
           save(out, "ratios.csv", summary_ratios_csv(view->analysis), err) &&
           save(out, "statements.csv", summary_statements_csv(view->analysis), err) &&
           (*analysis_fact(view->analysis, FACT_THREAD) == '\0' ||
            save(out, "published-ratios.csv", published_csv(view->published), err)) &&
           (coverage == NULL || save(out, "coverage.csv", coverage, err)) &&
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
        ok = request->out == NULL || save_all(&view, request, err);
    }
    return ok;
}
