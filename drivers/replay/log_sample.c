#include "replay/log_sample.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/digest.h"
#include "base/mem.h"
#include "base/number.h"

#define MOST_STATEMENTS 200 /* of one transaction */
#define MOST_TRANSACTION_BYTES (MEGABYTE / 2)
#define MOST_COUNTED_KINDS 4096
#define PLACES ((size_t)2 * MOST_COUNTED_KINDS)
#define MOST_KEPT_KINDS 100
#define MOST_SCRIPT_BYTES (8 * MEGABYTE) /* with each kind's first row */
#define MOST_ROW_BYTES (24 * MEGABYTE)
#define BYTES_BESIDE_A_ROW (sizeof(LoggedRow) + 48)

void transaction_add(Transaction *transaction, const LoggedStatement *statement)
{
    transaction->logged++;
    if (transaction->omission == OMISSION_NONE &&
        (transaction->statement_count == MOST_STATEMENTS ||
         transaction->script.length + transaction->values.length + strlen(statement->sql) +
                 statement->values.length >
             MOST_TRANSACTION_BYTES))
        transaction->omission = OMISSION_TOO_LONG;
    if (transaction->omission != OMISSION_NONE)
        return;

    transaction->bindings = mem_resize(transaction->bindings, transaction->statement_count + 1,
                                       sizeof *transaction->bindings);
    transaction->bindings[transaction->statement_count++] =
        (Binding){statement->protocol, transaction->value_count, statement->bound_count};
    transaction->value_count += statement->bound_count;
    const char *at = text_string(&statement->shape);
    for (const char *hole; (hole = strchr(at, SHAPE_HOLE)) != NULL; at = hole + 1)
        text_addf(&transaction->script, "%.*s:" LOGGED_VARIABLE "%d", (int)(hole - at), at,
                  ++transaction->value_count);
    text_add(&transaction->script, at);
    text_add(&transaction->script, ";\n");
    text_add_bytes(&transaction->values, text_string(&statement->values), statement->values.length);
    transaction->digest = digest_int(transaction->digest, (int64_t)statement->digest);
    transaction->ms += fmax(statement->ms, 0);
}

void transaction_clear(Transaction *transaction)
{
    text_clear(&transaction->script);
    text_clear(&transaction->values);
    *transaction = (Transaction){.script = transaction->script,
                                 .bindings = transaction->bindings,
                                 .values = transaction->values};
}

void transaction_free(Transaction *transaction)
{
    text_free(&transaction->script);
    text_free(&transaction->values);
    mem_free(transaction->bindings);
}

static void remove_row(LogSample *sample, TransactionKind *kind, size_t index)
{
    LoggedValues *values = &kind->values;
    const size_t bytes = values->rows[index].length + BYTES_BESIDE_A_ROW;
    kind->bytes -= bytes;
    sample->row_bytes -= bytes;
    mem_free(values->rows[index].values);
    values->rows[index] = values->rows[--values->row_count];
}

static int64_t statements_of(const TransactionKind *kind)
{
    return kind->count * (int64_t)kind->statement_count;
}

void log_sample_remove(LogSample *sample, size_t index, Omission why)
{
    TransactionKind *kind = &sample->kinds[index];
    sample->statements[OMISSION_NONE] -= statements_of(kind);
    sample->statements[why] += statements_of(kind);
    sample->script_bytes -= kind->script_bytes;
    while (kind->values.row_count > 0)
        remove_row(sample, kind, 0);
    mem_free(kind->values.rows);
    mem_free(kind->values.bindings);
    mem_free(kind->script);
    memmove(kind, kind + 1, (--sample->count - index) * sizeof *kind);
}

static int compare_shares(const void *a, const void *b)
{
    const TransactionKind *left = a;
    const TransactionKind *right = b;
    if (left->share != right->share)
        return left->share > right->share ? -1 : 1;
    return (left->digest > right->digest) - (left->digest < right->digest);
}

/* Puts the kinds in the order of their shares, and leaves out all after the first `kept`. */
static void keep_largest(LogSample *sample, size_t kept, bool by_time)
{
    double ms = 0;
    for (size_t i = 0; by_time && i < sample->count; i++)
        ms += sample->kinds[i].ms;
    for (TransactionKind *kind = sample->kinds; kind < sample->kinds + sample->count; kind++)
        kind->share =
            by_time ? fmax((double)statements_of(kind) / (double)sample->statements[OMISSION_NONE],
                           kind->ms / ms)
                    : (double)kind->count;
    qsort(sample->kinds, sample->count, sizeof *sample->kinds, compare_shares);
    while (sample->count > kept)
        log_sample_remove(sample, sample->count - 1, OMISSION_RARE);
}

/* The kind's place, or else the free one where it belongs. */
static uint16_t *place_of(const LogSample *sample, uint64_t digest)
{
    size_t place = (digest >> 32) % PLACES;
    while (sample->places[place] != 0 && sample->kinds[sample->places[place] - 1].digest != digest)
        place = (place + 1) % PLACES;
    return &sample->places[place];
}

/* A kind that first comes late in the log must find room too. */
static void make_room(LogSample *sample)
{
    if (sample->places == NULL) {
        sample->places = mem_alloc(PLACES, sizeof *sample->places);
        sample->kinds = mem_alloc(MOST_COUNTED_KINDS, sizeof *sample->kinds);
        sample->rng = rng_seeded(1);
    }
    if (sample->count < MOST_COUNTED_KINDS && sample->script_bytes <= MOST_SCRIPT_BYTES)
        return;
    keep_largest(sample, sample->count / 2, true);
    memset(sample->places, 0, PLACES * sizeof *sample->places);
    for (size_t i = 0; i < sample->count; i++)
        *place_of(sample, sample->kinds[i].digest) = (uint16_t)(i + 1);
}

