#include "lang/functions.h"

#include <inttypes.h>
#include <math.h>

#include "base/mem.h"
#include "base/progress.h"
#include "base/rng.h"
#include "lang/hash.h"
#include "lang/names.h"
#include "lang/operators.h"

/*
 * The skewed draws give 0..count-1, where count is positive. Each uses its generator as pgbench 15
 * and later do, so one seed gives both programs the same keys.
 */

/* In (0, 1], so that its logarithm is finite. */
static double positive_real(Rng *rng)
{
    return 1 - rng_real(rng);
}

/* Rounding can carry a fraction to 1, which would leave the range. */
static int64_t spread(double fraction, int64_t count)
{
    const double place = (double)count * fraction;
    return place < (double)count ? (int64_t)place : count - 1;
}

/* By the inverse of the truncated distribution function. `decay` is positive. */
static int64_t draw_exponential(Rng *rng, int64_t count, double decay)
{
    const double tail = exp(-decay);
    return spread(-log(tail + (1 - tail) * positive_real(rng)) / decay, count);
}

/* Box and Muller's transform, tried again until it falls in range. The range spans `deviations`
 * standard deviations, at least 2, on each side of its middle. */
static int64_t draw_gaussian(Rng *rng, int64_t count, double deviations)
{
    for (;;) {
        const double radius = sqrt(-2 * log(positive_real(rng)));
        const double normal = radius * sin(2 * M_PI * positive_real(rng));
        if (normal >= -deviations && normal < deviations)
            return spread((normal + deviations) / (2 * deviations), count);
    }
}

/* Devroye's rejection method, which pgbench's manual names. `skew` is in 1.001..1000. */
static int64_t draw_zipfian(Rng *rng, int64_t count, double skew)
{
    if (count == 1)
        return 0;
    const double excess = skew - 1;
    const double bound = pow(2, excess);
    for (;;) {
        const double proposal = rng_real(rng);
        const double test = rng_real(rng);
        const double rank = floor(pow(proposal, -1 / excess));
        if (rank > (double)count)
            continue;
        const double ratio = pow(1 + 1 / rank, excess);
        if (test * rank * (ratio - 1) / (bound - 1) <= ratio / bound)
            return rank < (double)count ? (int64_t)rank - 1 : count - 1;
    }
}

static bool call_abs(const Call *call, Value *result, Error *err)
{
    const Value arg = call->args[0];
    if (arg.type == VALUE_INT) { /* as in pgbench, the lowest integer stays as it is */
        *result = arg.integer < 0 && arg.integer != INT64_MIN ? value_int(-arg.integer) : arg;
        return true;
    }
    double real = 0;
    if (!value_to_double(arg, &real, err))
        return false;
    *result = value_double(real < 0 ? -real : real);
    return true;
}

static bool call_debug(const Call *call, Value *result, Error *err)
{
    (void)err;
    *result = call->args[0];
    char text[VALUE_TEXT_BYTES] = "";
    if (result->type != VALUE_NULL)
        value_format(*result, text);
    progress_note("debug(script=%zu,command=%zu): %s%s%s", call->script, call->command + 1,
                  value_type_name(*result), text[0] != '\0' ? " " : "", text);
    return true;
}

static bool call_int(const Call *call, Value *result, Error *err)
{
    *result = value_int(0);
    return value_to_int(call->args[0], &result->integer, err);
}

static bool call_double(const Call *call, Value *result, Error *err)
{
    *result = value_double(0);
    return value_to_double(call->args[0], &result->real, err);
}

static bool through(double (*math)(double), const Call *call, Value *result, Error *err)
{
    if (!call_double(call, result, err))
        return false;
    result->real = math(result->real);
    return true;
}

static bool call_exp(const Call *call, Value *result, Error *err)
{
    return through(exp, call, result, err);
}

static bool call_ln(const Call *call, Value *result, Error *err)
{
    return through(log, call, result, err);
}

static bool call_sqrt(const Call *call, Value *result, Error *err)
{
    return through(sqrt, call, result, err);
}

static bool call_pi(const Call *call, Value *result, Error *err)
{
    (void)call;
    (void)err;
    *result = value_double(M_PI);
    return true;
}

static bool call_pow(const Call *call, Value *result, Error *err)
{
    double exponent = 0;
    if (!call_double(call, result, err) || !value_to_double(call->args[1], &exponent, err))
        return false;
    result->real = pow(result->real, exponent);
    return true;
}

static bool call_mod(const Call *call, Value *result, Error *err)
{
    return operator_apply(OP_MODULO, call->args[0], call->args[1], result, err);
}

/* The best so far stays only when it is strictly better, which decides what a NaN does. */
static bool extreme(bool greatest, const Call *call, Value *result, Error *err)
{
    bool all_ints = true;
    for (int32_t i = 0; i < call->count; i++)
        all_ints = all_ints && call->args[i].type == VALUE_INT;
    for (int32_t i = 0; i < call->count; i++) {
        Value next = all_ints ? call->args[i] : value_double(0);
        if (!all_ints && !value_to_double(call->args[i], &next.real, err))
            return false;
        Value stays = value_boolean(false);
        if (i > 0 && !operator_apply(OP_LESS, greatest ? next : *result, greatest ? *result : next,
                                     &stays, err))
            return false;
        if (!stays.boolean)
            *result = next;
    }
    return true;
}

