#include "lang/compiler.h"

#include <string.h>

#include "base/mem.h"

int32_t compiler_slot(Compiler *compiler, const char *name, size_t length)
{
    Program *program = compiler->program;
    const int32_t slot = names_add(&program->names, name, length);
    if ((size_t)slot == program->slot_count)
        *MEM_PUSH(program->slots, program->slot_count) = (Slot){0};
    return slot;
}

Instruction *compiler_add(Compiler *compiler, Action action, size_t at)
{
    Instruction *instruction = MEM_PUSH(compiler->script->code, compiler->script->length);
    instruction->action = action;
    instruction->line = source_line(compiler->source, at);
    return instruction;
}

void compiler_note_use(Compiler *compiler, int32_t slot, size_t at, const char *outcome)
{
    *MEM_PUSH(compiler->uses, compiler->use_count) = (Use){slot, compiler->source, at, outcome};
}

/* Only the server knows a query's columns, so any name under a prefix may be stored. */
static bool may_be_stored(const Compiler *compiler, const char *name)
{
    for (size_t length = 0; length <= COMPILER_MAX_PREFIX_BYTES && name[length] != '\0'; length++) {
        if (names_find(&compiler->prefixes, name, length) >= 0)
            return true;
    }
    return false;
}

void compiler_check_uses(const Compiler *compiler)
{
    Program *program = compiler->program;
    bool *checked = mem_alloc(program->slot_count, sizeof *checked);
    for (size_t i = 0; i < compiler->use_count; i++) {
        const Use *use = &compiler->uses[i];
        if (use->slot < SLOT_PRESET_COUNT || checked[use->slot])
            continue;
        checked[use->slot] = true;
        const Slot *slot = &program->slots[use->slot];
        const char *name = program->names.list.items[use->slot];
        if (slot->assigned || slot->set_by_shell || slot->define != NULL ||
            may_be_stored(compiler, name))
            continue;
        source_warn(use->source, use->at, &program->warnings, "nothing sets :%.*s, so %s",
                    source_quote_length(name, strlen(name)), name, use->outcome);
    }
}
