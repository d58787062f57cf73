/* The design to choose: what it gains, what it loses and gives up, and the memory that it takes. */
#include "report/sections.h"

#include <math.h>
#include <string.h>

#include "analysis/choice.h"
#include "answers/sql_tokens.h"
#include "base/mem.h"
#include "report/as_run.h"
#include "report/labels.h"
#include "report/text_width.h"
#include "report/work_text.h"

#define FEWEST_EXECUTIONS 10
#define NOTABLE_LOSS 1.1
#define LONGEST_STATEMENT 300
#define LINE_WIDTH 68

static char *design_in_words(const Analysis *analysis, const CellAnalysis *point)
{
    const Cell *cell = point->cell;
    const char *keys = analysis_fact(analysis, FACT_PARTITION_BY);
    if (cell->parts == 0)
        return str_copy("a plain table");
    /* A scheme's name has its key only where that has rivals. */
    const char *key = strstr(cell->scheme, " on ") != NULL
                          ? ""
                          : str_format(" on %s", str_replaced(keys, ",", " and "));
    const int word = (int)strcspn(cell->scheme, " ");
    return str_format("%.*s%s%s, in %d partitions", word, cell->scheme, key, cell->scheme + word,
                      cell->parts);
}

static char *describe_gain(const Choice *choice)
{
    const Ratio *best = &choice->best;
    return str_format("%s the %s of the table as it is (95%% interval %s%s)",
                      label_estimate(best).text, metric_phrase(best->metric),
                      label_interval(best).text, choice->confirmed ? ", on new rounds" : "");
}

static char *names_of(const Group *group)
{
    List names = {0};
    for (size_t i = 0; i < group->count; i++)
        list_add(&names, label_design(group->points[i]));
    return list_join(&names, "; ");
}

static char *describe_outcome(const Analysis *analysis, const Choice *choice)
{
    const Ratio *best = &choice->best;
    if (choice->lost_share > 0)
        return str_format(
            "This run cannot tell which design to choose, as its workload lacks %s of "
            "the log's work. Cure what leaves that out, or write scripts.",
            label_percent(choice->lost_share).text);
    if (best->point == NULL)
        return str_copy(
            "This run cannot tell which design to choose: none did the same work as the "
            "table as it is, and could be compared with it.");
    if (best->withheld != NULL)
        return str_format("This run cannot tell which design to choose, because of the warning "
                          "\"%s\" below.",
                          best->withheld);
    const char *design = design_in_words(analysis, best->point);
    const char *close = names_of(&choice->close);
    if (choice->outcome == CHOICE_DESIGN)
        return str_format("Choose %s. It has %s.%s%s%s", design, describe_gain(choice),
                          close[0] != '\0' ? " These may be as good: " : "", close,
                          close[0] != '\0' ? "." : "");
    if (choice->outcome == CHOICE_AS_IT_IS)
        return str_format("No design beats the table as it is. The best is %s, with %s.", design,
                          describe_gain(choice));
    return str_format("This run cannot tell whether a design beats the table as it is. The best is "
                      "%s, with %s.%s%s%s More --time would narrow that.",
                      design, describe_gain(choice),
                      close[0] != '\0' ? " These may gain too: " : "", close,
                      close[0] != '\0' ? "." : "");
}

/* A few slow executions can move a mean, so the median must have moved too. */
static double loss_of(const Histogram *before, const Histogram *after)
{
    if (before->count < FEWEST_EXECUTIONS || after->count < FEWEST_EXECUTIONS ||
        histogram_percentile_ms(after, 0.5) <= histogram_percentile_ms(before, 0.5))
        return 0;
    return histogram_mean_ms(after) / histogram_mean_ms(before);
}

/* A logged statement is one long line, and a mail does not fold code. */
static char *folded(const char *sql)
{
    const List lines =
        text_folded(text_shortened(text_clean(sql, false), LONGEST_STATEMENT), LINE_WIDTH);
    return list_join(&lines, "\n");
}

static void add_loser(Document *document, const Analysis *analysis, const Ratio *best)
{
    const Latencies *before = ratio_baseline_arm(best)->figures.latencies;
    const Latencies *after = ratio_arm(best)->figures.latencies;
    const char *workload = best->point->cell->workload;
    size_t worst = SIZE_MAX;
    double most = NOTABLE_LOSS;
    if (before == NULL || after == NULL || after->statement_count != before->statement_count ||
        after->statement_count == 0)
        return;
    for (size_t i = 0; i < after->statement_count; i++) {
        const SqlToken *verb = sql_tokens_new(analysis_statement(analysis, workload, 0, i)).all.at;
        const double loss = loss_of(&before->statements[i], &after->statements[i]);
        if (loss > most && !sql_is(verb, "begin start commit end")) {
            worst = i;
            most = loss;
        }
    }
    if (worst == SIZE_MAX) {
        document_add(document, BLOCK_ITEM, "No statement takes over 10% longer.");
        return;
    }
    document_add_owned(document, BLOCK_ITEM,
                       str_format("This statement loses most. It takes %s, and took %s:",
                                  label_ms(histogram_mean_ms(&after->statements[worst])).text,
                                  label_ms(histogram_mean_ms(&before->statements[worst])).text));
    document_add_owned(document, BLOCK_CODE,
                       folded(analysis_statement(analysis, workload, 0, worst)));
}