static TransactionKind *find_kind(LogSample *sample, const Transaction *transaction)
{
    make_room(sample);
    uint16_t *place = place_of(sample, transaction->digest);
    if (*place != 0)
        return &sample->kinds[*place - 1];

    const size_t statements = transaction->statement_count;
    Binding *bindings = mem_alloc(statements, sizeof *bindings);
    memcpy(bindings, transaction->bindings, statements * sizeof *bindings);
    TransactionKind *kind = &sample->kinds[sample->count++];
    *kind =
        (TransactionKind){.digest = transaction->digest,
                          .script = str_copy(text_string(&transaction->script)),
                          .script_bytes = transaction->script.length + transaction->values.length,
                          .values = {.bindings = bindings, .width = transaction->value_count},
                          .statement_count = statements,
                          .most_rows = transaction->value_count > 0 ? SIZE_MAX : 1};
    *place = (uint16_t)sample->count;
    sample->script_bytes += kind->script_bytes;
    return kind;
}

/* Any part of a uniform sample that is chosen at random is one too. */
static void shrink_largest(LogSample *sample)
{
    TransactionKind *largest = sample->kinds;
    for (TransactionKind *kind = sample->kinds; kind < sample->kinds + sample->count; kind++) {
        if (kind->values.row_count > 1 &&
            (kind->bytes > largest->bytes || largest->values.row_count <= 1))
            largest = kind;
    }
    LoggedValues *values = &largest->values;
    largest->most_rows = values->row_count > 1 ? values->row_count * 7 / 8 : 1;
    while (values->row_count > largest->most_rows)
        remove_row(sample, largest, rng_up_to(&sample->rng, values->row_count - 1));
}

/* Reservoir sampling: Algorithm R, in Vitter's "Random sampling with a reservoir" (1985). */
void log_sample_add(LogSample *sample, const Transaction *transaction)
{
    const bool wanted = transaction->omission == OMISSION_NONE && transaction->logged > 0;
    TransactionKind *kind = wanted ? find_kind(sample, transaction) : NULL;
    sample->statements[transaction->omission] += transaction->logged;
    if (kind == NULL)
        return;
    kind->ms += transaction->ms;
    LoggedValues *values = &kind->values;
    const size_t place = rng_up_to(&sample->rng, (uint64_t)kind->count++);
    if (values->row_count == kind->most_rows && place >= values->row_count)
        return;
    if (values->row_count == kind->most_rows)
        remove_row(sample, kind, place);

    const Text *text = &transaction->values;
    const LoggedRow row = {
        .values = memcpy(mem_alloc(text->length + 1, 1), text_string(text), text->length),
        .length = (uint32_t)text->length};
    if (kind->most_rows == SIZE_MAX || values->rows == NULL)
        values->rows = mem_grow(values->rows, values->row_count, sizeof row);
    values->rows[values->row_count++] = row;
    kind->bytes += text->length + BYTES_BESIDE_A_ROW;
    sample->row_bytes += text->length + BYTES_BESIDE_A_ROW;
    if (sample->row_bytes > MOST_ROW_BYTES)
        shrink_largest(sample);
}

void log_sample_finish(LogSample *sample)
{
    if (sample->count == 0)
        return;
    keep_largest(sample, MOST_KEPT_KINDS, true);
    keep_largest(sample, MOST_KEPT_KINDS, false);
}

double log_sample_lost_share(const int64_t statements[OMISSION_COUNT])
{
    int64_t lost = 0;
    for (Omission omission = OMISSION_SESSION; omission < OMISSION_COUNT; omission++)
        lost += omission_loses_work(omission) ? statements[omission] : 0;
    return (double)lost / (double)number_max(lost + statements[OMISSION_NONE], 1);
}

Protocol log_sample_protocol(const LogSample *sample)
{
    int64_t counts[PROTOCOL_PREPARED + 1] = {0};
    for (const TransactionKind *kind = sample->kinds; kind < sample->kinds + sample->count;
         kind++) {
        for (size_t i = 0; i < kind->statement_count; i++)
            counts[kind->values.bindings[i].protocol] += kind->count;
    }
    Protocol commonest = PROTOCOL_SIMPLE;
    for (Protocol protocol = PROTOCOL_EXTENDED; protocol <= PROTOCOL_PREPARED; protocol++)
        commonest = counts[protocol] >= counts[commonest] ? protocol : commonest;
    return commonest;
}

char *log_sample_describe_omissions(const int64_t statements[OMISSION_COUNT])
{
    int64_t total = 0;
    for (Omission omission = 0; omission < OMISSION_COUNT; omission++)
        total += statements[omission];
    List clauses = {0};
    for (Omission omission = OMISSION_SESSION; omission < OMISSION_COUNT; omission++) {
        const double percent = 100 * (double)statements[omission] / (double)total;
        if (statements[omission] > 0)
            list_add_owned(&clauses,
                           str_format("%s%.*f%% %s", percent < 0.1 ? "under " : "", percent < 10,
                                      fmax(percent, 0.1), omission_clause(omission)));
    }
    return list_join(&clauses, "; ");
}
