#include "store/stacks.h"

#include <string.h>

#include "base/file.h"
#include "base/mem.h"
#include "base/number.h"

#define FOLDER "profiles"
#define LARGEST_FILE (256 * MEGABYTE)
#define MOST_COUNT (INT64_C(1) << 40) /* so that a damaged file's sums stay in range */

void stacks_add(Stacks *stacks, const char *frames, int64_t count)
{
    *MEM_PUSH(stacks->items, stacks->count) = (Stack){str_copy(frames), count};
}

void stacks_add_all(Stacks *stacks, const Stacks *more, int64_t factor)
{
    for (size_t i = 0; i < more->count; i++)
        stacks_add(stacks, more->items[i].frames, factor * more->items[i].count);
    stacks_combine(stacks);
}

static int compare_frames(const void *a, const void *b)
{
    return strcmp(((const Stack *)a)->frames, ((const Stack *)b)->frames);
}

void stacks_combine(Stacks *stacks)
{
    if (stacks->count == 0)
        return;
    qsort(stacks->items, stacks->count, sizeof(Stack), compare_frames);
    Stacks combined = {0};
    int64_t sum = 0;
    for (const Stack *at = stacks->items, *end = at + stacks->count; at < end; at++) {
        sum += at->count;
        if (at + 1 < end && str_equal(at->frames, at[1].frames))
            continue;
        if (sum != 0)
            stacks_add(&combined, at->frames, sum);
        sum = 0;
    }
    *stacks = combined;
}

int64_t stacks_total(const Stacks *stacks)
{
    int64_t total = 0;
    for (size_t i = 0; i < stacks->count; i++)
        total += stacks->items[i].count;
    return total;
}

const char *stack_leaf(const Stack *stack)
{
    const char *last = strrchr(stack->frames, ';');
    return last != NULL ? last + 1 : stack->frames;
}

bool stacks_save(const Stacks *stacks, const char *run_folder, const Arm *arm, const char *kind,
                 Facts *evidence, Error *err)
{
    Text folded = {0};
    for (const Stack *stack = stacks->items; stack < stacks->items + stacks->count; stack++) {
        if (stack->count > 0)
            text_addf(&folded, "%s %s\n", stack->frames, number_int(stack->count).text);
    }
    const bool timed = str_equal(kind, KIND_PROFILE);
    char *build = path_plain_name(arm->build->name);
    char *name = str_format(FOLDER "/cell%zu-build%zu-%s%s%s.folded", arm->cell_index + 1,
                            arm->build_index + 1, build, timed ? "" : ".", timed ? "" : kind);
    char *path = path_join(run_folder, name);
    char *folder = path_folder(path);
    const bool ok =
        file_make_folders(folder, err) && file_write_string(path, text_string(&folded), err);
    facts_set(evidence, kind, "", FACT_STACKS, name);
    return ok;
}

Stacks stacks_read(const char *run_folder, const Facts *evidence, const char *kind)
{
    Stacks stacks = {0};
    const char *name = facts_get(evidence, kind, "", FACT_STACKS);
    if (name == NULL)
        return stacks;
    Error ignored;
    char *path = str_format("%s/" FOLDER "/%s", run_folder, path_name(name));
    char *text = file_read_text(path, LARGEST_FILE, &ignored);
    List lines = {0};
    list_add_split(&lines, text != NULL ? text : "", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *space = strrchr(lines.items[i], ' ');
        const int64_t count = space != NULL ? number_int_or(space + 1, 0) : 0;
        if (space != NULL && count > 0 && count < MOST_COUNT) {
            *space = '\0';
            stacks_add(&stacks, lines.items[i], count);
        }
    }
    return stacks;
}