static bool call_greatest(const Call *call, Value *result, Error *err)
{
    return extreme(true, call, result, err);
}

static bool call_least(const Call *call, Value *result, Error *err)
{
    return extreme(false, call, result, err);
}

static bool two_ints(const Call *call, int64_t *first, int64_t *second, Error *err)
{
    return value_to_int(call->args[0], first, err) && value_to_int(call->args[1], second, err);
}

static bool hash(uint64_t (*mix)(uint64_t, uint64_t), const Call *call, Value *result, Error *err)
{
    int64_t key = 0;
    int64_t seed = 0;
    if (!two_ints(call, &key, &seed, err))
        return false;
    *result = value_int((int64_t)mix((uint64_t)key, (uint64_t)seed));
    return true;
}

static bool call_murmur2(const Call *call, Value *result, Error *err)
{
    return hash(hash_murmur2, call, result, err);
}

static bool call_fnv1a(const Call *call, Value *result, Error *err)
{
    return hash(hash_fnv1a, call, result, err);
}

static bool call_permute(const Call *call, Value *result, Error *err)
{
    int64_t index = 0;
    int64_t size = 0;
    int64_t seed = 0;
    if (!two_ints(call, &index, &size, err) || !value_to_int(call->args[2], &seed, err))
        return false;
    if (size <= 0)
        return FAIL(err, ERROR_INPUT, "permute() needs a positive size, not %" PRId64, size);
    index %= size;
    if (index < 0)
        index += size;
    *result = value_int((int64_t)hash_permute((uint64_t)index, (uint64_t)size, (uint64_t)seed));
    return true;
}

typedef struct {
    int64_t low;
    int64_t count;
    double shape;
} Range;

static bool read_range(const Call *call, Range *range, Error *err)
{
    int64_t high = 0;
    if (!two_ints(call, &range->low, &high, err))
        return false;
    if (high < range->low || __builtin_sub_overflow(high, range->low, &range->count) ||
        range->count == INT64_MAX)
        return FAIL(err, ERROR_INPUT, "the random range from %" PRId64 " to %" PRId64 " is %s",
                    range->low, high, high < range->low ? "empty" : "too wide");
    range->count++;
    return call->count < 3 || value_to_double(call->args[2], &range->shape, err);
}

static bool call_random(const Call *call, Value *result, Error *err)
{
    Range range = {0};
    if (!read_range(call, &range, err))
        return false;
    *result = value_int(range.low + (int64_t)rng_up_to(call->rng, (uint64_t)range.count - 1));
    return true;
}

static bool call_exponential(const Call *call, Value *result, Error *err)
{
    Range range = {0};
    if (!read_range(call, &range, err))
        return false;
    if (!(range.shape > 0))
        return FAIL(err, ERROR_INPUT, "random_exponential() needs a positive parameter, not %g",
                    range.shape);
    *result = value_int(range.low + draw_exponential(call->rng, range.count, range.shape));
    return true;
}

static bool call_gaussian(const Call *call, Value *result, Error *err)
{
    Range range = {0};
    if (!read_range(call, &range, err))
        return false;
    if (!isfinite(range.shape) || range.shape < 2)
        return FAIL(err, ERROR_INPUT,
                    "random_gaussian() needs a finite parameter of at least 2, not %g",
                    range.shape);
    *result = value_int(range.low + draw_gaussian(call->rng, range.count, range.shape));
    return true;
}

static bool call_zipfian(const Call *call, Value *result, Error *err)
{
    Range range = {0};
    if (!read_range(call, &range, err))
        return false;
    if (!(range.shape >= 1.001 && range.shape <= 1000))
        return FAIL(err, ERROR_INPUT,
                    "random_zipfian() needs a parameter from 1.001 to 1000, not %g", range.shape);
    *result = value_int(range.low + draw_zipfian(call->rng, range.count, range.shape));
    return true;
}

static const Function functions[] = {
    {"abs", 1, 1, .apply = call_abs},
    {"debug", 1, 1, .apply = call_debug, .takes_null = true},
    {"double", 1, 1, .apply = call_double},
    {"exp", 1, 1, .apply = call_exp},
    {"greatest", 1, FUNCTION_MAX_ARGUMENTS, .apply = call_greatest},
    {"hash", 1, 2, .apply = call_murmur2, .seeded = true},
    {"hash_fnv1a", 1, 2, .apply = call_fnv1a, .seeded = true},
    {"hash_murmur2", 1, 2, .apply = call_murmur2, .seeded = true},
    {"int", 1, 1, .apply = call_int},
    {"least", 1, FUNCTION_MAX_ARGUMENTS, .apply = call_least},
    {"ln", 1, 1, .apply = call_ln},
    {"mod", 2, 2, .apply = call_mod},
    {"permute", 2, 3, .apply = call_permute, .seeded = true},
    {"pi", 0, 0, .apply = call_pi},
    {"pow", 2, 2, .apply = call_pow},
    {"power", 2, 2, .apply = call_pow},
    {"random", 2, 2, .apply = call_random},
    {"random_exponential", 3, 3, .apply = call_exponential},
    {"random_gaussian", 3, 3, .apply = call_gaussian},
    {"random_zipfian", 3, 3, .apply = call_zipfian},
    {"sqrt", 1, 1, .apply = call_sqrt},
};

const Function *function_find(const char *name, size_t length)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        if (name_is_keyword(name, length, functions[i].name))
            return &functions[i];
    }
    return NULL;
}
