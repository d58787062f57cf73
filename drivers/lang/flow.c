#include "lang/flow.h"

#include "lang/pipeline.h"

static Piped either(Piped a, Piped b)
{
    return (Piped){a.outside || b.outside, a.inside || b.inside};
}

static bool open_block(Flow *flow, const Compiler *compiler, size_t at)
{
    if (flow->depth == FLOW_MAX_DEPTH)
        return COMPILE_FAIL(compiler, at, NULL, "\\if is nested more than %d deep", FLOW_MAX_DEPTH);
    const size_t index = compiler->script->length - 1;
    flow->blocks[flow->depth++] =
        (Block){.at = at, .first = index, .latest = index, .before = flow->piped};
    return true;
}

static bool end_branch(Flow *flow, const Compiler *compiler, const char *command, size_t at)
{
    if (flow->depth == 0)
        return COMPILE_FAIL(compiler, at, NULL, "%s has no \\if before it", command);
    Instruction *code = compiler->script->code;
    const size_t index = compiler->script->length - 1;
    Block *block = &flow->blocks[flow->depth - 1];
    const bool had_else = code[block->latest].action == DO_ELSE;
    if (had_else && code[index].action != DO_ENDIF)
        return COMPILE_FAIL(compiler, at, NULL, "%s comes after \\else", command);
    code[block->latest].otherwise = index;
    block->latest = index;
    block->after = either(block->after, flow->piped);
    flow->piped = block->before;
    if (code[index].action == DO_ENDIF) {
        for (size_t branch = block->first; branch != index; branch = code[branch].otherwise)
            code[branch].end = index;
        flow->piped = had_else ? block->after : either(block->after, block->before);
        flow->depth--;
    }
    return true;
}

static bool check_pipeline(Flow *flow, const Compiler *compiler, const Instruction *instruction,
                           size_t at)
{
    const Program *program = compiler->program;
    const char *inside = pipeline_objection(program, instruction, true);
    const char *outside = pipeline_objection(program, instruction, false);
    /* A script may use \if to keep its pipeline away from the simple protocol. */
    const bool may_be_skipped = program->protocol == PROTOCOL_SIMPLE && flow->depth > 0;
    const bool can_run =
        (flow->piped.inside && inside == NULL) || (flow->piped.outside && outside == NULL);
    if (!can_run && !may_be_skipped)
        return COMPILE_FAIL(compiler, instruction->action == DO_FINISH ? flow->pipeline_at : at,
                            NULL, "%s", flow->piped.inside ? inside : outside);
    if (instruction->action == DO_PIPELINE_START) {
        flow->piped = (Piped){.inside = true};
        flow->pipeline_at = at;
    } else if (instruction->action == DO_PIPELINE_END) {
        flow->piped = (Piped){.outside = true};
    }
    return true;
}

bool flow_follow(Flow *flow, Compiler *compiler, size_t at)
{
    const Instruction *instruction = &compiler->script->code[compiler->script->length - 1];
    switch (instruction->action) {
    case DO_IF:
        return open_block(flow, compiler, at);
    case DO_ELIF:
        return end_branch(flow, compiler, "\\elif", at);
    case DO_ELSE:
        return end_branch(flow, compiler, "\\else", at);
    case DO_ENDIF:
        return end_branch(flow, compiler, "\\endif", at);
    default:
        if (instruction->action == DO_FINISH && flow->depth > 0)
            return COMPILE_FAIL(compiler, flow->blocks[flow->depth - 1].at, NULL,
                                "this \\if has no \\endif");
        return check_pipeline(flow, compiler, instruction, at);
    }
}
