#include "report/patch_coverage.h"

#include "base/mem.h"
#include "report/labels.h"
#include "store/change_facts.h"
#include "store/csv.h"
#include "store/manifest_read.h"

#define MOST_FUNCTIONS 12
#define MOST_NAMES 4

/* One build's, over all the cells. */
typedef struct {
    const Change *change; /* NULL for none */
    List *ran_in;         /* the workloads, for each of its lines */
    size_t ran;           /* lines */
    List workloads;       /* that were traced */
    List reaching;        /* those of them that ran any line */
    size_t untraced_cells;
} PatchCoverage;

static PatchCoverage coverage_of(const Analysis *analysis, size_t build)
{
    const Change *change = change_facts_read(analysis->manifest, analysis->builds->items[build]);
    PatchCoverage coverage = {.change = change};
    if (change == NULL)
        return coverage;
    coverage.ran_in = mem_alloc(change->line_count, sizeof(List));
    for (size_t i = 0; i < analysis->point_count; i++) {
        const char *workload = analysis->points[i].cell->workload;
        const Result *result = analysis->points[i].arms[build].figures.result;
        const bool *ran = change_facts_read_runs(&result->evidence, change);
        if (ran == NULL) {
            /* A review traces only what it screens. */
            coverage.untraced_cells +=
                result->status != STATUS_SKIPPED && (!manifest_is_of_review(analysis->manifest) ||
                                                     cell_is_screened(&analysis->cells[i]));
            continue;
        }
        list_add_once(&coverage.workloads, workload);
        for (size_t line = 0; line < change->line_count; line++) {
            if (!ran[line])
                continue;
            coverage.ran += coverage.ran_in[line].count == 0;
            list_add_once(&coverage.ran_in[line], workload);
            list_add_once(&coverage.reaching, workload);
        }
    }
    return coverage;
}

bool patch_coverage_is_nil(const Analysis *analysis, size_t build)
{
    const PatchCoverage coverage = coverage_of(analysis, build);
    return coverage.workloads.count > 0 && coverage.ran == 0;
}

static char *first_few(const List *names, size_t most)
{
    Text out = {0};
    for (size_t i = 0; i < names->count && i < most; i++)
        text_addf(&out, "%s%s", i > 0 ? ", " : "", names->items[i]);
    if (names->count > most)
        text_addf(&out, " and %zu more", names->count - most);
    return text_take(&out);
}

/* Names the functions in which no changed line ran, and those in which only some did. */
static void add_functions(Text *out, const PatchCoverage *coverage)
{
    const Change *change = coverage->change;
    List never = {0};
    List partly = {0};
    for (size_t first = 0, end = 0; first < change->line_count; first = end) {
        const ChangedLine *line = &change->lines[first];
        size_t ran = 0;
        for (; end < change->line_count && str_equal(change->lines[end].file, line->file) &&
               str_equal(change->lines[end].function, line->function);
             end++)
            ran += coverage->ran_in[end].count > 0;
        if (ran < end - first)
            list_add(ran == 0 ? &never : &partly, line->function);
    }
    if (never.count > 0)
        text_addf(out, " Never run: the changes in %s.", first_few(&never, MOST_FUNCTIONS));
    if (partly.count > 0)
        text_addf(out, " Run in part: those in %s.", first_few(&partly, MOST_NAMES));
}

static void add_counts(Text *out, const PatchCoverage *coverage, const char *build)
{
    const size_t count = coverage->change->line_count;
    if (coverage->ran == 0 && count == 1)
        text_addf(out, "The 1 changed line of %s never ran", build);
    else if (coverage->ran == 0)
        text_addf(out, "None of the %zu changed lines of %s ran", count, build);
    else if (count == 1)
        text_addf(out, "The 1 changed line of %s ran, in %s.", build,
                  first_few(&coverage->reaching, MOST_NAMES));
    else
        text_addf(out, "%zu of the %zu changed lines of %s ran, in %s.", coverage->ran, count,
                  build, first_few(&coverage->reaching, MOST_NAMES));
    if (coverage->ran == 0)
        text_addf(out, ", so these workloads do not show what %s.",
                  count == 1 ? "it costs" : "they cost");
    List idle = {0};
    for (size_t i = 0; coverage->ran > 0 && i < coverage->workloads.count; i++) {
        if (!list_has(&coverage->reaching, coverage->workloads.items[i]))
            list_add(&idle, coverage->workloads.items[i]);
    }
    if (idle.count > 0)
        text_addf(out, " None ran in %s.", first_few(&idle, MOST_NAMES));
    add_functions(out, coverage);
    if (coverage->untraced_cells > 0)
        text_addf(out, " That leaves out %zu cell%s which could not be traced.",
                  coverage->untraced_cells, plural((double)coverage->untraced_cells));
}

