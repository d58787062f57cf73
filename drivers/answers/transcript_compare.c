/*
 * Walks two transcripts side by side. Between the baseline's two, each difference teaches what is
 * volatile. Between the baseline's and the other's, the first that is not volatile is the finding.
 *
 * Both walks learn from variables and from \if. Up to the first real difference, only a volatile
 * value can have given a variable another value or a script another path.
 */
#include "answers/transcript_compare.h"

#include <inttypes.h>

#include "base/mem.h"
#include "answers/query_result_text.h"
#include "answers/row_counts.h"
#include "answers/volatile_flow.h"

/* What the baseline's two transcripts did not agree on, in any run of one part of a statement. */
typedef struct {
    size_t statement;
    size_t part;
    DifferenceKind kind;
    size_t column;
} Disagreement;

typedef struct {
    const Transcript *baseline;
    const Transcript *other;
    const char *item;     /* of the evidence */
    bool numbers_by_plan; /* a sequence may number the rows in the order of a design's scan */
    SqlTokens *statements;
    bool *by_chance; /* for each statement: whether it runs, or finds rows, is volatile */
    SqlTokens *definitions;
    bool *used; /* for each definition */
    VolatileNames names;
    Disagreement *disagreements;
    size_t disagreement_count;
    Facts *evidence; /* NULL while the walk is between the baseline's two */
} Walk;

static bool names(SqlSpan span, const char *name)
{
    for (const SqlToken *at = span.at; at < span.end; at++) {
        if (sql_is_name(at) && str_equal(at->text, name))
            return true;
    }
    return false;
}

/* A function that only the setup called must not make volatile the tables that it filled. */
static void use_definitions_named_in(Walk *walk, SqlSpan span)
{
    for (size_t i = 0; i < walk->baseline->definition_count; i++) {
        const Definition *definition = &walk->baseline->definitions[i];
        if (walk->used[i] || definition->kind == DEFINITION_CASCADE ||
            !(definition->kind == DEFINITION_TRIGGER || names(span, definition->name)))
            continue;
        walk->used[i] = true;
        walk->definitions[i] = sql_tokens_new(definition->text);
        use_definitions_named_in(walk, walk->definitions[i].all);
    }
}

/* One that the other side lacks must not excuse the rows that are left there. */
static void follow_cascade(Walk *walk, const Definition *key)
{
    for (size_t i = 0; i < walk->other->definition_count; i++) {
        const Definition *theirs = &walk->other->definitions[i];
        if (theirs->kind == DEFINITION_CASCADE &&
            volatile_names_is_table(&walk->names, theirs->name, key->name) &&
            volatile_names_is_table(&walk->names, theirs->column, key->column))
            volatile_names_add(&walk->names, key->column, NULL,
                               volatile_names_get(&walk->names, key->name, NULL));
    }
}

/* Follows what is known to be volatile through all of the SQL, until that finds no more. */
static void spread(Walk *walk)
{
    const Transcript *baseline = walk->baseline;
    size_t before = 0;
    do {
        before = walk->names.changes;
        for (size_t i = 0; i < baseline->statements.count; i++) {
            for (SqlSpan parts = walk->statements[i].all, part; sql_next(&parts, ";", &part);) {
                if (sql_is(part.at, "do")) /* its body has semicolons of its own */
                    part.end = parts.at = parts.end;
                volatile_flow_statement(&walk->names, baseline, part, walk->by_chance[i]);
            }
        }
        for (size_t i = 0; i < baseline->definition_count; i++) {
            if (baseline->definitions[i].kind == DEFINITION_CASCADE)
                follow_cascade(walk, &baseline->definitions[i]);
            if (walk->used[i])
                volatile_flow_definition(&walk->names, baseline, &baseline->definitions[i],
                                         walk->definitions[i].all);
        }
    } while (walk->names.changes > before);
}

static void note_name(Walk *walk, const char *name, const char *column)
{
    if (volatile_names_get(&walk->names, name, column) != VARIES_NEVER)
        return;
    volatile_names_add(&walk->names, name, column, VARIES_FREELY);
    spread(walk);
}

static void note_chance(Walk *walk, size_t statement)
{
    if (walk->by_chance[statement])
        return;
    walk->by_chance[statement] = true;
    spread(walk);
}

static void note_variables(Walk *walk, const Execution *a, const Execution *b)
{
    if (a->rows_digest != b->rows_digest)
        note_chance(walk, a->statement);
    for (size_t i = 0; i < a->values.count; i++) {
        const char *other = pairs_get(&b->values, a->values.items[i].name);
        if (other != NULL && str_equal(other, a->values.items[i].value))
            continue;
        char *name = str_format(":%s", a->values.items[i].name);
        note_name(walk, name, NULL);
    }
}

