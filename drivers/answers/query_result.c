/*
 * Each column has sums over its rows of a weight times the value's hash. The weight is 1, or comes
 * from the row's place, or from another column's value. A number has the same sums over its size
 * as well, which stay close when it changes only in its last digits.
 */
#include "answers/query_result.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/digest.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/text.h"

enum { FLOAT4_OID = 700, FLOAT8_OID = 701, NUMERIC_OID = 1700 };
enum { WEIGHT_ONE, WEIGHT_PLACE, WEIGHT_FIRST_COLUMN };
enum { OF_HASH, OF_SIZE, OF_COUNT };

#define MOST_WEIGHTS (WEIGHT_FIRST_COLUMN + RESULT_PAIRED_COLUMNS)
#define SIZE_UNIT 0x1p40
#define LARGEST_SIZE_WEIGHT 255
/* Relative errors that adding up a million values in another order stays well within. */
#define FLOAT8_TOLERANCE 1e-9
#define FLOAT4_TOLERANCE 1e-4
/* For a number within text, or a numeric, that is long enough to have been a float. */
#define LONG_NUMBER_DIGITS 14
#define LONG_NUMBER_TOLERANCE 1e-12

static size_t weight_count(const QueryResult *result)
{
    const size_t weights = WEIGHT_FIRST_COLUMN + result->columns.count;
    return weights < MOST_WEIGHTS ? weights : MOST_WEIGHTS;
}

static size_t sum_count(const QueryResult *result)
{
    return result->columns.count * weight_count(result) * OF_COUNT;
}

static uint64_t *sums_at(const QueryResult *result, size_t column, size_t weight)
{
    return &result->sums[(column * weight_count(result) + weight) * OF_COUNT];
}

void query_result_add_column(QueryResult *result, const char *name, uint32_t type_oid)
{
    size_t count = result->columns.count;
    *MEM_PUSH(result->kinds, count) = type_oid == FLOAT4_OID    ? COLUMN_FLOAT4
                                      : type_oid == FLOAT8_OID  ? COLUMN_FLOAT8
                                      : type_oid == NUMERIC_OID ? COLUMN_NUMERIC
                                                                : COLUMN_EXACT;
    list_add(&result->columns, name);
}

