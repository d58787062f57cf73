#include "answers/row_counts.h"

#include <stdlib.h>

#include "base/text.h"

/* So many runs do not all differ by the luck of which rows were chosen. */
#define TELLING_RUNS 5
/* Nor do conflicts among random keys differ in one of this many transactions. */
#define TRANSACTIONS_FOR_A_ROW 10

/* How many rows a plan has, or the catalogs, or a list of partitions, is the design's own affair.
 */
static bool should_touch_as_many(SqlSpan sql)
{
    if (sql_is(sql_clauses(sql).verb, "insert update delete merge"))
        return true;
    for (const SqlToken *at = sql.at; at < sql.end; at++) {
        if (str_starts_with(at->text, "pg_") ||
            sql_text_is(at->text, "explain tableoid information_schema current_setting"))
            return false;
    }
    return sql_has(sql, "ctid limit fetch");
}

/* Gives the first run, or NULL if there are too few. */
static const Execution *first_counts(const Transcript *transcript, size_t statement, size_t part,
                                     int64_t counts[TELLING_RUNS])
{
    const Execution *first = NULL;
    size_t found = 0;
    for (size_t i = 0; i < transcript->execution_count && found < TELLING_RUNS; i++) {
        const Execution *execution = &transcript->executions[i];
        if (execution->statement != statement || part >= execution->result_count)
            continue;
        first = first != NULL ? first : execution;
        counts[found++] = query_result_count(&execution->results[part]);
    }
    return found == TELLING_RUNS ? first : NULL;
}

bool row_counts_differ(Transcripts sides, size_t statement, size_t part, SqlSpan sql,
                       const Execution *first[2])
{
    int64_t ours[TELLING_RUNS] = {0};
    int64_t again[TELLING_RUNS] = {0};
    int64_t theirs[TELLING_RUNS] = {0};
    first[0] = first_counts(sides.baseline, statement, part, ours);
    first[1] = first_counts(sides.other, statement, part, theirs);
    if (first[0] == NULL || first[1] == NULL || !should_touch_as_many(sql) ||
        first_counts(sides.again != NULL ? sides.again : sides.baseline, statement, part, again) ==
            NULL)
        return false;
    bool ours_steady = ours[0] > 0;
    bool theirs_steady = theirs[0] > 0;
    for (size_t i = 0; i < TELLING_RUNS; i++) {
        if (ours[i] == theirs[i] || ours[i] != again[i])
            return false;
        ours_steady = ours_steady && ours[i] == ours[0];
        theirs_steady = theirs_steady && theirs[i] == theirs[0];
    }
    return ours_steady || theirs_steady;
}

static const TableRows *find_table(const Transcript *transcript, const char *label)
{
    for (size_t i = 0; i < transcript->table_count; i++) {
        if (str_equal(transcript->tables[i].label, label))
            return &transcript->tables[i];
    }
    return NULL;
}

const TableRows *row_counts_other_table(Transcripts sides, const TableRows *table)
{
    const TableRows *other = find_table(sides.other, table->label);
    const TableRows *again = sides.again != NULL ? find_table(sides.again, table->label) : table;
    if (other == NULL || again == NULL || again->rows.rows != table->rows.rows ||
        sides.baseline->transactions != sides.other->transactions)
        return NULL;
    const int64_t gap = llabs(other->rows.rows - table->rows.rows);
    return gap >= TELLING_RUNS && gap * TRANSACTIONS_FOR_A_ROW >= sides.baseline->transactions
               ? other
               : NULL;
}