static bool disagreed(const Walk *walk, Disagreement about)
{
    for (size_t i = 0; i < walk->disagreement_count; i++) {
        const Disagreement *known = &walk->disagreements[i];
        if (known->statement == about.statement && known->part == about.part &&
            known->kind == about.kind && known->column == about.column)
            return true;
    }
    return false;
}

static void note_disagreement(Walk *walk, Disagreement about)
{
    if (!disagreed(walk, about))
        *MEM_PUSH(walk->disagreements, walk->disagreement_count) = about;
}

/* Takes over the two answers. */
static void report(const Walk *walk, const char *statement, const Pairs *values, char *baseline,
                   char *answer)
{
    Text text = {0};
    for (size_t i = 0; i < values->count; i++) {
        text_addf(&text, "%s%s = ", i > 0 ? ", " : "", values->items[i].name);
        query_result_text_add_value(&text, values->items[i].value);
    }
    char *trimmed = str_trimmed(statement);
    facts_set(walk->evidence, KIND_ANSWERS, walk->item, FACT_STATEMENT, trimmed);
    facts_set(walk->evidence, KIND_ANSWERS, walk->item, FACT_VALUES, text_string(&text));
    facts_set(walk->evidence, KIND_ANSWERS, walk->item, FACT_BASELINE, baseline);
    facts_set(walk->evidence, KIND_ANSWERS, walk->item, FACT_ANSWER, answer);
}

/* Sets the flags of the columns that are volatile. True if the rows themselves are. */
static bool find_volatile(Walk *walk, size_t statement, size_t part, const QueryResult *result,
                          bool *ignored)
{
    for (size_t i = 0; i < result->columns.count; i++)
        ignored[i] = disagreed(walk, (Disagreement){statement, part, DIFFERENCE_VALUES, i});
    return disagreed(walk, (Disagreement){statement, part, DIFFERENCE_COUNT, 0}) ||
           volatile_flow_result(&walk->names, walk->baseline,
                                sql_item(walk->statements[statement].all, ";", part),
                                &result->columns, ignored);
}

/* A failed COMMIT may come from any of its transaction's statements. */
static bool may_fail(const Walk *walk, const Execution *execution, size_t part)
{
    const SqlSpan sql = walk->statements[execution->statement].all;
    if (disagreed(walk, (Disagreement){execution->statement, part, DIFFERENCE_ERROR, 0}))
        return true;
    if (!sql_is(sql.at, "commit end"))
        return volatile_flow_may_fail(&walk->names, sql);
    for (const Execution *at = execution;
         at > walk->baseline->executions && at[-1].transaction == execution->transaction; at--) {
        if (volatile_flow_may_fail(&walk->names, walk->statements[at[-1].statement].all))
            return true;
    }
    return false;
}

static void learn_from_result(Walk *walk, size_t statement, size_t part, const QueryResult *a,
                              const QueryResult *b, bool *ignored)
{
    for (Difference found;
         (found = query_result_difference(a, b, ignored)).kind != DIFFERENCE_NONE;) {
        if (found.kind == DIFFERENCE_ERROR || found.kind == DIFFERENCE_COUNT) {
            note_disagreement(walk, (Disagreement){statement, part, found.kind, 0});
            note_chance(walk, statement);
            return;
        }
        /* Of a pair, either may be the one that agreed by chance. */
        const size_t columns[] = {found.column, found.with};
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            ignored[columns[i]] = true;
            note_disagreement(walk, (Disagreement){statement, part, DIFFERENCE_VALUES, columns[i]});
        }
    }
}

static bool results_differ(Walk *walk, const Execution *execution, size_t part,
                           const QueryResult *b)
{
    const QueryResult *a = &execution->results[part];
    const size_t statement = execution->statement;
    bool *ignored = mem_alloc(a->columns.count, sizeof *ignored);
    Difference found = query_result_difference(a, b, ignored);
    if (found.kind == DIFFERENCE_ERROR
            ? may_fail(walk, execution, part)
            : found.kind != DIFFERENCE_NONE && find_volatile(walk, statement, part, a, ignored))
        found.kind = DIFFERENCE_NONE;
    if (found.kind != DIFFERENCE_NONE && walk->evidence == NULL)
        learn_from_result(walk, statement, part, a, b, ignored);
    else if (found.kind != DIFFERENCE_NONE)
        found = query_result_difference(a, b, ignored);
    const bool differ = walk->evidence != NULL && found.kind != DIFFERENCE_NONE &&
                        !(walk->numbers_by_plan && found.column != found.with);
    if (differ)
        report(walk, walk->baseline->statements.items[statement], &execution->values,
               query_result_text(a, b, &found), query_result_text(b, a, &found));
    return differ;
}

