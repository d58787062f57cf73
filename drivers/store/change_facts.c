#include "store/change_facts.h"

#include <string.h>

#include "base/mem.h"
#include "base/number.h"

static bool ends_file(const Change *change, size_t line)
{
    return line + 1 == change->line_count ||
           !str_equal(change->lines[line].file, change->lines[line + 1].file);
}

/* A file's fact has a row for each line: NUMBER FUNCTION TEXT. */
void change_facts_add(Facts *manifest, const char *build, const Change *change)
{
    if (change == NULL)
        return;
    facts_set(manifest, KIND_BUILD, build, FACT_CHANGED_LINES,
              number_int((int64_t)change->line_count).text);
    facts_set_pairs(manifest, KIND_UNTRACED, build, &change->untraced);
    Text rows = {0};
    for (size_t i = 0; i < change->line_count; i++) {
        const ChangedLine *line = &change->lines[i];
        text_addf(&rows, "%s%d %s ", rows.length > 0 ? "\n" : "", line->number, line->function);
        /* A source file may be in any encoding. */
        for (const char *at = str_replaced(line->text, "\t", "    "); *at != '\0'; at++)
            text_add_bytes(&rows, *at >= ' ' && *at <= '~' ? at : "?", 1);
        if (ends_file(change, i))
            facts_set(manifest, KIND_CHANGE, build, line->file, text_take(&rows));
    }
}

static void add_lines(Change *change, const Fact *fact)
{
    List rows = {0};
    list_add_split(&rows, fact->value, "\n");
    for (size_t i = 0; i < rows.count; i++) {
        char *function = NULL;
        const int32_t number = (int32_t)strtol(rows.items[i], &function, 10);
        function += function[0] == ' ';
        const size_t length = strcspn(function, " ");
        *MEM_PUSH(change->lines, change->line_count) =
            (ChangedLine){fact->name, number, str_copy_bytes(function, length),
                          function + length + (function[length] == ' ')};
    }
}

Change *change_facts_read(const Facts *manifest, const char *build)
{
    if (facts_get(manifest, KIND_BUILD, build, FACT_CHANGED_LINES) == NULL)
        return NULL;
    Change *change = mem_alloc(1, sizeof *change);
    for (const Fact *fact = manifest->items; fact < manifest->items + manifest->count; fact++) {
        if (str_equal(fact->item, build) && str_equal(fact->kind, KIND_CHANGE))
            add_lines(change, fact);
        else if (str_equal(fact->item, build) && str_equal(fact->kind, KIND_UNTRACED))
            pairs_set(&change->untraced, fact->name, fact->value);
    }
    return change;
}

void change_facts_add_counts(Facts *evidence, const Change *change, const int64_t *counts,
                             int64_t transactions)
{
    Text numbers = {0};
    for (size_t i = 0; i < change->line_count; i++) {
        if (counts[i] > 0)
            text_addf(&numbers, "%s%d", numbers.length > 0 ? " " : "", change->lines[i].number);
        if (ends_file(change, i) && numbers.length > 0)
            facts_set(evidence, KIND_COVERAGE, change->lines[i].file, FACT_RAN,
                      text_take(&numbers));
    }
    /* Last, so that an arm whose rows were cut short does not count as traced. */
    facts_set(evidence, KIND_COVERAGE, "", FACT_TRANSACTIONS, number_int(transactions).text);
}

bool *change_facts_read_runs(const Facts *evidence, const Change *change)
{
    if (facts_get(evidence, KIND_COVERAGE, "", FACT_TRANSACTIONS) == NULL)
        return NULL;
    bool *ran = mem_alloc(change->line_count, sizeof *ran);
    const char *numbers = NULL;
    for (size_t i = 0; i < change->line_count; i++) {
        if (i == 0 || ends_file(change, i - 1))
            numbers = facts_get(evidence, KIND_COVERAGE, change->lines[i].file, FACT_RAN);
        ran[i] = numbers != NULL && str_is_among(number_int(change->lines[i].number).text, numbers);
    }
    return ran;
}