static List untraced_files(const Change *change)
{
    List files = {0};
    for (size_t i = 0; i < change->untraced.count; i++)
        list_add_owned(&files, str_format("%s (%s)", change->untraced.items[i].name,
                                          change->untraced.items[i].value));
    return files;
}

static char *describe(const PatchCoverage *coverage, const char *build)
{
    const List untraced = untraced_files(coverage->change);
    Text out = {0};
    if (coverage->workloads.count > 0)
        add_counts(&out, coverage, build);
    else if (coverage->change->line_count > 0 || untraced.count > 0)
        text_addf(&out, "It is not known whether the changes of %s ran.", build);
    else
        text_addf(&out, "%s changes no executable line.", build);
    if (untraced.count > 0)
        text_addf(&out, " Not traced: %s.", first_few(&untraced, MOST_NAMES));
    return text_take(&out);
}

void section_coverage(Document *document, const Analysis *analysis)
{
    for (size_t build = 1; build < analysis->builds->count; build++) {
        const PatchCoverage coverage = coverage_of(analysis, build);
        if (coverage.change != NULL)
            document_add_owned(document, BLOCK_PARAGRAPH,
                               describe(&coverage, analysis->builds->items[build]));
    }
}

static void add_listing(Document *document, const PatchCoverage *coverage)
{
    const Change *change = coverage->change;
    Table table = {.wordy = true};
    table_row(&table, "line");
    table_add(&table, TONE_PLAIN, "function");
    table_add(&table, TONE_PLAIN, "code");
    table_add(&table, TONE_PLAIN, "ran in");
    for (size_t i = 0; i < change->line_count; i++) {
        const ChangedLine *line = &change->lines[i];
        const List *ran_in = &coverage->ran_in[i];
        if (i == 0 || !str_equal(line->file, line[-1].file)) {
            table_row(&table, "%s", line->file);
            table.rows[table.row_count - 1].heading = true;
        }
        table_row(&table, "%d", line->number);
        table_add(&table, TONE_MUTED, line->function);
        table_add(&table, TONE_PLAIN, str_trimmed(line->text));
        table_add(&table, ran_in->count > 0 ? TONE_GOOD : TONE_BAD,
                  ran_in->count > 0 ? list_join(ran_in, " ") : "not run");
    }
    document_add_table(document, &table);
}

void section_changed_lines(Document *document, const Analysis *analysis)
{
    for (size_t build = 1; build < analysis->builds->count; build++) {
        const PatchCoverage coverage = coverage_of(analysis, build);
        if (coverage.change == NULL ||
            coverage.workloads.count + coverage.change->untraced.count == 0)
            continue;
        document_add_owned(document, BLOCK_HEADING,
                           str_format("The changed lines of %s", analysis->builds->items[build]));
        if (coverage.workloads.count > 0)
            add_listing(document, &coverage);
        const List untraced = untraced_files(coverage.change);
        for (size_t i = 0; i < untraced.count; i++)
            document_add_owned(document, BLOCK_ITEM,
                               str_format("Not traced: %s", untraced.items[i]));
    }
}

char *patch_coverage_csv(const Analysis *analysis)
{
    CsvWriter csv = {0};
    bool traced = false;
    csv_add_names(&csv, "file,line,function,ran_in,build");
    csv_end_row(&csv);
    for (size_t build = 1; build < analysis->builds->count; build++) {
        const PatchCoverage coverage = coverage_of(analysis, build);
        traced = traced || coverage.workloads.count > 0;
        for (size_t i = 0; coverage.workloads.count > 0 && i < coverage.change->line_count; i++) {
            const ChangedLine *line = &coverage.change->lines[i];
            csv_add_text(&csv, line->file);
            csv_add_int(&csv, line->number);
            csv_add_text(&csv, line->function);
            csv_add_text(&csv, list_join(&coverage.ran_in[i], " "));
            csv_add_text(&csv, analysis->builds->items[build]);
            csv_end_row(&csv);
        }
    }
    return traced ? text_take(&csv.text) : NULL;
}