static char *describe_memory(const Analysis *analysis, const Ratio *best)
{
    const Facts as_run = as_run_facts(analysis);
    const char *setting =
        facts_get(&as_run, KIND_SETTING, analysis->builds->items[0], "max_connections");
    const double connections = (double)number_int_or(setting, best->point->cell->clients);
    const double after = ratio_arm(best)->figures.of[FIGURE_BACKEND_BYTES];
    const double before = ratio_baseline_arm(best)->figures.of[FIGURE_BACKEND_BYTES];
    if (isnan(after) || isnan(before))
        return str_copy("");
    return str_format("%s connections take %s of memory, and took %s.",
                      label_count(connections).text, label_bytes(connections * after).text,
                      label_bytes(connections * before).text);
}

static Label label_blocks(double blocks)
{
    return blocks > 0 && blocks < 0.01 ? (Label){"under 0.01"} : label_amount(blocks);
}

static void add_price(Document *document, const Analysis *analysis, const Ratio *best)
{
    const double after = ratio_arm(best)->figures.of[FIGURE_BLOCKS_READ];
    const double before = ratio_baseline_arm(best)->figures.of[FIGURE_BLOCKS_READ];
    const char *given_up = work_text_given_up(best);
    if (*analysis_fact(analysis, FACT_PRODUCTION) != '\0')
        document_add_owned(document, BLOCK_ITEM,
                           str_format("A transaction reads %s blocks from the disk, and read %s.",
                                      label_blocks(after).text, label_blocks(before).text));
    document_add_owned(
        document, BLOCK_ITEM,
        str_format("It gives up %s.", given_up[0] != '\0' ? given_up : "no guarantee"));
    document_add_owned(document, BLOCK_ITEM, describe_memory(analysis, best));
    add_loser(document, analysis, best);
}

void section_choice(Document *document, const Analysis *analysis)
{
    size_t count = 0;
    const Choice *choices = choices_of(analysis, &count);
    for (size_t i = 0; i < count; i++) {
        const Choice *choice = &choices[i];
        const char *name =
            cell_name(choice->best.baseline->cell,
                      (~analysis->varying | DESIGN_AXES) & (AXES_OF(AXIS_FIRST_VARIED) - 1));
        document_add_owned(document, BLOCK_PARAGRAPH,
                           str_format("%s%s%s%s", count > 1 ? name : "", count > 1 ? ": " : "",
                                      describe_outcome(analysis, choice),
                                      choice->outcome == CHOICE_DESIGN
                                          ? str_format(" Its DDL is in %s.", choice->file)
                                          : ""));
        if (choice->best.point != NULL && choice->best.withheld == NULL)
            add_price(document, analysis, &choice->best);
    }
}

static void add_costs(Table *table, const CellAnalysis *point)
{
    const Figures *figures = &point->arms->figures;
    const double *of = figures->of;
    table_row(table, "%s", label_design(point));
    table_add(table, TONE_PLAIN, label_blocks(of[FIGURE_BLOCKS_READ]).text);
    table_add(table, TONE_PLAIN, label_metric(METRIC_MEMORY, of[FIGURE_DATA_BYTES]).text);
    table_add(table, TONE_PLAIN, label_metric(METRIC_MEMORY, of[FIGURE_BACKEND_BYTES]).text);
    table_add(table, TONE_PLAIN, label_count(of[FIGURE_ROUNDS]).text);
}

void section_design_costs(Document *document, const Analysis *analysis)
{
    size_t count = 0;
    const Choice *choices = choices_of(analysis, &count);
    Table joined = {0};
    for (const Choice *choice = choices; choice < choices + count; choice++) {
        Table table = {0};
        table_row(&table, "design");
        static const char *const headings[] = {"blocks read", "size", "backend", "rounds"};
        for (size_t i = 0; i < COUNT_OF(headings); i++)
            table_add(&table, TONE_PLAIN, headings[i]);
        for (size_t i = 0; i < choice->rivals.count; i++) {
            const CellAnalysis *point = choice->rivals.points[i];
            if (point->arms->figures.ok && !record_find(point->record, point->cell)->borrowed)
                add_costs(&table, point);
        }
        const Axes shared = (~analysis->varying | DESIGN_AXES) & (AXES_OF(AXIS_FIRST_VARIED) - 1);
        table_append(&joined, count > 1 ? cell_name(choice->best.baseline->cell, shared) : "",
                     &table);
    }
    if (joined.row_count > 1)
        document_add(document, BLOCK_CAPTION,
                     "Blocks read for a transaction, the data's size and a backend's memory");
    document_add_table(document, &joined);
}
