#include "plan/comparison.h"

#include "base/digest.h"
#include "base/mem.h"
#include "base/text.h"
#include "plan/cell_name.h"

static bool cells_run_the_same(const Arms *arms, size_t builds, size_t a, size_t b)
{
    bool same = true;
    for (size_t i = 0; same && i < builds; i++)
        same = arms_run_the_same(&arms->items[a * builds + i], &arms->items[b * builds + i]);
    return same;
}

/* Schemes need not agree on their plain table: a list has fewer rows, and a user's may be anything.
 */
static size_t *find_plain_tables(const Matrix *matrix, const Arms *arms, bool plain_once)
{
    size_t *measured_as = axis_first_cells(matrix->cells, matrix->count, AXES_OF(AXIS_SCHEME));
    size_t *next =
        mem_alloc(matrix->count, sizeof *next); /* scheme's, of those that are measured */
    for (size_t i = 0; i < matrix->count; i++) {
        size_t *earlier = &measured_as[i];
        if (!plain_once || matrix->cells[i].parts != 0)
            *earlier = i;
        while (*earlier < i &&
               !cells_run_the_same(arms, arms->count / matrix->count, *earlier, i)) {
            next[*earlier] = next[*earlier] != 0 ? next[*earlier] : i;
            *earlier = next[*earlier];
        }
    }
    return measured_as;
}

/* Union-find, in which the root of a set is its first cell. */
static size_t root_of(size_t *parents, size_t cell)
{
    while (parents[cell] != cell)
        cell = parents[cell] = parents[parents[cell]];
    return cell;
}

static void join(size_t *parents, size_t a, size_t b)
{
    const size_t left = root_of(parents, a);
    const size_t right = root_of(parents, b);
    parents[left > right ? left : right] = left > right ? right : left;
}

static void add_pair(Comparison *comparison, size_t baseline, size_t arm, Axis axis)
{
    if (baseline != arm)
        *MEM_PUSH(comparison->pairs, comparison->pair_count) = (ArmPair){baseline, arm, axis};
}

Comparisons comparisons_make(const Matrix *matrix, const Arms *arms, Axes compared, bool plain_once)
{
    const size_t builds = arms->count / matrix->count;
    Comparisons made = {.of_cell = mem_alloc(matrix->count, sizeof(size_t)),
                        .measured_as = find_plain_tables(matrix, arms, plain_once)};
    size_t *parents = mem_alloc(matrix->count, sizeof *parents);
    for (size_t i = 0; i < matrix->count; i++)
        parents[i] = made.measured_as[i];
    size_t *baselines[AXIS_LIMIT] = {0}; /* along each axis, for each cell */
    for (Axis axis = AXIS_PARTS; axis < AXIS_LIMIT; axis++) {
        if (compared & AXES_OF(axis))
            baselines[axis] = axis_first_cells(matrix->cells, matrix->count,
                                               axes_with_tied(AXES_OF(axis), matrix->designs.tied));
        for (size_t i = 0; baselines[axis] != NULL && i < matrix->count; i++)
            join(parents, i, baselines[axis][i]);
    }

    size_t *places = mem_alloc(matrix->count, sizeof *places); /* of each cell's first arm */
    for (size_t i = 0; i < matrix->count; i++) {
        const size_t root = root_of(parents, i);
        if (root == i)
            MEM_PUSH(made.items, made.count)->axes = compared;
        made.of_cell[i] = root == i ? made.count - 1 : made.of_cell[root];
        Comparison *comparison = &made.items[made.of_cell[i]];
        const bool measured = made.measured_as[i] == i;
        places[i] = measured ? comparison->arm_count : places[made.measured_as[i]];
        if (!str_equal(matrix->cells[i].scheme, matrix->cells[root].scheme))
            comparison->axes |= AXES_OF(AXIS_SCHEME);
        for (size_t build = 0; measured && build < builds; build++) {
            comparison->arms =
                mem_grow(comparison->arms, comparison->arm_count, sizeof(const Arm *));
            comparison->arms[comparison->arm_count++] = &arms->items[i * builds + build];
            add_pair(comparison, places[i], places[i] + build, AXIS_BUILD);
        }
        for (Axis axis = AXIS_PARTS; axis < AXIS_LIMIT; axis++) {
            for (size_t build = 0; baselines[axis] != NULL && build < builds; build++)
                add_pair(comparison, places[baselines[axis][i]] + build, places[i] + build, axis);
        }
    }
    return made;
}

char *comparison_describe(const Comparison *comparison)
{
    const Cell *cell = comparison->arms[0]->cell;
    if (cell == comparison->arms[comparison->arm_count - 1]->cell)
        return cell_describe(cell);
    char *shared = cell_name(cell, comparison->axes);
    return str_format("%s: %zu arms", shared, comparison->arm_count);
}

uint64_t comparison_seed(const Comparison *comparison, int64_t seed)
{
    return digest_int(cell_digest(comparison->arms[0]->cell), seed);
}

size_t block_find(const Block *block, size_t arm)
{
    size_t place = 0;
    while (place < block->count && block->arms[place] != arm)
        place++;
    return place;
}

static void block_add(Block *block, const ArmPair *pair)
{
    const size_t both[] = {pair->baseline, pair->arm};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        if (block_find(block, both[i]) == block->count) {
            block->arms = mem_resize(block->arms, block->count + 1, sizeof *block->arms);
            block->arms[block->count++] = both[i];
        }
    }
}

static bool is_in_a_block(const Block *blocks, size_t count, const ArmPair *pair)
{
    bool found = false;
    for (size_t i = count; !found && i-- > 0;)
        found = block_find(&blocks[i], pair->arm) < blocks[i].count &&
                block_find(&blocks[i], pair->baseline) < blocks[i].count;
    return found;
}

Block *comparison_blocks(const Comparison *comparison, BlockFits *fits, void *context,
                         size_t *count)
{
    static const ArmPair lone_arm = {0, 0, AXIS_BUILD};
    const ArmPair *pairs = comparison->pair_count > 0 ? comparison->pairs : &lone_arm;
    Block *blocks = NULL;
    *count = 0;
    for (size_t i = 0; i == 0 || i < comparison->pair_count; i++) {
        if (is_in_a_block(blocks, *count, &pairs[i]))
            continue;
        if (*count > 0) {
            Block *last = &blocks[*count - 1];
            const size_t before = last->count;
            block_add(last, &pairs[i]);
            if (fits(context, last->arms, last->count))
                continue;
            last->count = before;
        }
        Block *block = MEM_PUSH(blocks, *count);
        block_add(block, &pairs[i]);
        block->fits = block->count == 1 || fits(context, block->arms, block->count);
    }
    return blocks;
}