static bool failed(const Execution *execution)
{
    return execution->result_count > 0 &&
           execution->results[execution->result_count - 1].sqlstate != NULL;
}

/* Moves *at past a transaction, and gives the number of its statements. */
static size_t pass_transaction(const Transcript *transcript, int64_t transaction, size_t *at)
{
    const size_t first = *at;
    while (*at < transcript->execution_count &&
           transcript->executions[*at].transaction == transaction)
        ++*at;
    return *at - first;
}

static bool executions_differ(Walk *walk, const Transcript *other)
{
    const Transcript *baseline = walk->baseline;
    size_t a_end = 0;
    size_t b_end = 0;
    for (int64_t t = 0; t < baseline->transactions && t < other->transactions; t++) {
        size_t a_at = a_end;
        size_t b_at = b_end;
        const size_t first = a_at;
        pass_transaction(baseline, t, &a_end);
        pass_transaction(other, t, &b_end);
        /* Statements are numbered as written, so the lower is the one that only one side ran. */
        while (a_at < a_end || b_at < b_end) {
            const size_t a_next = a_at < a_end ? baseline->executions[a_at].statement : SIZE_MAX;
            const size_t b_next = b_at < b_end ? other->executions[b_at].statement : SIZE_MAX;
            if (a_next != b_next) {
                note_chance(walk, a_next < b_next ? a_next : b_next);
                ++*(a_next < b_next ? &a_at : &b_at);
                continue;
            }
            const Execution *a = &baseline->executions[a_at++];
            const Execution *b = &other->executions[b_at++];
            note_variables(walk, a, b);
            for (size_t part = 0; part < a->result_count && part < b->result_count; part++) {
                if (results_differ(walk, a, part, &b->results[part]))
                    return true;
            }
            /* One side has rolled back what came before. */
            for (size_t i = first; failed(a) != failed(b) && i < a_at; i++)
                note_chance(walk, baseline->executions[i].statement);
        }
    }
    return false;
}

static void report_table(const Walk *walk, const TableRows *table, char *baseline, char *answer)
{
    const int64_t count = walk->baseline->transactions;
    char *phrase = str_format("the rows of table %s after %" PRId64 " transaction%s", table->label,
                              count, count == 1 ? "" : "s");
    report(walk, phrase, &(Pairs){0}, baseline, answer);
}

static bool table_differs(Walk *walk, const TableRows *table, const QueryResult *other)
{
    const QueryResult *rows = &table->rows;
    char *const *columns = rows->columns.items;
    bool *ignored = mem_alloc(rows->columns.count, sizeof *ignored);
    bool differs = false;
    while (!differs && volatile_names_get(&walk->names, table->name, NULL) == VARIES_NEVER) {
        for (size_t i = 0; i < rows->columns.count; i++)
            ignored[i] = volatile_names_get(&walk->names, table->name, columns[i]) != VARIES_NEVER;
        const Difference found = query_result_difference(rows, other, ignored);
        if (found.kind == DIFFERENCE_NONE || (walk->numbers_by_plan && found.column != found.with))
            break;
        differs = walk->evidence != NULL;
        if (differs)
            report_table(walk, table, query_result_text(rows, other, &found),
                         query_result_text(other, rows, &found));
        else
            note_name(walk, table->name,
                      found.kind == DIFFERENCE_VALUES ? columns[found.column] : NULL);
        if (!differs && found.kind == DIFFERENCE_VALUES)
            note_name(walk, table->name, columns[found.with]);
    }
    return differs;
}

/* For a table of the one side that used a transaction id. */
static bool only_one_wrote(Walk *walk, const TableRows *table, bool is_baseline)
{
    const int64_t count = table->rows.offered_rows;
    if (count == 0 || volatile_names_get(&walk->names, table->name, NULL) != VARIES_NEVER)
        return false;
    for (size_t i = 0; i < table->rows.columns.count; i++) {
        if (volatile_names_get(&walk->names, table->name, table->rows.columns.items[i]) ==
            VARIES_FREELY)
            return false;
    }
    if (walk->evidence == NULL) {
        note_name(walk, table->name, NULL);
        return false;
    }
    char *written = str_format("%" PRId64 " row%s written", count, count == 1 ? "" : "s");
    char *nothing = str_copy("nothing written");
    report_table(walk, table, is_baseline ? written : nothing, is_baseline ? nothing : written);
    return true;
}

