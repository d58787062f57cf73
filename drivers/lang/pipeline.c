#include "lang/pipeline.h"

const char *pipeline_objection(const Program *program, const Instruction *instruction, bool inside)
{
    switch (instruction->action) {
    case DO_PIPELINE_START:
        if (program->protocol == PROTOCOL_SIMPLE)
            return "a pipeline needs the extended or the prepared protocol";
        return inside ? "\\startpipeline is already inside a pipeline" : NULL;
    case DO_PIPELINE_SYNC:
        return inside ? NULL : "\\syncpipeline has no \\startpipeline before it";
    case DO_PIPELINE_END:
        return inside ? NULL : "\\endpipeline has no \\startpipeline before it";
    case DO_SQL:
        if (inside && program->queries[instruction->query].statement.copies_in)
            return "COPY FROM STDIN cannot be used in a pipeline";
        return inside && program->queries[instruction->query].statement.store != STORE_NOTHING
                   ? "\\gset and \\aset cannot be used in a pipeline, whose results come later"
                   : NULL;
    case DO_FINISH:
        return inside ? "the script ends inside a pipeline, with no \\endpipeline" : NULL;
    default:
        return NULL;
    }
}
