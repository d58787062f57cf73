#include "lang/script.h"

#include "base/mem.h"
#include "lang/flow.h"
#include "lang/meta.h"
#include "lang/query.h"
#include "lang/split.h"

static bool compile_commands(Compiler *compiler, Flow *flow)
{
    const char *text = compiler->source->text;
    size_t last_at = 0;
    for (;;) {
        compiler->at = split_skip_blanks(text, compiler->at);
        if (text[compiler->at] == '\0')
            break;
        last_at = compiler->at;
        const bool compiled =
            split_at_command(text + last_at) ? meta_compile(compiler) : query_compile(compiler);
        if (!compiled || !flow_follow(flow, compiler, last_at))
            return false;
    }
    if (compiler->script->length == 0)
        return COMPILE_FAIL(compiler, 0, "Write at least one SQL command in it.",
                            "the script is empty");
    compiler_add(compiler, DO_FINISH, last_at);
    return flow_follow(flow, compiler, last_at);
}

bool script_compile(Compiler *compiler, const Source *source, Script *script)
{
    Program *program = compiler->program;
    const size_t earlier_queries = program->query_count;
    compiler->source = source;
    compiler->script = script;
    compiler->at = 0;
    Flow *flow = mem_alloc(1, sizeof *flow);
    flow->piped.outside = true;
    const bool ok = compile_commands(compiler, flow);
    free(flow);
    if (ok && program->query_count == earlier_queries)
        source_warn(source, 0, &program->warnings,
                    "the script has no SQL, so it measures no server");
    return ok;
}
