/* Feeds any bytes to the readers of a log's entries, and replays them as a logged statement. */
#include <stdlib.h>

#include "base/arena.h"
#include "lang/script_state.h"
#include "replay/new_keys.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static bool find(void *context, const char *table, KeyColumns *columns, Error *err)
{
    static KeySource sources[] = {{KEY_TEXT, 0, 8}, {KEY_UUID, 0, 0}};
    static KeyColumn keys[] = {{1, "a", 0, false, true, &sources[0]},
                               {2, "b", 1, false, true, &sources[1]}};
    (void)context;
    (void)table;
    (void)err;
    *columns = (KeyColumns){keys, 2};
    return true;
}

static void replay(TransactionKind *kind)
{
    Error err;
    if (!new_keys_mark(kind, find, NULL, &err))
        abort();
    const ScriptSource script = {"fuzz", kind->script, 1, &kind->values};
    const Program *program = program_new(&script, 1, &(ProgramOptions){0}, &err);
    if (program == NULL)
        return;
    ScriptState *state = script_state_new(program, &(ScriptSeed){0});
    for (Step step; script_state_step(state, &step, &err) && step.kind != STEP_DONE;)
        ;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena *arena = arena_begin();
    const char *text = str_copy_bytes((const char *)data, size);
    LogEntry entry = {0};
    if (!log_entry_from_json(&entry, text) && !log_entry_from_csv(&entry, text)) {
        log_entry_clear(&entry);
        text_add(&entry.fields[FIELD_SEVERITY], "LOG");
        text_addf(&entry.fields[FIELD_MESSAGE], "execute a: %s", text);
        text_add(&entry.fields[FIELD_DETAIL], "parameters: $1 = 'abc', $2 = NULL");
    }
    LoggedStatement statement = {0};
    Transaction transaction = {0};
    LogSample sample = {0};
    if (logged_statement_read(&statement, &entry) && statement.omission == OMISSION_NONE) {
        transaction_add(&transaction, &statement);
        transaction_add(&transaction, &statement);
        log_sample_add(&sample, &transaction);
    }
    if (sample.count > 0)
        replay(sample.kinds);
    arena_end(arena);
    return 0;
}