/* A materialized view may have begun with other rows, so it counts only once it is refreshed. */
static bool are_comparable(const TableRows *a, const TableRows *b)
{
    return str_equal(a->label, b->label) && lists_equal(&a->rows.columns, &b->rows.columns) &&
           (!a->is_view || a->rows.offered_rows > 0 || b->rows.offered_rows > 0);
}

static bool tables_differ(Walk *walk, const Transcript *other)
{
    const Transcript *baseline = walk->baseline;
    if (baseline->transactions != other->transactions || baseline->stopped != other->stopped)
        return false;
    const Transcript *writer = baseline->has_tables ? baseline : other;
    for (size_t i = 0; i < writer->table_count; i++) {
        const TableRows *table = &writer->tables[i];
        if (baseline->has_tables != other->has_tables) {
            if (only_one_wrote(walk, table, writer == baseline))
                return true;
            continue;
        }
        for (size_t o = 0; o < other->table_count; o++) {
            if (are_comparable(table, &other->tables[o]) &&
                table_differs(walk, table, &other->tables[o].rows))
                return true;
        }
    }
    return false;
}

static bool walk_beside(Walk *walk, const Transcript *other, Facts *evidence)
{
    walk->evidence = evidence;
    return lists_equal(&walk->baseline->statements, &other->statements) &&
           (executions_differ(walk, other) || tables_differ(walk, other));
}

static bool counts_differ(const Walk *walk, Transcripts sides, size_t statement)
{
    const Difference count = {.kind = DIFFERENCE_COUNT};
    size_t part = 0;
    for (SqlSpan parts = walk->statements[statement].all, sql; sql_next(&parts, ";", &sql);
         part++) {
        const Execution *first[2];
        if (!disagreed(walk, (Disagreement){statement, part, DIFFERENCE_COUNT, 0}) &&
            row_counts_differ(sides, statement, part, sql, first)) {
            const QueryResult *a = &first[0]->results[part];
            const QueryResult *b = &first[1]->results[part];
            report(walk, walk->baseline->statements.items[statement], &first[0]->values,
                   query_result_text(a, b, &count), query_result_text(b, a, &count));
            return true;
        }
        /* An upsert's tag is the same whether it finds its conflict or not. */
        const bool upserts = sql_has(sql, "conflict") && !sql_has(sql, "select");
        for (size_t i = 0; upserts && i < walk->baseline->table_count; i++) {
            const TableRows *table = &walk->baseline->tables[i];
            const TableRows *other =
                names(sql, table->name) ? row_counts_other_table(sides, table) : NULL;
            if (other == NULL)
                continue;
            report(walk, walk->baseline->statements.items[statement], &(Pairs){0},
                   str_format("leaves %" PRId64 " rows", table->rows.rows),
                   str_format("leaves %" PRId64 " rows", other->rows.rows));
            return true;
        }
    }
    return false;
}

bool transcripts_differ(const Transcript *baseline, const Transcript *baseline_again,
                        const Transcript *other, const char *item, Facts *evidence)
{
    const size_t statements = baseline->statements.count;
    Walk walk = {
        .baseline = baseline,
        .other = other,
        .item = item,
        .names.of_designs = item[0] != '\0',
        .statements = mem_alloc(statements, sizeof *walk.statements),
        .by_chance = mem_alloc(statements, sizeof *walk.by_chance),
        .definitions = mem_alloc(baseline->definition_count, sizeof *walk.definitions),
        .used = mem_alloc(baseline->definition_count, sizeof *walk.used),
    };
    for (size_t i = 0; i < baseline->table_count; i++)
        list_add(&walk.names.tables, baseline->tables[i].name);
    for (size_t i = 0; i < statements; i++) {
        walk.statements[i] = sql_tokens_new(baseline->statements.items[i]);
        use_definitions_named_in(&walk, walk.statements[i].all);
        walk.numbers_by_plan |= walk.names.of_designs &&
                                sql_has(walk.statements[i].all, "insert") &&
                                sql_has(walk.statements[i].all, "select");
    }
    spread(&walk);
    if (baseline_again != NULL)
        walk_beside(&walk, baseline_again, NULL);
    walk.evidence = evidence;
    /* First, since this names a statement where a table's rows would not. */
    for (size_t i = 0; walk.names.of_designs && i < statements; i++) {
        if (counts_differ(&walk, (Transcripts){baseline, baseline_again, other}, i))
            return true;
    }
    return walk_beside(&walk, other, evidence);
}