/* The end of splitmix64. Sums of FNV digests alone would cancel for values that are alike. */
static uint64_t mixed(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

/* The zeros that end a numeric's fraction do not count, as they do not for ORDER BY. */
static uint64_t hash_of(const char *value, ColumnKind kind)
{
    if (value == NULL)
        return mixed(1);
    size_t length = strlen(value);
    if (kind == COLUMN_NUMERIC && strchr(value, '.') != NULL) {
        while (value[length - 1] == '0')
            length--;
        length -= value[length - 1] == '.';
    }
    return mixed(digest_bytes(DIGEST_START, value, length));
}

/* asinh() makes an error relative above 1, and absolute below, where terms may have cancelled. */
static uint64_t size_of(const char *value, uint64_t hash)
{
    const double number = value != NULL ? strtod(value, NULL) : NAN;
    return isfinite(number) ? (uint64_t)llround(asinh(number) * SIZE_UNIT) : hash;
}

static void copy_sums(const QueryResult *result, uint64_t **copy)
{
    if (*copy == NULL)
        *copy = mem_alloc(sum_count(result), sizeof **copy);
    memcpy(*copy, result->sums, sum_count(result) * sizeof **copy);
}

static void follow_ties(QueryResult *result, const char *const *values)
{
    uint64_t keys = DIGEST_START;
    for (size_t i = 0; i < result->order.key_count; i++) {
        const size_t column = result->order.keys[i];
        keys = mixed(keys ^ hash_of(values[column], result->kinds[column]));
    }
    if (result->rows > 0 && keys != result->last_keys) {
        copy_sums(result, &result->before_last);
        if (result->after_first == NULL)
            copy_sums(result, &result->after_first);
    }
    result->last_keys = keys;
}

static void keep_row(QueryResult *result, const char *const *values, int64_t *room)
{
    if (result->offered_rows++ > result->kept_rows || result->kept_rows == RESULT_KEPT_ROWS)
        return;
    int64_t bytes = 0;
    for (size_t i = 0; i < result->columns.count; i++)
        bytes += 32 + (values[i] != NULL ? (int64_t)strlen(values[i]) : 0);
    if (bytes > *room)
        return;
    *room -= bytes;
    for (size_t i = 0; i < result->columns.count; i++)
        str_assign(MEM_PUSH(result->kept, result->kept_values), values[i]);
    result->kept_rows++;
}

void query_result_add_row(QueryResult *result, const char *const *values, int64_t *room)
{
    if (result->sums == NULL)
        result->sums = mem_alloc(sum_count(result), sizeof *result->sums);
    if (result->order.cut_at_start || result->order.cut_at_end)
        follow_ties(result, values);
    if (room != NULL)
        keep_row(result, values, room);
    const size_t count = weight_count(result);
    const size_t paired = count - WEIGHT_FIRST_COLUMN;
    uint64_t hashes[RESULT_PAIRED_COLUMNS];
    uint64_t weights[MOST_WEIGHTS] = {
        [WEIGHT_ONE] = UINT64_MAX, [WEIGHT_PLACE] = mixed((uint64_t)++result->rows) | 1};
    for (size_t i = 0; i < paired; i++) {
        hashes[i] = hash_of(values[i], result->kinds[i]);
        weights[WEIGHT_FIRST_COLUMN + i] = mixed(hashes[i]) | 1;
    }
    for (size_t i = 0; i < result->columns.count; i++) {
        const uint64_t hash = i < paired ? hashes[i] : hash_of(values[i], result->kinds[i]);
        const uint64_t size = result->kinds[i] != COLUMN_EXACT ? size_of(values[i], hash) : 0;
        uint64_t *sums = sums_at(result, i, 0);
        for (size_t w = 0; w < count; w++, sums += OF_COUNT) {
            sums[OF_HASH] += hash * weights[w];
            sums[OF_SIZE] += size * (2 * (weights[w] >> 56) - LARGEST_SIZE_WEIGHT);
        }
    }
}

/* The keys at each place are certain even among ties, so the sums by place stay whole. */
void query_result_finish(QueryResult *result)
{
    const bool cut_at_start = result->order.cut_at_start;
    const bool cut_at_end = result->order.cut_at_end && result->rows >= result->order.most;
    for (size_t i = 0; result->sums != NULL && i < sum_count(result); i++) {
        if (i / OF_COUNT % weight_count(result) == WEIGHT_PLACE || !(cut_at_start || cut_at_end))
            continue;
        if (result->before_last == NULL)
            result->sums[i] = 0;
        else
            result->sums[i] = (cut_at_end ? result->before_last[i] : result->sums[i]) -
                              (cut_at_start ? result->after_first[i] : 0);
    }
    result->before_last = result->after_first = NULL;
}

int64_t query_result_count(const QueryResult *result)
{
    const char *last = result->tag != NULL ? strrchr(result->tag, ' ') : NULL;
    return last != NULL ? number_int_or(last + 1, 0) : 0;
}

uint32_t query_result_checksum(const QueryResult *result, size_t column)
{
    const size_t bytes = weight_count(result) * OF_COUNT * sizeof *result->sums;
    return (uint32_t)mixed(digest_bytes(DIGEST_START, sums_at(result, column, 0), bytes));
}

static bool hashes_agree(const QueryResult *a, const QueryResult *b, size_t column, size_t weight)
{
    return a->rows == 0 ||
           sums_at(a, column, weight)[OF_HASH] == sums_at(b, column, weight)[OF_HASH];
}

/* One side may be a numeric: extract() gave a float until release 14. */
static bool is_float(const QueryResult *a, const QueryResult *b, size_t column)
{
    return a->kinds[column] != COLUMN_EXACT && b->kinds[column] != COLUMN_EXACT &&
           (a->kinds[column] != COLUMN_NUMERIC || b->kinds[column] != COLUMN_NUMERIC);
}

static bool sums_agree(const QueryResult *a, const QueryResult *b, size_t column, size_t weight)
{
    if (hashes_agree(a, b, column, weight))
        return true;
    const bool coarse = a->kinds[column] == COLUMN_FLOAT4 || b->kinds[column] == COLUMN_FLOAT4;
    const int64_t gap =
        (int64_t)(sums_at(a, column, weight)[OF_SIZE] - sums_at(b, column, weight)[OF_SIZE]);
    return is_float(a, b, column) &&
           fabs((double)gap) <= (coarse ? FLOAT4_TOLERANCE : FLOAT8_TOLERANCE) *
                                    sqrt((double)a->rows) * SIZE_UNIT * LARGEST_SIZE_WEIGHT;
}

static bool is_long_fraction(const char *number)
{
    const size_t length = strspn(number, "0123456789.");
    return memchr(number, '.', length) != NULL &&
           length - strspn(number, "0.") >= LONG_NUMBER_DIGITS;
}

static bool texts_are_close(const char *a, const char *b)
{
    while (*a != '\0' && *b != '\0') {
        if (!isdigit((unsigned char)*a) || !isdigit((unsigned char)*b)) {
            if (*a++ != *b++)
                return false;
            continue;
        }
        char *a_end = NULL;
        char *b_end = NULL;
        const double first = strtod(a, &a_end);
        const double second = strtod(b, &b_end);
        const bool same = a_end - a == b_end - b && memcmp(a, b, (size_t)(a_end - a)) == 0;
        if (!same && !((is_long_fraction(a) || is_long_fraction(b)) &&
                       fabs(first - second) <= LONG_NUMBER_TOLERANCE * first))
            return false;
        a = a_end;
        b = b_end;
    }
    return *a == *b;
}

/* For a float that is inside an array or JSON, or was cast. It needs the rows in one order. */
static bool kept_values_are_close(const QueryResult *a, const QueryResult *b, size_t column)
{
    if (a->kept_rows < a->rows || b->kept_rows < b->rows)
        return false;
    for (size_t i = column; i < a->kept_values; i += a->columns.count) {
        if (a->kept[i] == NULL || b->kept[i] == NULL ? a->kept[i] != b->kept[i]
                                                     : !texts_are_close(a->kept[i], b->kept[i]))
            return false;
    }
    return true;
}

static bool column_agrees(const QueryResult *a, const QueryResult *b, size_t column)
{
    return sums_agree(a, b, column, WEIGHT_ONE) || kept_values_are_close(a, b, column);
}

/* For two columns that agree: whether the same values share a row. */
static bool pair_agrees(const QueryResult *a, const QueryResult *b, size_t column, size_t with)
{
    /* A column whose last digits differ gives other weights, and so tells nothing. */
    if (with == column || is_float(a, b, with) || !hashes_agree(a, b, with, WEIGHT_ONE) ||
        !sums_agree(a, b, column, WEIGHT_ONE))
        return true;
    return sums_agree(a, b, column, WEIGHT_FIRST_COLUMN + with);
}

static bool order_agrees(const QueryResult *a, const QueryResult *b, size_t column)
{
    return sums_agree(a, b, column, WEIGHT_PLACE) || kept_values_are_close(a, b, column);
}

static bool strings_equal(const char *a, const char *b)
{
    return a == NULL || b == NULL ? a == b : str_equal(a, b);
}

static bool same_keys(const RowOrder *a, const RowOrder *b)
{
    return a->key_count == b->key_count &&
           (a->key_count == 0 || memcmp(a->keys, b->keys, a->key_count * sizeof *a->keys) == 0);
}

Difference query_result_difference(const QueryResult *a, const QueryResult *b, const bool *ignored)
{
    const size_t count = a->columns.count;
    if (!strings_equal(a->sqlstate, b->sqlstate))
        return (Difference){.kind = DIFFERENCE_ERROR};
    if (count != b->columns.count)
        return (Difference){.kind = DIFFERENCE_COUNT};
    if (a->rows != b->rows || !strings_equal(a->tag, b->tag))
        return (Difference){.kind = DIFFERENCE_COUNT, .ignored = ignored};
    /* Keys are found by name, and decide which rows the sums cover. */
    if (!same_keys(&a->order, &b->order))
        return (Difference){.kind = DIFFERENCE_NONE};
    for (size_t i = 0; i < count; i++) {
        if (!ignored[i] && !column_agrees(a, b, i))
            return (Difference){DIFFERENCE_VALUES, ignored, i, i};
    }
    for (size_t with = 0; with < count && with < RESULT_PAIRED_COLUMNS; with++) {
        for (size_t i = 0; !ignored[with] && i < count; i++) {
            if (!ignored[i] && !pair_agrees(a, b, i, with))
                return (Difference){DIFFERENCE_VALUES, ignored, i, with};
        }
    }
    for (size_t k = 0; k < a->order.key_count && !ignored[a->order.keys[k]]; k++) {
        const size_t key = a->order.keys[k];
        if (!order_agrees(a, b, key))
            return (Difference){DIFFERENCE_ORDER, ignored, key, key};
        /* Its last digits may make or break the ties that the next keys sort. */
        if (is_float(a, b, key) && !hashes_agree(a, b, key, WEIGHT_PLACE))
            break;
    }
    return (Difference){.kind = DIFFERENCE_NONE};
}
